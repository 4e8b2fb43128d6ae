import { describe } from '@jest/globals';
import { DEFAULT_VERSION } from '../../packages/testing/src/control-plane/versions.js';
import { sharedFacts } from './jest/shared-facts.js';

// The real tests also run on older versions of Kubernetes. Every control plane of one run has the same version.

/** Whether the servers are Kubernetes 1.`minor` or later. */
export function serversAreAtLeast(minor: number): boolean {
  return sharedFacts().minor >= minor;
}

/** For tests of what Kubernetes has had only since 1.`minor`. */
export function describeSince(minor: number, title: string, tests: () => void): void {
  (serversAreAtLeast(minor) ? describe : describe.skip)(title, tests);
}

/** For comparisons with the version that the in-memory server and the generated files follow. */
export function describeOnModelledVersion(title: string, tests: () => void): void {
  describeSince(Number(DEFAULT_VERSION.split('.')[1]), title, tests);
}
