export interface Usage {
  /** User and system time of all threads since the process began, in milliseconds. */
  readonly cpu: number;
  readonly rss: number;
  readonly runs: number;
  /** The Widget of the latest run. */
  readonly lastRun: string | undefined;
}

/** What the measuring process may ask, and the answers. */
export interface Answers {
  /** Answered once the contender has filled its caches. */
  ready: Usage;
  /** Answered once there have been `runs` runs. */
  usage: Usage;
  /** The bytes that a full collection leaves, in the heap and in buffers. */
  heap: number;
  /** The URLs of all loaded scripts. */
  scripts: string[];
  /** Kubewright's metrics, as Prometheus text. Null for the other contenders. */
  metrics: string | null;
  /** The longest turn of the event loop since this was last asked, in milliseconds. Null unless it is measured. */
  turn: number | null;
}

export interface Question {
  readonly id: number;
  readonly about: keyof Answers;
  readonly runs?: number;
}

/** Answers the measuring process, and does nothing until it is asked. It ends the contender when the channel closes. */
export class Probe {
  readonly namespace = process.env.BENCHMARK_NAMESPACE!;
  longestTurn: (() => number) | undefined;
  private runs = 0;
  private lastRun: string | undefined;
  private awaited: { runs: number; resolve(): void } | undefined;
  private readMetrics: (() => Promise<string>) | undefined;
  private onReady!: () => void;
  private readonly whenReady = new Promise<void>((resolve) => (this.onReady = resolve));

  constructor() {
    process.on('disconnect', () => process.exit());
    process.on('message', async (question: Question) => {
      process.send!({ id: question.id, answer: await this.answer(question) });
    });
  }

  /** `readMetrics` is called only after all measuring, so whatever it starts costs the measured run nothing. */
  ready(readMetrics?: () => Promise<string>): void {
    this.readMetrics = readMetrics;
    this.onReady();
  }

  ran(name: string): void {
    this.lastRun = name;
    if (++this.runs === this.awaited?.runs) this.awaited.resolve();
  }

  private async answer({ about, runs = 0 }: Question): Promise<Answers[keyof Answers]> {
    if (about === 'turn') return this.longestTurn?.() ?? null;
    if (about === 'heap') return retainedBytes();
    if (about === 'scripts') return loadedScripts();
    await this.whenReady;
    if (about === 'metrics') return this.readMetrics?.() ?? null;
    if (runs > this.runs) await new Promise<void>((resolve) => (this.awaited = { runs, resolve }));
    const { user, system } = process.cpuUsage();
    return { cpu: (user + system) / 1000, rss: process.memoryUsage.rss(), runs: this.runs, lastRun: this.lastRun };
  }
}

function retainedBytes(): number {
  // Buffers that the first collection frees are accounted for only at the next.
  gc!();
  gc!();
  const { heapUsed, external } = process.memoryUsage();
  return heapUsed + external;
}

/** Node has no list of loaded ES modules, but a debugger is told of each as it attaches. */
async function loadedScripts(): Promise<string[]> {
  const { Session } = await import('node:inspector');
  const session = new Session();
  const urls: string[] = [];
  session.connect();
  session.on('Debugger.scriptParsed', ({ params }) => urls.push(params.url));
  session.post('Debugger.enable');
  session.disconnect();
  return urls;
}
