import { childPath } from '../base/field-path.js';
import { field, isJsonObject, sameJson } from '../base/json.js';
import { openValues } from './crd-change.js';
import { INT_OR_STRING, RULES, asStored, type Structural } from './structural.js';

/** One way in which a change to a CRD may do harm. */
export interface CrdRisk {
  /**
   * 'erases': stored data goes. 'invalidates': a stored object may break the new schema. 'loses': a guard, a default or
   * a feature of the API goes.
   */
  readonly effect: 'erases' | 'invalidates' | 'loses';
  /** Only for a CRD that has several. */
  readonly version?: string;
  /** A field, as in `spec.ports[*].name`, or another part of the CRD, as in `the short name 'wp'`. */
  readonly path: string;
  /** The rest of a sentence that starts with the path. */
  readonly change: string;
}

type Change = Pick<CrdRisk, 'effect' | 'change'>;

const invalidates = (change: string): Change => ({ effect: 'invalidates', change });
const loses = (change: string): Change => ({ effect: 'loses', change });
const show = (value: unknown): string => JSON.stringify(value);

/** Where `after` takes less than `before`, or guards less. Fields that it lacks are left to `removedParts`. */
export function schemaRisks(before: Structural, after: Structural, path = ''): CrdRisk[] {
  const at = (where: string, changes: Change[]): CrdRisk[] =>
    changes.map(({ effect, change }) => ({ effect, path: where || 'the object', change }));
  const below = (key: string): string => (path ? childPath(path, key) : key);
  const ofType = typeChanges(before, after);
  // Under another type, every other keyword differs too.
  if (ofType.some(({ effect }) => effect === 'invalidates')) return at(path, ofType);

  const risks = at(path, [...ofType, ...KEYWORD_CHECKS.flatMap((check) => check(before, after))]);
  const [wasOpen, isOpen] = [openValues(before), openValues(after)];
  const [wasRequired, isRequired] = [before, after].map((schema) => valuesOf(schema, 'required').flat() as string[]);
  const named = [before, after].flatMap(({ properties }) => Object.keys(properties ?? {}));
  for (const key of new Set([...named, ...wasRequired!, ...isRequired!])) {
    const old = (field(before.properties, key) as Structural | undefined) ?? wasOpen;
    const next = (field(after.properties, key) as Structural | undefined) ?? isOpen;
    // The server fills a default in before it validates, in a stored object too.
    const [was, is] = [wasRequired!.includes(key), isRequired!.includes(key)];
    if (is && !was && next?.default === undefined) {
      risks.push(...at(below(key), [invalidates('becomes required')]));
    } else if (was && !is && next && next.default === undefined) {
      risks.push(...at(below(key), [loses('is no longer required')]));
    }
    if (old && next && named.includes(key)) risks.push(...schemaRisks(old, next, below(key)));
  }
  if (before.items && after.items) risks.push(...schemaRisks(before.items, after.items, `${path}[*]`));
  if (wasOpen && isOpen && (before.additionalProperties || after.additionalProperties)) {
    risks.push(...schemaRisks(wasOpen, isOpen, path ? `${path}.*` : '*'));
  }
  return risks;
}

/** A keyword's values: the schema's own, and those under `allOf`, which hold just as well. */
function valuesOf(schema: Structural, keyword: string): unknown[] {
  return partsOf(schema).flatMap((part) => (part[keyword] === undefined ? [] : [part[keyword]]));
}

function partsOf(schema: Structural): Structural[] {
  return [schema, ...(schema.allOf ?? []).flatMap(partsOf)];
}

function without<T>(values: readonly T[], others: readonly T[]): T[] {
  return values.filter((value) => !others.some((other) => sameJson(value, other)));
}

function typeChanges(before: Structural, after: Structural): Change[] {
  const typeOf = (schema: Structural): string =>
    schema[INT_OR_STRING] ? 'integer or string' : (schema.type ?? 'any value');
  const [was, is] = [typeOf(before), typeOf(after)];
  if (was === is) return [];
  const isWider = is === 'any value' || is.split(' or ').includes(was) || (is === 'number' && was === 'integer');
  return [(isWider ? loses : invalidates)(`changes from ${was} to ${is}`)];
}

function nullChanges(before: Structural, after: Structural): Change[] {
  return before.nullable && !after.nullable ? [invalidates('no longer takes null')] : [];
}

function defaultChanges(before: Structural, after: Structural): Change[] {
  const [was, is] = [before.default, after.default];
  // The server fills in the defaults inside a default, so it is the same whether or not they are spelled out.
  if (was === undefined || sameJson(was, is) || sameJson(asStored(before, was), asStored(after, is))) return [];
  return [
    loses(
      is === undefined
        ? `no longer has the default ${show(was)}`
        : `has the default ${show(is)} in place of ${show(was)}`,
    ),
  ];
}

function enumChanges(before: Structural, after: Structural): Change[] {
  const [was, is] = [before, after].map((schema) => {
    const [first, ...others] = valuesOf(schema, 'enum') as unknown[][];
    return first?.filter((value) => others.every((other) => without([value], other).length === 0));
  });
  const list = (values: unknown[]): string => values.map(show).join(', ');
  if (!was) return is ? [invalidates(`takes only ${list(is)}`)] : [];
  if (!is) return [loses(`is no longer limited to ${list(was)}`)];
  const [gone, added] = [without(was, is), without(is, was)];
  return [
    ...(gone.length > 0 ? [invalidates(`no longer takes ${list(gone)}`)] : []),
    ...(added.length > 0 ? [loses(`also takes ${list(added)}`)] : []),
  ];
}

/** The greater its `strictness`, the less a bound lets through. */
interface Bound {
  readonly strictness: number;
  readonly isExclusive: boolean;
  readonly text: string;
}

function boundOf(schema: Structural, keyword: string): Bound | undefined {
  const sign = keyword.startsWith('min') ? 1 : -1;
  const exclusive = keyword === 'minimum' ? 'exclusiveMinimum' : keyword === 'maximum' ? 'exclusiveMaximum' : undefined;
  const bounds = partsOf(schema).flatMap((part): Bound[] => {
    const value = part[keyword];
    // No count is below zero.
    if (typeof value !== 'number' || (!exclusive && sign === 1 && value === 0)) return [];
    // `z.int()` states the range that JavaScript can hold, which is no guard that anybody has chosen.
    if (value === -sign * Number.MAX_SAFE_INTEGER) return [];
    const isExclusive = exclusive !== undefined && part[exclusive] === true;
    const text = `${isExclusive ? 'exclusive ' : ''}${keyword} ${value}`;
    // Among integers, "above 0" is "at least 1".
    return isExclusive && schema.type === 'integer'
      ? [{ strictness: Math.floor(sign * value) + 1, isExclusive: false, text }]
      : [{ strictness: sign * value, isExclusive, text }];
  });
  return bounds.sort(byStrictness).at(-1);
}

function byStrictness(a: Bound, b: Bound): number {
  return a.strictness - b.strictness || Number(a.isExclusive) - Number(b.isExclusive);
}

function boundChanges(before: Structural, after: Structural): Change[] {
  const keywords = ['imum', 'Length', 'Items', 'Properties'].flatMap((end) => [`min${end}`, `max${end}`]);
  return keywords.flatMap((keyword) => {
    const [was, is] = [boundOf(before, keyword), boundOf(after, keyword)];
    if (!was) return is ? [invalidates(`gains ${is.text}`)] : [];
    if (!is) return [loses(`no longer has ${was.text}`)];
    const order = byStrictness(is, was);
    return order === 0 ? [] : [(order > 0 ? invalidates : loses)(`has ${is.text} in place of ${was.text}`)];
  });
}

/** Formats that refuse no value. */
const LAX_FORMATS: readonly unknown[] = Object.freeze(['int64', 'double', 'password']);
/** controller-gen spells an int-or-string out in this way as well. */
const INT_OR_STRING_OPTIONS = Object.freeze([{ type: 'integer' }, { type: 'string' }]);

/** Keywords of which it cannot be told whether one value is narrower than another, so any new one may invalidate. */
function opaqueChanges(before: Structural, after: Structural): Change[] {
  return ['pattern', 'format', 'multipleOf', 'anyOf', 'oneOf', 'not', 'allOf'].flatMap((keyword) => {
    const [was, is] = [before, after].map((schema) =>
      keyword === 'allOf'
        ? // What an `allOf` says of this very value is compared by the other checks.
          partsOf(schema)
            .slice(1)
            .flatMap(({ properties, items }) => ((properties ?? items) ? [properties ?? items] : []))
        : valuesOf(schema, keyword).filter(
            (value) =>
              !(keyword === 'format' && LAX_FORMATS.includes(value)) && !sameJson(value, INT_OR_STRING_OPTIONS),
          ),
    );
    const name = (value: unknown): string =>
      typeof value === 'object' ? `a rule under ${keyword}` : `the ${keyword} \`${value as string}\``;
    const [gone, added] = [without(was!, is!), without(is!, was!)];
    if (gone.length === 1 && added.length === 1) {
      const isRule = typeof added[0] === 'object';
      return [
        invalidates(
          isRule ? `has another rule under ${keyword}` : `has ${name(added[0])} in place of \`${gone[0] as string}\``,
        ),
      ];
    }
    return [
      ...added.map((value) => invalidates(`gains ${name(value)}`)),
      ...gone.map((value) => loses(`no longer has ${name(value)}`)),
    ];
  });
}

/** A rule that only compares a value with its earlier self holds for every object that is left as it is. */
const ONLY_TRANSITION = /^(self ?[=<>]= ?oldSelf|oldSelf ?[=<>]= ?self)$/;

function ruleChanges(before: Structural, after: Structural): Change[] {
  const [was, is] = [before, after].map((schema) =>
    valuesOf(schema, RULES)
      .flat()
      .filter(isJsonObject)
      // YAML folds a long rule. The text in quotes stays as it is.
      .map(({ rule }) =>
        String(rule)
          .trim()
          .replace(/("(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*')|\s+/g, (_, quoted?: string) => quoted ?? ' '),
      ),
  );
  return [
    ...without(is!, was!)
      .filter((rule) => !ONLY_TRANSITION.test(rule))
      .map((rule) => invalidates(`gains the rule \`${rule}\``)),
    ...without(was!, is!).map((rule) => loses(`no longer has the rule \`${rule}\``)),
  ];
}

function listChanges(before: Structural, after: Structural): Change[] {
  const [was, is] = [before, after].map((schema) => {
    const keys = [...((schema['x-kubernetes-list-map-keys'] ?? []) as string[])].sort();
    const type = schema['x-kubernetes-list-type'];
    return type === 'set' ? 'unique items' : type === 'map' ? `items that are unique by ${keys.join(', ')}` : undefined;
  });
  if (was === is) return [];
  return [
    ...(is ? [invalidates(`must have ${is}`)] : []),
    ...(was ? [loses(`no longer needs ${was}, and is merged differently`)] : []),
  ];
}

function objectChanges(before: Structural, after: Structural): Change[] {
  const [was, is] = [before, after].map((schema) => ({
    isEmbedded: schema['x-kubernetes-embedded-resource'] === true,
    isAtomic: schema['x-kubernetes-map-type'] === 'atomic',
  }));
  return [
    ...(is!.isEmbedded && !was!.isEmbedded ? [invalidates('must be a Kubernetes object')] : []),
    ...(was!.isEmbedded && !is!.isEmbedded ? [loses('is no longer checked as a Kubernetes object')] : []),
    ...(was!.isAtomic && !is!.isAtomic ? [loses('is no longer replaced whole by an apply')] : []),
  ];
}

const KEYWORD_CHECKS = Object.freeze([
  nullChanges,
  defaultChanges,
  enumChanges,
  boundChanges,
  opaqueChanges,
  ruleChanges,
  listChanges,
  objectChanges,
]);
