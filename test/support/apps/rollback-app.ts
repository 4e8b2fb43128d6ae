import { ConfigMap, PersistentVolumeClaim, Secret } from 'kubewright/kinds';
import { controller, dependent, moduleOf } from '../fixtures/declare.js';
import type { Widget } from '../fixtures/widgets.js';

// Two versions of one app. It is also built against the released Kubewright, so it must use nothing newer.

const named = ({ metadata }: Widget, suffix: string) => ({ metadata: { name: `${metadata.name}-${suffix}` } });

function config(name: string, options: object = {}, methods: object = {}) {
  return dependent(
    { name, resource: ConfigMap, ...options },
    { desired: (widget) => ({ ...named(widget, name), data: { text: widget.spec.text ?? 'none' } }), ...methods },
  );
}

function claim(name: string, methods: object = {}) {
  const spec = { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } };
  return dependent(
    { name, resource: PersistentVolumeClaim },
    { desired: (widget) => ({ ...named(widget, name), spec }), ...methods },
  );
}

function version(dependents: NonNullable<Parameters<typeof controller>[0]>['dependents']) {
  const app = controller(
    { dependents },
    {
      reconcile({ metadata }, ctx) {
        ctx.logger.info(`Reconciled ${metadata.name}.`);
        return { status: { text: 'done' } };
      },
    },
  );
  return moduleOf({ controllers: [app] });
}

const retained = { shouldRetain: () => true };

export const Version1 = version([config('base'), claim('data')]);

export const Version2 = version([
  config('base'),
  claim('data'),
  claim('backup', retained),
  claim('scratch'),
  config('kept', {}, retained),
  config('referenced'),
  config('annotated', { garbageCollected: false, match: { labelsAndAnnotationsEquality: true } }),
  dependent(
    { name: 'password', resource: Secret, write: 'once', garbageCollected: false },
    {
      desired: (widget: Widget) => ({ ...named(widget, 'password'), stringData: { password: String(Math.random()) } }),
    },
  ),
]);
