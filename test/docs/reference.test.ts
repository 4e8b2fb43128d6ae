import { readdirSync, readFileSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import { describe, expect, it } from '@jest/globals';
import { parse } from 'yaml';
import { messageOf } from '../../packages/core/src/base/errors.js';
import { IDENTITY, OPTION_SETS, type Options, type OptionSet } from './option-sets.js';
import { parsePage, rowsUnder } from './pages.js';

const page = parsePage('docs/reference.md');
const UNKNOWN = { zzzzzzzzzzzz: 1 };

const codeIn = (cell = ''): string[] => [...cell.matchAll(/`([^`]+)`/g)].map(([, code]) => code!);

function faultOf(set: OptionSet, options: Options): string | undefined {
  try {
    set.resolve(options);
    return undefined;
  } catch (error) {
    return messageOf(error);
  }
}

/** The least valid options, with `value` at a path such as `retry.maxDelay` or `rbac[].verbs`. */
function optionsWith({ least, nested }: OptionSet, path: string, value: unknown): Options {
  const withValue = (object: object | undefined, key: string): Options => {
    const { [key]: _old, ...rest } = { ...object } as Options;
    return value === undefined ? rest : { ...rest, [key]: value };
  };
  const [outer = '', inner] = path.split(/(?:\[\])?\./);
  if (inner === undefined) return withValue(least, outer);
  const holder = nested?.[outer] as object | undefined;
  return { ...least, [outer]: Array.isArray(holder) ? [withValue(holder[0], inner)] : withValue(holder, inner) };
}

/** The fault for an unknown option lists the known ones, so this asks the very code that checks them. */
function acceptedBy(set: OptionSet): string[] {
  const listedFor = (options: Options): string[] =>
    /zzzzzzzzzzzz.*\s*Use one of:? (.*)\./.exec(faultOf(set, options) ?? '')?.[1]?.split(', ') ?? [];
  return listedFor({ ...set.least, ...UNKNOWN }).flatMap((name) => {
    if (set.elsewhere?.includes(name)) return [name];
    const holder = set.nested?.[name];
    const inObject = listedFor(optionsWith(set, name, { ...(Array.isArray(holder) ? {} : holder!), ...UNKNOWN }));
    const inList = listedFor(optionsWith(set, name, [{ ...(Array.isArray(holder) ? holder[0] : {}), ...UNKNOWN }]));
    return [name, ...inObject.map((key) => `${name}.${key}`), ...inList.map((key) => `${name}[].${key}`)];
  });
}

/** Of a default in several steps, it checks the last: what holds when nothing else is set. */
function isTheDefault(set: OptionSet, path: string, stated: string): boolean {
  const last = stated.split(', else ').at(-1)!;
  const unstated = optionsWith(set, path, undefined);
  if (last === 'Required') return faultOf(set, unstated) !== undefined;
  if (faultOf(set, unstated) !== undefined) return false;
  const resolved = (options: Options): unknown => JSON.parse(JSON.stringify(set.resolve(options)));
  if (/^(none|all|off|no limit|every interface)$/i.test(last)) {
    const keys = path.replace('[]', '.0').split('.');
    const value = keys.reduce((parent, key) => (parent as Options | undefined)?.[key], resolved(unstated));
    return value === undefined || (Array.isArray(value) && value.length === 0);
  }
  const literal = /^`(true|false|\d+|'.*'|\[.*\]|\{\})`$/.exec(last)?.[1];
  if (literal === undefined) return set.derived?.includes(path) ?? false;
  const explicit = optionsWith(set, path, parse(literal.replace('<identity>', IDENTITY)));
  return isDeepStrictEqual(resolved(explicit), resolved(unstated));
}

describe.each(OPTION_SETS)('the reference of $heading', (set) => {
  const rows = rowsUnder(page, set.heading).flatMap(([names, stated = '']) =>
    codeIn(names).map((path) => ({ path, stated })),
  );

  it('lists the options that the code accepts, and no other', () => {
    expect(rows.map(({ path }) => path).sort()).toEqual(acceptedBy(set).sort());
  });

  it('states the defaults that bootstrap resolves', () => {
    expect(faultOf(set, { ...set.least, ...set.nested })).toBeUndefined();
    expect(rows.filter(({ path, stated }) => !isTheDefault(set, path, stated))).toEqual([]);
  });
});

describe('the reference', () => {
  it.each([
    ['`@ControllerConfiguration`', 'concurrency', '`8`'],
    ['`@ControllerConfiguration`', 'concurrency', 'None'],
    ['`@ControllerConfiguration`', 'concurrency', 'Plenty'],
    ['`@ControllerConfiguration`', 'concurrency', 'Required'],
    ['`@ControllerConfiguration`', 'retry.maxDelay', "`'6m'`"],
    ['`@ControllerConfiguration`', 'name', 'None'],
    ['`OperatorOptions`', 'webhooks.port', 'That of `url`, else `443`'],
    ['`@Injectable`', 'scope', "`'reconcile'`"],
    ['Match options', 'valuesEquality', '`true`'],
    ['Match options', 'labelsAndAnnotationsEquality', '`true`'],
  ])('would fail if, under %s, the default of %s were given as %s', (heading, path, stated) => {
    const set = OPTION_SETS.find((one) => one.heading === heading)!;
    expect(isTheDefault(set, path, stated)).toBe(false);
  });

  it('names every variable that the code reads', () => {
    const read = readdirSync('packages', { recursive: true, encoding: 'utf8' })
      .filter((file) => /(?<!\.test)\.ts$/.test(file))
      .flatMap(
        (file) =>
          readFileSync(`packages/${file}`, 'utf8').match(/\bKUBEWRIGHT_[A-Z_]+|(?<=\benv\.)[A-Z_]{2,}\b/g) ?? [],
      );
    const named = rowsUnder(page, 'Environment variables').flatMap(([names]) => codeIn(names));
    expect(read).toContain('KUBEWRIGHT_LEASE');
    expect([...new Set(read)].filter((name) => !named.includes(name))).toEqual([]);
  });
});
