import type { MatchOptions } from '../../../api/dependent.js';
import type { KubeObject } from '../../../api/object.js';
import { field, type JsonObject } from '../../../base/json.js';
import { fieldsOfAll, managedEntries } from '../../../match/field-set.js';
import { appliedFields } from '../../../match/index.js';
import { annotationOf, PULL_SECRETS } from '../ownership/marks.js';

// Platforms such as OpenShift append a pull secret to every ServiceAccount. That list is atomic, so whoever writes it
// owns all of it, and managedFields cannot tell whose an entry is. A mark names our entries, and the others stay.

const LIST = 'imagePullSecrets';

interface Sharing {
  readonly match: MatchOptions;
  readonly fieldManager: string;
}

/** The value of the mark, for a desired object that needs one. */
export function pullSecretsMark(desired: JsonObject, match: MatchOptions): string | undefined {
  return isShared(desired, match) && Array.isArray(desired[LIST]) ? namesIn(desired).join(',') : undefined;
}

/** The desired object, less what the live one need not show: our ownership of the list, and a mark that it lacks. */
export function comparedPullSecrets<T extends JsonObject>(desired: T, actual: KubeObject, match: MatchOptions): T {
  if (!isShared(desired, match)) return desired;
  // An earlier version wrote it. The mark goes along with the next write, as when somebody else has taken the list.
  if (annotationOf(actual, PULL_SECRETS) === undefined) return withMark(desired, undefined);
  const live = namesIn(actual);
  return namesIn(desired).every((name) => live.includes(name)) ? { ...desired, [LIST]: undefined } : desired;
}

/** The body of an update, with the entries that others have added after ours. */
export function withOthersPullSecrets(update: JsonObject, actual: KubeObject, sharing: Sharing): JsonObject {
  if (!isShared(update, sharing.match)) return update;
  const stated = update[LIST] ?? [];
  if (!Array.isArray(stated)) return update;
  const mark = annotationOf(actual, PULL_SECRETS);
  if (mark === undefined && (update[LIST] === undefined || ownsAlone(actual, sharing.fieldManager))) return update;
  const ours = [...namesIn(update), ...(mark?.split(',') ?? [])];
  const others = namesIn(actual).filter((name) => !ours.includes(name));
  const entries = [...(stated as unknown[]), ...others.map((name) => ({ name }))];
  // With nothing of ours left, the empty list is still sent: leaving it out would not remove what another manager holds.
  return withMark(
    { ...update, [LIST]: entries },
    others.length > 0 || update[LIST] ? namesIn(update).join(',') : undefined,
  );
}

function isShared(desired: JsonObject, { valuesEquality, ignorePaths }: MatchOptions): boolean {
  if (desired.kind !== 'ServiceAccount' || desired.apiVersion !== 'v1' || valuesEquality) return false;
  return !ignorePaths?.some((path) => `${path}/`.startsWith(`/${LIST}/`));
}

function ownsAlone(actual: KubeObject, fieldManager: string): boolean {
  const applied = appliedFields(actual, fieldManager);
  const others = fieldsOfAll(managedEntries(actual).filter(({ fieldsV1 }) => fieldsV1 !== applied));
  return applied?.[`f:${LIST}`] !== undefined && others[`f:${LIST}`] === undefined;
}

function namesIn(account: object): string[] {
  const entries = field(account, LIST);
  const names = Array.isArray(entries) ? entries.map((entry) => field(entry, 'name')) : [];
  return names.filter((name): name is string => typeof name === 'string' && name !== '');
}

function withMark<T extends JsonObject>(object: T, mark: string | undefined): T {
  const metadata = object.metadata as KubeObject['metadata'];
  return { ...object, metadata: { ...metadata, annotations: { ...metadata.annotations, [PULL_SECRETS]: mark } } };
}
