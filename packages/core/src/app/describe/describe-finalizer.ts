import type { Class } from '../../api/class.js';
import type { Env } from '../../api/resource.js';
import { typeNameOf } from '../../base/kind-names.js';
import { groupKindOf, type KindNames } from '../../base/kinds.js';
import { isFinalizerName } from '../../base/naming.js';
import { resolveSetting } from '../../base/placeholders.js';
import type { ControllerDescription, FinalizerDescription } from '../../description/description.js';
import type { Faults } from '../faults.js';
import { recordedOptions } from '../metadata.js';
import { anyRefused, checkOptions, type Checked } from '../options/option-check.js';
import { FINALIZER_RULES, LONGEST_FIELD_MANAGER } from '../options/option-rules.js';
import type { Install } from '../options/options.js';
import { tokenName } from '../tokens.js';
import { checkClass, CONTRACTS } from './handler-methods.js';
import type { KindUses } from './kind-uses.js';

type Options = Checked<typeof FINALIZER_RULES>;
const IDENTIFYING = ['group', 'version', 'kind'] as const;

/** A finalizer takes its names, retries and timeout from the first controller of its kind. */
export function describeFinalizer(
  target: Class,
  controllers: readonly ControllerDescription[],
  { settings, env }: Install,
  kinds: KindUses,
  faults: Faults,
): FinalizerDescription | undefined {
  const className = tokenName(target);
  const raw = recordedOptions('Finalizer', target);
  const subject = `@Finalizer of ${className}`;
  const options = checkOptions(FINALIZER_RULES, raw, { subject, faults, required: ['name'] });
  checkClass(target, CONTRACTS.finalizer, faults);

  const { name } = options;
  const finalizerName = name && (settings.instance ? `${name}.${settings.instance}` : name);
  if (finalizerName && (!isFinalizerName(finalizerName) || finalizerName.length > LONGEST_FIELD_MANAGER)) {
    faults.add(
      `${className}: the finalizer '${finalizerName}' is too long.`,
      `Keep it within ${LONGEST_FIELD_MANAGER} characters, and 63 after the slash, counting any \`instance\`.`,
    );
  }

  if (anyRefused(['resource', ...IDENTIFYING], raw, options) || !kinds.complete) return undefined;
  const names = wantedNames(options, controllers, { env, kinds, faults, className });
  if (!names) return undefined;
  const ofKind = controllers.filter((controller) => groupKindOf(controller.names) === groupKindOf(names));
  const [first] = ofKind;
  if (!first) {
    faults.add(
      `${className} finalizes ${groupKindOf(names)}, which has no controller.`,
      'Add a controller for that kind to `controllers`, or remove the finalizer.',
    );
    return undefined;
  }
  if (!name || !finalizerName) return undefined;
  return {
    name,
    target,
    // The names that the finalizer states itself are kept, so that a disagreement with its controller is reported.
    names: {
      ...first.names,
      version: names.version,
      ...(options.plural && { plural: names.plural }),
      ...(options.scope && { scope: options.scope }),
    },
    type: options.resource ?? first.type,
    finalizerName,
    formerFinalizerNames: [],
    fieldManager: finalizerName,
    retry: first.retry,
    timeout: first.timeout,
    reads: ofKind.flatMap((controller) => controller.reads),
  };
}

/** Names that are given beside `resource` select among the controllers of that type. */
function wantedNames(
  options: Options,
  controllers: readonly ControllerDescription[],
  { env, kinds, faults, className }: { env: Env; kinds: KindUses; faults: Faults; className: string },
): KindNames | undefined {
  const { resource } = options;
  const chosen = faults.attempt(className, () => {
    const stated = IDENTIFYING.flatMap((key) =>
      options[key] === undefined ? [] : [{ key, name: resolveSetting(options[key], env, `\`${key}\``) }],
    );
    return controllers.filter(
      ({ type, names }) => resource && type === resource && stated.every(({ key, name }) => names[key] === name),
    );
  });
  if (!chosen) return undefined;
  const candidates = [...new Set(chosen.map(({ names }) => typeNameOf(names)))];
  if (candidates.length > 1) {
    faults.add(
      `${className}: its \`resource\` is ambiguous, since controllers serve it as ${candidates.join(' and ')}.`,
      'Say which is meant by giving `group` or `kind` beside `resource`.',
    );
    return undefined;
  }
  const { group, version, kind } = chosen[0]?.names ?? {};
  return kinds.named([options, { group, version, kind }], resource, className);
}
