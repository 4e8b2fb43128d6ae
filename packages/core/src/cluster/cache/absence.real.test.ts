import { describe, expect, it } from '@jest/globals';
import { resourceType } from 'kubewright';
import { ConfigMap, Secret } from 'kubewright/kinds';
import { onBench, type Bench } from '../../../../../test/support/benches/bench.js';
import { unique } from '../../../../../test/support/cluster.js';
import { controller, dependent } from '../../../../../test/support/fixtures/declare.js';
import { eventually } from '../../../../../test/support/eventually.js';
import { Widget } from '../../../../../test/support/fixtures/widgets.js';
import { systemClock } from '../../base/clock.js';
import { createHttpTransport } from '../client/http-transport.js';
import type { Api } from '../client/api.js';
import { createApi } from '../client/rest-api.js';

const PAGE = { status: 404, body: 'default backend - 404' };
const notFound = (name: string) => ({
  status: 404,
  body: { kind: 'Status', apiVersion: 'v1', reason: 'NotFound', code: 404, details: { name } },
});

/** Copies the Secret 'source' to the ConfigMap 'copy', for as long as the Secret exists. */
const copier = () =>
  controller({
    reads: [{ resource: Secret, cache: 'metadata' }],
    dependents: [
      dependent(
        { name: 'copy', resource: ConfigMap },
        {
          async desired(_widget, ctx) {
            const source = await ctx.get(Secret, 'source');
            return source ? { metadata: { name: 'copy' }, data: source.data } : null;
          },
        },
      ),
    ],
  });

function throughProxy(test: (api: Api, bench: Bench) => Promise<void>): () => Promise<void> {
  return onBench(async (bench) => {
    const transport = createHttpTransport({ kubeConfig: bench.proxy.kubeConfig, env: {} });
    await test(createApi({ transport, clock: systemClock }), bench).finally(() => transport.close());
  });
}

describe("a 404 that is not the server's word on the object", () => {
  for (const [form, reply] of [
    ['a page of text', PAGE],
    ['a Status without a name', { status: 404 }],
    ["another object's Status", notFound('other')],
  ] as const) {
    it.concurrent(
      `deletes no dependent that is made from a read: ${form}`,
      onBench(async (bench) => {
        await bench.client.create(Secret, { metadata: { name: 'source' }, data: { value: 'MQ==' } });
        await bench.start([copier()]);
        await bench.create('a');
        const { uid } = (await bench.get('copy', ConfigMap)).metadata;
        const fault = bench.proxy.answer({ method: 'GET', path: '/secrets/source' }, reply);

        await bench.client.patch(Secret, 'source', { data: { value: 'Mg==' } });

        await eventually(async () => expect((await bench.get('copy', ConfigMap)).data).toEqual({ value: 'Mg==' }));
        expect([fault.hits.length, (await bench.get('copy', ConfigMap)).metadata.uid]).toEqual([1, uid]);
      }),
    );
  }

  for (const [form, reply] of [
    ['a page of text', PAGE],
    ['even a well-formed NotFound', notFound('a')],
  ] as const) {
    it.concurrent(
      `leaves a primary's edits and its deletion working: ${form}`,
      onBench(async (bench) => {
        let cleaned = false;
        const getter = controller(
          {},
          {
            async reconcile(widget, ctx) {
              if (widget.spec.text === 'get') await ctx.client.get(Widget, 'a');
            },
            cleanup: () => void (cleaned = true),
          },
        );
        await bench.start([getter]);
        await bench.create('a');
        await bench.ready('a');
        const fault = bench.proxy.answer({ method: 'GET', path: '/widgets/a' }, reply);
        await bench.client.patch(Widget, 'a', { spec: { text: 'get' } });
        await fault.reached();
        await bench.idle();

        await bench.client.patch(Widget, 'a', { spec: { text: 'later' } });
        await bench.ready('a');
        await bench.client.delete(Widget, 'a');

        await bench.gone('a');
        expect(cleaned).toBe(true);
      }),
    );
  }

  for (const everything of [false, true]) {
    it.concurrent(
      `is an error without a code for every verb (discovery gets it too: ${everything})`,
      throughProxy(async (api, { proxy, namespace }) => {
        proxy.answer(everything ? {} : { path: '/widgets' }, PAGE, { times: Infinity });
        const kind = { group: 'bench.example.com', version: 'v1', kind: 'Widget' };
        const target = { kind, namespace, name: 'a' };
        for (const call of [
          () => api.get(target),
          () => api.delete(target),
          () => api.write({ ...target, verb: 'patch', body: {}, fieldManager: 'test' }),
          () => api.write({ ...target, verb: 'patch', body: {}, fieldManager: 'test', subresource: 'status' }),
          () => api.list({ kind, namespace }),
          () => api.watch({ kind, namespace, resourceVersion: '1', timeoutSeconds: 1 }, () => undefined),
        ]) {
          const error: unknown = await call().catch((thrown: unknown) => thrown);
          expect(error).toMatchObject({ message: expect.stringContaining('does not confirm') });
          expect(error).not.toHaveProperty('code');
        }
      }),
    );
  }

  it.concurrent(
    'on a watch and its lists does not make the kind missing, or its objects deleted',
    onBench(async (bench) => {
      const reasons: string[] = [];
      const watcher = controller(
        { triggerReconcilerOnAllEvent: true },
        { reconcile: (_widget, ctx) => void reasons.push(...ctx.triggers.map(({ reason }) => reason)) },
      );
      const { operator } = await bench.start([watcher]);
      await bench.create('a');
      await bench.ready('a');
      const fault = bench.proxy.answer({}, PAGE, { times: Infinity });
      bench.proxy.cutWatches();

      await eventually(() => expect(operator.health().problems).toEqual([expect.stringContaining('gateway')]));
      fault.release();

      await eventually(() => expect(operator.health().ready).toBe(true));
      expect(reasons).toEqual(['added']);
    }),
  );
});

describe('a kind that really is not served', () => {
  it.concurrent(
    'has no objects, unless another version of it is served',
    onBench(async ({ client }) => {
      const unknown = resourceType({ group: `${unique('no')}.example.com`, version: 'v1', kind: 'No', plural: 'nos' });
      expect(await client.get(unknown, 'a')).toBeUndefined();
      await expect(client.list(unknown)).rejects.toMatchObject({ code: 404 });
      const older = resourceType({ group: 'bench.example.com', version: 'v0', kind: 'Widget', plural: 'widgets' });
      await expect(client.get(older, 'a')).rejects.toThrow('does not serve Widget in bench.example.com/v0');
    }),
  );
});

describe('a read', () => {
  it.concurrent(
    'of metadata with a field selector shows our own write, while the watch delivers nothing',
    onBench(async (bench) => {
      let seen: unknown;
      const writer = controller(
        { reads: [{ resource: Secret, cache: 'metadata', fieldSelector: 'type=Opaque' }] },
        {
          async reconcile(_widget, ctx) {
            await ctx.client.patch(Secret, 's', { data: { value: 'Mg==' } });
            seen = (await ctx.get(Secret, 's'))?.data;
          },
        },
      );
      await bench.client.create(Secret, { metadata: { name: 's' }, data: { value: 'MQ==' } });
      await bench.start([writer]);
      await eventually(() => expect(bench.proxy.openWatches({ path: '/secrets' })).toHaveLength(1));
      bench.proxy.freezeWatches({ path: '/secrets' });

      await bench.create('a');

      await bench.ready('a');
      expect(seen).toEqual({ value: 'Mg==' });
    }),
  );

  it.concurrent(
    'of a kind that cannot be watched fails, and says what to do',
    onBench(async (bench) => {
      const Status = resourceType({ group: '', version: 'v1', kind: 'ComponentStatus', scope: 'Cluster' });
      // The real list would make the server dial the ports of a scheduler and a controller manager.
      const body = { metadata: {}, items: [{ metadata: { name: 'etcd-0' } }] };
      bench.proxy.answer({ path: '/componentstatuses', watch: false }, { status: 200, body }, { times: Infinity });
      const lister = controller(
        { reads: [Status] },
        { reconcile: async (_widget, ctx) => void (await ctx.list(Status)) },
      );
      const { operator } = await bench.start([lister]);
      await bench.create('a');

      const advice = /cannot watch ComponentStatus.*`ctx.client`/;
      expect(operator.health().problems).toEqual([expect.stringMatching(advice)]);
      await eventually(async () => expect((await bench.get('a')).status?.conditions?.[0]?.message).toMatch(advice));
    }),
  );
});
