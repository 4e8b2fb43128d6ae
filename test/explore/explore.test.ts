import { createHash, randomUUID } from 'node:crypto';
import { setTimeout as delay } from 'node:timers/promises';
import { describe, expect, it } from '@jest/globals';
import { ControllerConfiguration, Inject, KubeClient, type Context } from 'kubewright';
import { ConfigMap, Secret, Service } from 'kubewright/kinds';
import { explore, Test, type ExploreOptions } from 'kubewright/testing';
import { Widget } from '../support/fixtures/widgets.js';
import { change, create, exploring, remove, type Operator } from './operator.js';

const named = (name: string) => ({ metadata: { name } });
const hash = (value: unknown, encoding: 'hex' | 'base64' = 'hex') =>
  createHash('sha256').update(String(value)).digest(encoding);
const differencesOf = async (options: ExploreOptions) =>
  (await explore(options)).failures.flatMap(({ differences }) => differences);

const careless = (): Operator => ({
  reconcile: ({ spec }, { client }) =>
    client.apply(Secret, { ...named('key'), stringData: { pin: `pin-${spec.size}` } }).then(
      () => undefined,
      () => undefined,
    ),
});

describe('a failure', () => {
  const options = exploring(careless, create, change({ size: 2 }));

  it("tells the fault, the write and the difference, hides a Secret's value, and replays alike", async () => {
    const { trials, failures } = await explore({ ...options, faults: ['rejected-write'] });

    expect(trials).toBe(12);
    expect(failures.map(({ replay }) => replay)).toEqual([409, 429, 500].map((code) => `rejected-write:3:${code}`));
    expect(failures[0]).toEqual({
      kind: 'rejected-write',
      fault: 'The server refused write 3 (apply Secret default/key, in step 2) with 409.',
      differences: ['Secret default/key: /data/pin has another value.'],
      replay: 'rejected-write:3:409',
    });
    expect(await explore({ ...options, only: failures[0]!.replay })).toEqual({ trials: 1, failures: [failures[0]] });
  });

  it('is a trial that never settles', async () => {
    const spinning = (): Operator => ({
      async reconcile({ status }, ctx) {
        if (ctx.retry.attempt > 1 || ctx.triggers[0]?.reason === 'requeue') return { status, requeueAfter: 0 };
        await ctx.client.apply(ConfigMap, named('a'));
      },
    });

    expect(await differencesOf({ ...exploring(spinning, create), only: 'rejected-write:1:500' })).toContain(
      'The operator does not settle: it is in a loop.',
    );
  });

  it('is a scenario that waits in vain', async () => {
    const waiting = exploring(careless, create, async (cluster) => {
      while (!(await cluster.get(Secret, 'key'))) await cluster.settle();
    });

    expect(await differencesOf({ ...waiting, only: 'rejected-write:1:500' })).toEqual([
      'The scenario or its snapshot threw: It takes step after step, waiting for something that does not happen.',
    ]);
  });

  it("is a hash of a deleted object's uid, where its successor's belongs", async () => {
    const stamping = (): Operator => ({
      options: { triggerReconcilerOnAllEvent: true },
      async reconcile({ metadata }, ctx) {
        if (ctx.isPrimaryResourceFinalStateUnknown()) return;
        if (ctx.isPrimaryResourceDeleted()) return void (await ctx.client.patch(ConfigMap, 'a', { data: null }));
        const owner = (await ctx.client.get(ConfigMap, 'a'))?.data?.owner ?? hash(metadata.uid);
        await ctx.client.apply(ConfigMap, { ...named('a'), data: { owner } });
      },
    });

    expect(await differencesOf({ ...exploring(stamping, create, remove, create), only: 'missed-events:2' })).toEqual([
      expect.stringMatching(/^ConfigMap default\/a: \/data\/owner is "\w{64}", not "\w{64}"\.$/),
    ]);
  });
});

describe('a correct operator passes', () => {
  it('with identities and times copied, encoded and hashed into names, labels, keys and data', async () => {
    const copying = (): Operator => ({
      async reconcile({ metadata }, { client }) {
        const [earlier] = await client.list(Service);
        const spec = { type: 'NodePort', ports: [{ port: 80 }] };
        const service = earlier ?? (await client.create(Service, { metadata: { generateName: 'a-' }, spec }));
        const { name, uid } = service.metadata;
        const { resourceVersion } = (await client.patch(Service, name, { metadata: { labels: { a: 'b' } } })).metadata;
        const address = `${service.spec?.clusterIP}:${service.spec?.ports?.[0]?.nodePort}`;
        const all = [name, uid, address, metadata.uid, service.metadata.creationTimestamp, resourceVersion].join(' ');
        const data = { all, [hash(uid)]: 'x', hex: hash(all), base64: hash(all, 'base64'), now: `${Date.now()}` };
        const labels = { [name]: hash(address).slice(0, 8) };
        await client.apply(ConfigMap, { metadata: { name: `a-${hash(name + uid).slice(0, 6)}`, labels }, data });
        await client.apply(Secret, { ...named('a'), stringData: { all, at: new Date().toISOString() } });
      },
    });
    // Whichever Widget is refused first, the other takes the next name and address.
    const options = exploring(copying, async (cluster) => {
      await cluster.create(Widget, { metadata: { name: 'b', namespace: 'other' }, spec: {} });
      await create(cluster);
    });

    expect(await differencesOf({ ...options, only: 'rejected-write:1:500' })).toEqual([]);
  });

  it.each<[string, Operator['options'], string]>([
    ['with retries that take hours', { retry: { initialDelay: '2h', maxDelay: '2h' } }, '100h'],
    ['that counts its requeues', {}, '10s'],
  ])('%s', async (_name, options, requeueAfter) => {
    const ticking = (): Operator => ({
      options: { ...options, resyncEvery: '1000h' },
      reconcile: ({ status }) => ({ status: { ticks: (status?.ticks ?? 0) + 1 }, requeueAfter }),
    });
    const ignorePaths = requeueAfter === '100h' ? ['/status/ticks'] : [];

    expect(
      await differencesOf({ ...exploring(ticking, create), ignorePaths, faults: ['crash', 'rejected-write'] }),
    ).toEqual([]);
  });

  it('whose conditions and finalizers come in another order after a fault', async () => {
    const ordering = (): Operator => ({
      async reconcile(_widget, ctx) {
        const names = ctx.retry.attempt > 1 ? ['B', 'A'] : ['A', 'B'];
        for (const name of names) await ctx.addFinalizer(`example.com/${name}`);
        return { conditions: names.map((type) => ({ type, status: true, reason: 'Fine' })) };
      },
    });

    expect(await differencesOf({ ...exploring(ordering, create), only: 'rejected-write:1:500' })).toEqual([]);
  });

  it('that writes while it starts', async () => {
    @ControllerConfiguration({ name: 'widget', resource: Widget })
    class Starter {
      constructor(@Inject(KubeClient) private readonly client: KubeClient) {}
      onModuleInit = async () => void (await this.client.apply(ConfigMap, named('started')));
      reconcile(): void {}
    }
    const setUp = () => Test.createTestingModule({ controllers: [Starter] }).compile();

    expect(await explore({ setUp, scenario: async () => undefined })).toEqual({ trials: 5, failures: [] });
  });
});

it('lets a crashed process reach no mock, not even from `finally` or a real timer, and closes it at the end', async () => {
  class Journal {
    readonly lines: string[] = [];
    note(line: string): void {
      this.lines.push(line);
    }
  }
  let open = 0;
  @ControllerConfiguration({ name: 'widget', resource: Widget })
  class Noting {
    constructor(@Inject(Journal) private readonly journal: Journal) {}
    onModuleInit = () => void open++;
    onModuleDestroy = () => void open--;
    async reconcile(_widget: Widget, { client }: Context<Widget>): Promise<void> {
      const late = delay(20).then(() => this.journal.note('late'));
      await Promise.all([late, client.apply(ConfigMap, named('a')).finally(() => this.journal.note('finally'))]);
    }
  }
  const providers = () => [{ provide: Journal, useValue: new Journal() }];

  const exploration = await explore({
    setUp: () => Test.createTestingModule({ controllers: [Noting], providers: providers() }).compile(),
    scenario: create,
    snapshot: (module) => module.get(Journal).lines,
    only: 'crash:1',
  });

  expect([exploration, open]).toEqual([{ trials: 1, failures: [] }, 0]);
});

describe('it refuses', () => {
  it('undisturbed runs that differ, and suggests the paths that then let it go on', async () => {
    const random = (): Operator => ({
      async reconcile(_widget, { client }) {
        await client.apply(Secret, { ...named('a'), stringData: { password: randomUUID() } });
      },
    });
    const options = { ...exploring(random, create), only: 'crash:1' };

    await expect(explore(options)).rejects.toThrow(/Two undisturbed runs[^]*pass ignorePaths: \['\/data\/password'\]/);
    expect(await differencesOf({ ...options, ignorePaths: ['/data/password'] })).toEqual([]);
  });

  it.each<[object, RegExp]>([
    [{ maxTrials: 5 }, /take \d+ trials \(2 crash, .*limit is 5\.\nSplit the scenario/],
    [{ only: 'crash:9' }, /has no trial 'crash:9'/],
    [{ faults: ['crashes'] }, /List one or more of: crash, /],
    [{ ignorePaths: ['data.password'] }, /List JSON pointers/],
    [{ fault: ['crash'] }, /has no option `fault`/],
    [{ scenario: async () => undefined }, /nothing to explore/],
    [{ scenario: () => Promise.reject(new Error('A typo.')) }, /^A typo\.$/],
    [{ setUp: async () => ({}) }, /must return the module/],
  ])('bad options: %p', async (given, message) => {
    await expect(explore({ ...exploring(careless, create), ...given })).rejects.toThrow(message);
  });

  it('a module that is shared between trials', async () => {
    const options = exploring(careless, create);
    const module = options.setUp();

    await expect(explore({ ...options, setUp: () => module })).rejects.toThrow('a new module at each call');
  });
});
