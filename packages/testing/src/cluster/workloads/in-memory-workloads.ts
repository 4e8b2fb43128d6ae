import type { Clock, Timer, Transport } from '../../../../core/src/internal.js';
import {
  controllerActions,
  kubeletWrites,
  provisionerWrites,
  type Action,
  type InMemoryServer,
} from '../../../../simulator/src/index.js';
import { registerNode, sendWrites } from '../../control-plane/node-requests.js';
import type { WorkloadSettings } from './workloads.js';

/** After this many rounds the controllers pause, so that `settle` can give up on them if they never finish. */
const MOST_ROUNDS = 100;

/**
 * The workload controllers, the scheduler and the node of an in-memory server. They move only when the operator is
 * idle, and one stage at a time, so that the operator meets each state that a real cluster could leave it in.
 */
export class InMemoryWorkloads {
  private readonly transport: Transport;
  private alarm: Timer | undefined;

  constructor(
    private readonly server: InMemoryServer,
    private readonly clock: Clock,
    private readonly settings: WorkloadSettings,
  ) {
    this.transport = server.connect();
  }

  start(): Promise<void> {
    return registerNode(this.transport);
  }

  /** Resolves with whether anything has changed. */
  async step(): Promise<boolean> {
    const { server, settings } = this;
    if (await this.carryOut(provisionerWrites(server.view()), 'provisioner')) return true;
    let rounds = 0;
    while (rounds < MOST_ROUNDS && (await this.runControllers())) rounds++;
    return rounds > 0 || this.carryOut(kubeletWrites(server.view(), settings.outcomeOf), 'kubelet');
  }

  private runControllers(): Promise<boolean> {
    const { clock } = this;
    const actions = controllerActions(this.server.view());
    const next = Math.min(...actions.flatMap((action) => (action.verb === 'wait' ? action.until : [])));
    this.alarm?.cancel();
    // `advance` settles at each timer, and that is all that a deadline needs.
    if (Number.isFinite(next)) this.alarm = clock.after(Math.max(1, next - clock.date().getTime()), () => undefined);
    return this.carryOut(actions, 'kube-controller-manager');
  }

  private async carryOut(actions: readonly Action[], fieldManager: string): Promise<boolean> {
    const { server, transport, settings } = this;
    const { revision } = server;
    for (const action of actions) if (action.verb === 'bind') server.bind(action.object);
    const writes = actions.filter((action) => action.verb !== 'bind' && action.verb !== 'wait');
    await sendWrites(transport, writes, { fieldManager, onRefusal: settings.warn });
    return server.revision !== revision;
  }
}
