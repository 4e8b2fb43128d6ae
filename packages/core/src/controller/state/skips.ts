import type { KubeObject } from '../../api/object.js';
import type { ControllerDescription } from '../../description/description.js';
import type { ControllerState } from './handler-state.js';
import type { Skip } from './object-state.js';

// The reasons for which no controller runs. These functions change nothing.

export const PAUSED = 'kubewright.io/paused';

export function isPaused(object: KubeObject): boolean {
  return object.metadata.annotations?.[PAUSED] === 'true';
}

/** The skip that shows without asking any controller. */
export function skipOf(object: KubeObject, specProblem: string | undefined): Skip | undefined {
  const { generation } = object.metadata;
  if (isPaused(object)) return { reason: 'Paused', message: `The annotation ${PAUSED} is "true".`, generation };
  return specProblem === undefined ? undefined : { reason: 'InvalidSpec', message: specProblem, generation };
}

/** Whether these claimants may not run together. Observers have no part in a conflict. */
export function inConflict(claimants: readonly ControllerState[]): boolean {
  const counted = claimants.map(descriptionOf).filter(({ observer }) => !observer);
  return counted.length > 1 && counted.some(({ exclusive }) => exclusive);
}

export function conflictBetween(claimants: readonly ControllerState[], { metadata }: KubeObject): Skip {
  const names = claimants
    .map(descriptionOf)
    .map(({ name, exclusive }) => `'${name}'${exclusive ? ' (exclusive)' : ''}`);
  const message = `Controllers ${new Intl.ListFormat('en').format(names)} claim this object, so none of them runs.`;
  return { reason: 'ClaimConflict', message, generation: metadata.generation };
}

function descriptionOf({ handler }: ControllerState): ControllerDescription {
  return handler.description;
}
