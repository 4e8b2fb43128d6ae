import type { $ZodObject, $ZodType, input, output } from 'zod/v4/core';
import type { AnyResourceType, CustomResource, ResourceNames, ResourceType } from '../api/resource.js';
import type { CrdMetadata, PrinterColumn, ScaleOptions } from './crd-options.js';
import { buildKindSchema, type KindSchema } from './kind-schema.js';

/** The options of `defineResource`. */
export interface ResourceDefinition<Spec extends $ZodType, Status extends $ZodType> extends ResourceNames {
  /** A zod schema. It becomes the CRD's schema, and parses the spec before each run. */
  spec: Spec;
  /** `conditions` and `observedGeneration` are added, unless it declares its own. */
  status?: Status;
  /** Shown between the default columns, Ready and Age. A column of either name replaces that one. */
  printerColumns?: PrinterColumn[];
  /** Names for `kubectl get <category>`. */
  categories?: string[];
  /** Enables `kubectl scale` and autoscalers. */
  scale?: ScaleOptions;
  /** Up to 8 strings, integers or booleans that a field selector may name, as in `'.spec.color'`. */
  selectableFields?: string[];
  /** The labels and annotations of the CRD itself. */
  metadata?: CrdMetadata;
  /**
   * Makes Helm's and Flux's waits succeed only on `Ready`, and fail on a terminal error. It adds a default status, and
   * the conditions `Reconciling` and `Stalled`. Default false.
   */
  kstatus?: boolean;
}

// A spread copies it and JSON does not. It is registered so that a type from another copy of this package has it too.
const SCHEMA = Symbol.for('kubewright.schema');

/** A kind that this operator owns: its CRD is generated from the schemas. Faults in them are reported at bootstrap. */
export function defineResource<Spec extends $ZodType, Status extends $ZodType = $ZodObject<Record<never, never>>>(
  options: ResourceDefinition<Spec, Status>,
): ResourceType<CustomResource<output<Spec>, output<Status>>, CustomResource<input<Spec>, input<Status>>> {
  const given = { ...options };
  const { group, version, kind, plural, shortNames, scope } = given;
  let schema: KindSchema | undefined;
  return Object.freeze({
    group,
    version,
    kind,
    ...(plural !== undefined && { plural }),
    ...(shortNames !== undefined && { shortNames }),
    scope: scope ?? 'Namespaced',
    // Built on first use, because z.lazy() may name a schema that is declared further down.
    [SCHEMA]: (): KindSchema => (schema ??= buildKindSchema(given)),
  });
}

/** Undefined unless the type comes from `defineResource`. */
export function schemaOf(type: AnyResourceType | undefined): KindSchema | undefined {
  return (type as { [SCHEMA]?: () => KindSchema } | undefined)?.[SCHEMA]?.();
}
