import { hasCode } from '../../../base/errors.js';
import { isTerminating } from '../../../base/objects.js';
import type { ActiveDependent } from './object-turn.js';
import type { ObjectResult } from './turn.js';

/** Whether an object is not ready because its namespace, or the Namespace that it is, is being deleted. */
export async function isInTerminatingNamespace(
  { ports, dependent }: ActiveDependent,
  { desired, object, failure }: ObjectResult,
): Promise<boolean> {
  const { namespace } = desired.ref;
  // In the primary's own namespace there are no others to go on for.
  if (namespace !== undefined && namespace === ports.primary.metadata.namespace) return false;
  if (failure) return refusesNewContent(failure.error);
  if (!object || !isTerminating(object)) return false;
  if (namespace === undefined) return object.apiVersion === 'v1' && object.kind === 'Namespace';
  // The operator need not have the right to read Namespaces. Admission answers before the name is found to be taken.
  const { fieldManager } = ports.controller;
  return ports
    .apiOf(dependent)
    .write({ kind: dependent.names, ...desired.ref, fieldManager, verb: 'create', body: desired.body, dryRun: true })
    .then(() => false, refusesNewContent);
}

function refusesNewContent(error: unknown): boolean {
  return hasCode(error, 403) && error.message.includes('because it is being terminated');
}
