import type { OwnerReference } from '../../../core/src/index.js';
import { sameJson, isTerminating } from '../../../core/src/internal.js';
import { isHeldBy, type ApiObject } from '../object.js';
import type { State } from '../state.js';
import type { Change } from '../storage/store.js';
import { FOREGROUND, ORPHAN, type Policy } from '../writes/deletion.js';
import { amend, removeFinalizer, type Defer } from './controller.js';
import type { Deletions } from './deletions.js';

/** A `waiting` owner goes once its dependents have gone. Nothing is done to an object with an `unknown` owner. */
type OwnerState = 'present' | 'absent' | 'waiting' | 'unknown';

const referencesOf = (object: ApiObject | undefined): OwnerReference[] => object?.metadata.ownerReferences ?? [];

/** Follows ownerReferences, under all three policies. */
export class GarbageCollector {
  private readonly objects = new Map<string, ApiObject>();
  /** The uids of each owner's dependents, by the owner's uid. */
  private readonly dependents = new Map<string, Set<string>>();

  constructor(
    private readonly state: State,
    private readonly defer: Defer,
    private readonly deletions: Deletions,
  ) {
    state.store.onChange((change) => this.notice(change));
  }

  private notice({ collection, before, after }: Change): void {
    if (collection === 'events') return;
    const { uid } = (after ?? before)!.metadata;
    if (after) this.objects.set(uid, after);
    else this.objects.delete(uid);

    if (!sameJson(referencesOf(before), referencesOf(after))) {
      this.relink(uid, referencesOf(before), referencesOf(after));
      this.defer(() => this.collect(uid));
      for (const owner of referencesOf(before)) this.defer(() => this.release(owner.uid));
    }
    if (isHeldBy(after, ORPHAN)) this.defer(() => this.orphan(uid));
    else if (!after || (isHeldBy(after, FOREGROUND) && !isHeldBy(before, FOREGROUND))) {
      for (const dependent of this.dependents.get(uid) ?? []) this.defer(() => this.collect(dependent));
      if (after) this.defer(() => this.release(uid));
    }
  }

  private relink(uid: string, before: readonly OwnerReference[], after: readonly OwnerReference[]): void {
    for (const owner of before) {
      const siblings = this.dependents.get(owner.uid);
      if (siblings?.delete(uid) && siblings.size === 0) this.dependents.delete(owner.uid);
    }
    for (const owner of after)
      this.dependents.set(owner.uid, (this.dependents.get(owner.uid) ?? new Set<string>()).add(uid));
  }

  private collect(uid: string): void {
    const object = this.objects.get(uid);
    const references = referencesOf(object);
    if (!object || isTerminating(object) || references.length === 0) return;
    const states = references.map((reference) => this.stateOf(reference, object));
    if (states.includes('unknown') || states.every((state) => state === 'present')) return;
    if (states.includes('present'))
      return this.setReferences(
        object,
        references.filter((_, i) => states[i] === 'present'),
      );

    const own = [...(this.dependents.get(uid) ?? [])];
    if (!states.includes('waiting') || own.length === 0) {
      const { finalizers = [] } = object.metadata;
      return this.delete(
        uid,
        finalizers.includes(ORPHAN) ? 'Orphan' : finalizers.includes(FOREGROUND) ? 'Foreground' : 'Background',
      );
    }
    // Owners in a cycle would wait for each other for ever.
    if (own.some((dependent) => isHeldBy(this.objects.get(dependent), FOREGROUND))) {
      this.setReferences(
        object,
        references.map((reference) => ({ ...reference, blockOwnerDeletion: false })),
      );
    }
    this.delete(uid, 'Foreground');
  }

  private delete(uid: string, policy: Policy): void {
    this.deletions.request(this.objects.get(uid)!, policy, () => this.defer(() => this.collect(uid)));
  }

  private stateOf(reference: OwnerReference, dependent: ApiObject): OwnerState {
    const resource = this.state.registry.of(reference);
    const namespace = resource?.scope === 'Namespaced' ? dependent.metadata.namespace : undefined;
    if (!resource || (resource.scope === 'Namespaced' && namespace === undefined)) return 'unknown';
    const owner = this.state.store.get(resource.collection, { name: reference.name, namespace });
    if (owner?.metadata.uid !== reference.uid) return 'absent';
    return isHeldBy(owner, FOREGROUND) ? 'waiting' : 'present';
  }

  /** Lets an owner go when no dependent blocks it. */
  private release(uid: string): void {
    const owner = this.objects.get(uid);
    if (!isHeldBy(owner, FOREGROUND)) return;
    for (const dependent of this.dependents.get(uid) ?? []) {
      const references = referencesOf(this.objects.get(dependent));
      if (references.some((reference) => reference.uid === uid && reference.blockOwnerDeletion)) return;
    }
    removeFinalizer(this.state, owner!, FOREGROUND);
  }

  private orphan(uid: string): void {
    if (!isHeldBy(this.objects.get(uid), ORPHAN)) return;
    for (const dependent of [...(this.dependents.get(uid) ?? [])]) {
      const object = this.objects.get(dependent)!;
      this.setReferences(
        object,
        referencesOf(object).filter((reference) => reference.uid !== uid),
      );
    }
    removeFinalizer(this.state, this.objects.get(uid)!, ORPHAN);
  }

  private setReferences(object: ApiObject, references: OwnerReference[]): void {
    amend(this.state, object, ({ metadata }) => {
      metadata.ownerReferences = references.length > 0 ? references : undefined;
    });
  }
}
