import { writeFile } from 'node:fs/promises';
import { messageOf } from '../../../core/src/internal.js';
import type { Io } from '../io.js';
import { Login } from './login.js';
import { OperatorProcess } from './operator-process.js';
import type { DevOutput } from './output.js';
import type { LaunchOptions } from './protocol.js';
import type { Target } from './target.js';
import type { Build } from './watch.js';

/** Keeps the latest good build running, and never two at once. */
export class Supervisor {
  private current: OperatorProcess | undefined;
  /** The code that is to run next. A later build replaces this code. */
  private next: string | undefined;
  private turns: Promise<void> = Promise.resolve();
  private isClosed = false;
  private readonly login = new Login();

  constructor(
    private readonly launchOptions: LaunchOptions,
    private readonly target: Target,
    private readonly io: Io,
    private readonly output: DevOutput,
  ) {}

  accept(build: Build): void {
    if (this.isClosed) return;
    if ('errors' in build) {
      this.output.error(build.errors);
      const goesOn = this.current?.isRunning || this.next !== undefined;
      this.output.say(`${goesOn ? 'The last good build keeps running. ' : ''}Waiting for a change.`);
      return;
    }
    this.next = build.code;
    this.turns = this.turns.then(() => this.restart()).catch((error: unknown) => this.output.error(messageOf(error)));
  }

  async close(): Promise<void> {
    this.isClosed = true;
    this.login.close();
    await this.turns;
    await this.current?.stop();
  }

  private async restart(): Promise<void> {
    if (this.next === undefined || this.isClosed) return;
    if (this.current) this.output.say('Restarting.');
    await this.current?.stop();
    const code = this.next;
    this.next = undefined;
    await writeFile(this.launchOptions.bundle, code);
    if (this.isClosed) return;

    const env = { ...this.io.env, KUBECONFIG: this.target.kubeconfig };
    const started: OperatorProcess = new OperatorProcess(
      this.launchOptions,
      { env, cwd: this.io.cwd },
      {
        onStarted: ({ crds }) => void this.announce(started, crds),
        onLogin: (request) => this.login.answer(request),
        onEnded: (how) => this.output.say(`The operator ${how}. Waiting for a change.`),
      },
    );
    this.current = started;
  }

  private async announce(operator: OperatorProcess, crds: readonly string[]): Promise<void> {
    await this.target.noteCrds(crds).catch((error: unknown) => this.isClosed || this.output.error(messageOf(error)));
    if (operator.isRunning) this.output.say('The operator is running. Save a file to restart it, or press Ctrl-C.');
  }
}
