import type { IncomingMessage, ServerResponse } from 'node:http';
import { setTimeout as delay } from 'node:timers/promises';
import type { ProxiedRequest } from './proxy-rules.js';

/** Carries one watch's events to the client, in order, however they are held up. */
export class WatchRelay {
  private delivered: Promise<unknown> = Promise.resolve();

  constructor(
    readonly request: ProxiedRequest,
    upstream: IncomingMessage,
    private readonly response: ServerResponse,
    private readonly lateness: () => number,
  ) {
    response.flushHeaders();
    upstream.on('data', (chunk: Buffer) => this.deliver(() => response.write(chunk)));
    upstream.on('close', () => this.deliver(() => (upstream.complete ? response.end() : response.destroy())));
  }

  /** The server's end of the watch is held back too, so that the socket stays open. */
  freezeUntil(thawed: Promise<void>): void {
    this.delivered = this.delivered.then(() => thawed);
  }

  cut(): void {
    this.response.destroy();
  }

  end(): void {
    this.response.end();
  }

  private deliver(send: () => unknown): void {
    const lateness = this.lateness();
    const due = lateness > 0 ? delay(lateness, undefined, { ref: false }) : undefined;
    this.delivered = Promise.all([this.delivered, due]).then(() => this.response.writableEnded || send());
  }
}
