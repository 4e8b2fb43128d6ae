import { createHash } from 'node:crypto';
import { readFileSync, readdirSync } from 'node:fs';
import { describe, expect, it } from '@jest/globals';
import type { KubeObject, ResourceType } from 'kubewright';
import { ConfigMap, Secret } from 'kubewright/kinds';
import { onBench, type Bench } from './support/benches/bench.js';
import { unique } from './support/cluster.js';
import { controller, dependent, finalizer } from './support/fixtures/declare.js';
import { configMap } from './support/fixtures/dependents.js';
import { Gizmo, Widget } from './support/fixtures/widgets.js';

// The objects below are what released operators have left in clusters. Add to them, and never edit them to fit new
// code: a failure here means that an upgrade would rewrite, or disown, what users have.

/** Stores an object, given as the very text that is hashed, as the controller 'widget.blue' did. */
async function restore(
  bench: Bench,
  type: ResourceType<KubeObject, unknown>,
  text: string,
  more: object = {},
): Promise<void> {
  const saved = JSON.parse(text) as KubeObject;
  saved.metadata.annotations!['kubewright.io/desired-hash'] = createHash('sha256')
    .update(text)
    .digest('hex')
    .slice(0, 32);
  await bench.clientAs('widget.blue').apply(type, { ...saved, ...more });
}

async function restoreStatus(bench: Bench, path: string, { apiVersion, kind }: KubeObject): Promise<void> {
  const ready = {
    type: 'Ready',
    status: 'True',
    reason: 'Reconciled',
    message: '',
    observedGeneration: 1,
    lastTransitionTime: '2026-01-01T00:00:00Z',
  };
  const body = { apiVersion, kind, status: { text: 'done', observedGeneration: 1, conditions: [ready] } };
  const url = `/apis/bench.example.com/v1/${path}/status?fieldManager=widget.blue`;
  expect((await bench.cluster.request('PATCH', url, body, 'application/apply-patch+yaml')).status).toBe(200);
}

describe('the stored format', () => {
  const reconcile = () => ({ status: { text: 'done' } });

  it.concurrent(
    'of a namespaced primary is recognised without a write, and cleaned up',
    onBench(async (bench) => {
      const { namespace } = bench;
      const widget = await bench.create(
        'a',
        {},
        { finalizers: ['example.com/backup.blue', 'kubewright.io/widget.blue'] },
      );
      const { uid } = widget.metadata;
      await restoreStatus(bench, `namespaces/${namespace}/widgets/a`, widget);
      await restore(
        bench,
        ConfigMap,
        '{"apiVersion":"v1","data":{"text":"none"},"kind":"ConfigMap","metadata":{' +
          `"annotations":{"kubewright.io/dependent":"config:ConfigMap/${namespace}/a"},` +
          `"labels":{"kubewright.io/controller":"widget.blue"},"name":"a","namespace":"${namespace}",` +
          '"ownerReferences":[{"apiVersion":"bench.example.com/v1","blockOwnerDeletion":true,"controller":true,' +
          `"kind":"Widget","name":"a","uid":"${uid}"}]}}`,
      );
      await restore(
        bench,
        Secret,
        '{"apiVersion":"v1","data":["password"],"kind":"Secret","metadata":{' +
          `"annotations":{"kubewright.io/dependent":"secret:Secret/${namespace}/a",` +
          `"kubewright.io/primary-name":"a","kubewright.io/primary-namespace":"${namespace}",` +
          `"kubewright.io/primary-type":"bench.example.com/v1/Widget","kubewright.io/primary-uid":"${uid}"},` +
          `"labels":{"kubewright.io/controller":"widget.blue"},"name":"a","namespace":"${namespace}"}}`,
        { data: { password: 'eA==' } },
      );
      const secret = dependent(
        { name: 'secret', resource: Secret, garbageCollected: false },
        { desired: () => ({ stringData: { password: 'x' } }) },
      );
      const controllers = [controller({ dependents: [configMap(), secret] }, { reconcile })];

      await bench.start(
        { controllers, finalizers: [finalizer('example.com/backup', { finalize: () => undefined })] },
        { instance: 'blue' },
      );
      await bench.poke('a');
      expect([bench.writes, bench.logged('error')]).toEqual([[], []]);
      await bench.client.delete(Widget, 'a');
      await bench.gone('a');

      expect(await bench.client.get(Secret, 'a')).toBeUndefined();
    }),
  );

  it.concurrent(
    'of a cluster-scoped primary is recognised without a write',
    onBench(async (bench) => {
      const [name, namespace] = [unique('gizmo'), bench.namespace];
      const gizmo = await bench.client.create(Gizmo, { metadata: { name, labels: { test: name } }, spec: {} });
      await restoreStatus(bench, `gizmos/${name}`, gizmo);
      await restore(
        bench,
        ConfigMap,
        '{"apiVersion":"v1","kind":"ConfigMap","metadata":{"annotations":{' +
          `"kubewright.io/dependent":"config:ConfigMap/${namespace}/${name}","kubewright.io/owner-scope":"Cluster"},` +
          `"labels":{"kubewright.io/controller":"widget.blue"},"name":"${name}","namespace":"${namespace}",` +
          '"ownerReferences":[{"apiVersion":"bench.example.com/v1","blockOwnerDeletion":true,"controller":true,' +
          `"kind":"Gizmo","name":"${name}","uid":"${gizmo.metadata.uid}"}]}}`,
      );
      const dependents = [configMap({}, { desired: () => ({ metadata: { namespace } }) })];
      let runs = 0;
      const counting = { reconcile: () => (runs++, reconcile()) };

      await bench.start([controller({ resource: Gizmo, labelSelector: `test=${name}`, dependents }, counting)], {
        instance: 'blue',
      });
      await bench.idle();

      expect([runs, bench.writes]).toEqual([1, []]);
    }),
  );

  it('is documented for every kubewright.io key in the source', () => {
    const read = (path: string): string => readFileSync(new URL(`../${path}`, import.meta.url), 'utf8');
    const files = readdirSync(new URL('../packages/core/src', import.meta.url), { recursive: true, encoding: 'utf8' });
    const keys = files
      .filter((file) => file.endsWith('.ts') && !file.endsWith('.test.ts'))
      .flatMap((file) => read(`packages/core/src/${file}`).match(/(?<=')kubewright\.io\/[\w-]+(?=')/g) ?? []);

    expect(keys).toContain('kubewright.io/controller');
    expect(keys.filter((key) => !read('docs/stored-format.md').includes(`\`${key}\``))).toEqual([]);
  });
});
