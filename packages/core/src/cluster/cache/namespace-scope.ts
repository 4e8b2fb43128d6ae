import { Subject } from 'rxjs';
import type { Informer } from './informer.js';

/** 'departed': the namespace no longer matches, and is watched only so that its objects can still be cleaned up. */
export type NamespaceStanding = 'selected' | 'departed';

/** The namespaces that an operator watches, where they come and go. Each view that names no namespaces follows it. */
export class NamespaceScope {
  /** Emits a namespace whose standing has just changed. */
  readonly changes = new Subject<string>();
  /** The watch of Namespaces. Until its first list, it is unknown which of them match. */
  source: Pick<Informer, 'lists' | 'problem' | 'settled'> | undefined;
  private readonly standings = new Map<string, NamespaceStanding>();

  /** `selector` is for messages. */
  constructor(readonly selector: string) {}

  get names(): string[] {
    return [...this.standings.keys()];
  }

  standingOf(namespace: string): NamespaceStanding | undefined {
    return this.standings.get(namespace);
  }

  /** Without a standing, the namespace's watches end, and its objects leave the cache with no event. */
  set(namespace: string, standing: NamespaceStanding | undefined): void {
    if (this.standings.get(namespace) === standing) return;
    if (standing) this.standings.set(namespace, standing);
    else this.standings.delete(namespace);
    this.changes.next(namespace);
  }
}
