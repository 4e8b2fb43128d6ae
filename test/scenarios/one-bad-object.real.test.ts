import { describe, expect, it } from '@jest/globals';
import { z } from 'zod';
import { defineResource, TerminalError, type KubeObject } from 'kubewright';
import { ConfigMap, CustomResourceDefinition, Event, Secret } from 'kubewright/kinds';
import { startControlPlane } from 'kubewright/testing';
import { freePort } from '../../packages/testing/src/control-plane/ports.js';
import { Bench, installKind, onBench } from '../support/benches/bench.js';
import { clusterOf, unique } from '../support/cluster.js';
import { controller, dependent } from '../support/fixtures/declare.js';
import { eventually } from '../support/eventually.js';
import { Box, BoxConverter, boxText, deepLists, deepMaps, listOf } from '../support/apps/free-form-app.js';
import { startProxy } from '../support/proxy/proxy.js';
import { admission } from '../support/fixtures/webhooks.js';
import { Gadget, Widget } from '../support/fixtures/widgets.js';

const TOO_DEEP = 'is nested deeper than the limit of 200 levels';
const LARGE = '9007199254740993';
const HALF = '😀'.slice(0, 1);

const pathOf = ({ namespace }: Bench, kind: string): string =>
  `/apis/bench.example.com/v1/namespaces/${namespace}/${kind.toLowerCase()}s`;

/** Writes JSON text, as our own client would refuse to. */
async function store(bench: Bench, kind: string, name: string, free: string, method = 'POST'): Promise<void> {
  const text = `{"apiVersion":"bench.example.com/v1","kind":"${kind}","metadata":{"name":"${name}"},"spec":{"free":${free}}}`;
  const path = pathOf(bench, kind) + (method === 'POST' ? '' : `/${name}`);
  expect((await bench.cluster.request(method, path, text)).status).toBeLessThan(300);
}

async function stored(bench: Bench, name: string, type: typeof Widget | typeof Box = Widget) {
  const fieldSelector = `metadata.name=${name}`;
  return (await bench.client.list(type as typeof Widget, { fieldSelector }))[0];
}

const refusalOf = (bench: Bench, name: string, type?: typeof Box): Promise<string | undefined> =>
  eventually(async () => {
    const ready = (await stored(bench, name, type))?.status?.conditions?.find((one) => one.type === 'Ready');
    expect([ready?.status, ready?.reason]).toEqual(['False', 'InvalidSpec']);
    return ready?.message;
  });

const failureOf = (bench: Bench, name: string): Promise<string | undefined> =>
  eventually(async () => {
    const ready = (await bench.get(name)).status?.conditions?.find((one) => one.type === 'Ready');
    expect(ready?.status).toBe('False');
    return ready?.message;
  });

async function remove(bench: Bench, name: string, type: typeof Widget | typeof Box = Widget): Promise<void> {
  await bench.client.delete(type, name);
  await eventually(async () => expect((await stored(bench, name, type))?.metadata.name).toBeUndefined());
}

const start = async (bench: Bench, app: Parameters<Bench['start']>[0], options = {}) =>
  bench.start(app, {
    instance: bench.namespace,
    webhooks: { url: `https://127.0.0.1:${await freePort()}` },
    ...options,
  });

describe('an object past a limit', () => {
  it(
    'is refused by name after a restart, stops no other, and is cleaned up and deleted under a webhook',
    onBench(async (bench) => {
      const [ran, cleaned] = [new Set<string>(), new Set<string>()];
      const widgets = controller(
        {},
        {
          reconcile: ({ metadata }) => void ran.add(metadata.name),
          cleanup: ({ metadata }) => void cleaned.add(metadata.name),
        },
      );
      const bad = {
        deep1: `{"a":${deepLists(9000)}}`,
        deep2: `{"a":${deepLists(9000)}}`,
        large: `{"a":${listOf('0', 260_000)}}`,
        maps: deepMaps(220),
      };
      await bench.start([widgets], { instance: bench.namespace });
      for (const name of Object.keys(bad)) await bench.create(name).then(() => bench.ready(name));
      await bench.stop();
      ran.clear();
      for (const [name, free] of Object.entries(bad)) await store(bench, 'Widget', name, free, 'PATCH');
      await bench.create('good');

      const policy = admission({ operations: ['CREATE', 'UPDATE', 'DELETE'] }, { mutate() {}, validate: () => [] });
      await start(bench, { controllers: [widgets], webhooks: [policy] });
      await bench.ready('good');
      expect(await refusalOf(bench, 'deep1')).toContain(`spec.free.a[0][0][0]… ${TOO_DEEP}`);
      expect(await refusalOf(bench, 'maps')).toContain(`spec.free.a.a.a.a… ${TOO_DEEP}`);
      expect(await refusalOf(bench, 'large')).toContain('most of them in spec.free.a, and the limit is 250000');
      await eventually(async () => {
        const edit = { metadata: { labels: { a: unique('a') } } };
        await expect(bench.client.patch(Widget, 'deep1', edit)).rejects.toThrow('Widget deep1 is refused');
      });
      for (const name of Object.keys(bad)) await remove(bench, name);
      expect([[...ran], [...cleaned]]).toEqual([['good'], Object.keys(bad)]);
    }),
  );

  it(
    'fails the reads of itself alone, and is never written back',
    onBench(async (bench) => {
      for (const name of ['deep', 'deeper']) await store(bench, 'Gadget', name, `{"a":${deepLists(9000)}}`);
      await store(bench, 'Gadget', 'plain', '{}');
      await bench.start([
        controller(
          { reads: [Gadget] },
          {
            async reconcile({ metadata }, ctx) {
              await ctx.get(Gadget, metadata.name);
              return { status: { list: (await ctx.list(Gadget)).map((one) => one.metadata.name) } };
            },
          },
        ),
      ]);
      await Promise.all([bench.create('deep'), bench.create('plain')]);
      const refusal = `Gadget ${bench.namespace}/deep cannot be read: spec.free.a[0][0][0]… ${TOO_DEEP}`;
      expect(await failureOf(bench, 'deep')).toContain(refusal);
      await bench.ready('plain');
      expect((await bench.get('plain')).status?.list).toEqual(['deep', 'deeper', 'plain']);

      await expect(bench.client.get(Gadget, 'deep')).rejects.toThrow(refusal);
      const [listed] = await bench.client.list(Gadget);
      await expect(bench.client.update(Gadget, listed!)).rejects.toThrow(refusal);
      expect(() => {
        for (let list = listed!.spec.free!.a as unknown[]; list.length > 0;) list = list[0] as unknown[];
      }).toThrow(refusal);
      await store(bench, 'Gadget', 'deep', '{"a":null}', 'PATCH');
      await bench.ready('deep');
      await bench.client.delete(Gadget, 'deeper');
    }),
  );

  it(
    'is still kept in line and pruned when it is a dependent',
    onBench(async (bench) => {
      const gadget = dependent(
        { name: 'gadget', resource: Gadget },
        { desired: ({ spec }) => (spec.size > 0 ? { spec: { size: spec.size } } : null) },
      );
      await bench.start([controller({ dependents: [gadget] })]);
      await bench.create('a').then(() => bench.ready('a'));
      await store(bench, 'Gadget', 'a', `{"lists":${deepLists(4000)},"maps":${deepMaps(220)}}`, 'PATCH');
      await bench.client.patch(Widget, 'a', { spec: { size: 2 } });
      await bench.ready('a');
      const { body } = await bench.cluster.request<Gadget>('GET', `${pathOf(bench, 'Gadget')}/a`);
      expect([body.spec.size, JSON.stringify(body.spec.free!.maps)]).toEqual([2, deepMaps(220)]);
      await bench.client.patch(Widget, 'a', { spec: { size: 0 } });
      await bench.ready('a');
      expect((await bench.client.list(Gadget)).length).toBe(0);
    }),
  );

  it('is converted, so that its kind can be listed and it can be deleted', async () => {
    // A kind whose webhook is down would stall the garbage collector of the control plane that other files share.
    const controlPlane = await startControlPlane();
    const cluster = clusterOf(controlPlane);
    const bench = new Bench(cluster, await startProxy(cluster), await cluster.createNamespace());
    try {
      const app = { controllers: [controller({ resource: Box }, { cleanup() {} })], webhooks: [BoxConverter] };
      await start(bench, app, { installCrds: true });
      const path = (version: string): string =>
        `/apis/limits.example.com/${version}/namespaces/${bench.namespace}/boxes`;
      const boxes = { lists: `{"a":${deepLists(4000)}}`, maps: deepMaps(220), number: `{"id":${LARGE}}` };
      for (const [name, free] of Object.entries(boxes)) {
        expect((await cluster.request('POST', path('v2'), boxText(name, free))).status).toBe(201);
      }
      await bench.ready('number', 'Reconciled', Box);
      expect(await holds(bench, `${path('v1')}/number`, '/spec/old/id')).toBe(true);
      expect(await holds(bench, `${path('v2')}/number`, '/spec/free/id')).toBe(true);
      for (const name of ['lists', 'maps']) {
        expect(await refusalOf(bench, name, Box)).toContain(TOO_DEEP);
        await remove(bench, name, Box);
      }
    } finally {
      await bench.close();
      await controlPlane.stop();
    }
  });
});

/** Has the server compare the digits, which a parsed answer would have lost. */
async function holds({ cluster }: Bench, path: string, pointer: string): Promise<boolean> {
  const test = `[{"op":"test","path":"${pointer}","value":${LARGE}}]`;
  return (await cluster.request('PATCH', `${path}?dryRun=All`, test, 'application/json-patch+json')).status === 200;
}

describe('a large bound in the schema of a CRD', () => {
  it(
    'is installed, and survives get and update',
    onBench(async (bench) => {
      const group = `${unique('bounds')}.example.com`;
      const spec = z.object({
        bytes: z.number().min(-1e18).max(1e18),
      });
      const Volume = defineResource({ group, version: 'v1', kind: 'Volume', spec });
      await bench.start([controller({ resource: Volume as never })], { installCrds: true });

      const updated = await eventually(async () =>
        bench.client.update(CustomResourceDefinition, await bench.get(`volumes.${group}`, CustomResourceDefinition)),
      );

      const { properties } = updated.spec.versions[0]!.schema!.openAPIV3Schema!;
      expect(properties!.spec!.properties!.bytes).toMatchObject({ minimum: -1e18, maximum: 1e18 });
    }),
  );
});

describe('a value that cannot be written as it was meant', () => {
  it(
    'is refused with its path by the client, while a patch leaves a large integer whole',
    onBench(async (bench) => {
      await store(bench, 'Widget', 'a', `{"ids":[${LARGE}]}`);
      await expect(bench.client.update(Widget, await bench.get('a'))).rejects.toThrow(
        'Widget a cannot be written: spec.free.ids[0] is an integer of 2^53 or more',
      );
      await bench.client.patch(Widget, 'a', { spec: { size: 2, free: { safe: 2 ** 53 - 1, float: 1e300 } } });
      expect(await holds(bench, `${pathOf(bench, 'Widget')}/a`, '/spec/free/ids/0')).toBe(true);
      await expect(bench.client.apply(ConfigMap, { metadata: { name: 'a' }, data: { 'a.txt': HALF } })).rejects.toThrow(
        'ConfigMap a cannot be written: data["a.txt"] holds half a surrogate pair',
      );
      await expect(bench.create('b', { free: { [HALF]: 1 } })).rejects.toThrow('spec.free["\\ud83d"] holds half');
      await expect(bench.create('b', { free: JSON.parse(deepMaps(9000)) })).rejects.toThrow(TOO_DEEP);
    }),
  );

  it(
    'is refused with its path in a dependent and in a status, and Ready and Events are still written',
    onBench(async (bench) => {
      const only = <T>(name: string, { metadata }: KubeObject, value: T): T | null =>
        metadata.name === name ? value : null;
      const dependents = [
        dependent(
          { name: 'gadget', resource: Gadget },
          { desired: (widget) => only('copied', widget, { spec: { free: widget.spec.free } }) },
        ),
        dependent(
          { name: 'secret', resource: Secret },
          { desired: (widget) => only('cut', widget, { stringData: { password: `hunter2${HALF}` } }) },
        ),
      ];
      await bench.start([
        controller(
          { dependents },
          {
            reconcile({ metadata, spec }, ctx) {
              if (metadata.name !== 'thrown')
                return { status: { free: only('status', { metadata } as KubeObject, spec.free) ?? {} } };
              ctx.events.warning('Half', `said ${HALF}`);
              throw new TerminalError(`thrown ${HALF}`, { reason: `Half${HALF}` });
            },
          },
        ),
      ]);
      for (const name of ['copied', 'cut', 'status', 'thrown']) await store(bench, 'Widget', name, `{"id":${LARGE}}`);
      expect(await failureOf(bench, 'copied')).toContain('spec.free.id is an integer of 2^53 or more');
      expect(await failureOf(bench, 'status')).toContain('status.free.id is an integer of 2^53 or more');
      expect(await failureOf(bench, 'cut')).toContain('stringData.password holds half a surrogate pair');
      expect(await failureOf(bench, 'thrown')).toContain('thrown \ufffd');
      await eventually(async () =>
        expect((await bench.client.list(Event)).map(({ message }) => message)).toContain('said \ufffd'),
      );
      expect([await bench.client.list(Gadget), await bench.client.list(Secret)]).toEqual([[], []]);
      expect(JSON.stringify(bench.logs)).not.toContain('hunter2');
    }),
  );
});

describe('the key __proto__', () => {
  const counts = z.record(
    z.string().regex(/^[a-z_]+$/),
    z.object({
      n: z
        .int()
        .default(1)
        .refine((n) => n < 9, 'too high'),
    }),
  );
  const Tally = defineResource({
    group: `${unique('proto')}.example.com`,
    version: 'v1',
    kind: 'Tally',
    spec: z.object({ counts }),
    status: z.object({ counts }),
  });

  it(
    'is checked, and goes from the spec into a dependent and the status, and out of them again',
    onBench(async (bench) => {
      await installKind(bench.cluster, Tally);
      type Tally = KubeObject & { spec: { counts: Record<string, { n: number }> }; status?: { counts?: object } };
      const copy = dependent<ConfigMap, ConfigMap, Tally>(
        { name: 'copy', resource: ConfigMap },
        {
          desired: ({ spec }) => ({
            data: Object.fromEntries(Object.entries(spec.counts).map(([key, { n }]) => [key, String(n)])),
          }),
        },
      );
      await bench.start([
        controller<Tally>(
          { resource: Tally as never, dependents: [copy] },
          { reconcile: ({ spec }) => ({ status: { counts: spec.counts } }) },
        ),
      ]);
      const change = async (text: string, reason = 'Reconciled'): Promise<string[]> => {
        await bench.client.apply(Tally, { metadata: { name: 'a' }, spec: { counts: JSON.parse(text) } });
        const { message = '' } = await bench.ready('a', reason, Tally);
        const [{ status }, { data }] = [await bench.get('a', Tally), await bench.get('a', ConfigMap)];
        return [JSON.stringify(status?.counts), JSON.stringify(data), message];
      };
      expect(await change('{"__proto__":{},"__zzzzz__":{"n":2}}')).toEqual([
        '{"__proto__":{"n":1},"__zzzzz__":{"n":2}}',
        '{"__proto__":"1","__zzzzz__":"2"}',
        '',
      ]);
      expect(await change('{"__proto__":{"n":3}}')).toEqual(['{"__proto__":{"n":3}}', '{"__proto__":"3"}', '']);
      expect((await change('{"__proto__":{"n":9}}', 'InvalidSpec'))[2]).toContain('spec.counts.__proto__.n: too high');
      expect(await change('{"a":{}}')).toEqual(['{"a":{"n":1}}', '{"a":"1"}', '']);
    }),
  );
});
