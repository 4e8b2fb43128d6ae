import type { KubeObject } from '../../api/object.js';
import { isTerminating } from '../../base/objects.js';
import { runSteps } from '../../base/steps.js';
import type { FinalizerPort } from '../context/context.js';
import type { PrimaryWriter } from '../primary-writer.js';
import { isController, type AnyHandlerState } from '../state/handler-state.js';
import { addingFinalizer, removingFinalizers } from './edits.js';
import { finalizerNamesOf } from './finalizers.js';

export interface FinalizerRun {
  readonly handler: AnyHandlerState;
  /** The version that the run handles. */
  readonly primary: KubeObject;
  readonly writer: PrimaryWriter;
  readonly clientManager: string;
  readonly deletion: object | undefined;
  /** A private copy of the newest known version. */
  newestEntity(): KubeObject;
}

/** What `ctx.addFinalizer` and `ctx.removeFinalizer` do in a run. */
export class RunFinalizers implements FinalizerPort {
  constructor(private readonly run: FinalizerRun) {}

  get defaultName(): string {
    return this.run.handler.handler.description.finalizerName;
  }

  async add(name: string, options: { serverSideApply?: boolean }): Promise<KubeObject | undefined> {
    const { run } = this;
    if (run.deletion) return undefined;
    const result = await runSteps(
      run.writer.edit(addingFinalizer(name, { ...options, fieldManager: run.clientManager })),
    );
    return result === 'gone' ? undefined : run.newestEntity();
  }

  async remove(name: string | undefined): Promise<{ entity: KubeObject; removed: readonly string[] }> {
    const { run } = this;
    const { handler, primary } = run;
    const own = finalizerNamesOf(handler.handler.description);
    const isOwn = name === undefined || own.includes(name);
    // Where cleanup or the dependents rely on the finalizer too, the framework removes it after them.
    const shared = isOwn && this.isReliedOn();
    if (shared && isTerminating(primary)) handler.handBackFinalizer();
    if (isOwn && !shared) handler.beginFinalizerRemoval();
    const removed = shared ? [] : name === undefined ? own : [name];
    if (!run.deletion) await runSteps(run.writer.edit(removingFinalizers(removed, run.clientManager)));
    return { entity: run.newestEntity(), removed };
  }

  private isReliedOn(): boolean {
    const { handler, primary } = this.run;
    if (!isController(handler)) return false;
    return (
      handler.needsFinalizer(primary) || (isTerminating(primary) && handler.handler.description.dependents.length > 0)
    );
  }
}
