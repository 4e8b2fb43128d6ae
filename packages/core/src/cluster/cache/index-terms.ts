import type { Logger } from 'winston';
import type { KubeObject } from '../../api/object.js';
import type { Index } from '../../api/resource-index.js';
import { messageOf } from '../../base/errors.js';
import { deepFreeze } from '../../base/json.js';
import { nameOf } from '../../base/objects.js';
import { keysIn, KeyTypeError } from '../../description/indexes.js';
import { NO_TERMS } from './store-index.js';
import { Terms } from './terms.js';

/** The keys of a user's index. Whatever its function does, each cached object keeps the keys that it first got. */
export class IndexTerms {
  readonly terms = new Terms((object) => this.keysOf(object));
  private readonly known = new WeakMap<KubeObject, readonly string[]>();
  /** The uids for which the function's failure has been logged. */
  private readonly reported = new Set<string>();

  constructor(
    private readonly index: Index,
    private readonly logger: Logger,
  ) {}

  /** The object has gone. */
  forget({ metadata }: KubeObject): void {
    // Every reader of the index hears of the deletion in this turn, and none must report the object again.
    if (this.reported.has(metadata.uid)) queueMicrotask(() => this.reported.delete(metadata.uid));
  }

  private keysOf(object: KubeObject): readonly string[] {
    let keys = this.known.get(object);
    if (keys) return keys;
    try {
      keys = keysIn(this.index, deepFreeze(object));
      this.reported.delete(object.metadata.uid);
    } catch (error) {
      keys = NO_TERMS;
      this.report(object, error);
    }
    this.known.set(object, keys);
    return keys;
  }

  private report(object: KubeObject, error: unknown): void {
    if (this.reported.has(object.metadata.uid)) return;
    this.reported.add(object.metadata.uid);
    const mayQuoteSecret = object.kind === 'Secret' && !(error instanceof KeyTypeError);
    const why = mayQuoteSecret ? 'Its error is withheld, since that can quote secret values.' : messageOf(error);
    this.logger.error(`An index's function failed for ${nameOf(object)}, so ctx.find leaves that object out. ${why}`);
  }
}
