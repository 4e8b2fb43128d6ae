import { describe, expect, it } from '@jest/globals';
import { stored } from '../../../../../test/support/fixtures/stored.js';
import type { ControllerDescription } from '../../description/description.js';
import { needsFinalizer } from './finalizers.js';

function described(options: object = {}): ControllerDescription {
  const defaults = { finalizerName: 'a/ours', formerFinalizerNames: ['a/old'], fieldManager: 'widget', dependents: [] };
  return { ...defaults, hasCleanup: false, onRelease: 'keep', ...options } as unknown as ControllerDescription;
}

describe('the need of a finalizer', () => {
  const having = (options: object) => ({
    dependents: [{ garbageCollected: true, names: { scope: 'Namespaced' }, ...options }],
  });

  it.each([
    ['a collected dependent', having({}), false],
    ['all-event mode', { triggerReconcilerOnAllEvent: true }, false],
    ['cleanup', { hasCleanup: true }, true],
    ['onRelease', { onRelease: 'cleanup' }, true],
    ['an external dependent', having({ external: true }), true],
    ['shouldRetain', having({ hasShouldRetain: true }), true],
    ['garbageCollected: false', having({ garbageCollected: false }), true],
    ['a cluster-scoped dependent', having({ names: { scope: 'Cluster' } }), true],
  ])('is known from %s', (_, options, expected) => {
    expect(needsFinalizer(described(options), stored())).toBe(expected);
  });
});
