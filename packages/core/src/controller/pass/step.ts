import type { AnyHandlerState, ControllerState } from '../state/handler-state.js';
import type { Phase, Skip } from '../state/object-state.js';

/** The steps that only ask or keep the books. They send no request and start no run. */
export type QuietStep =
  /** Calls `shouldHandle`: before any run where a controller is `exclusive`, before the chain, or at the turn. */
  | { readonly do: 'askForConflict' | 'askForRelease'; readonly handler: ControllerState }
  | { readonly do: 'ask'; readonly handler: AnyHandlerState }
  /** The handler is not due, so its turn is over. */
  | { readonly do: 'passOver'; readonly handler: AnyHandlerState }
  /** The handler has no more runs to make, or no more cleanup. */
  | { readonly do: 'dropRuns' | 'dropCleanup'; readonly handler: AnyHandlerState }
  | { readonly do: 'endSkip' | 'warnUnclaimed' };

export type Step =
  | QuietStep
  /** Puts back a finalizer that somebody else has removed. */
  | { readonly do: 'restoreFinalizer'; readonly handler: AnyHandlerState }
  | { readonly do: 'reportSkip'; readonly skip: Skip }
  /** A claim has changed since all were asked for a conflict. */
  | { readonly do: 'askAgainLater' }
  /** Attaches a `@Finalizer`. */
  | { readonly do: 'attach'; readonly handler: AnyHandlerState }
  | { readonly do: 'reconcile' | 'checkBlockers'; readonly handler: ControllerState }
  /** The two halves of a release. The successor runs between them. */
  | { readonly do: 'beginRelease' | 'finishRelease'; readonly handler: ControllerState }
  /** Calls `reconcile` in all-event mode. `ask` says whether `shouldHandle` has a say. */
  | { readonly do: 'notify'; readonly handler: ControllerState; readonly ask: boolean }
  | { readonly do: 'cleanUp'; readonly handler: AnyHandlerState }
  /** Brings `Ready` up to date. `allAsked` is false when a failure kept some controllers from being asked. */
  | { readonly do: 'report'; readonly allAsked: boolean }
  | { readonly do: 'reportCleanups' };

/** 'failed': `shouldHandle` threw. 'delayed': by `rateLimit`. 'interrupted': the object changed under the step. */
export type StepResult = 'done' | 'yes' | 'no' | 'failed' | 'delayed' | 'interrupted';

const QUIET: ReadonlySet<Step['do']> = new Set<QuietStep['do']>([
  'askForConflict',
  'askForRelease',
  'ask',
  'passOver',
  'dropRuns',
  'dropCleanup',
  'endSkip',
  'warnUnclaimed',
]);

export function isQuiet(step: Step): step is QuietStep {
  return QUIET.has(step.do);
}

/** What `nextStep` must know beside the state. */
export interface Facts {
  /** As it was when the walk began. A deletion in the middle of a walk is left to the next. */
  readonly phase: Phase;
  /** False when a response has shown the object to be gone or out of scope before its event has. */
  readonly inSight: boolean;
  /** A newer object has the same name. */
  readonly nameReused: boolean;
  /** Why the stored object does not fit its schema or the limits. */
  readonly specProblem: string | undefined;
  /** The result of a step that this walk has taken. Each step is taken at most once. */
  resultOf(step: Step['do'], handler?: AnyHandlerState): StepResult | undefined;
}

export function resultOfRun(end: 'succeeded' | 'failed' | 'superseded'): StepResult {
  return end === 'superseded' ? 'interrupted' : 'done';
}
