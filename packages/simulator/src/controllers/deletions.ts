import type { ApiObject } from '../object.js';
import { Refusal } from '../refusal.js';
import type { State } from '../state.js';
import type { Policy } from '../writes/deletion.js';
import { discard } from './controller.js';

/** Runs a write as a client's, through the admission webhooks. */
export type Submit = (write: (state: State) => void) => void | Promise<void>;

/** The deletions of the garbage collector and the namespace controller. Both are clients, whom a webhook can refuse. */
export class Deletions {
  private readonly underWay = new Map<string, Promise<void>>();
  private readonly refused = new Map<string, () => void>();

  constructor(private readonly submit: Submit) {}

  /** `lookAgain` is called if the object changes while a webhook is asked, and by `retry` after a refusal. */
  request(stored: ApiObject, policy: Policy, lookAgain: () => void): void {
    const { uid } = stored.metadata;
    if (this.underWay.has(uid)) return;
    const waiting = this.submit((state) => {
      const resource = state.registry.of(stored);
      const current = resource && state.store.get(resource.collection, stored.metadata);
      if (current !== stored) {
        this.underWay.delete(uid);
        return current?.metadata.uid === uid ? lookAgain() : undefined;
      }
      try {
        discard(state, stored, policy);
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
        this.refused.set(uid, lookAgain);
      }
      this.underWay.delete(uid);
    });
    if (waiting) this.underWay.set(uid, waiting);
  }

  /** Tries each refused deletion once more, as the real controllers do without end. */
  retry(): void {
    const again = [...this.refused.values()];
    this.refused.clear();
    for (const lookAgain of again) lookAgain();
  }

  async finished(): Promise<void> {
    while (this.underWay.size > 0) await Promise.all(this.underWay.values());
  }
}
