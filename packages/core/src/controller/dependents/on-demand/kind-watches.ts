import { merge, Subject, Subscription } from 'rxjs';
import { typeNameOf } from '../../../base/kind-names.js';
import type { KindNames } from '../../../base/kinds.js';
import type { StoreEvent } from '../../../cluster/cache/store.js';
import type { View } from '../../../cluster/cache/view.js';
import type { FieldFacts } from '../../../schema/field-facts.js';

/** The labelled objects of one kind, for as long as somebody holds them. */
export interface HeldKind {
  readonly view: View;
  readonly facts: FieldFacts | undefined;
  /** A further list to wait for, before the view is believed. */
  readonly relisted?: Promise<unknown>;
  release(): void;
}

interface Watch {
  readonly held: HeldKind;
  readonly holders: Set<{ readonly uid: string }>;
  readonly subscription: Subscription;
}

/** One controller's watches of the kinds that its primaries ask for. Each lasts from its first holder to its last. */
export class KindWatches {
  readonly changes = new Subject<{ readonly view: View; readonly change: StoreEvent }>();
  /** The uid of each primary that holds a watch which has filled again, or has lost or gained its right. */
  readonly wakes = new Subject<string>();
  private readonly watches = new Map<string, Watch>();

  constructor(private readonly open: (names: KindNames) => HeldKind) {}

  hold(names: KindNames, uid: string): HeldKind {
    // A CRD may come back with the other scope.
    const key = `${typeNameOf(names)} ${names.scope}`;
    const watch = this.watches.get(key) ?? this.begin(names);
    this.watches.set(key, watch);
    const holder = { uid };
    watch.holders.add(holder);
    const release = (): void => {
      if (!watch.holders.delete(holder) || watch.holders.size > 0) return;
      this.watches.delete(key);
      watch.subscription.unsubscribe();
      watch.held.release();
    };
    return { ...watch.held, release };
  }

  private begin(names: KindNames): Watch {
    const watch: Watch = { held: this.open(names), holders: new Set(), subscription: new Subscription() };
    const { view } = watch.held;
    const wakeAll = (): void => watch.holders.forEach(({ uid }) => this.wakes.next(uid));
    // Runs wait for the first list, so what that brings is no news to them.
    void view.settled().then(() => {
      watch.subscription.add(merge(view.fills, view.rightsChanges).subscribe(wakeAll));
      watch.subscription.add(view.changes.subscribe((change) => this.changes.next({ view, change })));
    });
    return watch;
  }
}
