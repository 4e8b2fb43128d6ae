import { Subscription } from 'rxjs';
import type { KubeObject } from '../../api/object.js';
import { compareVersions, isTerminating } from '../../base/objects.js';
import type { StoreEvent } from '../../cluster/cache/store.js';
import type { View } from '../../cluster/cache/view.js';
import { controllerOf, controllingReference, dependentNameOf, isCopy, ownerOf } from '../dependents/ownership/marks.js';
import type { ControllerState } from '../state/handler-state.js';
import type { State } from '../state/object-state.js';
import type { PendingTrigger } from '../state/triggers.js';
import type { WatchedKind } from '../watched-kind.js';

/** Turns each change to a dependent into a trigger for the controller that owns it. */
export function subscribeToDependents(kind: WatchedKind, stateOf: (uid: string) => State | undefined): Subscription {
  function notify(object: KubeObject, trigger: PendingTrigger): void {
    const state = isCopy(object) ? undefined : stateOf(ownerOf(object)?.uid ?? '');
    const owner = state?.controllers.find(({ handler }) => handler.description.identity === controllerOf(object));
    if (!owner) return;
    // It may have become ready and gone between two runs.
    if (trigger.event?.deleted && runsOnce(owner, object))
      owner.memory.noteRemoved(trigger.event.kind, object, trigger.event.cluster);
    owner.trigger(trigger);
  }

  function onChange(view: View, change: StoreEvent, cluster?: string): void {
    const { object } = change;
    const event = { kind: view.names, object, deleted: change.type === 'deleted', cluster };
    if (!('previous' in change)) return notify(object, { reason: 'dependent', event });
    // After a restore of etcd the version goes back or repeats, and would be taken for an echo.
    const wentBack = compareVersions(object.metadata.resourceVersion, change.previous.metadata.resourceVersion) <= 0;
    // The version before is told too, since this change may be the one that took the marks away.
    for (const one of [change.previous, object])
      notify(one, { reason: 'dependent', event: wentBack ? undefined : event });
  }

  const subscription = new Subscription();
  const views = kind.handlers.flatMap(({ dependentKinds }) => [...dependentKinds.values()].map(({ view }) => view));
  for (const view of new Set(views)) subscription.add(view.changes.subscribe((change) => onChange(view, change)));
  for (const { watches, remoteWatches, index } of kind.handlers) {
    const wake = (uid: string): void => stateOf(uid)?.handlers[index]!.trigger({ reason: 'read' }, 'backlog');
    subscription.add(remoteWatches.changes.subscribe(({ view, change, cluster }) => onChange(view, change, cluster)));
    subscription.add(remoteWatches.wakes.subscribe(wake));
    if (!watches) continue;
    subscription.add(watches.changes.subscribe(({ view, change }) => onChange(view, change)));
    subscription.add(watches.wakes.subscribe(wake));
  }
  return subscription;
}

function runsOnce({ handler }: ControllerState, object: KubeObject): boolean {
  return handler.description.dependents.some(
    (one) => !one.external && one.runOnce && one.name === dependentNameOf(object),
  );
}

/**
 * Whether the controller has dependents that only its finalizer would get deleted. If the finalizer is missing all the
 * same, somebody removed it while no operator was watching.
 */
export function hasDependentsWithoutReference({ handler }: ControllerState, { uid, object }: State): boolean {
  if (isTerminating(object)) return false;
  for (const [{ name }, { view }] of handler.dependentKinds) {
    for (const dependent of view.indexed(uid)) {
      if (controllingReference(dependent) || controllerOf(dependent) !== handler.description.identity) continue;
      if (dependentNameOf(dependent) === name) return true;
    }
  }
  return false;
}
