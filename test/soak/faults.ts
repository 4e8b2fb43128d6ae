import { setTimeout as delay } from 'node:timers/promises';
import type { Cluster } from '../support/cluster.js';
import type { RestorableControlPlane } from '../support/programs/etcd-restore.js';
import { eventually } from '../support/eventually.js';
import { errorEvent, type ApiProxy, type Match, type Rule } from '../support/proxy/proxy.js';
import type { Widget } from '../support/fixtures/widgets.js';
import type { Dice } from './dice.js';
import { LEASE_SECONDS, type Fleet } from './fleet.js';
import type { Load, Paths } from './load.js';

export interface Stage {
  readonly fleet: Fleet;
  readonly controlPlane: RestorableControlPlane;
  readonly cluster: Cluster;
  readonly paths: Paths;
  readonly load: Load;
  readonly dice: Dice;
  /** Waits until no other fault that was given to it is under way. */
  inTurn(fault: () => Promise<boolean>): Promise<boolean>;
}

/** Resolves, when it is over, to whether it struck. One that met no request is not counted. */
export type Fault = (stage: Stage) => Promise<boolean>;

/** Each may end a term, and a new leader runs every object. */
export const PROCESS_FAULTS: Readonly<Record<string, Fault>> = Object.freeze({
  async 'kill -9 of the leader'({ fleet }) {
    await fleet.kill(await fleet.leader());
    await fleet.add();
    return true;
  },
  async 'SIGSTOP of the leader'({ fleet }) {
    const { child } = await fleet.leader();
    child.kill('SIGSTOP');
    await delay((LEASE_SECONDS + 1.5) * 1000);
    return child.kill('SIGCONT');
  },
  async 'API server restart'({ controlPlane }) {
    await controlPlane.restartApiServer({ kill: true });
    return true;
  },
  'etcd restore': ({ controlPlane, inTurn }) =>
    inTurn(async () => {
      const snapshot = await controlPlane.snapshotEtcd();
      await delay(3000);
      await snapshot.restore();
      // A restore calls for a restart of Kubernetes' own controllers, whose caches keep the later state.
      await controlPlane.refreshGarbageCollector();
      return true;
    }),
});

const WATCHED = Object.freeze(['/widgets', '/configmaps', '/secrets']);
const NOT_THE_LEASE: Match = Object.freeze({ where: ({ path }) => !path.includes('/leases') } satisfies Match);
const LOOKUP: Match = Object.freeze({
  path: /\/(widgets|configmaps|secrets)\/[^/]+$/,
  where: ({ method }) => method === 'GET' || method === 'DELETE',
} satisfies Match);
const GATEWAY_PAGE = Object.freeze({
  status: 404,
  headers: { 'content-type': 'text/plain' },
  body: '404 page not found\n',
});
const BURST = Object.freeze({ times: 4 });

/** None ends a term, so what they make the leader lose stays lost. */
export const CONNECTION_FAULTS: Readonly<Record<string, Fault>> = Object.freeze({
  'cut watch': onLeader(async (proxy, watches) => proxy.cutWatches(watches) > 0),
  'silent watch': onLeader(async (proxy, watches) => {
    if (proxy.openWatches(watches).length === 0) return false;
    proxy.freezeWatches(watches);
    await delay(1000);
    proxy.cutWatches(watches);
    return true;
  }),
  '410': onLeader(async (proxy, watches, coin) => {
    let rule!: Rule;
    // The watch that comes back from this cut gets it. After a second cut, the backoff could outlast the rule.
    await proxy.interruptWatches(watches, async () => {
      await delay(300);
      rule = proxy.answer(watches, coin ? { status: 410 } : errorEvent(410));
    });
    return struck(rule);
  }),
  '429': onLeader((proxy) =>
    struck(proxy.answer(NOT_THE_LEASE, { status: 429, headers: { 'retry-after': '1' } }, BURST)),
  ),
  '500': onLeader((proxy) => struck(proxy.answer(NOT_THE_LEASE, { status: 500 }, BURST))),
  'lost response': onLeader((proxy) => struck(proxy.loseResponse({ ...NOT_THE_LEASE, write: true }, BURST))),
  'false 404': onLeader((proxy) => struck(proxy.answer(LOOKUP, GATEWAY_PAGE, BURST))),
  // Apart from the above, which would fail the check before a deletion, and so hide what a misread licence leads to.
  async 'false 404 to a read'({ fleet, cluster, paths }) {
    const { proxy } = await fleet.leader();
    const rule = proxy.answer({ method: 'GET', path: '/serviceaccounts/licence' }, GATEWAY_PAGE);
    // A new version of the licence has to be read again.
    const metadata = { annotations: { renewed: String(performance.now()) } };
    await cluster.request('PATCH', `${paths.accounts}/licence`, { metadata }).catch(() => undefined);
    return struck(rule);
  },
  'stripped finalizer': (stage) => {
    const first = stage.dice.below(stage.load.objects);
    // A snapshot that lacks the finalizer would bring the fault back, when nothing spares the Widget any more.
    return stage.inTurn(async () => {
      for (let tries = 0; tries < 10; tries++) {
        const name = `w${(first + tries) % stage.load.objects}`;
        if (await stage.load.sparing(name, () => stripFinalizer(stage, name))) return true;
      }
      return false;
    });
  },
});

/** Users leave the Widget alone meanwhile: an edit would hide the fault, and nothing could mend a deletion. */
async function stripFinalizer({ cluster, paths }: Stage, name: string): Promise<boolean> {
  const path = `${paths.widgets}/${name}`;
  const answer = await cluster.request<Widget>('GET', path).catch(() => undefined);
  if (answer?.status !== 200) return false;
  const { metadata, spec } = answer.body;
  if (!metadata.finalizers?.length || metadata.deletionTimestamp || spec.size < 2) return false;
  // Without an answer the patch may still have landed, so the finalizer is awaited either way.
  const patched = await cluster.request('PATCH', path, { metadata: { finalizers: null } }).catch(() => undefined);
  const isBack = async (): Promise<void> => {
    const { body } = await cluster.request<Widget>('GET', path);
    if (body.metadata.finalizers?.length) return;
    const seen = JSON.stringify({ ...body, metadata: { ...body.metadata, managedFields: undefined } });
    throw new Error(`The finalizer of Widget ${name} has not come back: ${seen}`);
  };
  await eventually(isBack, { timeout: 90_000, interval: 200 });
  return patched?.status === 200;
}

function onLeader(strike: (proxy: ApiProxy, watches: Match, coin: boolean) => Promise<boolean>): Fault {
  return async ({ fleet, dice }) => {
    const watches = { path: dice.pick(WATCHED), watch: true };
    const coin = dice.below(2) === 0;
    return strike((await fleet.leader()).proxy, watches, coin);
  };
}

async function struck(rule: Rule): Promise<boolean> {
  const hit = (): void => {
    if (rule.hits.length === 0) throw new Error('It has met no request.');
  };
  await eventually(hit, { timeout: 1500 }).catch(() => undefined);
  await delay(300);
  rule.release();
  return rule.hits.length > 0;
}

/** Deals the faults like cards, until `enough` and each has struck, but for no more than three further decks. */
export async function inflict(
  faults: Readonly<Record<string, Fault>>,
  { stage, tally, pause, enough }: { stage: Stage; tally: Map<string, number>; pause: number; enough(): boolean },
): Promise<void> {
  const names = Object.keys(faults);
  for (let further = 0; further < 4 && !(enough() && names.every((name) => tally.has(name)));) {
    if (enough()) further++;
    for (const name of stage.dice.shuffled(names)) {
      if (enough() && tally.has(name)) continue;
      if (await faults[name]!(stage)) tally.set(name, (tally.get(name) ?? 0) + 1);
      stage.fleet.countWrites();
      await delay(pause);
    }
  }
}
