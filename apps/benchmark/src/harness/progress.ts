import { ask, watch } from '../https-client.js';
import { hasCurrentStatus, widgetsPath, type Widget } from '../widget.js';
import type { Dataset } from './dataset.js';

/** Follows the statuses of a dataset's Widgets, through one watch and with no polling. */
export class Progress {
  /** The Widgets whose status is not that of their latest text. */
  private readonly pending: Set<string>;
  private readonly waiters = new Set<{ holds(): boolean; resolve(time: number): void }>();
  private readonly ending = new AbortController();
  private readonly failed: Promise<never>;

  private constructor(
    private readonly dataset: Dataset,
    version: string,
    private readonly onStep: () => void,
  ) {
    this.pending = new Set(dataset.names);
    const source = { path: widgetsPath(dataset.namespace), version, signal: this.ending.signal };
    this.failed = watch<Widget>(dataset.client, source, (widget) => this.see(widget));
    this.failed.catch(() => undefined);
  }

  /** For a dataset in which nobody has worked yet. `onStep` hears of each Widget that gets its status. */
  static async follow(dataset: Dataset, onStep: () => void): Promise<Progress> {
    const call = { method: 'GET', path: `${widgetsPath(dataset.namespace)}?limit=1` } as const;
    const { metadata } = await ask<{ metadata: { resourceVersion: string } }>(dataset.client, call);
    return new Progress(dataset, metadata.resourceVersion, onStep);
  }

  get left(): number {
    return this.pending.size;
  }

  /** Resolves with the moment at which no more than `count` Widgets lack their status. */
  downTo(count: number): Promise<number> {
    return this.when(() => this.pending.size <= count);
  }

  /** Resolves with the milliseconds from sending an edit to seeing its status. */
  async timeEdit(name: string): Promise<number> {
    this.pending.add(name);
    const began = performance.now();
    const [ended] = await Promise.all([this.when(() => !this.pending.has(name)), this.dataset.edit(name)]);
    return ended - began;
  }

  close(): void {
    this.ending.abort();
  }

  private when(holds: () => boolean): Promise<number> {
    if (holds()) return Promise.resolve(performance.now());
    return Promise.race([this.failed, new Promise<number>((resolve) => this.waiters.add({ holds, resolve }))]);
  }

  private see(widget: Widget): void {
    const { name } = widget.metadata;
    if (widget.spec.text !== this.dataset.textOf(name) || !hasCurrentStatus(widget)) return;
    if (this.pending.delete(name)) this.onStep();
    for (const waiter of this.waiters) {
      if (!waiter.holds()) continue;
      this.waiters.delete(waiter);
      waiter.resolve(performance.now());
    }
  }
}
