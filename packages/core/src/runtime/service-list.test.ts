import { describe, expect, it } from '@jest/globals';
import { VirtualClock } from '../../../../test/support/virtual-clock.js';
import { abortable } from '../cluster/client/abortable.js';
import { ServiceList, type Service, type ServiceHealth } from './service-list.js';

function listOf(overrides: Record<string, Service>) {
  const calls: string[] = [];
  const clock = new VirtualClock();
  const services = Object.entries(overrides).map(([name, own]): Service => ({
    ...own,
    start: (signal) => (calls.push(`start ${name}`), own.start?.(signal)),
    onStopRequested: () => void calls.push(`tell ${name}`),
    stop: (shutdown) => (calls.push(`stop ${name}`), own.stop?.(shutdown)),
  }));
  return { list: new ServiceList(services, { clock, shutdownTimeout: 10_000 }), calls, clock };
}

describe('a list of services', () => {
  it('starts in order, tells all of a stop at once, and stops in reverse order, once', async () => {
    const { list, calls } = listOf({ a: {}, b: {} });
    await Promise.all([list.start(), list.start()]);
    await Promise.all([list.stop(), list.stop()]);
    expect(calls).toEqual(['start a', 'start b', 'tell a', 'tell b', 'stop b', 'stop a']);
    await expect(list.start()).rejects.toThrow('has been stopped');
  });

  it('stops every service when one fails to start, and then rejects', async () => {
    const { list, calls } = listOf({ a: { start: () => Promise.reject(new Error('Broken')) }, b: {} });
    await expect(list.start()).rejects.toThrow('Broken');
    expect(calls).toEqual(['start a', 'tell a', 'tell b', 'stop b', 'stop a']);
  });

  it.each<[string, Service['start']]>([
    ['heeds', (signal) => abortable(new Promise(() => undefined), signal)],
    ['ignores', () => Promise.resolve()],
  ])('starts nothing further after a stop, when the starting service %s its signal', async (_how, start) => {
    const { list, calls } = listOf({ a: { start }, b: {} });
    await Promise.all([list.start(), list.stop()]);
    expect(calls).not.toContain('start b');
    expect(list.health()).toMatchObject({ live: false, problems: ['The operator has been stopped.'] });
  });

  it('gives each service what is left of the shutdown timeout, and at least two seconds', async () => {
    const graces: number[] = [];
    const slow: Service = { stop: ({ grace }) => (graces.push(grace()), clock.advance(6000)) };
    const { list, clock } = listOf({ a: slow, b: slow, c: slow });
    await list.stop();
    expect(graces).toEqual([10_000, 4000, 2000]);
  });

  it.each<['starting' | 'running', ServiceHealth, object]>([
    ['starting', {}, { ready: false, leading: false, problems: ['The operator has not started yet.'] }],
    ['starting', { readyBeforeStarted: true }, { ready: true, leading: false }],
    ['starting', { readyBeforeStarted: true, problems: ['Bad'] }, { ready: false, problems: ['Bad'] }],
    ['running', {}, { live: true, ready: true, leading: true, problems: [] }],
    ['running', { leading: false }, { ready: true, leading: false }],
    ['running', { problems: ['Bad', 'Bad'] }, { live: true, ready: false, problems: ['Bad'] }],
  ])('while %s, turns %j into %j', async (phase, report, expected) => {
    const { list } = listOf({ a: {}, b: { health: () => report } });
    if (phase === 'running') await list.start();
    expect(list.health()).toMatchObject(expected);
  });
});
