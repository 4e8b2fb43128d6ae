import { describe, expect, it } from '@jest/globals';
import { stateWith } from '../../../../../test/support/fixtures/engine-state.js';
import { stored } from '../../../../../test/support/fixtures/stored.js';
import { nextStep } from './next-step.js';
import type { Step } from './step.js';

describe('the steps of a deletion', () => {
  const all = { triggerReconcilerOnAllEvent: true };
  const attachedBy = (manager: string) => ({
    finalizers: ['test/a'],
    managedFields: [{ manager, fieldsV1: { 'f:metadata': { 'f:finalizers': { 'v:"test/a"': {} } } } }],
  });

  it.each([
    ["another's finalizer", 'terminating', { hasCleanup: true }, { finalizers: ['a/other'] }, true, []],
    ['ours, outside the selector', 'terminating', {}, { finalizers: ['test/a'] }, false, ['cleanup']],
    ['a former name', 'terminating', {}, { finalizers: ['a/old'] }, true, ['cleanup']],
    ['all-event mode', 'terminating', all, {}, true, ['ask']],
    ['all-event mode, outside the selector', 'terminating', all, {}, false, []],
    ["the reconciler's own finalizer", 'terminating', all, attachedBy('a-client'), false, ['notify']],
    ["the framework's finalizer", 'terminating', all, attachedBy('a'), true, ['notify', 'cleanup']],
    ['a last event that still lists ours', 'gone', all, attachedBy('a'), false, ['notify']],
    ['a gone object without the mode', 'gone', {}, attachedBy('a'), true, []],
  ] as const)('are known for %s', (_, phase, options, metadata, selected, expected) => {
    const object = stored({ deletionTimestamp: 'now', ...(metadata as object) });
    const state = stateWith([{ ...options, formerFinalizerNames: ['a/old'], selects: selected }], object);
    if (phase === 'gone') state.noteEvent(object, { is: 'gone', finalStateUnknown: false });
    const steps: Step[] = [];
    const resultOf = (name: string) => (steps.some((one) => one.do === name) ? 'done' : undefined);
    const facts = { phase, inSight: true, nameReused: false, specProblem: undefined, resultOf };
    for (let step = nextStep(state, facts); step; step = nextStep(state, facts)) steps.push(step);
    const calls = steps.filter((one) => one.do === 'notify' || one.do === 'cleanUp');
    expect(calls.map((one) => ('ask' in one && one.ask ? 'ask' : one.do.toLowerCase()))).toEqual(expected);
  });
});
