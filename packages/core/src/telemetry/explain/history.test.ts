import { describe, expect, it } from '@jest/globals';
import type { State } from '../../controller/state/object-state.js';
import { History } from './history.js';

const primary = (closed = false): State => ({ presence: { is: closed ? 'evicted' : 'present' } }) as State;

function run(history: History, of: State, id = ''): void {
  history.end(of, history.begin(of, { id, task: 'reconcile', startedAt: 0, triggers: [] }), { outcome: 'succeeded' });
}

describe('the history', () => {
  it("keeps an object's last twelve runs", () => {
    const [history, one] = [new History(), primary()];
    for (const id of 'abcdefghijklmn') run(history, one, id);
    expect(history.of(one).map(({ id }) => id)).toEqual([...'cdefghijklmn']);
  });

  it('cuts a large run, and counts what it leaves out', () => {
    const [history, one] = [new History(), primary()];
    const triggers = Array(100).fill({ reason: 'dependent' });
    const entry = history.begin(one, { task: 'reconcile', startedAt: 0, triggers });
    const paths = Array(100).fill(`/${'k'.repeat(1000)}`);
    for (let count = 0; count < 100; count++) history.addWrite(entry, { action: 'apply', why: '', paths });
    history.end(one, entry, { outcome: 'failed', message: 'x'.repeat(1e6) });
    const { moreTriggers, moreWrites, writes, message } = history.of(one)[0]!;
    expect([moreTriggers, moreWrites, writes[0]!.morePaths]).toEqual([92, 84, 92]);
    expect([Buffer.byteLength(message!), Buffer.byteLength(writes[0]!.paths![0]!)]).toEqual([1024, 256]);
  });

  it('drops the objects that ran longest ago once its budget is spent', () => {
    const history = new History(40_000);
    const all = Array.from({ length: 1000 }, () => primary());
    for (const one of all) for (const next of [one, all[0]!]) run(history, next);
    expect([0, 1, 999].map((index) => history.of(all[index]!).length)).toEqual([12, 0, 1]);
    expect(history.size).toBeLessThan(100);
  });

  it('keeps nothing of a run that outlives its object', () => {
    const [history, one] = [new History(), primary()];
    const entry = history.begin(one, { task: 'reconcile', startedAt: 0, triggers: [] });
    history.forget(one);
    history.end(one, entry, { outcome: 'succeeded' });
    run(history, primary(true));
    expect(history.size).toBe(0);
  });
});
