import { Inject, Injectable, Pods, type Frozen } from 'kubewright';
import type { Pod } from 'kubewright/kinds';
import { PORT } from './database.js';

/** A member that does not answer must not use up the whole run. */
const COMMAND_TIMEOUT = 10_000;

/** What the operator says to a member. Each command is safe to repeat. */
@Injectable()
export class Replication {
  constructor(@Inject(Pods) private readonly pods: Pods) {}

  /** How much of the primary's writes it has. */
  async offsetOf(member: Frozen<Pod>): Promise<number> {
    const offset = /^master_repl_offset:(\d+)/m.exec(await this.send(member, ['info', 'replication']))?.[1];
    if (offset === undefined) throw new Error(`${member.metadata.name} does not say how far it has replicated.`);
    return Number(offset);
  }

  async promote(member: Frozen<Pod>): Promise<void> {
    await this.send(member, ['replicaof', 'no', 'one']);
  }

  async follow(member: Frozen<Pod>, host: string): Promise<void> {
    await this.send(member, ['replicaof', host, String(PORT)]);
  }

  private async send({ metadata: { name, namespace } }: Frozen<Pod>, words: string[]): Promise<string> {
    const options = { namespace, container: 'valkey', signal: AbortSignal.timeout(COMMAND_TIMEOUT) };
    const { exitCode, stdout, stderr } = await this.pods.exec(name, ['valkey-cli', '-e', ...words], options);
    if (exitCode !== 0) throw new Error(`'${words.join(' ')}' failed on ${name}: ${stderr || stdout}`);
    return stdout;
  }
}
