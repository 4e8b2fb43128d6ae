import { once } from 'node:events';
import { connect, createServer, type AddressInfo, type Socket } from 'node:net';
import { connect as connectTls } from 'node:tls';
import type { Manifest } from '../../../packages/cli/src/generate/install.js';
import { systemClock, type Clock, type Timer } from '../../../packages/core/src/base/clock.js';

/** Does on loopback what a Service does: it hands each new connection to the next of the ports that are ready. */
export async function startBalancer(readyPorts: () => number[]): Promise<{ port: number; close(): void }> {
  const sockets = new Set<Socket>();
  let turn = 0;
  const server = createServer((client) => {
    const ports = readyPorts();
    if (ports.length === 0) return void client.destroy();
    const pod = connect(ports[turn++ % ports.length]!, '127.0.0.1');
    for (const [from, to] of [
      [client, pod],
      [pod, client],
    ] as const) {
      sockets.add(from.on('error', () => to.destroy()).on('close', () => sockets.delete(from)));
      from.pipe(to);
    }
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  return {
    port: (server.address() as AddressInfo).port,
    close: () => void (server.close(), sockets.forEach((socket) => socket.destroy())),
  };
}

/**
 * No Service has an address on the local control plane. So the webhooks' becomes an alias of loopback, and each webhook
 * names `port`. The API server still expects the Service's name in the certificate.
 */
export function onLoopback(manifests: readonly Manifest[], port: number): Manifest[] {
  return manifests.map((manifest) =>
    manifest.kind === 'Service'
      ? { ...manifest, spec: { type: 'ExternalName', externalName: '127.0.0.1' } }
      : JSON.parse(JSON.stringify(manifest), (key, value) => (key === 'service' ? { ...value, port } : value)),
  );
}

/** The fingerprint of what a port serves. It rejects unless `ca` vouches for that under `servername`. */
export async function handshake(port: number, trust: { ca: string; servername: string }): Promise<string> {
  const socket = connectTls({ host: '127.0.0.1', port, ...trust });
  try {
    await once(socket, 'secureConnect');
    return socket.getPeerX509Certificate()!.fingerprint256;
  } finally {
    socket.destroy();
  }
}

/** The longest that a review may take. */
const LONGEST_REVIEW = 30_000;

/** Real time, in which a test can leap over the long waits without ending the reviews that are under way. */
export class LeapingClock implements Clock {
  /** Added to the date alone. */
  daysAhead = 0;
  readonly random = systemClock.random;
  private leapt = 0;
  private readonly waits = new Set<{ due: number; fire(): void }>();

  now(): number {
    return systemClock.now() + this.leapt;
  }

  date(): Date {
    return new Date(Date.now() + this.daysAhead * 86_400_000);
  }

  after(milliseconds: number, callback: () => void): Timer {
    if (milliseconds <= LONGEST_REVIEW) return systemClock.after(milliseconds, callback);
    const cancel = (): void => void (timer.cancel(), this.waits.delete(wait));
    const wait = { due: this.now() + milliseconds, fire: () => (cancel(), callback()) };
    const timer = systemClock.after(milliseconds, wait.fire);
    this.waits.add(wait);
    return { cancel };
  }

  leap(milliseconds: number): void {
    this.leapt += milliseconds;
    for (const { due, fire } of [...this.waits]) if (due <= this.now()) fire();
  }
}
