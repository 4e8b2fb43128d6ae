import { expect, it } from '@jest/globals';
import fc from 'fast-check';
import { stored } from '../../../../../../test/support/fixtures/stored.js';
import { runSteps } from '../../../base/steps.js';
import { View } from '../../../cluster/cache/view.js';
import { DependentMemory, idOf } from '../memory.js';
import { marksFor } from '../ownership/marks.js';
import type { DependentPorts } from '../ports.js';
import { findUnwanted, hasOnlyDesired } from './unwanted.js';

const primary = stored();
const names = { group: '', version: 'v1', kind: 'ConfigMap', plural: 'configmaps', scope: 'Namespaced' } as const;
const dependent = { name: 'config', names, anyKind: false, dependsOn: [] };

function configMapNamed(name: string) {
  const object = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name, namespace: 'default' } };
  const options = { primary, identity: 'widget', dependent: 'config', garbageCollected: true, retainable: false };
  const { labels, annotations, ownerReference } = marksFor(object, options);
  const marked = { labels, annotations, ownerReferences: [ownerReference!] };
  return { ...object, metadata: { ...object.metadata, ...marked, uid: name, resourceVersion: '1' } };
}

it('says at once that nothing is extra only where the search finds nothing, and needs no request to tell', async () => {
  const some = fc.subarray(['a', 'b', 'c'].map(configMapNamed));
  const answers = { true: 0, false: 0 };
  await fc.assert(
    fc.asyncProperty(some, some, some, fc.boolean(), async (desired, cached, remembered, filled) => {
      const informer = { kind: names, filled, covers: () => true, store: { indexed: () => cached } };
      const view = new View(names, [informer as never], () => undefined);
      const memory = new DependentMemory();
      for (const { metadata } of remembered) memory.of(names, metadata);
      const ports = {
        primary,
        memory,
        siblings: [],
        controller: { identity: 'widget', fieldManager: 'widget', dependents: [dependent] },
        kindOf: () => ({ view, sameKind: [dependent] }),
        apiOf: () => ({ get: () => Promise.reject(new Error('The server had to be asked.')) }),
      } as unknown as DependentPorts;
      const keep = {
        objects: new Set(desired.map(({ metadata }) => idOf(names, metadata))),
        uids: new Set(desired.map(({ metadata }) => metadata.uid)),
        dependents: [],
      };

      const yes = hasOnlyDesired(ports, keep);

      answers[`${yes}`]++;
      if (yes) expect(await runSteps(findUnwanted(ports, keep))).toEqual({ unwanted: [], unknown: [] });
    }),
    { seed: 5, numRuns: 1000 },
  );
  expect(Math.min(answers.true, answers.false)).toBeGreaterThan(50);
});
