import type { KubeObject } from '../../api/object.js';
import { sameJson, type JsonObject } from '../../base/json.js';
import { nameOf } from '../../base/objects.js';
import { runSteps } from '../../base/steps.js';
import { Superseded } from '../dependents/ports.js';
import { checkShare } from '../invoke/result.js';
import type { PrimaryWriter } from '../primary-writer.js';
import type { AnyHandlerState } from '../state/handler-state.js';
import type { State } from '../state/object-state.js';
import type { WatchedKind } from '../watched-kind.js';
import { StatusWriter, type WriteGuard } from './status-writer.js';
import { appliedStatus } from './status.js';

export interface StatusRun {
  readonly handler: AnyHandlerState;
  /** The version that the run handles. */
  readonly primary: KubeObject;
  readonly writer: PrimaryWriter;
  readonly finished: boolean;
  readonly options: { readonly state: State; readonly kind: WatchedKind };
  throwIfAborted(): void;
}

/**
 * What `ctx.setStatus` does in a run. A risky step follows the call, so it replaces only the share that the run has
 * seen. Just after a change of leader, the cache may lack what the last leader recorded.
 */
export class RunStatus implements WriteGuard {
  /** The version that this run's last write gave. */
  private written: KubeObject | undefined;
  private turn: Promise<unknown> = Promise.resolve();

  constructor(private readonly run: StatusRun) {}

  /** Gives false if the primary is gone. Dependents run side by side, so calls are carried out in their order. */
  async set(status: unknown): Promise<boolean> {
    const { primary, options } = this.run;
    const share = checkShare(status, primary, options.kind.schema, 'ctx.setStatus() was given');
    const writing = this.turn.then(() => this.write(share));
    this.turn = writing.catch(() => undefined);
    return writing;
  }

  check(object: KubeObject): void {
    if (sameJson(this.shareOf(object), this.shareOf(this.written ?? this.run.primary))) return;
    throw new Superseded(`The status of ${nameOf(object)} has changed since this run read it, so it was not set.`);
  }

  wrote(object: KubeObject): void {
    this.written = object;
  }

  private async write(share: JsonObject): Promise<boolean> {
    const { run } = this;
    const { state, kind } = run.options;
    run.throwIfAborted();
    if (run.finished) {
      throw new Error(`The status of ${nameOf(run.primary)} was not set: its run has ended. Await ctx.setStatus().`);
    }
    if (state.phase === 'gone') return false;
    return runSteps(new StatusWriter(state, kind, run.writer).writeShare(run.handler, share, this));
  }

  private shareOf(object: KubeObject): JsonObject {
    const { fieldManager } = this.run.handler.handler.description;
    const { conditions, observedGeneration, ...share } = appliedStatus(object, fieldManager);
    return share;
  }
}
