import type { ClusterRef } from '../../../api/cluster-ref.js';
import type { KubeObject } from '../../../api/object.js';
import { typeNameOf } from '../../../base/kind-names.js';
import { NAMESPACE_KIND, groupKindOf, type KindNames } from '../../../base/kinds.js';
import { isTerminating } from '../../../base/objects.js';
import { wait, type Steps } from '../../../base/steps.js';
import type { View } from '../../../cluster/cache/view.js';
import type { Api } from '../../../cluster/client/api.js';
import { servedVersionOf } from '../../../cluster/client/versions.js';
import type { KubeDependentDescription } from '../../../description/description.js';
import { INVENTORY } from '../ownership/marks.js';
import { ownedObjects } from '../ownership/owned.js';
import type { DependentKind, DependentPorts, Maker, OnDemandKinds, Place } from '../ports.js';
import { holdsData, holdsObjects } from '../removal/retention.js';
import { kindIfServed } from '../served-kinds.js';
import { inventoryOn, namesOf, placesOf, withInventory, type Inventory, type Places } from './inventory.js';
import type { HeldKind } from './kind-watches.js';
import { assertWatched } from './missing-rights.js';

/** One cluster, as one controller uses it for one primary. */
export interface KindSource {
  /** The key of its note in the primary's inventory. */
  readonly key: string;
  /** What leads to it. Absent for the primary's own cluster. */
  readonly cluster?: ClusterRef;
  readonly api: Api;
  hold(names: KindNames): HeldKind;
}

/** One run's kinds that no declaration names: their watches, and their record on the primary. */
export class RunKinds implements OnDemandKinds {
  private readonly parts = new Map<KubeDependentDescription, DependentKind>();
  /** What this run's dependents have asked for, by `typeNameOf`. */
  private readonly asked = new Map<string, KindNames>();
  /** By `groupKindOf`: the namespaces of what is desired. */
  private readonly desired = new Map<string, Set<string | undefined>>();
  /** By `groupKindOf`: the recorded kinds whose objects are known, with no part for one that the server has dropped. */
  private readonly known = new Map<string, KubeDependentDescription | undefined>();
  private newest: Inventory | undefined;

  constructor(
    private readonly ports: DependentPorts,
    private readonly source: KindSource,
  ) {}

  get api(): Api {
    return this.source.api;
  }

  kindOf(part: KubeDependentDescription): DependentKind | undefined {
    return this.parts.get(part);
  }

  open(dependent: Maker, names: KindNames): Steps<KubeDependentDescription | undefined> {
    this.asked.set(typeNameOf(names), names);
    return this.partFor(dependent, names);
  }

  record(places: readonly Place[]): Steps<void> {
    for (const { kind, namespace } of places) {
      this.desired.set(groupKindOf(kind), (this.desired.get(groupKindOf(kind)) ?? new Set()).add(namespace));
    }
    return this.change('It is about to have objects of these kinds, in these namespaces.', (inventory) => {
      for (const { kind, namespace } of places) {
        const { version, namespaces = [] } = inventory.get(groupKindOf(kind)) ?? { version: kind.version };
        inventory.set(groupKindOf(kind), placesOf(version, [...namespaces, namespace]));
      }
    });
  }

  get recorded(): Inventory {
    return (this.newest ??= this.ports.memory.inventory = this.inventoryOn(this.ports.primary));
  }

  *openRecorded(dependent: Maker, groupKind: string): Steps<KubeDependentDescription | undefined> {
    const { version, namespaces } = this.recorded.get(groupKind)!;
    const { dependentNamespaces } = this.ports.controller;
    const unwatched = namespaces.find((one) => dependentNamespaces && !dependentNamespaces.includes(one));
    if (unwatched) {
      const fix = `Add it to the operator's \`namespaces\`, or take it out of the annotation ${INVENTORY}.`;
      throw new Error(`There may be a ${groupKind} in namespace ${unwatched}, which is not watched. ${fix}`);
    }
    const names = namesOf(groupKind, this.versionInUse(groupKind, version));
    const part = (yield* this.partFor(dependent, names)) ?? (yield* this.inAnotherVersion(dependent, names));
    if (part) {
      const { view } = this.parts.get(part)!;
      for (const namespace of namespaces.length > 0 ? namespaces : [undefined])
        yield* this.assertKnown(view, namespace);
    } else {
      const { memory } = this.ports;
      for (const { kind, ref } of memory.all()) if (groupKindOf(kind) === groupKind) memory.forget(kind, ref);
    }
    this.known.set(groupKind, part);
    return part;
  }

  *forgetUnused(): Steps<void> {
    if (this.known.size === 0) return;
    const left = [...this.known].map(([groupKind, part]) => [groupKind, this.placesInUse(groupKind, part)] as const);
    yield* this.change('It has no more objects of some kind, or in some namespace.', (inventory) => {
      for (const [groupKind, places] of left) {
        if (places) inventory.set(groupKind, places);
        else inventory.delete(groupKind);
      }
    });
  }

  releaseUnused(): void {
    const { memory } = this.ports;
    memory.releaseWatches(
      (names) =>
        this.asked.has(typeNameOf(names)) || memory.inventory?.get(groupKindOf(names))?.version === names.version,
    );
  }

  private *partFor(dependent: Maker, names: KindNames): Steps<KubeDependentDescription | undefined> {
    let held = this.ports.memory.watches?.get(typeNameOf(names));
    if (!held?.view.kind || held.view.problem || !held.view.within(undefined).every(({ filled }) => filled)) {
      held = yield* wait(this.watch(names));
    }
    if (!held) return undefined;
    const { view, facts } = held;
    const kind = view.kind ?? view.assertFilled();
    const part: KubeDependentDescription = {
      ...dependent,
      anyKind: false,
      names: kind,
      // The garbage collector would not look at what such an object holds.
      garbageCollected: dependent.garbageCollected && !holdsObjects(kind),
      onImmutableChange: holdsData(kind) ? 'fail' : dependent.onImmutableChange,
    };
    this.parts.set(part, { view, facts, sameKind: [] });
    return part;
  }

  /** A namespace that has stopped matching `namespaceSelector` is left alone, until the primary is deleted. */
  private *assertKnown(view: View, namespace: string | undefined): Steps<void> {
    if (!view.isSelected(namespace)) {
      if (!isTerminating(this.ports.primary)) return;
      const named = { kind: NAMESPACE_KIND, fieldSelector: `metadata.name=${namespace}`, metadataOnly: true };
      if ((yield* wait(this.source.api.list(named))).items.length === 0) return;
    }
    assertWatched(view, namespace, this.ports.remote);
  }

  /** Gives nothing if the server does not serve the kind in that version. */
  private async watch(names: KindNames): Promise<HeldKind | undefined> {
    const served = await kindIfServed(this.source.api, names);
    if (!served) return undefined;
    // Without a plural, so that the watch asks discovery again after a CRD has been replaced.
    const held = this.source.hold({ ...names, scope: served.scope });
    this.ports.memory.keepWatch(held);
    await held.view.settled();
    await held.relisted;
    // A watch that lost its CRD would find the new one only after its backoff.
    if (held.view.missing) await Promise.all(held.view.within(undefined).map((informer) => informer.refresh()));
    return held.view.missing ? undefined : held;
  }

  /** Only a kind that is served in no version is known to have no objects. */
  private *inAnotherVersion(dependent: Maker, names: KindNames): Steps<KubeDependentDescription | undefined> {
    const version = yield* wait(servedVersionOf((request) => this.source.api.request(request), names));
    if (version === undefined) return undefined;
    const part = yield* this.partFor(dependent, { ...names, version });
    if (!part)
      throw new Error(`Nothing is known of ${groupKindOf(names)}. Discovery names it, but it cannot be listed.`);
    return part;
  }

  /** The record follows the manifests to another version, so that one watch serves both writing and pruning. */
  private versionInUse(groupKind: string, recorded: string): string {
    const versions = [...this.asked.values()]
      .filter((one) => groupKindOf(one) === groupKind)
      .map(({ version }) => version);
    return versions.includes(recorded) ? recorded : (versions.sort()[0] ?? recorded);
  }

  private placesInUse(groupKind: string, part: KubeDependentDescription | undefined): Places | undefined {
    if (!part) return undefined;
    // The cache lacks an object whose label was stripped, or whose creation's response was lost.
    const remembered = [...this.ports.memory.all()].filter(({ kind }) => groupKindOf(kind) === groupKind);
    const { view } = this.parts.get(part)!;
    const namespaces = [
      ...(this.recorded.get(groupKind)?.namespaces.filter((one) => !view.isSelected(one)) ?? []),
      ...(this.desired.get(groupKind) ?? []),
      ...remembered.map(({ ref }) => ref.namespace),
      ...ownedObjects(this.ports, part).map(({ metadata }) => metadata.namespace),
    ];
    return namespaces.length > 0 ? placesOf(part.names.version, namespaces) : undefined;
  }

  /** `kubectl replace` drops the whole note, which is then put back. An edit of the note is believed. */
  private inventoryOn(primary: KubeObject): Inventory {
    return inventoryOn(primary, this.source.key) ?? this.ports.memory.inventory ?? new Map();
  }

  /** `edit` is given what the newest primary says, again after each conflict, so concurrent turns lose nothing. */
  private *change(why: string, edit: (inventory: Map<string, Places>) => void): Steps<void> {
    let inventory!: Map<string, Places>;
    yield* this.ports.annotatePrimary(INVENTORY, why, (primary) => {
      edit((inventory = new Map(this.inventoryOn(primary))));
      return withInventory(primary, this.source, inventory);
    });
    this.newest = this.ports.memory.inventory = inventory;
  }
}
