import { spawn, type ChildProcess } from 'node:child_process';
import { closeSync, openSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import type { Answers, Question, Usage } from '../contenders/probe.js';
import type { Build } from './build.js';
import type { Contender } from './contenders.js';
import type { Dataset } from './dataset.js';
import type { NodeProgram } from './node.js';

export interface Launch {
  readonly node: NodeProgram;
  readonly build: Build;
  /** How long a contender may go with no sign of progress, in milliseconds. */
  readonly stallTimeout: number;
  /** The folder for CPU profiles of Kubewright. */
  readonly profiles?: string | undefined;
  /** Kills the contender. */
  readonly signal?: AbortSignal;
}

const PASSES = 'workqueue_work_duration_seconds';
const TAIL_LINES = 15;
const STOP_WITHIN = 30_000;
/** A process is at rest when it uses less than `cpu` milliseconds in `period`. */
const REST = { period: 100, cpu: 5 };

/** A contender on plain Node, with its output in a file. */
export class ContenderProcess {
  readonly began: number;
  private readonly child: ChildProcess;
  private readonly logPath: string;
  private readonly ended: Promise<string>;
  private readonly asked = new Map<number, (answer: unknown) => void>();
  private questions = 0;
  private stall: NodeJS.Timeout | undefined;

  constructor(
    private readonly contender: Contender,
    dataset: Dataset,
    private readonly launch: Launch,
    /** A word for the name of its CPU profile. */
    purpose = 'run',
  ) {
    const { node, build, profiles, signal } = launch;
    const { name, program, args = [], credentials } = contender;
    const home = build.newFolder(name);
    const profile = `${name}-${purpose}-${dataset.names.length}-${Date.now()}.cpuprofile`;
    const profiling = ['--cpu-prof', `--cpu-prof-dir=${profiles}`, `--cpu-prof-name=${profile}`];
    const flags = [...node.flags, '--expose-gc', ...(profiles && program.startsWith('kubewright') ? profiling : [])];
    // Nothing is inherited: NODE_OPTIONS would change the figures, and ~/.kube/config would lead to another cluster.
    const env = {
      ...dataset.identity.env[credentials],
      HOME: home,
      BENCHMARK_NAMESPACE: dataset.namespace,
      NODE_ENV: 'production',
    };
    this.logPath = join(home, 'log');
    const log = openSync(this.logPath, 'w');
    // This may build it, so it comes before the time is taken.
    const file = build.program(contender);
    this.began = performance.now();
    this.child = spawn(node.path, [...flags, file, ...args], {
      env,
      stdio: ['ignore', log, log, 'ipc'],
      signal,
      killSignal: 'SIGKILL',
    });
    closeSync(log);
    this.child.on('message', ({ id, answer }: { id: number; answer: unknown }) => this.asked.get(id)?.(answer));
    this.ended = new Promise((resolve) => {
      this.child.on('error', (error) => resolve(`could not be run (${error.message})`));
      this.child.on('exit', (code, signal) => resolve(signal ? `was ended by ${signal}` : `exited with code ${code}`));
    });
  }

  /** Rejects if the contender ends, or if `stallTimeout` passes with no call of `progressed`. */
  async awaiting<T>(goal: () => string, work: Promise<T>): Promise<T> {
    const { stallTimeout } = this.launch;
    const stalled = new Promise<string>((resolve) => {
      this.stall = setTimeout(resolve, stallTimeout, `made no progress for ${stallTimeout / 1000} s`);
    });
    try {
      const outcome = await Promise.race([work.then((value) => ({ value })), this.ended, stalled]);
      if (typeof outcome !== 'string') return outcome.value;
      throw new Error(`${this.contender.name} ${outcome}, while the benchmark waited for ${goal()}. ${this.logTail()}`);
    } finally {
      clearTimeout(this.stall);
      this.stall = undefined;
    }
  }

  progressed(): void {
    this.stall?.refresh();
  }

  ready(): Promise<Usage> {
    return this.ask({ about: 'ready' }, 'its caches to fill');
  }

  /** Waits until there have been `runs` runs. */
  usage(runs = 0): Promise<Usage> {
    return this.ask({ about: 'usage', runs }, runs > 0 ? `run number ${runs}` : 'its use of CPU and memory');
  }

  /** Its usage once it has nothing left to do, so that work which is put off counts too. */
  async atRest(): Promise<Usage> {
    const end = performance.now() + this.launch.stallTimeout;
    for (let before = await this.usage(); performance.now() < end;) {
      await delay(REST.period);
      const now = await this.usage();
      if (now.cpu - before.cpu < REST.cpu || this.launch.profiles) return now;
      before = now;
    }
    throw new Error(`${this.contender.name} keeps using CPU although its work is done. ${this.logTail()}`);
  }

  async longestTurn(): Promise<number> {
    return (await this.ask({ about: 'turn' }, 'its longest turn of the event loop')) ?? NaN;
  }

  heap(): Promise<number> {
    return this.ask({ about: 'heap' }, 'the size of its heap');
  }

  /** Kubewright's passes so far, or NaN for a contender without metrics. Reading them costs CPU, so measure first. */
  async passes(): Promise<number> {
    const metrics = await this.ask({ about: 'metrics' }, 'its metrics');
    if (metrics === null) return NaN;
    if (!metrics.includes(PASSES)) throw new Error(`${this.contender.name} has no metric ${PASSES}.`);
    const counts = metrics.matchAll(new RegExp(`^${PASSES}_count\\b.* (\\S+)$`, 'gm'));
    return [...counts].reduce((sum, [, count]) => sum + Number(count), 0);
  }

  /** The sum of a Kubewright metric's series. */
  async metric(name: string): Promise<number> {
    const lines = (await this.ask({ about: 'metrics' }, 'its metrics'))?.split('\n') ?? [];
    const series = lines.filter((line) => line.split(/[{ ]/)[0] === name);
    return series.reduce((sum, line) => sum + Number(line.split(' ').at(-1)), 0);
  }

  /** It attaches a debugger, so ask it after all else. */
  async hasLoadedClientNode(): Promise<boolean> {
    const scripts = await this.ask({ about: 'scripts' }, 'the list of its scripts');
    return scripts.some((url) => url.includes('/@kubernetes/client-node/'));
  }

  async stop(): Promise<void> {
    // Only a process that exits by itself writes its profile.
    if (this.launch.profiles && this.child.connected) this.child.disconnect();
    else this.child.kill('SIGKILL');
    const timer = setTimeout(() => this.child.kill('SIGKILL'), STOP_WITHIN);
    await this.ended;
    clearTimeout(timer);
  }

  private async ask<About extends keyof Answers>(
    question: Omit<Question, 'id'> & { about: About },
    goal: string,
  ): Promise<Answers[About]> {
    const id = this.questions++;
    const answer = new Promise((resolve) => this.asked.set(id, resolve));
    // A send fails when the process has ended, which `awaiting` reports with its log.
    this.child.send({ ...question, id }, () => undefined);
    try {
      return (await this.awaiting(() => goal, answer)) as Answers[About];
    } finally {
      this.asked.delete(id);
    }
  }

  private logTail(): string {
    const log = readFileSync(this.logPath, 'utf8').trim();
    return log ? ['Its log ends:', ...log.split('\n').slice(-TAIL_LINES)].join('\n  ') : 'Its log is empty.';
  }
}

export async function withProcess<T>(
  running: ContenderProcess,
  use: (running: ContenderProcess) => Promise<T>,
): Promise<T> {
  try {
    return await use(running);
  } finally {
    await running.stop();
  }
}
