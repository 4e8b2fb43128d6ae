import { copyJson, deepFreeze, type JsonObject } from '../base/json.js';
import { readCrdOptions, refuseUnknownKeys, type CrdOptions } from './crd-options.js';
import { refuseUnsteadyDefaults } from './from-zod/defaults.js';
import { fromZod, isZod, mayBeAbsent } from './from-zod/from-zod.js';
import { misfit, parse, type Misfit } from './parse.js';
import type { Findings, Place } from './from-zod/place.js';
import { normalizeShare, statusSchema } from './status-schema.js';
import { RULES, asStored, objectOf, type Structural } from './structural.js';

export type ParsedSpec = { ok: true; spec: unknown } | Misfit;

/** All that follows from the options of one `defineResource`, whatever names the kind is served under. */
export interface KindSchema extends CrdOptions {
  /** What makes the kind unusable. Each names the field and the fix. */
  readonly problems: readonly string[];
  /** What the API server cannot enforce. */
  readonly warnings: readonly string[];
  /** Whether the status follows kstatus: it has a default, and `Reconciling` or `Stalled` while it is not ready. */
  readonly kstatus: boolean;
  /** The structural schema of the whole object. */
  readonly openApi: JsonObject;
  /** Parses a private copy of a stored `spec`, with the defaults that the server gives. It never throws. */
  parseSpec(spec: unknown): ParsedSpec;
  /** Gives a controller's share of the status as the server would store it. Throws on what the schema refuses. */
  normalizeStatus(status: JsonObject): JsonObject;
}

const NAMES = ['group', 'version', 'kind', 'plural', 'shortNames', 'scope'];
const OPTIONS = [
  ...NAMES,
  'spec',
  'status',
  'printerColumns',
  'categories',
  'scale',
  'selectableFields',
  'metadata',
  'kstatus',
];

/** Never throws: faults are listed in `problems`. */
export function buildKindSchema(options: JsonObject): KindSchema {
  const findings: Findings = { problems: new Set(), warnings: new Set(), rewritten: [], defaults: [] };
  const placeOf = (part: Place['part']): Place => ({ part, path: part, ancestors: [], findings });
  refuseUnknownKeys(options, OPTIONS, 'defineResource', findings.problems);

  const specSource = isZod(options.spec) ? options.spec : undefined;
  const statusSource = isZod(options.status) ? options.status : undefined;
  const spec = fromZod(options.spec, placeOf('spec'));
  const isUsable = specSource !== undefined && findings.problems.size === 0;
  const isOptional = isUsable && mayBeAbsent(specSource);
  // The server refuses a CRD whose default breaks a CEL rule, and only it can tell whether `{}` does.
  if (isUsable && !isOptional && spec.type === 'object' && !spec[RULES] && !spec.minProperties) {
    const empty = asStored(spec, {});
    if (parse(specSource, copyJson(empty), ['spec']).ok) spec.default = empty;
  }
  const kstatus = options.kstatus === true;
  if (typeof (options.kstatus ?? false) !== 'boolean') findings.problems.add('kstatus: it must be true or false.');
  const status = statusSchema(options.status, placeOf('status'), { kstatus });
  refuseUnsteadyDefaults(findings);

  const fields: [string, Structural][] = [
    ['apiVersion', { type: 'string' }],
    ['kind', { type: 'string' }],
    ['metadata', { type: 'object' }],
    ['spec', spec],
    ['status', status],
  ];
  const openApi = objectOf(fields, isOptional || 'default' in spec ? [] : ['spec']);
  const specOnly = objectOf([['spec', spec]], []);
  const crdOptions = readCrdOptions(options, openApi, findings.problems);

  return deepFreeze({
    ...crdOptions,
    problems: [...findings.problems],
    warnings: [...findings.warnings],
    kstatus,
    openApi,
    parseSpec(given: unknown): ParsedSpec {
      if (!specSource) return misfit([{ path: 'spec', message: 'defineResource was given no zod schema for it' }]);
      // A key that this release does not know may be a newer one's, so zod decides about it.
      const stored = asStored(specOnly, { spec: given ?? (isOptional ? given : {}) }, () => true) as JsonObject;
      const parsed = parse(specSource, stored.spec, ['spec']);
      return parsed.ok ? { ok: true, spec: parsed.value } : parsed;
    },
    normalizeStatus: (share: JsonObject) => normalizeShare(share, statusSource, status),
  });
}
