import type { MatchOptions } from '../../../api/dependent.js';
import type { KubeObject, ObjectRef } from '../../../api/object.js';
import { isHold } from '../../../api/hold.js';
import { extended, isJsonObject, type JsonObject } from '../../../base/json.js';
import { apiVersionOf, groupKindOf, groupOf, type ServedKind } from '../../../base/kinds.js';
import { isDnsLabel, isPathSegment } from '../../../base/naming.js';
import { keyOf, nameOf } from '../../../base/objects.js';
import { copyToWrite } from '../../../base/writable.js';
import type { ControllerDescription, KubeDependentDescription } from '../../../description/description.js';
import { isSecret, withSecretData, withoutIgnored, withoutNulls } from '../../../match/index.js';
import type { FieldFacts } from '../../../schema/field-facts.js';
import {
  annotationOf,
  CONTROLLER_LABEL,
  DESIRED_HASH,
  MARK_ANNOTATIONS,
  marksFor,
  PRIMARY_NOTES,
  PULL_SECRETS,
  type Marks,
} from '../ownership/marks.js';
import type { Remote } from '../ownership/ownership.js';
import { digestOfJson } from './digest.js';
import { plainCopy } from './plain-copy.js';
import { pullSecretsMark } from './pull-secrets.js';

/** One object that `desired` returned, complete and marked. */
export interface DesiredObject {
  readonly ref: ObjectRef;
  /** What a creation applies. It has no uid or resourceVersion. */
  readonly body: JsonObject & { apiVersion: string; kind: string; metadata: ObjectRef };
  readonly marks: Marks;
  readonly hash: string;
  /** How this object is compared. */
  readonly match: MatchOptions;
}

export interface Preparation {
  readonly dependent: Pick<KubeDependentDescription, 'name' | 'match' | 'garbageCollected' | 'hasShouldRetain'>;
  readonly controller: Pick<ControllerDescription, 'identity' | 'dependentNamespaces'>;
  readonly kind: ServedKind;
  readonly facts: FieldFacts | undefined;
  readonly primary: KubeObject;
  readonly remote?: Remote;
}

/** Checks and completes what `desired` returned. One bad object refuses them all, before anything is written. */
export function prepare(returned: unknown, preparation: Preparation): DesiredObject[] {
  const desired = (Array.isArray(returned) ? returned : [returned]).map((one) => prepareOne(one, preparation));
  const keys = new Set<string>();
  for (const { ref, body } of desired) {
    if (keys.has(keyOf(ref))) throw new Error(`desired() returned ${nameOf(body)} twice. Give each its own name.`);
    keys.add(keyOf(ref));
  }
  return desired;
}

function prepareOne(returned: unknown, preparation: Preparation): DesiredObject {
  const { dependent, controller, kind, facts, primary, remote } = preparation;
  if (!isJsonObject(returned)) {
    const what = returned == null ? String(returned) : `a ${Array.isArray(returned) ? 'nested list' : typeof returned}`;
    throw new Error(`desired() gave ${what} in place of an object. Return an object, a list of objects, or null.`);
  }
  if (isHold(returned)) throw new Error('desired() put a hold() into its list. Return the hold in place of the list.');
  const type = { apiVersion: apiVersionOf(kind), kind: kind.kind };
  const plain = plainCopy(returned);
  const copy = plain ?? copyToWrite(returned, () => `The ${kind.kind} that desired() returned`);
  const {
    apiVersion = type.apiVersion,
    kind: kindName = type.kind,
    metadata,
    status,
    ...content
  } = withoutNotesOf(primary, copy);
  if (apiVersion !== type.apiVersion || kindName !== type.kind) {
    const other = `${String(apiVersion)} ${String(kindName)}`;
    throw new Error(`desired() returned a ${other}, but its \`resource\` is ${type.apiVersion} ${type.kind}.`);
  }

  // The server's own metadata is left behind, so that a cached object can be returned as it is.
  if (metadata != null && !isJsonObject(metadata))
    throw new Error('desired() returned a `metadata` that is no object.');
  const given = (plain ? (metadata ?? {}) : withoutNulls(metadata ?? {}, undefined)) as Partial<KubeObject['metadata']>;
  const ref = placeOf(given, preparation);
  const isPrimarysKind = kind.kind === primary.kind && kind.group === groupOf(primary.apiVersion);
  if (isPrimarysKind && remote?.id === remote?.home && keyOf(ref) === keyOf(primary.metadata)) {
    throw new Error(`desired() returned ${nameOf(primary)}, which is the primary itself. Give it another name.`);
  }
  const marks = marksFor(
    { kind: type.kind, metadata: ref },
    {
      primary,
      identity: controller.identity,
      dependent: dependent.name,
      garbageCollected: dependent.garbageCollected,
      retainable: dependent.hasShouldRetain,
      home: remote?.home,
    },
  );
  const annotations = extended(without(given.annotations, MARK_ANNOTATIONS), marks.annotations);
  const ownerReferences = (given.ownerReferences ?? []).filter(({ uid }) => uid !== primary.metadata.uid);
  if (ownerReferences.some((reference) => reference.controller)) {
    throw new Error(`desired() gave ${type.kind} ${keyOf(ref)} another controlling ownerReference. Leave that out.`);
  }
  if (remote && ownerReferences.length > 0) {
    const risk = 'The garbage collector there would delete it if it did not find the owner. Leave that out.';
    throw new Error(`desired() gave ${type.kind} ${keyOf(ref)} an ownerReference, in another cluster. ${risk}`);
  }
  if (marks.ownerReference) ownerReferences.push(marks.ownerReference);
  // The control plane fills these in, and each apply would empty them for a moment.
  if (groupKindOf(kind) === 'ClusterRole.rbac.authorization.k8s.io' && content.aggregationRule) delete content.rules;
  const values = withSecretData(extended(type, content));
  const body = extended(plain ? values : withoutNulls(values, facts), {
    apiVersion: type.apiVersion,
    kind: type.kind,
    metadata: extended(ref, {
      labels: extended(without(given.labels, [CONTROLLER_LABEL]), marks.labels),
      annotations,
      // Applying an empty list here bumps a custom resource's version every time.
      ...(ownerReferences.length > 0 && { ownerReferences }),
      ...(given.finalizers?.length && { finalizers: given.finalizers }),
    }),
  });

  const hash = hashOf(body, dependent.match.ignorePaths);
  annotations[DESIRED_HASH] = hash;
  const pullSecrets = pullSecretsMark(body, dependent.match);
  if (pullSecrets !== undefined) annotations[PULL_SECRETS] = pullSecrets;
  return { ref, body, marks, hash, match: dependent.match };
}

/** `desired` may hand on the primary's annotations, to a Pod template too. Our own notes there must change nothing. */
function withoutNotesOf(primary: KubeObject, object: JsonObject): JsonObject {
  if (!PRIMARY_NOTES.some((key) => annotationOf(primary, key) !== undefined)) return object;
  return JSON.parse(JSON.stringify(object), (key, value: unknown) =>
    PRIMARY_NOTES.includes(key) ? undefined : value,
  ) as JsonObject;
}

/** The stored hash of a body that has neither the hash nor the marks that the hash leaves out. */
export function hashOf(body: JsonObject, ignorePaths: readonly string[] | undefined): string {
  return digestOfJson(withSecretKeysOnly(withoutIgnored(body, ignorePaths)));
}

function placeOf(given: Partial<KubeObject['metadata']>, { controller, kind, primary }: Preparation): ObjectRef {
  if (given.generateName && given.name === undefined) {
    throw new Error('desired() used generateName, which would make a new object at each run. Give it a name.');
  }
  const name = given.name ?? primary.metadata.name;
  if (typeof name !== 'string' || !isPathSegment(name)) {
    throw new Error(`desired() returned the name ${JSON.stringify(name)}, which no ${kind.kind} can have.`);
  }
  if (kind.scope === 'Cluster') return { name };

  // To Kubernetes, an empty namespace is an absent one.
  const namespace = (given.namespace === '' ? undefined : given.namespace) ?? primary.metadata.namespace;
  if (namespace === undefined) {
    throw new Error(`desired() must give ${kind.kind} ${name} a namespace, since a ${primary.kind} has none.`);
  }
  if (typeof namespace !== 'string' || !isDnsLabel(namespace)) {
    throw new Error(`desired() returned the namespace ${JSON.stringify(namespace)}, which is not a valid name.`);
  }
  if (controller.dependentNamespaces && !controller.dependentNamespaces.includes(namespace)) {
    const fix = `Add '${namespace}' to the operator's \`namespaces\`.`;
    throw new Error(`desired() put ${kind.kind} ${name} in namespace ${namespace}, which is not watched. ${fix}`);
  }
  return { name, namespace };
}

function without(map: Record<string, string> | undefined, keys: readonly string[]): Record<string, string> {
  if (map === undefined) return {};
  return Object.fromEntries(Object.entries(map).filter(([key]) => !keys.includes(key)));
}

// The hash can be read by those who may not read the data, and a short password could be guessed from it.
function withSecretKeysOnly(object: JsonObject): JsonObject {
  if (!isSecret(object) || !isJsonObject(object.data)) return object;
  return { ...object, data: Object.keys(object.data).sort() };
}
