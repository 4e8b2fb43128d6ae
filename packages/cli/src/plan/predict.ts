import { merge } from 'rxjs';
import winston from 'winston';
import { KUBE_CONFIG, type KubeObject } from '../../../core/src/index.js';
import {
  assemble,
  dryRun,
  DRY_RUN_PASSES,
  nameOf,
  SetupError,
  groupKindOf,
  keyOf,
  checkConnection,
  crdsOf,
  loadConverters,
  type AppPlan,
  type Cache,
  type WatchedKind,
} from '../../../core/src/internal.js';
import type { Connection } from '../connection.js';
import type { Manifest } from '../manifests/parse.js';
import { ClusterCopy } from './cluster-copy.js';
import { planCrds } from './crd-changes.js';
import { applyManifests } from './edits.js';
import { Journals } from './journals.js';
import { readOnlyKubeConfig } from './kube-config.js';
import { Masks } from './masks.js';
import { RemoteCopies } from './remote-copies.js';
import type { PrimaryReport, Report } from './report.js';
import { withStandIns } from './stand-ins.js';
import { identityOf } from './steps.js';

export interface PredictOptions {
  /** Without them, the plan is for the cluster's primaries. */
  readonly manifests?: readonly Manifest[];
  readonly namespace?: string;
  warn(message: string): void;
  onProgress(done: number, all: number): void;
}

const ALWAYS_UNKNOWN: readonly string[] = Object.freeze([
  'reconcile() was not called, so its writes, its failures and the status are not planned.',
  'Admission and the values that the server allocates are not known.',
]);

/** Runs the app over a copy of the cluster, and reports what it wrote there. */
export async function predict(app: AppPlan, connection: Connection, options: PredictOptions): Promise<Report> {
  await checkConnection(connection.api);
  const own = crdsOf(app.description);
  const { crds, unknown: uncompared } = await planCrds(own, connection.api);
  const copy = new ClusterCopy(connection.transport, own);
  const masks = new Masks();
  const remote = new RemoteCopies();
  const writes = merge(copy.writes, remote.writes);
  merge(copy.reads, remote.reads).subscribe((object) => masks.see(object));
  writes.subscribe((write) => masks.seeWrite(write));

  // The app's own log lines may hold anything, and failures reach the report anyway.
  const logger = winston.createLogger({ silent: true });
  const needsKubeConfig = app.bindings.some(({ injections }) => injections.some(({ token }) => token === KUBE_CONFIG));
  const kubeConfig = needsKubeConfig ? await readOnlyKubeConfig(connection.access) : undefined;
  // The copy holds whole objects anyway.
  const controllers = app.description.controllers.map((one) => ({ ...one, cache: 'objects' as const }));
  const description = { ...app.description, controllers, leaderElection: undefined };
  const { api, cache, container, runtime } = await assemble(
    { ...app, description },
    { logger, kubeConfig },
    { transport: copy, reroute: (overNetwork) => remote.over(overNetwork) },
  );
  try {
    const { manifests, namespace } = options;
    copy.kinds.converters = await loadConverters(description.webhooks?.conversions ?? [], container.openScope());
    const given = manifests && (await applyManifests(manifests, { ...options, api, description, namespace }));
    await fill(cache, runtime.kinds);

    const uids = new Set(given?.map(({ metadata }) => metadata.uid));
    const includes = ({ metadata }: KubeObject): boolean =>
      given ? uids.has(metadata.uid) : !namespace || (metadata.namespace ?? namespace) === namespace;
    const total = runtime.kinds.flatMap(({ view }) => view.list()).filter(includes).length;
    const listener = new Journals((done) => options.onProgress(done, Math.max(done, total)));
    const injector = withStandIns(container, description, (call) => {
      listener.current?.unknown.add(`${call} was not called. The plan assumes that it finishes.`);
    });
    writes.subscribe((write) => listener.current?.record(write));
    const { unsettled } = await dryRun({ kinds: runtime.kinds, api, logger, injector, listener, includes });
    const journals = listener.all;
    for (const { primary, unknown } of journals) {
      if (unsettled.includes(nameOf(primary.object))) unknown.add(`It has not settled in ${DRY_RUN_PASSES} passes.`);
    }

    const seen = new Set(journals.map(({ primary }) => primary.uid));
    const unseen = given?.filter(({ metadata }) => !seen.has(metadata.uid)) ?? [];
    const primaries = [...journals.map((journal) => journal.report()), ...unseen.map(outOfSight)].sort(byName);
    const schemaless = [...copy.kinds.schemaless].map(
      (name) => `No CRD could be read for ${name}, so it has no schema.`,
    );
    const uncalled = (description.webhooks?.admissions ?? []).map(
      ({ target, names }) => `${target.name} was not called, so what it would do to a ${names.kind} is not planned.`,
    );
    return masks.over({
      crds,
      primaries,
      unknown: [...ALWAYS_UNKNOWN, ...uncalled, ...schemaless, ...uncompared, ...copy.cel.skipped],
    });
  } finally {
    await cache.stop();
    copy.close();
    remote.close();
  }
}

/** A kind that is not served is the workflow's to judge, unless it is a primary's. */
async function fill(cache: Cache, kinds: readonly WatchedKind[]): Promise<void> {
  await cache.start();
  // Under a `namespaceSelector`, the list of Namespaces has begun further watches.
  await Promise.all(cache.informers.map(({ settled }) => settled));
  for (const { problem, target } of cache.informers) {
    if (problem?.cause === 'failing') throw new SetupError(problem.message);
    if (problem?.cause !== 'forbidden') continue;
    const where = target.namespace ? `in namespace ${target.namespace}` : 'in all namespaces';
    const fix = 'Use an account that may, or confine the operator with KUBEWRIGHT_NAMESPACES.';
    throw new SetupError(
      `You may not list ${groupKindOf(target.kind)} ${where}, and a plan reads what the operator does.\n${fix}`,
    );
  }
  for (const { view } of kinds) if (view.problem) throw new SetupError(view.problem.message);
}

function outOfSight(object: KubeObject): PrimaryReport {
  return { object: identityOf(object), state: 'unclaimed', steps: [], problems: [], unknown: [] };
}

function byName({ object: a }: PrimaryReport, { object: b }: PrimaryReport): number {
  return `${a.kind} ${keyOf(a)}` < `${b.kind} ${keyOf(b)}` ? -1 : 1;
}
