import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { describe, expect, it } from '@jest/globals';
import { sharedCluster } from '../support/cluster.js';
import type { Widget } from '../support/fixtures/widgets.js';
import { growthOf } from './churn.js';
import { problemsOf, type Holder } from './rest.js';
import { wasWanted } from './wanted.js';

describe('the soak', () => {
  (sharedCluster().hasGarbageCollector ? it : it.skip)(
    'loses nothing and keeps nothing, in its short form',
    async () => {
      const args = ['--import', 'tsx', 'test/soak/main.ts', '--minutes', '0.1', '--objects', '10'];
      const { stdout } = await promisify(execFile)(process.execPath, args, { timeout: 280_000 });
      expect(stdout).toMatch(/kill -9 of the leader: [1-9]/);
      expect(stdout).toMatch(/etcd restore: [1-9].*false 404 to a read: [1-9].*stripped finalizer: [1-9]/);
      expect(stdout).toMatch(/Changes of leader \| [1-9]/);
      expect(stdout).toContain('After 100 Widgets came and went');
    },
    300_000,
  );

  const widget = (metadata: object = {}): Widget =>
    ({
      metadata: { name: 'w', uid: 'u', generation: 1, ...metadata },
      spec: { text: 't', size: 1, names: [] },
      status: { text: 't', conditions: [{ type: 'Ready', status: 'True', observedGeneration: 1 }] },
    }) as never;
  const map = (name: string, uid = 'u', text = 't'): Holder =>
    ({ kind: 'ConfigMap', metadata: { name, ownerReferences: [{ uid }] }, data: { text } }) as never;

  it.each([
    ['has not converged', widget({ generation: 2 }), [map('w')]],
    ['is left terminating', widget({ deletionTimestamp: 'now' }), [map('w')]],
    ['is missing', widget(), []],
    ['is orphaned', widget(), [map('w', 'earlier')]],
    ['is one too many', widget(), [map('w'), map('w-a')]],
    ['holds old', widget(), [map('w', 'u', 'old')]],
  ])('finds what %s', (problem, one, configMaps) => {
    expect(problemsOf({ widgets: [one], configMaps, secrets: [] })).toEqual([expect.stringContaining(problem)]);
  });

  it.each([
    ['that its Widget still asks for', map('w'), widget(), true],
    ['that its Widget does not ask for', map('w-a'), widget(), false],
    ['whose Widget has changed since it was written', map('w', 'u', 'old'), widget(), false],
    ['of an earlier Widget', map('w', 'earlier'), widget(), false],
    ['of a terminating Widget', map('w'), widget({ deletionTimestamp: 'now' }), false],
  ])('judges the deletion of a dependent %s', (_which, deleted, owner, wanted) => {
    expect(wasWanted(deleted, owner)).toBe(wanted);
  });

  it('finds a timer that is left behind', () => {
    const before = { cached: 1, tracked: 1, histories: 1, timers: 1, series: 1, sockets: 1, heap: 1 };
    expect(growthOf(before, { ...before, timers: 2 })).toEqual(['timers grew from 1 to 2']);
  });
});
