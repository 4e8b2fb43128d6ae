import { z } from 'zod';
import { zodSourceOf } from '../../packages/cli/src/import/zod/source.js';
import type { JsonObject } from '../../packages/core/src/base/json.js';
import type { KindNames } from '../../packages/core/src/base/kinds.js';
import { buildCrd, type Crd } from '../../packages/core/src/schema/crd.js';
import { defineResource, schemaOf } from '../../packages/core/src/schema/define-resource.js';
import type { KindSchema } from '../../packages/core/src/schema/kind-schema.js';

interface Parts {
  readonly group?: string;
  readonly root?: JsonObject;
  readonly version?: JsonObject;
  readonly names?: JsonObject;
  readonly metadata?: JsonObject;
}

/** The CRD of the cluster-scoped kind Route, with these top-level fields. */
export function crdWith(
  properties: JsonObject,
  { group = 'example.com', root, version, names, metadata }: Parts = {},
): Crd {
  const openAPIV3Schema = { type: 'object', properties, ...root };
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `routes.${group}`, ...metadata },
    spec: {
      group,
      scope: 'Cluster',
      names: { kind: 'Route', plural: 'routes', ...names },
      versions: [
        {
          name: 'v1',
          served: true,
          storage: true,
          subresources: { status: {} },
          schema: { openAPIV3Schema },
          ...version,
        },
      ],
    },
  };
}

/** Runs the text that the import prints, and generates a CRD from it. */
export function importZod(object: Crd): { source: string; losses: readonly string[]; schema: KindSchema; crd: Crd } {
  const { source, losses } = zodSourceOf([{ object, place: 'test' }]);
  const body = source.replace(/^(?:import|export type) .*$/gm, '').replace(/^export const /gm, 'const ');
  const run = new Function('kubewright', 'z', `${body}\nreturn Route;`) as (
    ...modules: object[]
  ) => ReturnType<typeof defineResource>;
  const type = run({ defineResource }, z);
  const schema = schemaOf(type)!;
  return { source, losses, schema, crd: buildCrd(type as KindNames, schema) };
}
