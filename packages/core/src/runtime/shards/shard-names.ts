import crypto from 'node:crypto';
import { isLabelValue } from '../../base/naming.js';

// All of this is part of the stored format: replicas of different versions must agree on it during a rollout.

/** On the Leases of shards and replicas: the name of the operator's own Lease. */
export const ELECTION_LABEL = 'kubewright.io/election';
/** On the same Leases: the number of shards. */
export const SHARDS_LABEL = 'kubewright.io/shards';

/** `key` is `namespace/name`, or the name of a cluster-scoped object. Not the uid: a reused name must not move. */
export function shardOf(key: string, count: number): number {
  return parseInt(digestOf(key).slice(0, 8), 16) % count;
}

/** As in `webpages-07-of-24`. */
export function shardLeaseName(election: string, shard: number, count: number): string {
  return `${election}-${String(shard).padStart(Math.max(2, String(count).length), '0')}-of-${count}`;
}

export function replicaLeasePrefix(election: string): string {
  return `${election}-replica-`;
}

/** `startedAt` tells apart two processes with the same identity. */
export function replicaLeaseName(election: string, identity: string, startedAt: string): string {
  return replicaLeasePrefix(election) + digestOf(`${identity} ${startedAt}`).slice(0, 10);
}

/** A Lease's name may be longer than a label's value. */
export function electionLabelOf(election: string): string {
  return isLabelValue(election) ? election : digestOf(election).slice(0, 32);
}

/** The identity under which all replicas with this count hold the gate. */
export function gateIdentity(count: number): string {
  return `kubewright-${count}-shards`;
}

/** The number of shards that a holder of the operator's own Lease stands for, if it is a gate's identity. */
export function shardCountIn(identity: string | undefined): number | undefined {
  const count = /^kubewright-(\d+)-shards$/.exec(identity ?? '')?.[1];
  return count === undefined ? undefined : Number(count);
}

function digestOf(text: string): string {
  return crypto.hash('sha256', text);
}
