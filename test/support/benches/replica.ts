import { spawn, type ChildProcessByStdio } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import type { Readable, Writable } from 'node:stream';
import type { OperatorOptions } from 'kubewright';
import type { LogLine } from './bench.js';
import { eventually } from '../eventually.js';
import type { ApiProxy } from '../proxy/proxy.js';

/** Runs `main`, which reaches the server through `proxy`. */
export class Replica {
  readonly logs: LogLine[] = [];
  readonly child: ChildProcessByStdio<Writable, Readable, null>;
  /** Its exit code and signal. */
  readonly ended: Promise<unknown[]>;

  constructor(
    readonly proxy: ApiProxy,
    options: OperatorOptions,
    main = 'test/support/apps/replica-main.ts',
  ) {
    const args = ['--expose-gc', ...(main.endsWith('.ts') ? ['--import', 'tsx'] : []), main, JSON.stringify(options)];
    const env = { PATH: process.env.PATH, KUBECONFIG: proxy.kubeconfigPath };
    this.child = spawn(process.execPath, args, { env, stdio: ['pipe', 'pipe', 'inherit'] });
    this.ended = once(this.child, 'close');
    createInterface(this.child.stdout).on('line', (line) => this.logs.push(JSON.parse(line) as LogLine));
  }

  /** Waits for a line of its log. */
  async says(text: string): Promise<void> {
    const check = (): void => {
      const messages = this.logs.map(({ message }) => message);
      if (!messages.some((message) => message.includes(text)))
        throw new Error(`No "${text}" in: ${messages.join(' ')}`);
    };
    await eventually(check, { timeout: 60_000 });
  }

  async close(): Promise<void> {
    this.child.kill('SIGKILL');
    await this.ended;
    await this.proxy.stop();
  }
}
