import type { Service } from '../../../core/src/kinds/index.js';
import type { Store } from './store.js';

const FIRST_ADDRESS = 257;
const ADDRESSES = 65_535 - FIRST_ADDRESS;
const FIRST_PORT = 30_000;
const PORTS = 2768;

export type Allocator = Pick<Addresses, 'isTaken' | 'clusterIP' | 'nodePort'>;

/** The cluster IPs and node ports of Services. They are read from the store, so a refused write reserves no address. */
export class Addresses {
  /** For each address, the uid of the Service that has it. */
  private readonly holders = new Map<string | number, string>();
  /** The addresses that the server chose, as opposed to a client. */
  readonly allocated = new Set<string | number>();
  private addresses: number;
  private ports: number;

  constructor(store: Store, skip = 0) {
    this.addresses = this.ports = skip;
    store.onChange(({ collection, before, after }) => {
      if (collection !== 'services') return;
      for (const held of heldBy(before)) this.holders.delete(held);
      for (const held of heldBy(after)) this.holders.set(held, after!.metadata.uid);
    });
  }

  isTaken(value: string | number, { metadata }: Service): boolean {
    return (this.holders.get(value) ?? metadata.uid) !== metadata.uid;
  }

  /** Undefined when no address is left. */
  clusterIP(): string | undefined {
    return this.firstFree(ADDRESSES, () => {
      const number = FIRST_ADDRESS + (this.addresses++ % ADDRESSES);
      return `10.0.${number >> 8}.${number & 255}`;
    });
  }

  nodePort(service: Service): number | undefined {
    return this.firstFree(PORTS, () => FIRST_PORT + (this.ports++ % PORTS), heldBy(service));
  }

  private firstFree<T extends string | number>(tries: number, next: () => T, avoid: unknown[] = []): T | undefined {
    for (let left = tries; left > 0; left--) {
      const candidate = next();
      if (this.holders.has(candidate) || avoid.includes(candidate)) continue;
      this.allocated.add(candidate);
      return candidate;
    }
    return undefined;
  }
}

export function isNodePort(port: number): boolean {
  return port >= FIRST_PORT && port < FIRST_PORT + PORTS;
}

/** A Service's cluster IP and node ports. */
export function heldBy(service: Service | undefined): (string | number)[] {
  const { clusterIP, ports = [], healthCheckNodePort } = service?.spec ?? {};
  const all = [clusterIP, healthCheckNodePort, ...ports.map(({ nodePort }) => nodePort)];
  return all.filter((held): held is string | number => held !== undefined && held !== 'None');
}
