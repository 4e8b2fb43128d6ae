import { createHash } from 'node:crypto';
import type { ObjectRef } from '../../../core/src/index.js';
import { keyOf } from '../../../core/src/internal.js';
import { Identities, type ApiObject, type Change } from '../../../simulator/src/index.js';

/** One object, from its creation to its deletion. */
export interface TrackedObject {
  object: ApiObject;
  isDeleted: boolean;
}

/**
 * Remembers each object that a run has touched. It gives a uid by the object's name and by how many have had that name,
 * so that a fault which only changes the order of creations changes no uid, nor any hash of one.
 */
export class ObjectHistory extends Identities {
  /** By uid. */
  readonly objects = new Map<string, TrackedObject>();
  private readonly deletions = new Map<string, number>();
  private readonly salt: number;
  private readonly cluster: string;

  /** `cluster` names one of the test's other clusters. */
  constructor({ skip, salt, cluster = '' }: { skip: number; salt: number; cluster?: string }) {
    super(skip);
    this.salt = salt;
    this.cluster = cluster;
  }

  override uid(collection: string, object: ObjectRef): string {
    const key = `${collection}/${keyOf(object)}`;
    // That uid identifies the cluster, which is the same one in every run.
    const salt = object.name === 'kube-system' && !object.namespace ? '' : this.salt;
    const seed = `${salt}/${key}/${this.deletions.get(key) ?? 0}${this.cluster && `/${this.cluster}`}`;
    const hex = createHash('sha256').update(seed).digest('hex');
    return hex.replace(/^(.{8})(.{4})(.{3})(.{3})(.{12}).*/, '$1-$2-4$3-8$4-$5');
  }

  record({ collection, before, after }: Change): void {
    const object = (after ?? before)!;
    const key = `${collection}/${keyOf(object.metadata)}`;
    if (!after) this.deletions.set(key, (this.deletions.get(key) ?? 0) + 1);
    if (object.kind !== 'Event') this.objects.set(object.metadata.uid, { object, isDeleted: !after });
  }
}
