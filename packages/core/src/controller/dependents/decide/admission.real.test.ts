import { once } from 'node:events';
import { createServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { describe, expect, it } from '@jest/globals';
import type { DependentResource, JsonPatch } from 'kubewright';
import { ConfigMap, Job, MutatingWebhookConfiguration, Secret } from 'kubewright/kinds';
import { onBench, type Bench } from '../../../../../../test/support/benches/bench.js';
import { createAuthority } from '../../../../../../test/support/fixtures/certificates.js';
import { controller, dependent } from '../../../../../../test/support/fixtures/declare.js';
import {
  begin,
  configMap,
  dependentWrites,
  respec,
  settled,
} from '../../../../../../test/support/fixtures/dependents.js';
import { eventually } from '../../../../../../test/support/eventually.js';
import type { Widget } from '../../../../../../test/support/fixtures/widgets.js';
import type { Class } from '../../../api/class.js';

const POD = '/spec/template/spec';
const containerOf = (job: Job) => job.spec!.template.spec!.containers[0]!;

function patchOf(object: Job | ConfigMap | Secret): JsonPatch {
  if (object.kind !== 'Job') return [{ op: 'add', path: '/data/text', value: btoa('admitted') }];
  return [
    { op: 'replace', path: `${POD}/containers/0/image`, value: `mirror/${containerOf(object as Job).image}` },
    { op: 'remove', path: `${POD}/containers/0/resources/limits` },
    { op: 'remove', path: `${POD}/containers/0/env/0` },
    { op: 'add', path: `${POD}/tolerations/0`, value: { key: 'spot', operator: 'Exists' } },
  ];
}

/** A test on a bench in whose namespace a webhook rewrites what is created, and nothing that is updated. */
function withWebhook(test: (bench: Bench) => Promise<void>): () => Promise<void> {
  return onBench(async (bench) => {
    const authority = await createAuthority();
    const server = createServer(await authority.issue({ name: 'webhook', ip: '127.0.0.1' }), (request, response) => {
      void json(request).then((body) => {
        const { request: review, ...type } = body as { request: { uid: string; object: Job } };
        const patch = btoa(JSON.stringify(patchOf(review.object)));
        response.setHeader('content-type', 'application/json');
        response.end(
          JSON.stringify({ ...type, response: { uid: review.uid, allowed: true, patchType: 'JSONPatch', patch } }),
        );
      });
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    const url = `https://127.0.0.1:${(server.address() as AddressInfo).port}`;
    const webhook = {
      name: 'mirror.example.com',
      admissionReviewVersions: ['v1'],
      sideEffects: 'None',
      clientConfig: { url, caBundle: btoa(authority.cert) },
      namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': bench.namespace } },
      rules: [
        {
          apiGroups: ['', 'batch'],
          apiVersions: ['v1'],
          operations: ['CREATE'],
          resources: ['jobs', 'configmaps', 'secrets'],
        },
      ],
    };
    await bench.client.create(MutatingWebhookConfiguration, {
      metadata: { name: bench.namespace },
      webhooks: [webhook],
    });
    try {
      await eventually(async () => {
        const probe = await bench.client.create(ConfigMap, { metadata: { generateName: 'probe' }, data: { text: '' } });
        expect(probe.data!.text).not.toBe('');
      });
      await test(bench);
    } finally {
      await bench.client.delete(MutatingWebhookConfiguration, bench.namespace);
      server.close().closeAllConnections();
    }
  });
}

function migration(
  onImmutableChange: 'fail' | 'recreate',
  methods: Partial<DependentResource<Job, Widget>> = {},
): Class {
  const desired = ({ spec }: Widget) => ({
    metadata: { labels: { size: `${spec.size}` } },
    spec: {
      template: {
        spec: {
          restartPolicy: 'Never',
          tolerations: [{ key: 'batch', operator: 'Exists' }],
          containers: [
            {
              name: 'migrate',
              image: spec.text ?? 'migrate:1',
              env: [
                { name: 'FORBIDDEN', value: 'x' },
                { name: 'MODE', value: 'up' },
              ],
              resources: { limits: { cpu: '1' } },
            },
          ],
        },
      },
    },
  });
  return controller({
    dependents: [dependent({ name: 'job', resource: Job, onImmutableChange }, { desired, ...methods })],
  });
}

async function restart(bench: Bench, app: Class): Promise<void> {
  await bench.stop();
  bench.proxy.clear();
  await bench.start([app]);
  await bench.poke('a');
  await settled(bench);
}

describe('an object that admission rewrote at its creation', () => {
  for (const mode of ['fail', 'recreate'] as const) {
    it.concurrent(
      `gets no write after a restart, and has its mutable fields repaired and changed in place ('${mode}')`,
      withWebhook(async (bench) => {
        const app = migration(mode);
        await begin(bench, app);
        const created = await bench.get('a', Job);
        expect(containerOf(created).image).toBe('mirror/migrate:1');

        await restart(bench, app);
        expect(dependentWrites(bench)).toEqual([]);

        await bench.client.patch(Job, 'a', { metadata: { labels: { size: 'edited' } } });
        await bench.idle();
        expect((await bench.get('a', Job)).metadata).toMatchObject({
          uid: created.metadata.uid,
          labels: { size: '1' },
        });

        await respec(bench, { size: 2 });
        const changed = await bench.get('a', Job);
        expect(changed.metadata).toMatchObject({ uid: created.metadata.uid, labels: { size: '2' } });
        expect(changed.spec).toEqual(created.spec);

        await restart(bench, app);
        expect(await bench.get('a', Job)).toEqual(changed);
      }),
    );
  }

  it.concurrent(
    'is created anew when the rewritten field itself is desired otherwise',
    withWebhook(async (bench) => {
      await begin(bench, migration('recreate'));

      await respec(bench, { text: 'migrate:2' });

      expect(containerOf(await bench.get('a', Job)).image).toBe('mirror/migrate:2');
    }),
  );

  it.concurrent(
    "gets no write after a restart, though the dependent's own match sees the rewritten field",
    withWebhook(async (bench) => {
      const app = migration('recreate', { match: (_desired, actual) => containerOf(actual).image === 'migrate:1' });
      await begin(bench, app);

      await restart(bench, app);

      expect(dependentWrites(bench)).toEqual([]);
    }),
  );

  for (const text of ['by hand', null]) {
    it.concurrent(
      `has the rewritten field repaired when somebody set it to ${text} while the operator was down`,
      withWebhook(async (bench) => {
        const app = controller({ dependents: [configMap()] });
        await begin(bench, app);
        await restart(bench, app);
        expect((await bench.get('a', ConfigMap)).data).toEqual({ text: btoa('admitted') });

        await bench.stop();
        await bench.client.patch(ConfigMap, 'a', { data: { text } });
        await restart(bench, app);

        expect((await bench.get('a', ConfigMap)).data).toEqual({ text: 'none' });
      }),
    );
  }

  it.concurrent(
    'is not created anew after a restart if it is an immutable Secret, but is for a new value',
    withWebhook(async (bench) => {
      const secret = dependent(
        { name: 'secret', resource: Secret, onImmutableChange: 'recreate' },
        { desired: ({ spec }) => ({ immutable: true, stringData: { text: 'plain', size: `${spec.size}` } }) },
      );
      const app = controller({ dependents: [secret] });
      await begin(bench, app);
      const created = await bench.get('a', Secret);

      await restart(bench, app);
      expect(await bench.get('a', Secret)).toMatchObject({
        metadata: { uid: created.metadata.uid },
        data: created.data,
      });

      await respec(bench, { size: 2 });
      expect((await bench.get('a', Secret)).data).toEqual({ text: btoa('admitted'), size: btoa('2') });
    }),
  );
});
