import type { KubeObject } from '../../../core/src/index.js';
import { finalizersOn, groupKindOf, nameOf } from '../../../core/src/internal.js';
import type { CheckContext } from './check-context.js';

const SHOWN = 10;

/** The objects with this operator's finalizers, in one namespace or in all. */
export async function heldIn(
  namespace: string | undefined,
  { description, api, served }: CheckContext,
): Promise<KubeObject[]> {
  const held: KubeObject[] = [];
  for (const [groupKind, kind] of served) {
    const handlers = [...description.controllers, ...description.finalizers].filter(
      ({ names }) => groupKindOf(names) === groupKind,
    );
    if (handlers.length === 0 || kind.scope === 'Cluster') continue;
    const { items } = await api.list({ kind, namespace, metadataOnly: true });
    held.push(...items.filter((item) => handlers.some((handler) => finalizersOn(item, handler).length > 0)));
  }
  return held;
}

/** The lines of a finding that name the first few. */
export function describeHeld(held: readonly KubeObject[]): string[] {
  return [
    ...held.slice(0, SHOWN).map((object) => `- ${nameOf(object)}`),
    ...(held.length > SHOWN ? [`- and ${held.length - SHOWN} more`] : []),
  ];
}
