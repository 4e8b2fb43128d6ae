import type { KubeObject } from '../../../core/src/index.js';
import { field, sameJson } from '../../../core/src/internal.js';
import type { ApiObject } from '../../../simulator/src/index.js';

/**
 * The object once its controller has seen a write that left its spec alone, if that write made a new generation. An
 * annotation does so on a Deployment, which would then look unready, and hide the rest of an adoption from the plan.
 */
export function onceObserved(before: KubeObject | undefined, after: KubeObject | undefined): ApiObject | undefined {
  const status = field(after, 'status') as object | undefined;
  if (!before || !after || after.metadata.generation === before.metadata.generation) return undefined;
  if (after.apiVersion !== 'apps/v1' || !sameJson(field(before, 'spec'), field(after, 'spec'))) return undefined;
  if (field(status, 'observedGeneration') !== before.metadata.generation) return undefined;
  return { ...(after as ApiObject), status: { ...status, observedGeneration: after.metadata.generation } };
}
