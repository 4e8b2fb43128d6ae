import { inspect } from 'node:util';
import type { Env, ResourceNames, Setting } from '../api/resource.js';
import { messageOf } from './errors.js';
import { apiVersionOf, type KindNames } from './kinds.js';
import { isDns1035Label, isDnsSubdomain } from './naming.js';
import { resolveSetting, shellDefaultHint } from './placeholders.js';

const LOWER_CASE = "at most 63 lower-case letters, digits or '-', starting with a letter";
const RULES = {
  group: {
    test: (name: string) => name === '' || isDnsSubdomain(name),
    fix: "a lower-case domain such as 'example.com', or '' for the core group",
  },
  version: { test: isDns1035Label, fix: `${LOWER_CASE}, such as 'v1'` },
  kind: {
    test: (name: string) => /^[-\w]+$/.test(name) && isDns1035Label(name.toLowerCase()),
    fix: "at most 63 letters, digits or '-', starting with a letter, such as 'WebPage'",
  },
  plural: { test: isDns1035Label, fix: `${LOWER_CASE}, such as 'webpages'` },
  shortNames: { test: isDns1035Label, fix: `${LOWER_CASE}, such as 'wp'` },
};

/** `names` is absent exactly when there are problems. */
export interface ResolvedNames {
  readonly names?: KindNames;
  readonly problems: readonly string[];
}

/**
 * Takes each name from the first of `levels` that states it, and checks it against Kubernetes' rules.
 * A plural and short names belong to the kind beside them, so they lapse when a higher level renames that kind.
 */
export function resolveNames(levels: readonly Partial<ResourceNames>[], env: Env): ResolvedNames {
  const problems: string[] = [];
  const resolve = (key: keyof typeof RULES, setting: Setting | undefined): string | undefined => {
    try {
      if (setting === undefined) {
        throw new Error(`\`${key}\` is missing.\nGive \`resource\`, or \`group\`, \`version\` and \`kind\`.`);
      }
      return resolveName(key, setting, env);
    } catch (error) {
      problems.push(messageOf(error));
      return undefined;
    }
  };

  const group = resolve('group', stated(levels, 'group'));
  const version = resolve('version', stated(levels, 'version'));
  const kind = resolve('kind', stated(levels, 'kind'));
  const renamedAt = levels.findIndex((level) => level.kind !== undefined && !isKind(level.kind, kind, env));
  const ofThisKind = renamedAt < 0 ? levels : levels.slice(0, renamedAt);
  const pluralSetting = stated(ofThisKind, 'plural');
  const plural = pluralSetting === undefined ? undefined : resolve('plural', pluralSetting);
  const shortSettings = stated(ofThisKind, 'shortNames');
  const shortNames = Array.isArray(shortSettings) ? shortSettings.map((name) => resolve('shortNames', name) ?? '') : [];
  if (shortSettings !== undefined && !Array.isArray(shortSettings)) {
    problems.push(`\`shortNames\` is ${inspect(shortSettings)}.\nUse a list.`);
  }
  const scope = stated(levels, 'scope');
  if (scope !== undefined && scope !== 'Namespaced' && scope !== 'Cluster') {
    problems.push(`\`scope\` is ${inspect(scope)}.\nUse 'Namespaced' or 'Cluster'.`);
  }

  if (problems.length > 0 || group === undefined || version === undefined || kind === undefined) return { problems };
  const names = {
    group,
    version,
    kind,
    ...(plural && { plural }),
    ...(shortNames.length > 0 && { shortNames: Object.freeze([...new Set(shortNames)]) }),
    ...(scope && { scope }),
  };
  return { names: Object.freeze(names), problems };
}

/** `example.com/v1/WebPage`, or `v1/Pod`. */
export function typeNameOf(names: KindNames): string {
  return `${apiVersionOf(names)}/${names.kind}`;
}

function resolveName(key: keyof typeof RULES, setting: Setting, env: Env): string {
  const name = resolveSetting(setting, env, `\`${key}\``);
  if (RULES[key].test(name)) return name;
  const origin = setting === name ? '' : ` (from ${typeof setting === 'string' ? setting : 'a function'})`;
  const advice = [`Use ${RULES[key].fix}.`, shellDefaultHint(setting, env) ?? []].flat().join('\n');
  throw new Error(`\`${key}\` is ${inspect(name)}${origin}, which Kubernetes would refuse.\n${advice}`);
}

function stated<K extends keyof ResourceNames>(
  levels: readonly Partial<ResourceNames>[],
  key: K,
): ResourceNames[K] | undefined {
  return levels.find((level) => level[key] !== undefined)?.[key];
}

function isKind(setting: Setting, kind: string | undefined, env: Env): boolean {
  try {
    return resolveSetting(setting, env, 'kind') === kind;
  } catch {
    // An overridden placeholder need not have a value.
    return false;
  }
}
