import { expect, it } from '@jest/globals';
import { ownerOf, ownerReferenceTo, TerminalError, type Context } from 'kubewright';
import { ConfigMap } from 'kubewright/kinds';
import { conditionOf, onBench } from '../../../../../test/support/benches/bench.js';
import { controller, gate } from '../../../../../test/support/fixtures/declare.js';
import { eventually } from '../../../../../test/support/eventually.js';
import { Widget } from '../../../../../test/support/fixtures/widgets.js';

it.concurrent(
  'stores a status before the next step, keeps it past a throw, and does not run again for it',
  onBench(async (bench) => {
    const seen: unknown[] = [];
    const reconcile = async (_: Widget, ctx: Context<Widget>) => {
      await ctx.setStatus({ phase: 'Migrating', text: 'x' });
      seen.push((await bench.client.get(Widget, 'a'))?.status?.phase);
      await ctx.setStatus({ phase: 'Failed' });
      await ctx.setStatus({ phase: 'Failed' });
      throw new TerminalError('No disk.');
    };
    await bench.start([controller({ generationAware: false }, { reconcile })]);
    await bench.create('a');
    await bench.idle();

    const widget = (await bench.client.get(Widget, 'a'))!;
    expect(seen).toEqual(['Migrating']);
    expect(widget.status).toEqual({ phase: 'Failed', observedGeneration: 1, conditions: [expect.anything()] });
    expect(conditionOf(widget, 'Ready')).toMatchObject({
      status: 'False',
      message: expect.stringContaining('No disk'),
    });
    expect(bench.writes.filter((write) => write.endsWith('/status'))).toHaveLength(3);
  }),
);

it.concurrent(
  "does not overwrite a share that the run has not seen, such as the last leader's",
  onBench(async (bench) => {
    const [entered, proceed, steps] = [gate(), gate(), [] as unknown[]];
    const reconcile = async ({ status }: Widget, ctx: Context<Widget>) => {
      entered.open();
      await proceed;
      await ctx.setStatus({ phase: status?.phase ?? 'Starting' });
      steps.push(status?.phase);
    };
    await bench.start([controller({}, { reconcile })]);
    await bench.create('a');
    await entered;
    const path = `/apis/bench.example.com/v1/namespaces/${bench.namespace}/widgets/a/status?fieldManager=widget`;
    const done = {
      apiVersion: 'bench.example.com/v1',
      kind: 'Widget',
      metadata: { name: 'a' },
      status: { phase: 'Done' },
    };
    await bench.cluster.request('PATCH', path, done, 'application/apply-patch+yaml');
    proceed.open();
    await bench.idle();

    expect(steps).toEqual(['Done']);
    expect(bench.logs.filter(({ level }) => level === 'error')).toEqual([]);
  }),
);

it.concurrent(
  'rejects for a status that does not fit, an object that is gone, and a run that has ended',
  onBench(async (bench) => {
    const [errors, contexts] = [[] as string[], [] as Context<Widget>[]];
    const reconcile = async (_: Widget, ctx: Context<Widget>) => {
      const attempt = (status: object) => ctx.setStatus(status).catch((error: Error) => errors.push(error.message));
      contexts.push(ctx);
      await attempt({ phaze: 'A' });
      await attempt({ conditions: [] });
      await bench.client.delete(Widget, 'a');
      await attempt({ phase: 'A' });
    };
    await bench.start([controller({}, { reconcile })]);
    await bench.create('a');
    await eventually(() => expect(errors).toHaveLength(3));
    await bench.idle();

    expect(errors).toEqual(
      ['status.phaze', 'ctx.setStatus() was given status.conditions', 'the object is gone'].map((part) =>
        expect.stringContaining(part),
      ),
    );
    await expect(contexts[0]!.setStatus({ phase: 'A' })).rejects.toThrow('its run has ended');
  }),
);

it.concurrent(
  "keeps a run's dry runs from the server and from the cache, and gives an owner to what it creates",
  onBench(async (bench) => {
    const seen: unknown[] = [];
    const dryRun = true;
    const reconcile = async (widget: Widget, ctx: Context<Widget>) => {
      const { client } = ctx;
      const metadata = { name: 'kept', ownerReferences: [ownerReferenceTo(widget)] };
      const kept = await client.create(ConfigMap, { metadata, data: { a: '1' } });
      const data = { a: '2' };
      const answers = [
        await client.create(ConfigMap, { metadata: { name: 'new' }, data }, { dryRun }),
        await client.update(ConfigMap, { ...kept, data }, { dryRun }),
        await client.apply(ConfigMap, { metadata: { name: 'kept' }, data }, { dryRun, force: true }),
        await client.patch(ConfigMap, 'kept', { data }, { dryRun }),
      ];
      seen.push(answers.map((answer) => answer.data?.a).join(), await client.delete(ConfigMap, 'kept', { dryRun }));
      seen.push((await ctx.list(ConfigMap)).map((map) => map.data));
    };
    await bench.start([controller({ reads: [ConfigMap] }, { reconcile })]);
    await bench.create('a');
    await bench.idle();

    expect(seen).toEqual(['2,2,2,2', true, [{ a: '1' }]]);
    const stored = await bench.client.list(ConfigMap);
    expect(stored.map((map) => [map.data, ownerOf(map)?.name])).toEqual([[{ a: '1' }, 'a']]);
    expect(() => ownerReferenceTo({ ...stored[0], metadata: { name: 'a' } } as never)).toThrow('without metadata.uid');
  }),
);
