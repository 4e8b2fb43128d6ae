import type { KubeObject } from '../../api/object.js';
import type { Steps } from '../../base/steps.js';
import { digest } from '../dependents/decide/digest.js';
import type { CheckedResult } from '../invoke/result.js';
import type { PrimaryWriter } from '../primary-writer.js';
import type { ControllerState } from '../state/handler-state.js';
import type { State } from '../state/object-state.js';
import { formerConditions, leftoverRemovals, statusOwnersOf, type StatusOwners } from './former-status.js';
import { isClaimant } from './ready.js';
import { appliedStatus, atVersionOf, isShareKey, type StatusChange } from './status.js';

/**
 * Call it before each write of the status. An apply takes an atomic list of conditions whole, and then managedFields
 * no longer tell which of them a former manager stated.
 */
export function noteFormerConditions(state: State, change: StatusChange): void {
  const owners = ownersOf(state, state.object);
  if (!owners && !state.formerStatus) return;
  const types = formerTypes(state, state.object, owners);
  const conditions = [...new Set(types)].filter((type) => !change.conditions?.some((one) => one.type === type));
  state.rememberFormerStatus({ ...state.formerStatus, conditions });
}

/**
 * Removes what only former field managers own, after a run whose result has been written. It waits until every
 * claimant has succeeded, since each may need to read what the former operator left.
 */
export function* dropFormerStatus(
  state: State,
  primary: PrimaryWriter,
  ended: { controller: ControllerState; result: CheckedResult; generation: number | undefined; writesReady: boolean },
): Steps<void> {
  if (!ownersOf(state, state.object) && !state.formerStatus?.conditions.length) return;
  const { controller, result, generation, writesReady } = ended;
  const others = state.controllers.filter((one) => one !== controller);
  if (controller.handler.description.observer || !others.every((one) => isDone(one, generation))) return;
  const { fieldManager } = controller.handler.description;
  const stated = [
    ...(writesReady ? ['Ready'] : []),
    ...result.conditions.map(({ type }) => type),
    ...state.controllers.flatMap(({ status }) => [...(status?.conditionTypes ?? [])]),
  ];
  const operationsFor = (object: KubeObject): ReturnType<typeof leftoverRemovals> => {
    const owners = ownersOf(state, object);
    return leftoverRemovals(object, owners, {
      conditions: formerTypes(state, object, owners).filter((type) => !stated.includes(type)),
      // A run that returns no status leaves the keys alone.
      share: result.share ?? (others.some((one) => hasShare(object, one)) ? {} : undefined),
      kept: writesReady ? ['observedGeneration'] : [],
    });
  };
  const written = yield* primary.edit((object) => {
    const operations = operationsFor(object);
    if (operations.length === 0 || digest(operations) === state.formerStatus?.noOpPatch) return undefined;
    return { verb: 'patch', subresource: 'status', fieldManager, body: atVersionOf(object, operations) };
  });
  // The server puts back a field that has a default.
  const left = typeof written === 'object' ? operationsFor(written) : [];
  const noOpPatch = left.length > 0 ? digest(left) : state.formerStatus?.noOpPatch;
  state.rememberFormerStatus(noOpPatch === undefined ? undefined : { conditions: [], noOpPatch });
}

/** The former managers of a controller that does not claim the object may still be at work on it. */
function ownersOf({ controllers }: State, object: KubeObject): StatusOwners | undefined {
  const claimants = controllers.filter(isClaimant).map(({ handler }) => handler.description);
  return statusOwnersOf(object, claimants);
}

/** The types of the conditions that former managers stated: those remembered, and those that the object shows. */
function formerTypes({ formerStatus }: State, object: KubeObject, owners: StatusOwners | undefined): string[] {
  return [...(formerStatus?.conditions ?? []), ...(owners ? formerConditions(object, owners) : [])];
}

function isDone(controller: ControllerState, generation: number | undefined): boolean {
  const { outcome } = controller.schedule;
  if (controller.handler.description.observer || controller.claim === 'unclaimed') return true;
  return outcome?.state === 'succeeded' && outcome.generation === generation;
}

function hasShare(object: KubeObject, { handler }: ControllerState): boolean {
  return Object.keys(appliedStatus(object, handler.description.fieldManager)).some(isShareKey);
}
