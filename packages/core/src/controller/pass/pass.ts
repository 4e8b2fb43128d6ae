import type { KubeObject } from '../../api/object.js';
import type { Steps } from '../../base/steps.js';
import { hasChanged } from '../state/changes.js';
import type { AnyHandlerState } from '../state/handler-state.js';
import { isSelected, type PassEnd, type Phase } from '../state/object-state.js';
import { RUN } from '../state/retry.js';
import { beginRelease, cleanUp, finishRelease, notify, reportCleanups } from './cleanup-steps.js';
import {
  ask,
  attach,
  checkBlockers,
  reconcile,
  report,
  reportSkip,
  restoreFinalizer,
  warnUnclaimed,
} from './live-steps.js';
import { nextStep } from './next-step.js';
import type { PassParts } from './pass-parts.js';
import { isQuiet, type Facts, type Step, type StepResult } from './step.js';

/**
 * One look at one object, with its key locked. It walks the handlers once. If the object or the triggers have changed
 * meanwhile, as with each own write, it asks the handlers again, so that an echo needs no pass of its own.
 */
export function* runPass(pass: PassParts, { nameReused }: { nameReused: boolean }): Steps<PassEnd> {
  const { state } = pass;
  const end = yield* new Walk(pass, nameReused).take('all steps');
  if (end !== 'changed') return end;
  const second = state.phase === 'gone' ? 'again' : yield* new Walk(pass, nameReused).take('quiet steps');
  return second === 'changed' ? 'again' : second;
}

/** Carries out the steps that `nextStep` gives, and keeps the facts that it decides on. */
class Walk implements Facts {
  readonly phase: Phase;
  inSight = false;
  private readonly taken: { step: Step['do']; handler: AnyHandlerState | undefined; result: StepResult }[] = [];
  /** The version about which each handler was last asked. */
  private readonly askedAbout: (KubeObject | undefined)[] = [];

  constructor(
    private readonly pass: PassParts,
    readonly nameReused: boolean,
  ) {
    this.phase = pass.state.phase;
  }

  get specProblem(): string | undefined {
    const { state, kind } = this.pass;
    if (!state.controllers.some((one) => isSelected(state, one))) return undefined;
    return state.specProblem(kind.schema);
  }

  resultOf(step: Step['do'], handler?: AnyHandlerState): StepResult | undefined {
    for (const one of this.taken) if (one.step === step && one.handler === handler) return one.result;
    return undefined;
  }

  *take(allowed: 'all steps' | 'quiet steps'): Steps<PassEnd | 'changed'> {
    const { pass } = this;
    const { state } = pass;
    this.inSight = pass.refresh();
    if (!this.inSight && this.phase !== 'gone') return 'unseen';
    const { resourceVersion } = state.object.metadata;
    state.beginWalk();
    for (let step = nextStep(state, this); step; step = nextStep(state, this)) {
      if (allowed === 'quiet steps' && !isQuiet(step)) return 'again';
      if (this.restsOnOldAnswer(step)) return 'changed';
      if (step.do === 'ask' || step.do === 'askForRelease') this.askedAbout[step.handler.handler.index] = state.object;
      const result = yield* this.carryOut(step);
      if (result === 'interrupted') return 'changed';
      this.taken.push({ step: step.do, handler: 'handler' in step ? step.handler : undefined, result });
      this.inSight = pass.refresh();
    }
    const changed = state.isWoken || resourceVersion !== state.object.metadata.resourceVersion;
    return changed || state.phase !== this.phase ? 'changed' : 'settled';
  }

  /** The object may be edited between a controller's answer and the step that acts on it, while other handlers work. */
  private restsOnOldAnswer(step: Step): boolean {
    if (step.do !== 'reconcile' && step.do !== 'beginRelease' && step.do !== 'finishRelease') return false;
    const { object } = this.pass.state;
    const asked = this.askedAbout[step.handler.handler.index] ?? object;
    return asked !== object && hasChanged(asked, object, { generationAware: true });
  }

  private *carryOut(step: Step): Steps<StepResult> {
    const { pass } = this;
    const { state, services, kind } = pass;
    switch (step.do) {
      case 'askForConflict':
        return yield* pass.invoker.claimOf(step.handler, RUN);
      case 'askForRelease':
        return yield* ask(pass, step.handler, { only: 'no' });
      case 'ask':
        return yield* ask(pass, step.handler);
      case 'restoreFinalizer':
        return yield* restoreFinalizer(pass, step.handler);
      case 'attach':
        return yield* attach(pass, step.handler);
      case 'reconcile':
        return yield* reconcile(pass, step.handler);
      case 'checkBlockers':
        return yield* checkBlockers(pass, step.handler);
      case 'beginRelease':
        return yield* beginRelease(pass, step.handler);
      case 'finishRelease':
        return yield* finishRelease(pass, step.handler);
      case 'notify':
        return yield* notify(pass, step, this);
      case 'cleanUp':
        return yield* cleanUp(pass, step.handler);
      case 'reportSkip':
        return yield* reportSkip(pass, step.skip, this.specProblem);
      case 'report':
        return yield* report(pass, step);
      case 'reportCleanups':
        return yield* reportCleanups(pass);
      case 'passOver':
        step.handler.schedule.compact(state.object);
        return 'done';
      case 'dropRuns':
        step.handler.schedule.reset();
        return 'done';
      case 'dropCleanup':
        step.handler.endCleanup();
        return 'done';
      case 'endSkip':
        state.noteSkip(undefined);
        return 'done';
      case 'warnUnclaimed':
        warnUnclaimed(pass);
        return 'done';
      case 'askAgainLater':
        // No event need follow the change of an answer.
        state.wakeAt(services.clock.now() + kind.controllers[0]!.retry.initialDelay);
        return 'done';
    }
  }
}
