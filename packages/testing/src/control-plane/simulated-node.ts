import type { KubeConfig } from '@kubernetes/client-node';
import {
  createApi,
  createHttpTransport,
  createLogger,
  delay,
  Informer,
  type Api,
  type ServedKind,
  type Transport,
} from '../../../core/src/internal.js';
import {
  kubeletWrites,
  NODE_KINDS,
  provisionerWrites,
  VIEWED_KINDS,
  type Lists,
  type WorkloadWrite,
} from '../../../simulator/src/index.js';
import { realClock } from '../time/real-time.js';
import { oncePerSubject, registerNode, sendWrites } from './node-requests.js';
import { confine, namespacesLeftTo } from './node-sharing.js';

/** Changes that come within this many milliseconds share a round. */
const BATCH = 20;
const RETRY_AFTER = 1000;

/** Plays the kubelet and the storage driver of a real control plane. Every Pod becomes ready, and a Job's succeed. */
export class SimulatedNode {
  private readonly transport: Transport;
  private readonly api: Api;
  private informers = new Map<string, Informer>();
  private stopping = new AbortController();
  private wake: (() => void) | undefined;
  private isClosed = false;
  private loop: Promise<void> | undefined;

  private constructor(
    kubeConfig: KubeConfig,
    private readonly onWarning: (line: string) => void,
  ) {
    this.transport = createHttpTransport({ kubeConfig, env: {}, clock: realClock });
    this.api = createApi({ transport: this.transport, clock: realClock });
  }

  static async register(kubeConfig: KubeConfig, onWarning: (line: string) => void): Promise<SimulatedNode> {
    const node = new SimulatedNode(kubeConfig, oncePerSubject(onWarning));
    try {
      await registerNode(node.transport);
    } catch (error) {
      await node.close();
      throw error;
    }
    return node;
  }

  /** It may be called again after `pause`. */
  async start(): Promise<void> {
    if (this.isClosed) return;
    // The servers report their own crashes, so a watch that fails has nothing to add.
    const services = { api: this.api, clock: realClock, logger: createLogger({ KUBEWRIGHT_LOG_LEVEL: 'error' }) };
    const kinds = Object.entries(NODE_KINDS);
    this.informers = new Map(kinds.map(([key, kind]) => [key, new Informer({ kind: kind as ServedKind }, services)]));
    const { signal } = (this.stopping = new AbortController());
    for (const informer of this.informers.values()) {
      informer.changes.subscribe(() => this.wake?.());
      informer.start();
    }
    await Promise.all([...this.informers.values()].map(({ settled }) => settled));
    this.loop = this.run(signal);
  }

  async pause(): Promise<void> {
    this.stopping.abort();
    this.wake?.();
    await Promise.all([this.loop, ...[...this.informers.values()].map((informer) => informer.stop())]);
  }

  async close(): Promise<void> {
    this.isClosed = true;
    const paused = this.pause();
    this.transport.close();
    await paused;
  }

  private async run(signal: AbortSignal): Promise<void> {
    while (!signal.aborted) {
      const changed = new Promise<void>((resolve) => (this.wake = resolve));
      const isDone = await this.round().catch(() => false);
      if (isDone) await changed;
      await delay(realClock, isDone ? BATCH : RETRY_AFTER, signal);
    }
  }

  /** Resolves with false if a write was refused. */
  private async round(): Promise<boolean> {
    const held = Object.keys(VIEWED_KINDS).map((key) => [key, [...(this.informers.get(key)?.store.announced() ?? [])]]);
    const lists = Object.fromEntries(held) as Lists;
    if (Object.values(writesFor(lists, lists.nodes)).every((writes) => writes.length === 0)) return true;
    // A test reserves its namespaces before it makes a Pod, but the watch of Nodes may be behind that of Pods.
    const { items: nodes } = await this.api.list({ kind: NODE_KINDS.nodes as ServedKind });
    let isDone = true;
    const onRefusal = (message: string): void => {
      isDone = false;
      this.onWarning(message);
    };
    for (const [fieldManager, writes] of Object.entries(writesFor(lists, nodes))) {
      await sendWrites(this.transport, writes, { fieldManager, onRefusal });
    }
    return isDone;
  }
}

/** By field manager. */
function writesFor(lists: Lists, nodes: Lists['nodes']): Record<string, WorkloadWrite[]> {
  const view = {
    ...confine(lists, namespacesLeftTo(undefined, nodes)),
    date: realClock.date(),
    scaleOf: () => undefined,
  };
  return { provisioner: provisionerWrites(view), kubelet: kubeletWrites(view, () => undefined) };
}
