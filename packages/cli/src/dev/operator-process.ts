import { type ChildProcess, fork } from 'node:child_process';
import { messageOf, field } from '../../../core/src/internal.js';
import type { Io } from '../io.js';
import { ownModule } from '../own-package.js';
import { KILL_AFTER, type LaunchOptions, type LoginAnswer, type LoginRequest, type Started } from './protocol.js';

export interface ProcessListener {
  onStarted(started: Started): void;
  onLogin(request: LoginRequest): Promise<LoginAnswer>;
  /** The process ended without being told to. `how` is such as 'exited with code 1'. */
  onEnded(how: string): void;
}

/** One build of the operator, in a process of its own: nothing else is sure to end its timers, sockets and loops. */
export class OperatorProcess {
  private state: 'running' | 'stopping' | 'ended' = 'running';
  private readonly child: ChildProcess;
  private readonly ended: Promise<void>;

  constructor(launchOptions: LaunchOptions, { env, cwd }: Pick<Io, 'env' | 'cwd'>, listener: ProcessListener) {
    const main = ownModule('cli/src/dev/operator-main');
    this.child = fork(main, [JSON.stringify(launchOptions)], {
      cwd,
      env,
      execArgv: [...process.execArgv, '--enable-source-maps'],
      // In a process group of its own, Ctrl-C reaches only dev, and the operator's children can be ended with the
      // operator.
      detached: true,
      stdio: ['ignore', 'inherit', 'inherit', 'ipc'],
    });
    this.child.on('message', (message) => {
      // The user's code can send messages too.
      if (this.state === 'running' && Array.isArray(field(message, 'crds'))) listener.onStarted(message as Started);
      const request = field(message, 'login');
      if (this.state !== 'running' || !field(request, 'plugin')) return;
      // With a callback, an answer that comes after the process has ended is no error.
      void listener.onLogin(request as LoginRequest).then((login) => this.child.send({ login }, () => undefined));
    });
    this.ended = new Promise<string>((resolve) => {
      this.child.on('error', (error) => resolve(`could not be run (${messageOf(error)})`));
      this.child.on('exit', (code, signal) => resolve(signal ? `was ended by ${signal}` : `exited with code ${code}`));
    }).then((how) => {
      this.killGroup();
      if (this.state === 'running') listener.onEnded(how);
      this.state = 'ended';
    });
  }

  get isRunning(): boolean {
    return this.state === 'running';
  }

  async stop(): Promise<void> {
    if (this.state === 'running') {
      this.state = 'stopping';
      if (this.child.connected) this.child.disconnect();
    }
    const timer = setTimeout(() => this.killGroup(), KILL_AFTER);
    await this.ended;
    clearTimeout(timer);
  }

  private killGroup(): void {
    this.child.kill('SIGKILL');
    try {
      if (this.child.pid !== undefined) process.kill(-this.child.pid, 'SIGKILL');
    } catch {
      // The process group has already ended.
    }
  }
}
