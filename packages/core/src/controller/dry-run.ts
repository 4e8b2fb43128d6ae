import { setImmediate as nextTurn } from 'node:timers/promises';
import type { KubeObject } from '../api/object.js';
import { systemClock, type Clock } from '../base/clock.js';
import { KindController } from './kind-controller.js';
import type { AroundPass, EngineServices } from './services.js';
import type { WatchedKind } from './watched-kind.js';

/** A dry run ends where the operator would wait, so no retry, requeue or resync ever comes. */
const STOPPED_CLOCK: Clock = Object.freeze({ ...systemClock, after: () => ({ cancel: () => undefined }) });

/** For each primary. */
export const DRY_RUN_PASSES = 10;

export interface DryRunOptions extends Pick<EngineServices, 'api' | 'logger' | 'injector' | 'listener'> {
  readonly kinds: readonly WatchedKind[];
  /** Chooses among the primaries that are there to begin with. A primary that a pass writes to joins them. */
  includes(object: KubeObject): boolean;
}

/**
 * Runs the engine, one pass at a time, until no primary needs another. `api` should lead to a copy of the cluster.
 * Names the primaries that used up their passes, as in `WebPage default/hello`.
 */
export async function dryRun({ kinds, includes, ...given }: DryRunOptions): Promise<{ unsettled: string[] }> {
  const passes = new Map<string, number>();
  let last = Promise.resolve();
  // The watches of an in-memory copy have delivered by the next turn of the event loop.
  const aroundPass: AroundPass = (subject, pass) => {
    const count = (passes.get(subject) ?? 0) + 1;
    passes.set(subject, count);
    return count > DRY_RUN_PASSES ? last : (last = last.then(pass).then(() => nextTurn()));
  };
  const services = { ...given, aroundPass, clock: STOPPED_CLOCK, events: { record: () => undefined } };
  const controllers = kinds.map((kind) => new KindController(kind, services));
  for (const controller of controllers) controller.start(controller.kind.view.list().filter(includes));
  do await last.then(() => nextTurn());
  while (controllers.some(({ isBusy }) => isBusy));
  for (const controller of controllers) controller.abort(new Error('The dry run has ended.'));
  return { unsettled: [...passes].flatMap(([subject, count]) => (count > DRY_RUN_PASSES ? [subject] : [])) };
}
