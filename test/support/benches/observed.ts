import { resourceType, type Context, type KubeObject, type ReconcileResult } from 'kubewright';
import { conditionsOf } from '../../../packages/core/src/controller/status/status.js';
import { controller } from '../fixtures/declare.js';
import type { WidgetBench } from './widget-bench.js';
import { Widget } from '../fixtures/widgets.js';

// How the engine's tests look at a status, a deletion and Events, in memory and on the real server alike.

/** Returns whatever the Widget's `spec.free` holds under the controller's name, and throws for 'throw'. */
export function echo(
  name: string,
  options: Parameters<typeof controller<Widget>>[0] = {},
): ReturnType<typeof controller> {
  return controller(
    { name, ...options },
    {
      reconcile({ spec }) {
        if (spec.free?.[name] === 'throw') throw new Error('It broke.');
        return spec.free?.[name] as ReconcileResult<Widget> | undefined;
      },
    },
  );
}

/** Has the `echo` controllers return these results, and gives the shares that are then in the status. */
export async function shares(bench: WidgetBench, free: Record<string, unknown>): Promise<object> {
  await bench.client.patch(Widget, 'w', [{ op: 'add', path: '/spec/free', value: free }]);
  await bench.idle();
  return { ...(await bench.get('w')).status, conditions: undefined, observedGeneration: undefined };
}

export function summary(object: KubeObject): string[] {
  return conditionsOf(object)
    .map(({ type, status }) => `${type}=${status}`)
    .sort();
}

export function phaseOf(widget: Widget, ctx: Context<Widget>): string {
  return ctx.isPrimaryResourceDeleted() ? 'gone' : widget.metadata.deletionTimestamp ? 'terminating' : 'live';
}

export function phases(calls: string[]): (widget: Widget, ctx: Context<Widget>) => void {
  return (widget, ctx) => void calls.push(phaseOf(widget, ctx));
}

const Event = resourceType<KubeObject & { type: string; reason: string; message: string }>({
  group: '',
  version: 'v1',
  kind: 'Event',
});

export async function eventsOf(bench: WidgetBench): Promise<string[]> {
  return (await bench.client.list(Event)).map(({ type, reason, message }) => `${type} ${reason}: ${message}`).sort();
}
