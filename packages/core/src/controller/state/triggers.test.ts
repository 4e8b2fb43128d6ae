import { describe, expect, it } from '@jest/globals';
import { stored } from '../../../../../test/support/fixtures/stored.js';
import type { KindNames } from '../../base/kinds.js';
import type { Outcome } from './outcome.js';
import { isDue, triggersOf, type PendingTrigger, type TriggerState } from './triggers.js';

describe('why a handler is due', () => {
  const failed = (stage: 'run' | 'claim'): Outcome => ({
    state: 'failed',
    in: stage,
    reason: 'R',
    message: 'm',
    generation: 1,
  });
  const event = { kind: { kind: 'Secret' } as KindNames, object: stored({ uid: 'secret' }), deleted: false };
  const waiting = (trigger: PendingTrigger) => ({ pending: new Map([['key', trigger]]) });
  const echo = { ...waiting({ reason: 'dependent', event }), memory: { hasHandled: () => true } };
  const ownRead = { ...waiting({ reason: 'read', event }), ownWrites: new Set(['secret@1']) };

  it.each<[string, Partial<TriggerState>, string[]]>([
    ['only the status has changed', {}, []],
    ['the status has changed and every change counts', { generationAware: false }, ['updated']],
    ['the status has changed since shouldHandle threw', { outcome: failed('claim') }, ['updated']],
    ['the status has changed since the run failed', { outcome: failed('run') }, []],
    ['it has handled nothing', { lastHandled: undefined }, ['updated']],
    ['the object is new', { lastHandled: undefined, ...waiting({ reason: 'added' }) }, ['added']],
    ['a dependent has changed', waiting({ reason: 'dependent', event }), ['dependent']],
    ["a dependent's event is an echo", echo, []],
    ['there is only an echo, and it has handled nothing', { ...echo, lastHandled: undefined }, ['updated']],
    ['it has written what it reads', ownRead, ['read']],
    ['it has written what it reads, and failed', { ...ownRead, outcome: failed('run') }, []],
  ])('is known when %s', (_, state, reasons) => {
    const schedule: TriggerState = {
      pending: new Map(),
      lastHandled: stored(),
      outcome: undefined,
      ownWrites: new Set(),
      memory: { hasHandled: () => false },
      generationAware: true,
      ...state,
    };
    expect(triggersOf(schedule, stored({ resourceVersion: '2' }, { status: {} })).map(({ reason }) => reason)).toEqual(
      reasons,
    );
    expect(isDue(schedule, stored({ resourceVersion: '2' }, { status: {} }))).toBe(reasons.length > 0);
  });
});
