import { ConfigMap, Secret } from 'kubewright/kinds';
import { controller, dependent, moduleOf } from '../fixtures/declare.js';
import type { Widget } from '../fixtures/widgets.js';

// An app with a finalizer, whose runs read across all of its namespaces. The command loads it too.

const page = dependent({ name: 'page', resource: ConfigMap, garbageCollected: false }, { desired: () => ({}) });

export function appWith(cleanup: (widget: Widget) => { requeueAfter: number } | undefined) {
  const widgets = controller(
    { dependents: [page], reads: [Secret], retry: { maxDelay: '1s' } },
    {
      reconcile: async (_widget, ctx) => ({
        status: { ticks: (await ctx.list(Secret, { allNamespaces: true })).length },
      }),
      cleanup,
    },
  );
  return moduleOf({ controllers: [widgets] });
}

export const AppModule = appWith(() => undefined);

/** It has no CRD, so somebody with rights in its namespaces alone can install it. */
export const BuiltInModule = moduleOf({ controllers: [controller({ resource: Secret as never }, { cleanup() {} })] });
