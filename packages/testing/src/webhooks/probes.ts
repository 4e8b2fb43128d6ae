import { randomUUID } from 'node:crypto';
import { ApiError } from '../../../core/src/index.js';
import {
  delay,
  PROBE_NAMESPACE,
  PROBE_PATH,
  probeRequest,
  withProbe,
  type Api,
  type WebhookAddress,
  type Crd,
  type WebhookConfiguration,
} from '../../../core/src/internal.js';
import { valueAt } from '../../../simulator/src/index.js';
import { realClock } from '../time/real-time.js';

const LONGEST_WAIT = 20_000;

/** Finds out by dry runs when a real server begins, or ceases, to call a module's webhooks. */
export class Probes {
  private readonly name = `probe-${randomUUID()}`;
  private readonly calledPaths = new Set<string>();
  private readonly convertedKinds = new Set<string>();

  constructor(private readonly api: Api) {}

  addTo(configuration: WebhookConfiguration, address: WebhookAddress): WebhookConfiguration {
    return withProbe(configuration, { id: this.name, address, timeoutSeconds: 10 });
  }

  /** Whether a probe has caused this call. */
  notice(path: string, review: unknown): boolean {
    if (path.startsWith(PROBE_PATH)) return Boolean(this.calledPaths.add(path));
    if (!Buffer.isBuffer(review) || !review.includes(this.name)) return false;
    const [object] = (valueAt(JSON.parse(review.toString()), 'request.objects') ?? []) as unknown[];
    if (valueAt(object, 'metadata.name') !== this.name) return false;
    return Boolean(this.convertedKinds.add(String(valueAt(object, 'metadata.generateName'))));
  }

  /** Waits until exactly this many of the configurations are in effect. */
  awaitAdmission(count: number): Promise<void> {
    return until(count > 0 ? 'has not called the webhooks' : 'still calls the webhooks', async () => {
      this.calledPaths.clear();
      await this.api.request(probeRequest(this.name));
      return this.calledPaths.size === count;
    });
  }

  /** An owner in another version makes the server convert an object before it validates it, so any schema will do. */
  async awaitConversion({ metadata: { name: id }, spec: { group, scope, names, versions } }: Crd): Promise<void> {
    const served = versions.find((version) => version.served);
    const other = versions.find((version) => version !== served);
    if (!served || !other) return;
    const owner = { manager: 'probe', operation: 'Update', fieldsType: 'FieldsV1', fieldsV1: { 'f:spec': {} } };
    const metadata = {
      name: this.name,
      generateName: id,
      managedFields: [{ ...owner, apiVersion: `${group}/${other.name}` }],
    };
    const apiVersion = `${group}/${served.name}`;
    const path = `/apis/${apiVersion}${scope === 'Cluster' ? '' : `/namespaces/${PROBE_NAMESPACE}`}/${names.plural}?dryRun=All`;
    this.convertedKinds.delete(id);
    await until(`has not called the conversion webhook of ${id}`, async () => {
      await this.api
        .request({ method: 'POST', path, body: { apiVersion, kind: names.kind, metadata } })
        .catch((error: unknown) => {
          if (!(error instanceof ApiError)) throw error;
        });
      return this.convertedKinds.has(id);
    });
  }
}

async function until(complaint: string, holds: () => Promise<boolean>): Promise<void> {
  for (const deadline = realClock.now() + LONGEST_WAIT; !(await holds()); await delay(realClock, 10)) {
    if (realClock.now() <= deadline) continue;
    throw new Error(
      `After ${LONGEST_WAIT / 1000} s, the API server ${complaint}. ` +
        'They are served on loopback, so use a control plane on this machine, as from startControlPlane().',
    );
  }
}
