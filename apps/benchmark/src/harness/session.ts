import type { Launch } from './contender-process.js';
import { KUBEWRIGHT, type Contender } from './contenders.js';
import { Dataset } from './dataset.js';
import { converge, type Convergence } from './runs.js';
import type { Server } from './server.js';

export interface Settings {
  readonly contenders: readonly Contender[];
  readonly rounds: number;
  /** The rounds of the two convergences that take minutes: `large` on the real server, and `huge` in memory. */
  readonly longRounds: number;
  /** Numbers of Widgets. */
  readonly size: number;
  readonly large: number;
  readonly huge: number;
  readonly secrets: number;
  readonly edits: number;
}

/** A server on which Kubewright has converged `large` Widgets. */
export interface LargeState {
  readonly server: Server;
  readonly dataset: Dataset;
  /** One for each long round. The last made this state. */
  readonly runs: readonly Convergence[];
}

const BACKLOG_EDITS = 5;

/** What the measures share. */
export class Session {
  private large: LargeState | undefined;
  private kept: Server | undefined;

  constructor(
    readonly settings: Settings,
    /** Its `node` changes from one run of a measure to the next. */
    public launch: Launch,
    private readonly startServer: () => Promise<Server>,
  ) {}

  dataset(server: Server, size: number): Promise<Dataset> {
    return Dataset.create(server, this.launch.build, size);
  }

  async onNewServer<T>(use: (server: Server) => Promise<T>, start = this.startServer): Promise<T> {
    const server = await start();
    try {
      return await use(server);
    } finally {
      await server.close();
    }
  }

  /** Made when first needed, and kept until `close`: every later measure, contender and Node.js uses the same one. */
  async largeState(): Promise<LargeState> {
    if (this.large) return this.large;
    const runs: Convergence[] = [];
    for (;;) {
      await this.close();
      const server = (this.kept = await this.startServer());
      const dataset = await this.dataset(server, this.settings.large);
      runs.push(await converge(KUBEWRIGHT, dataset, this.launch, { count: BACKLOG_EDITS, when: 'backlog' }));
      if (runs.length >= this.settings.longRounds) return (this.large = { server, dataset, runs });
    }
  }

  async close(): Promise<void> {
    const { kept } = this;
    this.kept = this.large = undefined;
    await kept?.close();
  }
}
