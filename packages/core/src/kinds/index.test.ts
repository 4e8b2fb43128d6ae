import { expect, it } from '@jest/globals';
import { apiVersionOf, type ServedKind } from '../base/kinds.js';
import { builtInFacts, factsOfField, type FieldFacts } from '../schema/field-facts.js';
import * as kinds from './index.js';

type Version = kinds.CustomResourceDefinition['spec']['versions'][number];
type JsonSchema = NonNullable<NonNullable<Version['schema']>['openAPIV3Schema']>;

const below = (facts: FieldFacts | undefined, ...path: string[]) =>
  path.reduce((at, key) => factsOfField(at?.items ?? at, key), facts);

it('has field facts for every kind', () => {
  const types = Object.values(kinds) as ServedKind[];
  expect(types.filter((type) => !builtInFacts(apiVersionOf(type), type.kind))).toEqual([]);
});

// Jest checks no types. `npm run typecheck` checks the annotations below.
it("types a CRD's schema by the names that the server uses", () => {
  const schema: JsonSchema = { $ref: '', $schema: '', default: 1, enum: [1], 'x-kubernetes-list-map-keys': [] };
  // @ts-expect-error This is client-node's name for the field, which the server would drop.
  const renamed: JsonSchema = { x_kubernetes_list_map_keys: [] };
  const crd = builtInFacts('apiextensions.k8s.io/v1', 'CustomResourceDefinition');
  const known = below(crd, 'spec', 'versions', 'schema', 'openAPIV3Schema')?.fields;
  const unknown = Object.keys({ ...schema, ...renamed }).filter((key) => !known?.has(key));
  expect(unknown).toEqual(Object.keys(renamed));
});
