import type { KubeObject } from '../../../../core/src/index.js';
import { isTerminating } from '../../../../core/src/internal.js';
import type { Deployment, Pod } from '../../../../core/src/kinds/index.js';
import { holds, type Write } from './actions.js';
import { referenceTo } from './owners.js';

export type PodTemplate = NonNullable<Deployment['spec']>['template'];

export function hasEnded({ status }: Pod): boolean {
  return status?.phase === 'Succeeded' || status?.phase === 'Failed';
}

export function isActive(pod: Pod): boolean {
  return !hasEnded(pod) && !isTerminating(pod);
}

export function isReady(pod: Pod): boolean {
  return holds(pod.status?.conditions, 'Ready');
}

export function claimNamesOf({ spec }: Pod): string[] {
  return spec?.volumes?.flatMap(({ persistentVolumeClaim }) => persistentVolumeClaim?.claimName ?? []) ?? [];
}

/** `additions` goes on top of the template. */
export function createPod(
  owner: KubeObject,
  template: PodTemplate,
  additions: { metadata?: Partial<Pod['metadata']>; spec?: Partial<Pod['spec']> } = {},
): Write {
  const { labels, annotations, finalizers = [] } = template.metadata ?? {};
  const metadata = {
    generateName: `${owner.metadata.name}-`,
    namespace: owner.metadata.namespace,
    ownerReferences: [referenceTo(owner)],
    ...additions.metadata,
    labels: { ...labels, ...additions.metadata?.labels },
    annotations: { ...annotations, ...additions.metadata?.annotations },
    finalizers: [...finalizers, ...(additions.metadata?.finalizers ?? [])],
  };
  const spec = { ...template.spec, ...additions.spec };
  return { verb: 'create', object: { apiVersion: 'v1', kind: 'Pod', metadata, spec } };
}

/** The Pods that are least missed come first: those that are not ready, and then the newest. */
export function inOrderOfRemoval(pods: readonly Pod[]): Pod[] {
  const created = ({ metadata }: Pod): number => Date.parse(metadata.creationTimestamp!);
  return pods.toSorted((a, b) => Number(isReady(a)) - Number(isReady(b)) || created(b) - created(a));
}

/** A number, or a percentage of `total`. */
export function countOf(value: number | string | undefined, total: number, round: (share: number) => number): number {
  return typeof value === 'string' ? round((parseInt(value, 10) * total) / 100) || 0 : (value ?? 0);
}

export function sum<T>(items: readonly T[], amountOf: (item: T) => number | undefined): number {
  return items.reduce((total, item) => total + (amountOf(item) ?? 0), 0);
}
