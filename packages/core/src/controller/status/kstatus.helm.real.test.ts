import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import { z } from 'zod';
import { defineResource, TerminalError, type ControllerOptions, type Reconciler, type ResourceOf } from 'kubewright';
import { ConfigMap } from 'kubewright/kinds';
import { installKind, onBench, type Bench } from '../../../../../test/support/benches/bench.js';
import { sharedCluster, unique } from '../../../../../test/support/cluster.js';
import { controller, dependent } from '../../../../../test/support/fixtures/declare.js';
import { eventually } from '../../../../../test/support/eventually.js';
import { helmFor, type Helm } from '../../../../../test/support/programs/helm.js';
import { conditionsOf } from './status.js';

const group = `${unique('kstatus')}.example.com`;
const Site = defineResource({
  group,
  version: 'v1',
  kind: 'Site',
  spec: z.object({ mode: z.string().refine((mode) => mode !== 'invalid') }),
  status: z.object({ phase: z.string() }),
  kstatus: true,
});
type Site = ResourceOf<typeof Site>;

const content = dependent<ConfigMap, ConfigMap, Site>(
  { name: 'content', resource: ConfigMap, continueOnError: true },
  {
    desired({ spec }) {
      if (spec.mode === 'tolerated') throw new TerminalError('No such template.');
      return { data: { mode: spec.mode } };
    },
    isReady: ({ data, metadata }) =>
      data!.mode === 'broken' ? { state: 'failed' } : data!.mode !== 'slow' || 'ready' in metadata.labels!,
  },
);

function app(methods: Partial<Reconciler<Site>> = {}, options: Partial<ControllerOptions<Site>> = {}) {
  const reconcile = ({ spec: { mode } }: Site) => {
    if (mode === 'terminal') throw new TerminalError('No such plan.');
    if (mode === 'flaky') throw new Error('Try again.');
    const conditions = ['Reconciling', 'Stalled'].map((type) => ({ type, status: mode === type, reason: 'Own' }));
    return { status: { phase: mode }, conditions };
  };
  return [controller<Site>({ resource: Site, dependents: [content], ...options }, { reconcile, ...methods })];
}

const setMode = (bench: Bench, mode: string) => bench.client.apply(Site, { metadata: { name: 'a' }, spec: { mode } });
const summaryOf = async (bench: Bench): Promise<string[]> =>
  conditionsOf(await bench.get('a', Site))
    .map(({ type, status, reason }) => `${type}=${status} ${reason}`)
    .sort();

beforeAll(() => installKind(sharedCluster(), Site));

describe('a kind with kstatus', () => {
  it(
    'has Reconciling or Stalled exactly while it is not ready, each change in one status request',
    onBench(async (bench) => {
      await bench.start(app({}, { retry: { initialDelay: '1h', maxDelay: '1h' } }));
      for (const [mode, reason, type] of [
        ['flaky', 'ReconcileFailed', 'Reconciling'],
        ['terminal', 'ReconcileFailed', 'Stalled'],
        ['slow', 'DependentNotReady', 'Reconciling'],
        ['broken', 'DependentFailed', 'Stalled'],
        ['Reconciling', 'Own', 'Reconciling'],
        ['Stalled', 'Own', 'Stalled'],
        ['fine', 'Reconciled', undefined],
        ['invalid', 'InvalidSpec', 'Stalled'],
        ['tolerated', 'ReconcileFailed', 'Stalled'],
      ] as const) {
        bench.proxy.clear();
        await setMode(bench, mode);
        await bench.ready('a', reason, Site);
        await bench.idle();
        const expected = type ? [`Ready=False ${reason}`, `${type}=True ${reason}`] : [`Ready=True ${reason}`];
        expect([mode, await summaryOf(bench)]).toEqual([mode, expected]);
        expect([mode, bench.writes.filter((write) => write.endsWith('/status')).length]).toEqual([mode, 1]);
      }
    }),
  );

  it(
    'stalls once its retries are used up',
    onBench(async (bench) => {
      await bench.start(app({}, { retry: { initialDelay: '1ms', maxAttempts: 2 } }));
      await setMode(bench, 'flaky');
      await eventually(async () => expect(await summaryOf(bench)).toContain('Stalled=True ReconcileFailed'));
    }),
  );

  it(
    'hides the default status from reconcile, and has it until Ready is written and again once Ready is taken back',
    onBench(async (bench) => {
      const statusOf = async (): Promise<unknown> => (await bench.get('a', Site)).status;
      await setMode(bench, 'slow');
      const seen = [await statusOf()];
      const reconcile: Reconciler<Site>['reconcile'] = async (site, ctx) => {
        seen.push(site.status);
        await ctx.setStatus({ phase: 'Starting' });
        seen.push(await statusOf());
      };
      await bench.start(app({ reconcile, shouldHandle: ({ metadata }) => !metadata.labels?.away }));
      await bench.ready('a', 'DependentNotReady', Site);
      const starting = { observedGeneration: -1, phase: 'Starting' };
      expect(seen.slice(0, 3)).toEqual([{ observedGeneration: -1 }, undefined, starting]);

      await bench.client.patch(Site, 'a', { metadata: { labels: { away: 'yes' } } });
      await eventually(async () => expect(await statusOf()).toEqual(starting));
    }),
  );
});

describe('helm --wait', () => {
  let folder: string;
  let helm: Helm;

  beforeAll(async () => {
    folder = await mkdtemp(join(tmpdir(), 'kubewright-kstatus-'));
    helm = await helmFor(sharedCluster(), folder);
    const site = {
      apiVersion: `${group}/v1`,
      kind: 'Site',
      metadata: { name: 'a' },
      spec: { mode: '{{ .Values.mode }}' },
    };
    await mkdir(join(folder, 'site/templates'), { recursive: true });
    await writeFile(join(folder, 'site/Chart.yaml'), 'apiVersion: v2\nname: site\nversion: 1.0.0\n');
    await writeFile(join(folder, 'site/templates/site.yaml'), JSON.stringify(site));
  }, 300_000);

  afterAll(() => rm(folder, { recursive: true, force: true }));

  const release = ({ namespace }: Bench, verb: string, mode: string, timeout: string): Promise<string> =>
    helm(verb, 'site', join(folder, 'site'), '-n', namespace, '--set', `mode=${mode}`, '--wait', '--timeout', timeout);

  it(
    'times out with no operator, succeeds on Ready, and fails on a terminal error without waiting',
    onBench(async (bench) => {
      await expect(release(bench, 'install', 'fine', '2s')).rejects.toThrow(/InProgress[^]*deadline exceeded/);

      await bench.start(app());
      let hasEnded = false;
      const upgrade = release(bench, 'upgrade', 'slow', '1h').finally(() => (hasEnded = true));
      await bench.ready('a', 'DependentNotReady', Site);
      await eventually(async () => expect(await summaryOf(bench)).toContain('Reconciling=True DependentNotReady'));
      await bench.idle();
      expect(hasEnded).toBe(false);
      await bench.client.patch(ConfigMap, 'a', { metadata: { labels: { ready: 'yes' } } });
      expect(await upgrade).toContain('STATUS: deployed');

      // An hour is longer than the test may take.
      await expect(release(bench, 'upgrade', 'terminal', '1h')).rejects.toThrow(/Failed[^]*No such plan/);
    }),
  );
});
