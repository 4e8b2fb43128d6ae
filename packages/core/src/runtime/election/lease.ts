import type { KubeObject } from '../../api/object.js';
import type { Clock } from '../../base/clock.js';
import type { KindNames } from '../../base/kinds.js';

// What a Lease says, and what a candidate writes into it. The fields mean what they mean to client-go.

export const LEASE: KindNames = Object.freeze({
  group: 'coordination.k8s.io',
  version: 'v1',
  kind: 'Lease',
  plural: 'leases',
  scope: 'Namespaced',
});

export interface LeaseSpec {
  readonly holderIdentity?: string;
  readonly leaseDurationSeconds?: number;
  readonly acquireTime?: string;
  readonly renewTime?: string;
  readonly leaseTransitions?: number;
}

export type Lease = KubeObject & { readonly spec?: LeaseSpec };

/** The last content that was read. The times in it are the holder's, and are never compared with our clock. */
export interface ObservedLease {
  readonly spec: LeaseSpec;
  readonly deleted: boolean;
  /** When this content, or its deletion, was first seen, by the monotonic clock. */
  readonly since: number;
}

export interface Candidate {
  readonly identity: string;
  readonly leaseDuration: number;
  /** When this candidate last acquired the Lease. It tells apart two processes with the same identity. */
  readonly acquireTime: string | undefined;
}

export function decideClaim(observed: ObservedLease, candidate: Candidate, now: number): 'renew' | 'acquire' | 'wait' {
  const { holderIdentity, leaseDurationSeconds } = observed.spec;
  if (!holderIdentity) return 'acquire';
  if (isHeldBy(observed.spec, candidate)) return observed.deleted ? 'acquire' : 'renew';
  // The holder of a deleted Lease goes on working until it notices, so a deleted Lease has to expire too.
  const duration = leaseDurationSeconds === undefined ? candidate.leaseDuration : leaseDurationSeconds * 1000;
  return now - observed.since >= duration ? 'acquire' : 'wait';
}

export function isHeldBy(spec: LeaseSpec | undefined, { identity, acquireTime }: Candidate): boolean {
  return spec?.holderIdentity === identity && acquireTime !== undefined && spec.acquireTime === acquireTime;
}

export function claimedSpec(lease: Lease | undefined, candidate: Candidate, renewTime: string): LeaseSpec {
  const transitions = lease?.spec?.leaseTransitions ?? 0;
  const moved = lease !== undefined && lease.spec?.holderIdentity !== candidate.identity;
  return {
    ...lease?.spec,
    holderIdentity: candidate.identity,
    // Rounded down, the Lease could expire for other replicas before this process has given up.
    leaseDurationSeconds: Math.ceil(candidate.leaseDuration / 1000),
    acquireTime: candidate.acquireTime,
    renewTime,
    leaseTransitions: moved ? transitions + 1 : transitions,
  };
}

export function releasedSpec(lease: Lease, renewTime: string): LeaseSpec {
  return { ...lease.spec, holderIdentity: '', leaseDurationSeconds: 1, renewTime };
}

export function timestampBy(clock: Clock): string {
  return microTime(clock.date(), clock.random());
}

/** The server wants six fractional digits. `fraction`, in [0, 1), gives the three that a Date lacks. */
function microTime(date: Date, fraction: number): string {
  return date.toISOString().replace('Z', `${String(Math.floor(fraction * 1000)).padStart(3, '0')}Z`);
}
