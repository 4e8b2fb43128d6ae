import type { KubeObject } from '../../../api/object.js';
import { appliedFields } from '../../../match/index.js';
import { annotationOf, DESIRED_HASH, UNHASHED_MARKS } from '../ownership/marks.js';
import type { WriteAction, WritePolicy } from './decide-write.js';
import { isApplyPending } from './former-fields.js';
import { hashOf, type DesiredObject } from './prepare.js';

/**
 * Whether a write must wait for its turn in a rollout. A Pod's labels and annotations restart nothing, and a failover
 * has to move a label just when the budget is spent.
 */
export function mayDisrupt(
  decision: WriteAction,
  desired: DesiredObject,
  actual: KubeObject,
  policy: WritePolicy,
): boolean {
  if (decision.action !== 'apply' && decision.action !== 'strip') return false;
  if (actual.apiVersion !== 'v1' || actual.kind !== 'Pod') return true;
  // What the apply would drop of a former manager's fields shows in no difference.
  if (isApplyPending(actual, policy.controller.fieldManager)) return true;
  const paths = decision.action === 'apply' ? decision.differences.map(({ path }) => path) : decision.paths;
  if (!paths.every((path) => path.startsWith('/metadata/'))) return true;
  // A field that is no longer desired shows only in the hash.
  const hash = annotationOf(actual, DESIRED_HASH);
  return hash !== desired.hash && hash !== hashWithAppliedMetadata(desired, actual, policy);
}

/** The hash that the desired object would have with the labels and annotations of the last apply. */
function hashWithAppliedMetadata({ body }: DesiredObject, actual: KubeObject, policy: WritePolicy): string {
  const applied = appliedFields(actual, policy.controller.fieldManager)?.['f:metadata'];
  const ours = (map: 'labels' | 'annotations'): object =>
    Object.fromEntries(
      Object.entries(actual.metadata[map] ?? {}).filter(
        ([key]) => applied?.[`f:${map}`]?.[`f:${key}`] && !UNHASHED_MARKS.includes(key),
      ),
    );
  const metadata = { ...body.metadata, labels: ours('labels'), annotations: ours('annotations') };
  return hashOf({ ...body, metadata }, policy.dependent.match.ignorePaths);
}
