import { setTimeout as delay } from 'node:timers/promises';
import type { KubeObject } from 'kubewright';
import type { Cluster } from '../support/cluster.js';
import { eventually } from '../support/eventually.js';
import type { Widget } from '../support/fixtures/widgets.js';
import type { Fleet } from './fleet.js';
import type { Paths } from './load.js';

export type Holder = KubeObject & { data?: { text?: string } };

export interface Snapshot {
  readonly widgets: readonly Widget[];
  readonly configMaps: readonly Holder[];
  readonly secrets: readonly Holder[];
}

/** The dependents that a Widget asks for, by kind and name. */
export function wishesOf({ metadata: { name, uid }, spec }: Widget): Map<string, { uid: string; text: string }> {
  const text = spec.text!;
  const names = [name, ...spec.names!.map((part) => `${name}-${part}`)];
  const wishes = new Map(names.map((one) => [`ConfigMap ${one}`, { uid, text }]));
  if (spec.size > 1) wishes.set(`Secret ${name}`, { uid, text: Buffer.from(text).toString('base64') });
  return wishes;
}

/** How the cluster differs from what its Widgets ask for. It shares no code with the operator. */
export function problemsOf({ widgets, configMaps, secrets }: Snapshot): string[] {
  const problems: string[] = [];
  const wanted = new Map(widgets.flatMap((widget) => [...wishesOf(widget)]));
  for (const { metadata, spec, status } of widgets) {
    const { name, generation, deletionTimestamp } = metadata;
    const ready = status?.conditions?.find(({ type }) => type === 'Ready');
    if (deletionTimestamp) problems.push(`Widget ${name} is left terminating, with ${metadata.finalizers}.`);
    else if (ready?.status !== 'True' || ready.observedGeneration !== generation || status?.text !== spec.text) {
      problems.push(`Widget ${name} has not converged at generation ${generation}: ${JSON.stringify(status)}`);
    }
  }

  for (const [kind, objects] of Object.entries({ ConfigMap: configMaps, Secret: secrets })) {
    for (const { metadata, data } of objects) {
      const id = `${kind} ${metadata.name}`;
      const wish = wanted.get(id);
      wanted.delete(id);
      const owners = metadata.ownerReferences?.map(({ uid }) => uid) ?? [
        metadata.annotations?.['kubewright.io/primary-uid'],
      ];
      if (metadata.deletionTimestamp) problems.push(`${id} is left terminating.`);
      else if (!widgets.some((widget) => owners.includes(widget.metadata.uid))) problems.push(`${id} is orphaned.`);
      else if (!wish || owners.join() !== wish.uid) problems.push(`${id} is one too many for its Widget.`);
      else if (data?.text !== wish.text) problems.push(`${id} holds ${data?.text}, not ${wish.text}.`);
    }
  }
  return [...problems, ...[...wanted.keys()].map((id) => `${id} is missing.`)];
}

export interface Rest {
  /** Until all had converged. */
  readonly seconds: number;
  readonly widgets: number;
  readonly dependents: number;
}

/** Waits until nothing is wrong, before and after `quiet` ms without a write. Rejects with what is still wrong. */
export async function comeToRest(
  { cluster, paths, fleet }: { cluster: Cluster; paths: Paths; fleet: Fleet },
  { quiet, timeout }: { quiet: number; timeout: number },
): Promise<Rest> {
  const began = performance.now();
  const list = async <T>(path: string): Promise<T[]> => (await cluster.request<{ items: T[] }>('GET', path)).body.items;
  async function check(): Promise<Rest> {
    const widgets = await list<Widget>(paths.widgets);
    const [configMaps, secrets] = await Promise.all([list<Holder>(paths.configMaps), list<Holder>(paths.secrets)]);
    const problems = [...fleet.problems(), ...problemsOf({ widgets, configMaps, secrets })];
    if (problems.length > 0)
      throw new Error([`${problems.length} problems at rest:`, ...problems.slice(0, 20)].join('\n  '));
    const seconds = (performance.now() - began) / 1000;
    return { seconds, widgets: widgets.length, dependents: configMaps.length + secrets.length };
  }
  return eventually(
    async () => {
      const rest = await check();
      const before = fleet.countWrites();
      await delay(quiet);
      const writes = fleet.countWrites() - before;
      if (writes > 0) throw new Error(`Writes have not stopped: ${writes} in ${quiet / 1000} s at rest.`);
      await check();
      return rest;
    },
    { timeout, interval: 500 },
  );
}
