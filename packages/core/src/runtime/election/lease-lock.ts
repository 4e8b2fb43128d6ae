import type { JsonPatch } from '../../api/kube-client.js';
import type { Clock } from '../../base/clock.js';
import { hasCode, messageOf } from '../../base/errors.js';
import { sameJson } from '../../base/json.js';
import { keyOf } from '../../base/objects.js';
import type { Api } from '../../cluster/client/api.js';
import {
  isHeldBy,
  LEASE,
  releasedSpec,
  timestampBy,
  type Candidate,
  type Lease,
  type LeaseSpec,
  type ObservedLease,
} from './lease.js';

export interface LeaseLockOptions {
  readonly name: string;
  readonly namespace?: string;
  /** For a Lease that this lock creates. */
  readonly labels?: Readonly<Record<string, string>>;
  readonly api: Api;
  readonly clock: Clock;
  defaultNamespace(): Promise<string>;
}

const FIELD_MANAGER = 'kubewright';

/** Reads and writes one Lease, and remembers when its content last changed. */
export class LeaseLock {
  observed: ObservedLease = { spec: {}, deleted: true, since: 0 };
  private namespace: string | undefined;

  constructor(private readonly options: LeaseLockOptions) {
    this.namespace = options.namespace;
  }

  /** The Lease's name in messages. */
  get title(): string {
    return `Lease ${keyOf({ namespace: this.namespace, name: this.options.name })}`;
  }

  async read(signal: AbortSignal): Promise<Lease | undefined> {
    const lease: Lease | undefined = await this.options.api.get({ kind: LEASE, ...(await this.place()), signal });
    this.observe(lease);
    return lease;
  }

  /** Rejects with 409 unless the Lease is still `current`, or still absent. */
  async write(current: Lease | undefined, spec: LeaseSpec, signal: AbortSignal): Promise<Lease> {
    const written = await this.send(current, spec, { signal });
    this.observe(written);
    return written;
  }

  /** Rejects with 422 if a `test` fails. */
  async patch(body: JsonPatch, signal: AbortSignal): Promise<void> {
    const request = { kind: LEASE, ...(await this.place()), fieldManager: FIELD_MANAGER, signal };
    this.observe(await this.options.api.write({ ...request, verb: 'patch', body }));
  }

  /** Frees the Lease if the candidate still holds it, and resolves to whether it did. */
  async release(candidate: Candidate, signal: AbortSignal): Promise<boolean> {
    // A renewal that was aborted may still land between the read and the write.
    for (let retries = 2; ; retries--) {
      const lease = await this.read(signal);
      if (!lease || !isHeldBy(lease.spec, candidate)) return false;
      try {
        await this.write(lease, releasedSpec(lease, timestampBy(this.options.clock)), signal);
        return true;
      } catch (error) {
        if (!hasCode(error, 409) || retries === 0) throw error;
      }
    }
  }

  /** Rejects if a write would be refused, and changes nothing. */
  async checkWriteAccess(current: Lease, signal: AbortSignal): Promise<void> {
    await this.send(current, current.spec ?? {}, { signal, dryRun: true }).catch((error: unknown) => {
      if (!hasCode(error, 409)) throw error;
    });
  }

  /** `verbs` names the rights that the caller needs. */
  explain(error: unknown, verbs = "'get', 'create' and 'update'"): string {
    if (hasCode(error, 403)) {
      return (
        `It is forbidden to use ${this.title}. Grant the operator's account ${verbs} on ` +
        `'leases' in API group '${LEASE.group}' in namespace ${this.namespace}. ${error.message}`
      );
    }
    const fix = hasCode(error, 404) ? ` Create namespace ${this.namespace}, or set \`leaderElection.namespace\`.` : '';
    return `Cannot use ${this.title}.${fix} ${messageOf(error)}`;
  }

  async place(): Promise<{ name: string; namespace: string }> {
    return { name: this.options.name, namespace: (this.namespace ??= await this.options.defaultNamespace()) };
  }

  private async send(
    current: Lease | undefined,
    spec: LeaseSpec,
    call: { signal: AbortSignal; dryRun?: boolean },
  ): Promise<Lease> {
    const { api, labels } = this.options;
    const place = await this.place();
    const metadata = current?.metadata ?? { ...place, labels };
    const body = { apiVersion: `${LEASE.group}/v1`, kind: LEASE.kind, metadata, spec };
    const verb = current ? 'update' : 'create';
    return api.write({ kind: LEASE, ...place, verb, body, fieldManager: FIELD_MANAGER, ...call });
  }

  /** Takes in what a request has shown of the Lease. */
  observe(lease: Lease | undefined): void {
    const deleted = lease === undefined;
    const spec = deleted ? this.observed.spec : (lease.spec ?? {});
    if (deleted === this.observed.deleted && sameJson(spec, this.observed.spec)) return;
    this.observed = { spec, deleted, since: this.options.clock.now() };
  }
}

/** False when somebody else wrote first. */
export async function unlessOvertaken(write: Promise<unknown>, ...otherCodes: number[]): Promise<boolean> {
  try {
    await write;
    return true;
  } catch (error) {
    if (hasCode(error, 409, ...otherCodes)) return false;
    throw error;
  }
}
