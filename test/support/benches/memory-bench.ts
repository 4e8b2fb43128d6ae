import type { ModuleMetadata } from 'kubewright';
import { Test, type StartOptions, type TestCluster } from 'kubewright/testing';
import type { Class } from '../../../packages/core/src/api/class.js';
import type { Assembly } from '../../../packages/core/src/app/operator.js';
import type { CompiledModule } from '../../../packages/testing/src/module/compiled-module.js';
import { nextTurn } from '../../../packages/testing/src/time/real-time.js';
import { WidgetBench } from './widget-bench.js';

/** One operator in the test kit, on its in-memory server and its virtual time. */
export class MemoryBench extends WidgetBench {
  client!: TestCluster;
  readonly clock = {
    now: (): number => this.module!['clock'].now(),
    /** Settles after each timer. */
    advance: (milliseconds: number): Promise<void> => this.client.clock.advance(milliseconds),
    /** Does not settle, for a test in which user code hangs. */
    jump: async (milliseconds: number): Promise<void> => {
      const end = this.clock.now() + milliseconds;
      do await nextTurn();
      while (this.module!['clock'].stepTowards(end));
    },
    /** The delays of the timers that are set. */
    pending: (): number[] => this.module!['clock'].pending,
  };
  private module: CompiledModule | undefined;
  private clearedWrites = 0;

  get logs(): CompiledModule['logs'] {
    return this.module!.logs;
  }

  get passes(): number {
    return this.module!.passes;
  }

  get writes(): string[] {
    return this.client.writes.slice(this.clearedWrites).map(({ verb, kind, name, subresource }) => {
      const method = { create: 'POST', apply: 'PATCH', patch: 'PATCH', update: 'PUT', delete: 'DELETE' }[verb];
      return `${method} ${kind.toLowerCase()}s/${name}${subresource ? `/${subresource}` : ''}`;
    });
  }

  clearWrites(): void {
    this.clearedWrites = this.client.writes.length;
  }

  async start(app: Class[] | ModuleMetadata, options: StartOptions = {}): Promise<Assembly> {
    const builder = Test.createTestingModule(Array.isArray(app) ? { controllers: app } : app);
    this.module = (await builder.compile()) as CompiledModule;
    this.client = await this.module.start({ settleTimeout: '15s', ...options });
    return this.module['operator']['assembly'];
  }

  idle(): Promise<void> {
    return this.client.settle();
  }

  async close(): Promise<void> {
    await this.module?.close();
  }
}

/** Makes a test of a function that takes a bench. */
export function inMemory(test: (bench: MemoryBench) => Promise<void>): () => Promise<void> {
  return async () => {
    const bench = new MemoryBench();
    try {
      await test(bench);
    } finally {
      await bench.close();
    }
  };
}
