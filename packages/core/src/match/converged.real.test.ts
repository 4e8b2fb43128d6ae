import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import fc from 'fast-check';
import { startControlPlane, type ControlPlane } from 'kubewright/testing';
import { clusterOf } from '../../../../test/support/cluster.js';
import { servedRealisticObjects } from '../../../../test/support/fixtures/realistic-objects.js';
import { copyJson, field, isJsonObject, toPointer, type JsonObject } from '../base/json.js';
import { builtInFacts } from '../schema/field-facts.js';
import { ignorePathProblem, isPlainlyConverged, matchWith, uncoveredPaths, withSecretData } from './index.js';

interface Pair {
  readonly desired: JsonObject & { apiVersion: string; kind: string };
  readonly actual: JsonObject & { metadata: { managedFields: { fieldsV1: JsonObject }[] } };
}

function pathsIn(value: unknown): string[][] {
  if (typeof value !== 'object' || value === null) return [];
  const children = Object.entries(value).filter(([key]) => !['managedFields', 'status'].includes(key));
  return children.flatMap(([key, child]) => [[key], ...pathsIn(child).map((path) => [key, ...path])]);
}

const CHANGES: ((value: unknown) => unknown)[] = [
  ...[undefined, undefined, null, '', 0, false, 'other', '1000m', {}, []].map((value) => () => copyJson(value)),
  (value) => (Array.isArray(value) ? value.toReversed() : undefined),
  (value) => (Array.isArray(value) ? [...(value as unknown[]), ...(value as unknown[])] : 7),
];

/** Changes the value at the n-th path, and gives that path. */
function mutate(root: object, n: number, change: (value: unknown) => unknown): string[] {
  const paths = pathsIn(root).filter(([first]) => first !== 'kind' && first !== 'apiVersion');
  const path = paths[n % paths.length];
  if (!path) return [];
  const parent = path.slice(0, -1).reduce((value, key) => value[key] as JsonObject, root as JsonObject);
  const key = path.at(-1)!;
  const value = change(parent[key]);
  if (value !== undefined) parent[key] = value;
  else if (Array.isArray(parent)) parent.splice(Number(key), 1);
  else delete parent[key];
  return path;
}

describe('the quick yes', () => {
  let controlPlane: ControlPlane;
  const pairs: Pair[] = [];
  beforeAll(async () => {
    controlPlane = await startControlPlane();
    const cluster = clusterOf(controlPlane);
    for (const { url, object } of servedRealisticObjects({ namespace: 'default', name: 'sample' })) {
      const desired = withSecretData(object);
      const target = `${url}?fieldManager=ours&force=true`;
      const { body } = await cluster.request<Pair['actual']>('PATCH', target, desired, 'application/apply-patch+yaml');
      pairs.push({ desired, actual: body });
    }
  });
  afterAll(() => controlPlane.stop());

  const factsOf = ({ desired }: Pair) => builtInFacts(desired.apiVersion, desired.kind);

  it('is given for the common kinds, as charts write them', () => {
    const accepted = pairs.filter((pair) =>
      isPlainlyConverged(pair.desired, pair.actual, { fieldManager: 'ours', facts: factsOf(pair) }),
    );
    expect(accepted.map(({ desired }) => desired.kind)).toEqual(
      expect.arrayContaining(['ConfigMap', 'Secret', 'Service', 'Deployment', 'StatefulSet', 'Job', 'Role']),
    );
  });

  it('is given only where the full comparison finds nothing, whatever changes in either object or in its owners', () => {
    const index = fc.noBias(fc.nat(100_000));
    const side = fc.constantFrom('desired', 'actual', 'owners');
    const mutations = fc.array(fc.tuple(side, index, fc.noBias(fc.constantFrom(...CHANGES))), {
      minLength: 1,
      maxLength: 2,
    });
    const answers = { true: 0, false: 0 };
    fc.assert(
      fc.property(index, mutations, fc.nat(3), fc.nat(3), (which, changes, ignoring, foreign) => {
        const pair = copyJson(pairs[which % pairs.length]!);
        const { desired, actual } = pair;
        const owners = actual.metadata.managedFields?.[0]?.fieldsV1 ?? {};
        const paths = changes.map(([name, n, change]) =>
          name === 'owners' ? mutate(owners, n, () => undefined) : mutate(pair[name], n, change),
        );
        // No server gives labels or annotations that are not maps.
        fc.pre(['labels', 'annotations'].every((key) => isJsonObject(field(actual.metadata, key) ?? {})));
        const ignorePaths = ignoring === 1 ? [toPointer(paths[0]!)].filter((path) => !ignorePathProblem(path)) : [];
        // As somebody else's custom kind, its facts come from its managedFields.
        if (foreign === 1) desired.apiVersion = actual.apiVersion = 'example.com/v1';
        const options = { fieldManager: 'ours', ignorePaths, facts: factsOf(pair) };

        const yes = isPlainlyConverged(desired, actual, options);

        answers[`${yes}`]++;
        if (!yes) return;
        expect(matchWith(desired, actual, { ignorePaths }, options.facts).differences).toEqual([]);
        expect(uncoveredPaths(desired, actual, options)).toEqual([]);
      }),
      { seed: 17, numRuns: 10_000 },
    );
    expect(Math.min(answers.true, answers.false)).toBeGreaterThan(1000);
  });
});
