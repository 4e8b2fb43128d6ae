import type { Lease } from '../../../core/src/kinds/index.js';
import {
  ELECTION_LABEL,
  electionLabelOf,
  LEASE,
  shardCountIn,
  shardLeaseName,
  type LeasePlace,
} from '../../../core/src/internal.js';
import type { CheckContext } from './check-context.js';
import { fine, problem, type Finding } from './finding.js';

/** A shard that changes hands is free for a few seconds. This also allows for clocks that disagree a little. */
const FREE_AT_MOST = 30_000;

/** Finds the shards that no replica holds. It says nothing of an operator that runs with one leader. */
export async function checkShards(
  { api, kubectl }: CheckContext,
  place: LeasePlace | undefined,
  now: Date,
): Promise<Finding[]> {
  const gate: Lease | undefined =
    place && (await api.get({ kind: LEASE, name: place.name, namespace: place.namespace }));
  const count = shardCountIn(gate?.spec?.holderIdentity);
  if (!place || !gate || count === undefined) return [];
  const { name, namespace } = place;
  const labelSelector = `${ELECTION_LABEL}=${electionLabelOf(name)}`;
  const { items } = await api.list({ kind: LEASE, namespace, labelSelector });
  const leases = new Map<string, Lease>(items.map((lease) => [lease.metadata.name, lease]));
  const shards = Array.from({ length: count }, (_, number) => ({
    number,
    lease: leases.get(shardLeaseName(name, number, count)),
  }));
  const freeFor = (lease: Lease | undefined): number =>
    now.getTime() - (lease ? expiryOf(lease) : Date.parse(gate.spec?.acquireTime ?? ''));
  const unheld = shards.filter(({ lease }) => freeFor(lease) > FREE_AT_MOST).map(({ number }) => number);
  if (unheld.length > 0) {
    return [
      problem(
        `${unheld.length} of the ${count} shards have no holder, so nothing works on their objects: ${unheld.join(', ')}.`,
        expiryOf(gate) < now.getTime()
          ? 'No replica renews the Lease either. Start the operator.'
          : "The replicas' logs say why they do not take them.",
        kubectl('get', 'leases', '-n', namespace, '-l', labelSelector),
      ),
    ];
  }
  const holders = shards.map(({ lease }) => (freeFor(lease) < 0 && lease?.spec?.holderIdentity) || undefined);
  const moving = holders.filter((holder) => holder === undefined).length;
  const replicas = new Set(holders.filter(Boolean)).size;
  const rest = moving > 0 ? ` ${moving} are changing hands.` : '';
  return [
    fine(
      `${count - moving} of the ${count} shards are held, by ${replicas} ${replicas === 1 ? 'replica' : 'replicas'}.${rest}`,
    ),
  ];
}

function expiryOf({ spec }: Lease): number {
  return Date.parse(spec?.renewTime ?? '') + (spec?.leaseDurationSeconds ?? 0) * 1000;
}
