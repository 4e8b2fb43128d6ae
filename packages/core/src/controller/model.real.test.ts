import { expect, it } from '@jest/globals';
import type { Context } from 'kubewright';
import { ConfigMap } from 'kubewright/kinds';
import { conditionOf, onBench, type Bench } from '../../../../test/support/benches/bench.js';
import { controller, dependent } from '../../../../test/support/fixtures/declare.js';
import { eventually } from '../../../../test/support/eventually.js';
import { VirtualClock } from '../../../../test/support/virtual-clock.js';
import { Widget } from '../../../../test/support/fixtures/widgets.js';
import { hasCode } from '../base/errors.js';

// Random histories against three controllers. A seed fixes the history, but not how it interleaves with the operator.
// KUBEWRIGHT_MODEL_SEEDS=200 runs more of them.

const SEEDS = Number(process.env.KUBEWRIGHT_MODEL_SEEDS ?? 4);
const STEPS = 80;
const NAMES = ['a', 'b', 'c'];
const TIERS = ['prod', 'trial', 'none'];
const CONTROLLERS = ['prod', 'trial', 'both'] as const;
type Name = (typeof CONTROLLERS)[number];

function picker(seed: number): <T>(choices: readonly T[]) => T {
  let state = Math.imul(seed, 0x9e3779b9);
  return (choices) => {
    state = (Math.imul(state, 1_664_525) + 1_013_904_223) >>> 0;
    return choices[Math.floor((state / 2 ** 32) * choices.length)]!;
  };
}

function claims(name: Name, { metadata }: Widget): boolean {
  return name === 'both' ? metadata.labels?.tier !== 'none' : metadata.labels?.tier === name;
}

/** The three controllers, and what they have done. */
class World {
  /** As `prod reconcile`. */
  readonly broken = new Set<string>();
  /** The generation of the last successful run, by controller and uid. */
  readonly handled = new Map<string, number | undefined>();
  /** What has been set up and not cleaned up, by controller and uid. */
  readonly open = new Set<string>();
  readonly violations: string[] = [];
  private readonly newestUid = new Map<string, string>();
  private readonly superseded = new Set<string>();
  private readonly deleted = new Set<string>();

  controllers(): ReturnType<typeof controller>[] {
    const work = dependent(
      { name: 'work', resource: ConfigMap, garbageCollected: false },
      { desired: ({ spec }) => ({ data: { size: `${spec.size}` } }) },
    );
    const retry = { maxDelay: '1s' };
    const methods = (name: Name) => ({
      shouldHandle: (widget: Widget) => (this.mayFail(`${name} shouldHandle`), claims(name, widget)),
      reconcile: (widget: Widget, ctx: Context<Widget>) => this.reconcile(name, widget, ctx),
      ...(name !== 'both' && { cleanup: (widget: Widget) => this.cleanup(name, widget) }),
    });
    return [
      controller({ name: 'prod', retry, onRelease: 'cleanup', dependents: [work] }, methods('prod')),
      controller({ name: 'trial', retry, labelSelector: 'tier=trial', continueOnError: true }, methods('trial')),
      controller(
        { name: 'both', retry, labelSelector: 'tier!=none', triggerReconcilerOnAllEvent: true },
        methods('both'),
      ),
    ];
  }

  private reconcile(name: Name, widget: Widget, ctx: Context<Widget>): { status: object } | undefined {
    const { uid, generation, deletionTimestamp, finalizers } = widget.metadata;
    const previous = this.newestUid.get(widget.metadata.name);
    if (this.superseded.has(uid)) this.violations.push(`${name} was called for ${uid} after its successor`);
    else if (previous && previous !== uid) this.superseded.add(previous);
    this.newestUid.set(widget.metadata.name, uid);
    if (this.deleted.has(uid)) this.violations.push(`${name} was called for ${uid} after its deletion was handled`);
    if (name !== 'both') {
      if (deletionTimestamp || ctx.isPrimaryResourceDeleted()) this.violations.push(`${name} saw ${uid} terminate`);
      if (!finalizers?.includes(`kubewright.io/${name}`)) this.violations.push(`${name} ran ${uid} with no finalizer`);
      this.open.add(`${name} ${uid}`);
    }
    this.mayFail(`${name} reconcile`);
    if (ctx.isPrimaryResourceDeleted()) return void this.deleted.add(uid);
    this.handled.set(`${name} ${uid}`, generation);
    return { status: { free: { [name]: generation } } };
  }

  private cleanup(name: Name, { metadata }: Widget): void {
    this.mayFail(`${name} cleanup`);
    this.open.delete(`${name} ${metadata.uid}`);
  }

  private mayFail(method: string): void {
    if (this.broken.has(method)) throw new Error(`${method} is broken.`);
  }
}

/** Without a precondition, the server may delete an object at once although a finalizer has just been added to it. */
async function deleteAsSeen(bench: Bench, name: string): Promise<void> {
  const path = `/apis/bench.example.com/v1/namespaces/${bench.namespace}/widgets/${name}`;
  const resourceVersion = (await bench.client.get(Widget, name))?.metadata.resourceVersion;
  if (resourceVersion) await bench.client.request('DELETE', path, { preconditions: { resourceVersion } });
}

async function play(bench: Bench, world: World, clock: VirtualClock, seed: number): Promise<void> {
  const pick = picker(seed);
  const create = (name: string, tier: string) => bench.create(name, {}, { labels: { tier } });
  const steps: ((name: string, tier: string) => unknown)[] = [
    create,
    create,
    (name) => bench.client.patch(Widget, name, { spec: { size: pick([1, 2, 3, 4, 5]) } }),
    (name, tier) => bench.client.patch(Widget, name, { metadata: { labels: { tier } } }),
    (name, tier) => bench.client.patch(Widget, name, { metadata: { labels: { tier } } }),
    (name) => deleteAsSeen(bench, name),
    (name, tier) => deleteAsSeen(bench, name).then(() => create(name, tier)),
    () => {
      if (pick([true, false])) bench.proxy.answer({ watch: true }, { status: 410 });
      bench.proxy.cutWatches();
    },
    () => world.broken.add(`${pick(CONTROLLERS)} ${pick(['shouldHandle', 'reconcile', 'cleanup'])}`),
    () => world.broken.clear(),
    () => bench.proxy.loseResponse({ write: true }),
    () => clock.advance(pick([100, 1000])),
    () => clock.advance(10_000),
  ];
  for (let count = 0; count < STEPS; count++) {
    try {
      await pick(steps)(pick(NAMES), pick(TIERS));
    } catch (error) {
      if (!hasCode(error, 404, 409)) throw error;
    }
  }
}

for (let seed = 1; seed <= SEEDS; seed++) {
  it.concurrent(
    `comes to rest with everything handled and nothing left over (seed ${seed})`,
    onBench(async (bench) => {
      const clock = new VirtualClock();
      const world = new World();
      const { runtime } = await bench.start(world.controllers(), { clock });

      await play(bench, world, clock, seed);
      world.broken.clear();
      bench.proxy.releaseAll();

      await eventually(async () => {
        await clock.advance(2000);
        const widgets = await bench.client.list(Widget);
        for (const widget of widgets) {
          const { uid, generation, deletionTimestamp, finalizers = [] } = widget.metadata;
          const claimants = CONTROLLERS.filter((name) => claims(name, widget));
          expect(deletionTimestamp).toBeUndefined();
          for (const name of claimants)
            expect([name, world.handled.get(`${name} ${uid}`), widget.status?.free?.[name]]).toEqual([
              name,
              generation,
              generation,
            ]);
          const ready = conditionOf(widget, 'Ready');
          expect([ready?.status, ready?.observedGeneration]).toEqual(
            claimants.length > 0 ? ['True', generation] : [undefined, undefined],
          );
          const inProd = [
            finalizers.includes('kubewright.io/prod'),
            world.open.has(`prod ${uid}`),
            widget.status?.free?.prod !== undefined,
          ];
          expect(inProd).toEqual(Array(3).fill(claimants.includes('prod')));
        }
        const uids = widgets.map(({ metadata }) => metadata.uid);
        expect([...world.open].filter((entry) => !uids.includes(entry.split(' ')[1]!))).toEqual([]);
        expect(runtime.kindControllers[0]!.tracked.toSorted()).toEqual(uids.toSorted());
        expect((await bench.client.list(ConfigMap)).map(({ metadata, data }) => [metadata.name, data?.size])).toEqual(
          widgets
            .filter((widget) => claims('prod', widget))
            .map(({ metadata, spec }) => [metadata.name, `${spec.size}`]),
        );
      });

      for (const name of NAMES) await bench.client.delete(Widget, name);
      await eventually(async () => {
        await clock.advance(2000);
        expect(await bench.client.list(Widget)).toEqual([]);
        expect(runtime.kindControllers[0]!.tracked).toEqual([]);
      });
      expect([...world.open, ...world.violations]).toEqual([]);
      // What remains are the watches' deadlines. A controller's resync would be hours away.
      expect(clock.pending.filter((delay) => delay > 100_000)).toEqual([]);
    }),
  );
}
