import { setImmediate as nextTurn } from 'node:timers/promises';
import { describe, expect, it } from '@jest/globals';
import fc from 'fast-check';
import { VirtualClock } from '../../../../../test/support/virtual-clock.js';
import { WorkQueue, type Slot } from './work-queue.js';

function harness(concurrency: number) {
  const started: string[] = [];
  const errors: unknown[] = [];
  const running: { key: string; slot: Slot; freed: boolean; end(error?: Error): void }[] = [];
  const clock = new VirtualClock();
  const queue: WorkQueue = new WorkQueue({
    concurrency,
    clock,
    timeSlice: Infinity,
    onTimer: (key) => queue.add(key),
    onError: (error) => errors.push(error),
    work: (key, slot) =>
      new Promise((resolve, reject) => {
        started.push(key);
        const run = {
          key,
          slot,
          freed: false,
          end(error?: Error) {
            running.splice(running.indexOf(run), 1);
            if (error) reject(error);
            else resolve();
          },
        };
        running.push(run);
      }),
  });
  const drain = async () => {
    for (await nextTurn(); running.length > 0; await nextTurn()) running[0]!.end();
  };
  return { queue, clock, started, errors, running, drain };
}

describe('WorkQueue', () => {
  it('holds keys until it is started, each once', async () => {
    const { queue, started, drain } = harness(4);
    for (const key of ['a', 'b', 'a']) queue.add(key);
    await nextTurn();
    expect(started).toEqual([]);
    queue.start();
    await drain();
    expect(started).toEqual(['a', 'b']);
  });

  it('runs a key once more for any number of events during its pass', async () => {
    const { queue, started, drain } = harness(4);
    queue.start();
    queue.add('a');
    await nextTurn();
    for (let i = 0; i < 5; i++) queue.add('a');
    await drain();
    expect(started).toEqual(['a', 'a']);
  });

  it('puts live changes ahead of the backlog, also for a key that waits there', async () => {
    const { queue, started, drain } = harness(1);
    for (const key of ['x', 'y', 'z']) queue.add(key, 'backlog');
    queue.add('a');
    queue.add('z');
    queue.add('a', 'backlog');
    queue.start();
    await drain();
    expect(started).toEqual(['a', 'z', 'x', 'y']);
  });

  it('gives the backlog every eighth start', async () => {
    const { queue, started, drain } = harness(1);
    for (const key of ['x', 'y']) queue.add(key, 'backlog');
    for (let i = 0; i < 20; i++) queue.add(`live-${i}`);
    queue.start();
    await drain();
    expect([started.indexOf('x'), started.indexOf('y')]).toEqual([7, 15]);
  });

  it('keeps one timer for each key, which a later call replaces or ends', async () => {
    const { queue, clock, started } = harness(4);
    queue.start();
    for (const key of ['a', 'b', 'c']) queue.setTimer(key, 100);
    queue.setTimer('a', 300);
    queue.setTimer('c', Infinity);
    expect(clock.pending).toEqual([100, 300]);
    await clock.advance(300);
    expect(started).toEqual(['b', 'a']);
  });

  it('lets the event loop turn when a slice is used up, although no work waits for anything', async () => {
    const order: string[] = [];
    const work = (key: string) => void (order.push(key), setImmediate(() => order.push('turn')));
    const ignore = () => undefined;
    const queue = new WorkQueue({
      concurrency: 4,
      clock: new VirtualClock(),
      timeSlice: 0,
      work,
      onTimer: ignore,
      onError: ignore,
    });
    for (const key of ['a', 'b', 'c']) queue.add(key);
    queue.start();
    while (queue.waiting > 0) await nextTurn();
    expect(order.indexOf('turn')).toBeGreaterThan(0);
    expect(order.indexOf('turn')).toBeLessThan(order.indexOf('c'));
  });

  it('lets another key into a freed slot, and keeps the first locked', async () => {
    const { queue, started, running } = harness(1);
    queue.start();
    queue.add('a');
    await nextTurn();
    queue.add('a');
    queue.add('b');
    running[0]!.slot.free();
    await nextTurn();
    running[1]!.end();
    await nextTurn();
    expect(started).toEqual(['a', 'b']);
  });

  it('starts nothing after stop, which waits for what is running', async () => {
    const { queue, started, running } = harness(1);
    queue.start();
    queue.add('a');
    queue.add('b');
    await nextTurn();
    let stopped = false;
    void queue.stop().then(() => (stopped = true));
    await nextTurn();
    expect(stopped).toBe(false);
    running[0]!.end();
    await nextTurn();
    expect([stopped, started]).toEqual([true, ['a']]);
  });

  it('never overlaps a key, exceeds its concurrency or loses a key, in any history', async () => {
    const step = fc.oneof(
      fc.record({ add: fc.constantFrom('a', 'b', 'c', 'd'), priority: fc.constantFrom('live', 'backlog') }),
      fc.record({ end: fc.nat(), throws: fc.boolean() }),
      fc.record({ free: fc.nat() }),
      fc.constant({ turn: true }),
    );
    const history = fc.array(step, { maxLength: 60, size: 'max' });
    const property = fc.asyncProperty(fc.integer({ min: 1, max: 3 }), history, async (concurrency, steps) => {
      const { queue, started, errors, running, drain } = harness(concurrency);
      const lastAdded = new Map<string, number>();
      let thrown = 0;
      queue.start();
      for (const one of steps) {
        if ('add' in one) {
          lastAdded.set(one.add, started.length);
          queue.add(one.add, one.priority);
        } else if ('turn' in one) {
          await nextTurn();
        } else if (running.length > 0 && 'end' in one) {
          if (one.throws) thrown++;
          running[one.end % running.length]!.end(one.throws ? new Error('broken') : undefined);
        } else if (running.length > 0 && 'free' in one) {
          const run = running[one.free % running.length]!;
          run.freed = true;
          run.slot.free();
        }
        expect(new Set(running.map(({ key }) => key)).size).toBe(running.length);
        expect(running.filter(({ freed }) => !freed).length).toBeLessThanOrEqual(concurrency);
      }
      await drain();
      for (const [key, position] of lastAdded) expect(started.slice(position)).toContain(key);
      expect([queue.waiting, queue.active, errors.length]).toEqual([0, 0, thrown]);
    });
    await fc.assert(property, { seed: 1, numRuns: 200 });
  });
});
