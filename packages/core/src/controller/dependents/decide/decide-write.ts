import type { MatchResult } from '../../../api/dependent.js';
import type { KubeObject } from '../../../api/object.js';
import { fromPointer, type JsonObject } from '../../../base/json.js';
import { isTerminating } from '../../../base/objects.js';
import type { KubeDependentDescription } from '../../../description/description.js';
import {
  appliedFields,
  asAdmitted,
  isPlainlyConverged,
  isSecret,
  keptFields,
  matchLabelsAndAnnotations,
  matchWith,
  removableExtras,
  uncoveredPaths,
  valuesOf,
  withLiveIgnored,
  type OwnershipOptions,
} from '../../../match/index.js';
import type { FieldFacts } from '../../../schema/field-facts.js';
import type { Entry } from '../../../match/field-set.js';
import { annotationOf, controllingReference, DESIRED_HASH, hasMarks } from '../ownership/marks.js';
import { ownershipOf, type Perspective } from '../ownership/ownership.js';
import { digest } from './digest.js';
import { formerEntries, isApplyPending } from './former-fields.js';
import { withMovedFields } from './other-version.js';
import { repairManagerOf } from './patches.js';
import type { DesiredObject } from './prepare.js';
import { comparedPullSecrets, withOthersPullSecrets } from './pull-secrets.js';

export type Difference = MatchResult['differences'][number];

export interface WritePolicy extends Perspective {
  readonly dependent: Pick<KubeDependentDescription, 'match' | 'write' | 'adopt'>;
  readonly facts: FieldFacts | undefined;
  /** The dependent's own `match`. */
  readonly match?: (actual: KubeObject) => MatchResult | boolean;
  /** The `noOpApplyOf` what the last apply left different. Sending that apply again would change nothing. */
  readonly noOpApply?: string;
  /** The `extrasOf` what the last strip left, because the server or a webhook put it back. */
  readonly noOpStrip?: string;
  /** An answer to our apply in which `differencesOf` has just found nothing. */
  readonly matched?: KubeObject;
}

/** How the object comes to be ours, where it is not yet. */
export type Takeover = { readonly by: 'adoption' } | { readonly by: 'handover'; readonly from: string };

export type WriteDecision =
  | { readonly action: 'none' }
  | { readonly action: 'create' }
  /** It is being deleted, and can be made again once it is gone. */
  | { readonly action: 'wait' }
  | { readonly action: 'refuse'; readonly holder: string; readonly adoptable: boolean }
  /** Make these siblings' applied fields, and those of a repair, ours, so that an apply can remove them. */
  | { readonly action: 'inherit'; readonly managers: readonly string[]; readonly takeover?: Takeover }
  /** Make the fields of these entries of former managers ours, likewise. */
  | { readonly action: 'own'; readonly entries: readonly Entry[]; readonly takeover?: Takeover }
  /** Remove the marks that name an earlier uid of the primary. */
  | { readonly action: 'disown'; readonly takeover?: Takeover }
  /** Set our marks and nothing else. */
  | { readonly action: 'mark'; readonly takeover?: Takeover }
  | { readonly action: 'apply'; readonly differences: readonly Difference[]; readonly takeover?: Takeover }
  /** Remove other managers' extras. */
  | { readonly action: 'strip'; readonly paths: readonly string[] };

export type WriteAction = Exclude<WriteDecision, { action: 'none' | 'wait' | 'refuse' }>;

/** The next write that one object needs. After acting on it, decide again, until it is 'none'. */
export function decideWrite(
  desired: DesiredObject,
  actual: KubeObject | undefined,
  policy: WritePolicy,
): WriteDecision {
  if (!actual) return { action: 'create' };
  const { dependent } = policy;
  const ownership = ownershipOf(actual, policy);
  if (ownership.is === 'foreign' || (ownership.is === 'adoptable' && !dependent.adopt)) {
    return { action: 'refuse', holder: ownership.holder, adoptable: ownership.is === 'adoptable' };
  }
  if (isTerminating(actual)) return { action: 'wait' };

  let takeover: Takeover | undefined;
  if (ownership.is === 'adoptable') takeover = { by: 'adoption' };
  if (ownership.is === 'sibling') takeover = { by: 'handover', from: ownership.identity };
  const marked = hasMarks(actual, desired.marks);
  if (dependent.write === 'once') return marked ? { action: 'none' } : { action: 'mark', takeover };
  // An apply would put our controlling reference beside that of the earlier uid, and the server allows only one.
  const reference = controllingReference(actual);
  if (reference && reference.uid !== policy.primary.metadata.uid) return { action: 'disown', takeover };

  const managers = policy.siblings.map(({ fieldManager }) => fieldManager).filter((one) => appliedFields(actual, one));
  const repairer = repairManagerOf(policy.controller.fieldManager);
  const repaired = actual.metadata.managedFields?.some(({ manager }) => manager === repairer);
  if (managers.length > 0 || repaired) return { action: 'inherit', managers, takeover };

  const differences = actual === policy.matched ? [] : differencesOf(desired, actual, policy);
  const isNoOp =
    differences.length === 0 ||
    (policy.noOpApply && policy.noOpApply === noOpApplyOf(desired, actual, differences, policy));
  const applies = takeover !== undefined || !isNoOp || isApplyPending(actual, policy.controller.fieldManager);
  const entries = formerEntries(actual, policy.controller, { applies });
  if (entries.length > 0) return { action: 'own', entries, takeover };
  if (applies) return { action: 'apply', differences, takeover };
  // An apply removes no mark that another manager owns, as after a restore from a backup.
  if (!marked && differences.length === 0) return { action: 'mark' };

  const { paths, fingerprint } = extrasOf(desired, actual, policy);
  return paths.length > 0 && fingerprint !== policy.noOpStrip ? { action: 'strip', paths } : { action: 'none' };
}

/** What an equality option wants removed, and a fingerprint of those paths with their values. */
export function extrasOf(
  desired: DesiredObject,
  actual: KubeObject,
  { dependent, controller: { fieldManager }, facts, match }: WritePolicy,
): { paths: string[]; fingerprint?: string } {
  const valuesEquality = !match && dependent.match.valuesEquality;
  const strict = dependent.match.labelsAndAnnotationsEquality || valuesEquality;
  const paths = strict
    ? removableExtras(desired.body, actual, { ...dependent.match, fieldManager, facts, valuesEquality })
    : [];
  if (paths.length === 0) return { paths };
  const valueAt = (path: string): unknown =>
    fromPointer(path).reduce<unknown>((value, key) => (value as JsonObject | undefined)?.[key], actual);
  return { paths, fingerprint: digest(paths.map((path) => [path, valueAt(path)])) };
}

/** What an apply should mend. The hash is one of the annotations, so a removal shows here too. */
export function differencesOf(desired: DesiredObject, actual: KubeObject, policy: WritePolicy): Difference[] {
  const options = optionsOf(policy);
  const body = comparedPullSecrets(desired.body, actual, policy.dependent.match);
  // Where the desired object is the one that was last applied, a value that is still ours was changed by admission.
  const admitted = (): JsonObject => (isLastApplied(desired, actual) ? asAdmitted(body, actual, options) : body);
  if (!policy.match)
    return isPlainlyConverged(body, actual, options) ? [] : builtInDifferences(admitted(), actual, options);

  // Field ownership adds no difference here: it would undo what the dependent's own `match` lets others change.
  const { differences } = matchLabelsAndAnnotations(body, actual, { ignorePaths: policy.dependent.match.ignorePaths });
  differences.push(...differencesIn(policy.match(actual)));
  if (differences.length === 0) return differences;
  const onlyAdmitted =
    builtInDifferences(body, actual, options).length > 0 &&
    builtInDifferences(admitted(), actual, options).length === 0;
  return onlyAdmitted ? [] : differences;
}

function builtInDifferences(body: JsonObject, actual: KubeObject, options: OwnershipOptions): Difference[] {
  const { differences } = matchWith(body, actual, { ignorePaths: options.ignorePaths?.slice() }, options.facts);
  const uncovered = uncoveredPaths(body, actual, options);
  return [...differences, ...uncovered.filter(({ path }) => !differences.some((one) => one.path === path))];
}

/** Whether the object's last apply was of this desired object. Of a Secret's values it says nothing. */
export function isLastApplied(desired: DesiredObject, actual: KubeObject): boolean {
  return annotationOf(actual, DESIRED_HASH) === desired.hash;
}

export function optionsOf({ dependent, controller, facts }: WritePolicy): OwnershipOptions {
  return { ignorePaths: dependent.match.ignorePaths, fieldManager: controller.fieldManager, facts };
}

/** The differences that a user's `match` reports. A bare refusal is a difference at the root. */
export function differencesIn(result: MatchResult | boolean): Difference[] {
  const matched = typeof result === 'boolean' ? result : (result as MatchResult | undefined)?.matched;
  if (typeof matched !== 'boolean') throw new Error('match() must return a boolean or a MatchResult, and at once.');
  if (matched) return [];
  return typeof result === 'object' && result.differences?.length > 0 ? result.differences : [{ path: '' }];
}

/** A fingerprint of both sides of some differences. */
export function noOpApplyOf(
  desired: DesiredObject,
  actual: KubeObject,
  differences: readonly Difference[],
  policy: WritePolicy,
): string {
  // These differences need not show values, so they would look the same after a further change.
  const opaque = policy.match !== undefined || isSecret(actual);
  return digest([desired.body, differences, opaque && valuesOf(actual)]);
}

/** The body of an update. It can land only on the object as it was read. */
export function updateOf(desired: DesiredObject, actual: KubeObject, policy: WritePolicy): JsonObject {
  const options = optionsOf(policy);
  const { fieldManager } = options;
  const live = options.ignorePaths?.length ? withMovedFields(actual, fieldManager, policy.facts) : actual;
  const stated = withLiveIgnored(desired.body, live, options);
  const { update } = keptFields(stated, actual, options);
  const body = withOthersPullSecrets(update, actual, { match: policy.dependent.match, fieldManager });
  const { uid, resourceVersion } = actual.metadata;
  return { ...body, metadata: { ...(body.metadata as JsonObject), uid, resourceVersion } };
}
