import type { VirtualClock } from '../virtual-clock.js';
import type { WidgetBench } from './widget-bench.js';
import { Widget } from '../fixtures/widgets.js';

// What somebody does to a Widget. Each waits until the operators have dealt with it.

export async function add(bench: WidgetBench, name: string, metadata: object = {}): Promise<Widget> {
  const widget = await bench.create(name, {}, metadata);
  await bench.idle();
  return widget;
}

export async function edit(bench: WidgetBench, name: string, patch: object): Promise<void> {
  await bench.client.patch(Widget, name, patch);
  await bench.idle();
}

export function relabel(bench: WidgetBench, name: string, labels: Record<string, string | null>): Promise<void> {
  return edit(bench, name, { metadata: { labels } });
}

export async function editStatus(bench: WidgetBench, name: string, status: object): Promise<void> {
  await bench.client.patch(Widget, name, { status }, { subresource: 'status' });
  await bench.idle();
}

export async function remove(bench: WidgetBench, name: string): Promise<void> {
  await bench.client.delete(Widget, name);
  await bench.idle();
}

export async function elapse(
  bench: WidgetBench,
  clock: Pick<VirtualClock, 'advance'>,
  ...steps: number[]
): Promise<void> {
  for (const step of steps) {
    await clock.advance(step);
    await bench.idle();
  }
}

export async function finalizersOf(bench: WidgetBench, name: string): Promise<string[]> {
  return (await bench.get(name)).metadata.finalizers ?? [];
}

/** A `shouldHandle` that wants this label, with any value. */
export function labelled(key: string): (widget: Widget) => boolean {
  return ({ metadata }) => metadata.labels?.[key] !== undefined;
}

/** A method that only notes that it was called. */
export function noting(calls: string[], text: string): () => void {
  return () => void calls.push(text);
}

/** A method that notes that it was called, and throws. */
export function failing(calls: string[], text: string, error: unknown = new Error(`${text} failed`)): () => never {
  return () => {
    calls.push(text);
    throw error;
  };
}
