import type { KubeObject, ObjectRef, OwnerReference } from '../../../api/object.js';
import { extended, field, type JsonObject } from '../../../base/json.js';
import { groupOf } from '../../../base/kinds.js';
import { isTerminating, keyOf } from '../../../base/objects.js';

// These names and the forms of their values are stored in users' clusters: see docs/stored-format.md.
export const CONTROLLER_LABEL = 'kubewright.io/controller';
export const DEPENDENT = 'kubewright.io/dependent';
export const DESIRED_HASH = 'kubewright.io/desired-hash';
/** The names of our entries in a ServiceAccount's `imagePullSecrets`. The hash does not cover this mark. */
export const PULL_SECRETS = 'kubewright.io/pull-secrets';
const PRIMARY_NAME = 'kubewright.io/primary-name';
const PRIMARY_NAMESPACE = 'kubewright.io/primary-namespace';
const PRIMARY_TYPE = 'kubewright.io/primary-type';
const PRIMARY_UID = 'kubewright.io/primary-uid';
/** On an object in another cluster: the identity of its primary's cluster. */
export const HOME_CLUSTER = 'kubewright.io/home-cluster';
/** An ownerReference does not say whether its owner has a namespace. */
const OWNER_SCOPE = 'kubewright.io/owner-scope';
/**
 * Its dependent has no `shouldRetain`. The hash does not cover this mark and its absence is no difference, so it
 * causes no write: it goes along with the writes that are needed anyway.
 */
const PRUNABLE = 'kubewright.io/prunable';
/** On a retained object, in place of all other marks: who may take it back. */
const RETAINED_BY = 'kubewright.io/retained-by';
/** On a Pod in a rollout: the containers that were running when their image was changed. */
export const RESTARTING = 'kubewright.io/restarting';
/** On a primary: its objects of `runOnce` dependents that have been ready. */
export const RAN_ONCE = 'kubewright.io/ran-once';
/** On a primary: the kinds and namespaces in which it may have objects of `anyKind` dependents, or in other clusters. */
export const INVENTORY = 'kubewright.io/inventory';
export const PRIMARY_NOTES: readonly string[] = Object.freeze([RAN_ONCE, INVENTORY]);

const IDENTIFYING_ANNOTATIONS: readonly string[] = Object.freeze([
  DEPENDENT,
  PRIMARY_NAME,
  PRIMARY_NAMESPACE,
  PRIMARY_TYPE,
  PRIMARY_UID,
  HOME_CLUSTER,
  OWNER_SCOPE,
  RETAINED_BY,
]);
export const UNHASHED_MARKS: readonly string[] = Object.freeze([DESIRED_HASH, PULL_SECRETS, PRUNABLE, RESTARTING]);
export const MARK_ANNOTATIONS: readonly string[] = Object.freeze([...IDENTIFYING_ANNOTATIONS, ...UNHASHED_MARKS]);

export type Owner = ObjectRef & { group: string; kind: string; uid: string };

export interface Marks {
  readonly labels: Readonly<Record<string, string>>;
  readonly annotations: Readonly<Record<string, string>>;
  /** Absent where the annotations name the primary, and the framework must do the deleting. */
  readonly ownerReference?: OwnerReference;
  /** An ownerReference says the same, so this is only set without one. */
  readonly prunable?: boolean;
}

interface Named {
  readonly kind: string;
  readonly metadata: ObjectRef;
}

/** All but the hash. `garbageCollected` asks for an ownerReference, which is given where Kubernetes allows one. */
export function marksFor(
  object: Named,
  options: {
    primary: KubeObject;
    identity: string;
    dependent: string;
    garbageCollected: boolean;
    retainable: boolean;
    home?: string;
  },
): Marks {
  const { apiVersion, kind, metadata } = options.primary;
  const { name, namespace, uid } = metadata;
  const labels = { [CONTROLLER_LABEL]: options.identity };
  const annotations: Record<string, string> = { [DEPENDENT]: options.dependent + signatureOf(object) };
  if (options.garbageCollected && !options.retainable && (!namespace || namespace === object.metadata.namespace)) {
    if (!namespace && object.metadata.namespace) annotations[OWNER_SCOPE] = 'Cluster';
    const ownerReference = { apiVersion, kind, name, uid, controller: true, blockOwnerDeletion: true };
    return { labels, annotations, ownerReference };
  }
  annotations[PRIMARY_NAME] = name;
  if (namespace) annotations[PRIMARY_NAMESPACE] = namespace;
  annotations[PRIMARY_TYPE] = `${apiVersion}/${kind}`;
  annotations[PRIMARY_UID] = uid;
  if (options.home) annotations[HOME_CLUSTER] = options.home;
  return { labels, annotations, prunable: !options.retainable };
}

export function isPrunable(object: KubeObject): boolean {
  return annotationOf(object, PRUNABLE) === 'true';
}

/** The body of an apply, with the mark that the desired object leaves out. */
export function withPrunableMark(body: object, { prunable }: Marks): object {
  return prunable ? withAnnotation(body, PRUNABLE, 'true') : body;
}

export function withAnnotation(body: object, key: string, value: string): object {
  const { metadata } = body as KubeObject;
  const annotations = extended(metadata.annotations ?? {}, { [key]: value });
  return extended(body, { metadata: extended(metadata, { annotations }) });
}

function signatureOf(object: Named): string {
  return `:${object.kind}/${keyOf(object.metadata)}`;
}

export function annotationOf(object: Pick<KubeObject, 'metadata'>, key: string): string | undefined {
  return field(object.metadata.annotations, key) as string | undefined;
}

export function controllerOf(object: KubeObject): string | undefined {
  return object.metadata.labels?.[CONTROLLER_LABEL];
}

export function controllingReference(object: KubeObject): OwnerReference | undefined {
  return object.metadata.ownerReferences?.find(({ controller }) => controller);
}

/** The `@Dependent` name in an object's marks, unless they name another object. */
export function dependentNameOf(object: KubeObject): string | undefined {
  const mark = annotationOf(object, DEPENDENT);
  const signature = signatureOf(object);
  return mark?.endsWith(signature) ? mark.slice(0, -signature.length) : undefined;
}

/** Somebody copied a dependent, marks and all. */
export function isCopy(object: KubeObject): boolean {
  return annotationOf(object, DEPENDENT) !== undefined && dependentNameOf(object) === undefined;
}

/**
 * From the controlling ownerReference or the `kubewright.io/primary-*` annotations.
 * A reference that Kubewright did not write is taken to name an owner in the object's own namespace.
 */
export function ownerOf(object: KubeObject): (ObjectRef & { group: string; kind: string; uid: string }) | undefined {
  const reference = controllingReference(object);
  if (reference) {
    const { apiVersion, kind, name, uid } = reference;
    const clusterScoped = annotationOf(object, OWNER_SCOPE) === 'Cluster' && !isCopy(object);
    const namespace = clusterScoped ? undefined : object.metadata.namespace;
    const group = groupOf(apiVersion);
    return namespace ? { group, kind, name, namespace, uid } : { group, kind, name, uid };
  }
  const [name, namespace, type, uid] = [PRIMARY_NAME, PRIMARY_NAMESPACE, PRIMARY_TYPE, PRIMARY_UID].map((key) =>
    annotationOf(object, key),
  );
  if (!name || !type || !uid || isCopy(object)) return undefined;
  const slash = type.lastIndexOf('/');
  return {
    group: groupOf(type.slice(0, slash)),
    kind: type.slice(slash + 1),
    name,
    ...(namespace && { namespace }),
    uid,
  };
}

/** A merge patch that leaves the object with exactly these marks, or with none. It fails if the object has changed. */
export function marksPatch(actual: KubeObject, marks?: Marks): { metadata: JsonObject & { annotations: object } } {
  const { uid, resourceVersion, ownerReferences = [] } = actual.metadata;
  const references = ownerReferences.filter((one) => !one.controller && one.uid !== marks?.ownerReference?.uid);
  const dropped = marks ? IDENTIFYING_ANNOTATIONS : MARK_ANNOTATIONS;
  if (marks?.ownerReference) references.push(marks.ownerReference);
  return {
    metadata: {
      uid,
      resourceVersion,
      labels: { [CONTROLLER_LABEL]: null, ...marks?.labels },
      annotations: {
        ...Object.fromEntries(dropped.map((key) => [key, null])),
        ...marks?.annotations,
        [PRUNABLE]: marks?.prunable ? 'true' : null,
      },
      ownerReferences: references.length > 0 ? references : null,
    },
  };
}

/** One controller of one primary. */
interface Retainer {
  readonly primary: KubeObject;
  readonly controller: { readonly identity: string };
}

/** A merge patch that removes our marks. A primary that lives on leaves its uid, so that it can take the object back. */
export function retentionPatch(actual: KubeObject, by: Retainer): object {
  const { metadata } = marksPatch(actual);
  if (isTerminating(by.primary)) return { metadata };
  return {
    metadata: { ...metadata, annotations: { ...metadata.annotations, [RETAINED_BY]: retainedMark(actual, by) } },
  };
}

export function isRetainedBy(object: KubeObject, by: Retainer): boolean {
  return annotationOf(object, RETAINED_BY) === retainedMark(object, by) && !ownerOf(object);
}

function retainedMark(object: KubeObject, { primary, controller }: Retainer): string {
  return `${controller.identity}/${primary.metadata.uid}${signatureOf(object)}`;
}

/** Whether it has these marks and no others, the hash aside. */
export function hasMarks(actual: KubeObject, marks: Marks): boolean {
  const reference = controllingReference(actual);
  return (
    controllerOf(actual) === marks.labels[CONTROLLER_LABEL] &&
    reference?.uid === marks.ownerReference?.uid &&
    // The garbage collector cannot find an owner through a version that is no longer served.
    reference?.apiVersion === marks.ownerReference?.apiVersion &&
    (marks.prunable === true || !isPrunable(actual)) &&
    IDENTIFYING_ANNOTATIONS.every((key) => annotationOf(actual, key) === marks.annotations[key])
  );
}
