import type { KubeObject } from '../../api/object.js';
import { field } from '../../base/json.js';
import type { ControllerDescription, HandlerDescription } from '../../description/description.js';

// Who needs a finalizer, and whose a finalizer is. These functions change nothing.

/** Its present name, and then its former ones. */
export function finalizerNamesOf({ finalizerName, formerFinalizerNames }: HandlerDescription): string[] {
  return [finalizerName, ...formerFinalizerNames];
}

function isNameOf(handler: HandlerDescription, name: string): boolean {
  return name === handler.finalizerName || handler.formerFinalizerNames.includes(name);
}

/** The handler's finalizers that stand on the object, under its present and former names. */
export function finalizersOn(object: KubeObject, handler: HandlerDescription): string[] {
  return object.metadata.finalizers?.filter((name) => isNameOf(handler, name)) ?? [];
}

export function hasFinalizer(object: KubeObject, handler: HandlerDescription): boolean {
  return object.metadata.finalizers?.some((name) => isNameOf(handler, name)) ?? false;
}

/** Whether the declarations alone show the need. A dependent in another namespace shows it only when desired. */
export function needsFinalizer(controller: ControllerDescription, primary: KubeObject): boolean {
  return (
    controller.hasCleanup ||
    controller.onRelease === 'cleanup' ||
    controller.dependents.some(
      (dependent) =>
        dependent.external ||
        dependent.anyKind ||
        dependent.hasShouldRetain ||
        !dependent.garbageCollected ||
        (dependent.names.scope === 'Cluster' && primary.metadata.namespace !== undefined),
    )
  );
}

export function mayAttachFinalizer(controller: ControllerDescription): boolean {
  const { hasCleanup, onRelease, dependents, triggerReconcilerOnAllEvent, formerFinalizerNames } = controller;
  const managed = hasCleanup || onRelease === 'cleanup' || dependents.length > 0;
  return managed || triggerReconcilerOnAllEvent || formerFinalizerNames.length > 0;
}

/** An all-event reconciler removes the finalizer that it added. The field manager tells that from the framework's. */
export function isAddedByReconciler(object: KubeObject, controller: ControllerDescription): boolean {
  const { finalizerName, fieldManager } = controller;
  if (!controller.triggerReconcilerOnAllEvent || needsFinalizer(controller, object)) return false;
  if (!object.metadata.finalizers?.includes(finalizerName)) return false;
  return !object.metadata.managedFields?.some(
    ({ manager, fieldsV1 }) =>
      manager === fieldManager && field(field(field(fieldsV1, 'f:metadata'), 'f:finalizers'), `v:"${finalizerName}"`),
  );
}
