import { randomUUID } from 'node:crypto';
import { delay, type Clock } from '../../base/clock.js';
import { withTimeout } from '../../base/deadline.js';
import type { Api } from '../../cluster/client/api.js';
import type { WebhookAddress } from '../../description/webhook-address.js';
import type { WebhookConfiguration } from '../../webhooks/configurations.js';
import { PROBE_PATH, probeRequest, withProbe } from '../../webhooks/probe.js';

const LONGEST_WAIT = 5000;
const PAUSE = 20;

/** Finds out when the API server begins to call the webhooks that were just registered. */
export class RegistrationProbe {
  private readonly name = `probe-${randomUUID()}`;
  /** The paths that have not been called yet. */
  private readonly awaited = new Set<string>();

  addTo(configuration: WebhookConfiguration, address: WebhookAddress): WebhookConfiguration {
    this.awaited.add(PROBE_PATH + configuration.kind);
    return withProbe(configuration, { id: this.name, address, timeoutSeconds: 2 });
  }

  notice(path: string): void {
    this.awaited.delete(path);
  }

  /**
   * Resolves to 'unknown' when the dry run is refused, for instance because the operator lacks the right to make it.
   */
  async run(api: Api, clock: Clock, signal: AbortSignal): Promise<'called' | 'silent' | 'unknown'> {
    return withTimeout({ clock, timeout: LONGEST_WAIT, signal }, async (limited) => {
      try {
        for (; ; await delay(clock, PAUSE, limited, 'pause')) {
          limited.throwIfAborted();
          await api.request({ ...probeRequest(this.name), signal: limited });
          if (this.awaited.size === 0) return 'called';
        }
      } catch {
        signal.throwIfAborted();
        return limited.aborted ? 'silent' : 'unknown';
      }
    });
  }
}
