import { describe, expect, it } from '@jest/globals';
import { stateWith } from '../../../../../test/support/fixtures/engine-state.js';
import type { Outcome } from '../state/outcome.js';
import { decideReady, notReady, readinessOf } from './ready.js';

const done = (more: object = {}): Outcome => ({ state: 'succeeded', generation: 2, ...more });
const failed = (generation = 2): Outcome => ({
  state: 'failed',
  in: 'run',
  reason: 'Broken',
  message: 'x',
  generation,
});

describe('Ready', () => {
  it.each<[string, (Outcome | undefined)[], string | undefined]>([
    ['all have succeeded', [done(), done()], 'True Reconciled '],
    ['one has yet to run', [done(), undefined], undefined],
    ['one is a generation behind', [done(), done({ generation: 1 })], undefined],
    ['a failure is a generation behind', [done(), failed(1)], undefined],
    ['one has failed and holds another back', [failed(), undefined], 'False Broken 0: x'],
    ['a dependent is not ready', [done({ waiting: ['w'] })], 'False DependentNotReady w'],
    [
      'there are problems of every rank',
      [done({ waiting: ['w'], ready: notReady('No', 'v') }), failed()],
      'False Broken 1: x\n0: v\n0: w',
    ],
    [
      "a reconciler's own is Unknown",
      [done({ ready: { ...notReady('Unsure', 'v'), status: 'Unknown' } })],
      'False Unsure v',
    ],
    ['the kind has no generation', [done({ generation: undefined })], 'True Reconciled '],
  ])('is decided when %s', (_, outcomes, expected) => {
    const { condition } = decideReady(outcomes.map((outcome, index) => ({ name: `${index}`, outcome }))) ?? {};
    expect(condition && `${condition.status} ${condition.reason} ${condition.message}`).toBe(expected);
  });
});

describe('the chain', () => {
  interface Given {
    options?: object;
    claimed?: boolean;
    outcome?: Outcome;
    release?: { outcome: Outcome; called: boolean };
  }
  const claimant = (more: Given = {}): Given => ({ claimed: true, outcome: done(), ...more });

  it.each<[string, Given[], string]>([
    ['nobody claims', [{}], 'none'],
    ['the claimant writes no conditions', [claimant({ options: { conditions: false } })], 'none'],
    [
      'an observer has failed',
      [claimant(), claimant({ options: { observer: true }, outcome: failed() })],
      'Reconciled',
    ],
    ['one could not say whether it claims', [claimant(), { outcome: failed() }], 'Broken'],
    ['a claimant has yet to run', [claimant(), claimant({ outcome: undefined })], 'open'],
    [
      'a dependent is held back',
      [claimant({ outcome: done({ waiting: ['w'], heldBack: true }) })],
      'DependentNotReady',
    ],
    [
      'a @Finalizer could not be attached',
      [claimant(), { options: { role: 'finalizer' }, outcome: failed() }],
      'Broken',
    ],
    ['a release is at work', [{ release: { outcome: done(), called: false } }], 'CleanupPending'],
    ['a release has cleaned up', [{ release: { outcome: done(), called: true } }], 'none'],
  ])('has its Ready when %s', (_, chain, reason) => {
    const { handlers } = stateWith(chain.map(({ options }) => ({ ...options })));
    for (const [index, { claimed, outcome, release }] of chain.entries()) {
      const handler = handlers[index]!;
      if (claimed) handler.noteClaim();
      handler.schedule.end(outcome, undefined);
      if (release) handler.beginCleanup().end(release.outcome, undefined);
      if (release?.called) handler.noteCleanupCalled();
    }
    const readiness = readinessOf(handlers);
    expect(typeof readiness === 'string' ? readiness : readiness.condition.reason).toBe(reason);
  });
});
