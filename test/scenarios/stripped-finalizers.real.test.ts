import { describe, expect, it } from '@jest/globals';
import type { ControllerOptions } from 'kubewright';
import { ConfigMap } from 'kubewright/kinds';
import { onBench, type Bench } from '../support/benches/bench.js';
import { controller, dependent, finalizer } from '../support/fixtures/declare.js';
import { eventually } from '../support/eventually.js';
import { Widget } from '../support/fixtures/widgets.js';

const OURS = ['kubewright.io/widget'];

/** As `kubectl replace` of a manifest that names no finalizer. */
async function replace(bench: Bench, metadata: object = {}): Promise<void> {
  await eventually(async () => {
    const { spec, metadata: old } = await bench.get('w');
    const { name, resourceVersion, labels, annotations } = old;
    await bench.client.update(Widget, {
      metadata: { name, resourceVersion, labels, annotations, ...metadata },
      spec,
    } as Widget);
  });
}

function hasFinalizers(bench: Bench, expected: string[] | undefined): Promise<void> {
  return eventually(async () => expect((await bench.get('w')).metadata.finalizers).toEqual(expected));
}

function copying(options: Partial<ControllerOptions<Widget>> = {}) {
  const cleaned: string[] = [];
  const copy = dependent({ name: 'copy', resource: ConfigMap, garbageCollected: false }, { desired: () => ({}) });
  const cleanup = ({ metadata }: Widget) => void cleaned.push(metadata.name);
  return { cleaned, app: [controller({ dependents: [copy], ...options }, { cleanup })] };
}

describe('a finalizer that somebody removes from a live object', () => {
  it.concurrent.each([
    ['that is at rest', {}],
    ['that is paused meanwhile', { annotations: { 'kubewright.io/paused': 'true' } }],
    ['that leaves the selector meanwhile', { labels: {} }],
  ])('comes back to one %s, and the cleanup runs', (_, metadata) =>
    onBench(async (bench) => {
      const { app, cleaned } = copying({ labelSelector: 'mine' });
      await bench.start(app);
      await bench.create('w', {}, { labels: { mine: 'yes' } });
      await bench.ready('w');

      await replace(bench, metadata);
      await hasFinalizers(bench, OURS);
      await bench.client.delete(Widget, 'w');
      await bench.gone('w');

      expect([cleaned, await bench.client.list(ConfigMap)]).toEqual([['w'], []]);
    })(),
  );

  it.concurrent(
    'comes back for a @Finalizer class, and for a controller that has given up',
    onBench(async (bench) => {
      const failing = controller(
        { retry: { maxAttempts: 1 } },
        { reconcile: () => Promise.reject('No.'), cleanup() {} },
      );
      await bench.start({ controllers: [failing], finalizers: [finalizer('example.com/f', { finalize() {} })] });
      await bench.create('w');
      await bench.ready('w', 'ReconcileFailed');

      await replace(bench);

      await hasFinalizers(bench, [...OURS, 'example.com/f']);
      expect(bench.logged('error')).toEqual(['No.']);
    }),
  );

  it.concurrent.each([
    ['its selector', { labelSelector: 'mine' }, false],
    ['shouldHandle', {}, false],
    ['shouldHandle, while the operator is down', {}, true],
  ])('does not keep a release by %s from cleaning up, once', (_, options, down) =>
    onBench(async (bench) => {
      const { app, cleaned } = copying({ onRelease: 'cleanup', ...options });
      Object.assign(app[0]!.prototype, { shouldHandle: ({ metadata }: Widget) => Boolean(metadata.labels?.mine) });
      await bench.start(app);
      await bench.create('w', {}, { labels: { mine: 'yes' } });
      await bench.ready('w');
      if (down) await bench.stop();

      await replace(bench, { labels: {} });
      if (down) await bench.start(app);

      await bench.gone('w', ConfigMap);
      await hasFinalizers(bench, undefined);
      await bench.idle();
      expect([cleaned, (await bench.get('w')).metadata.finalizers]).toEqual([['w'], undefined]);
    })(),
  );

  it.concurrent(
    'gives an all-event reconciler that added it the chance to add it again',
    onBench(async (bench) => {
      await bench.start([
        controller(
          { triggerReconcilerOnAllEvent: true },
          { reconcile: async (_, ctx) => void (await ctx.addFinalizer()) },
        ),
      ]);
      await bench.create('w');
      await bench.ready('w');
      await replace(bench);
      await hasFinalizers(bench, OURS);
    }),
  );
});

describe('a deletion that our finalizer did not hold up', () => {
  it.concurrent.each([[[]], [['example.com/other']]])('is cleaned up, with the finalizers %j left', (finalizers) =>
    onBench(async (bench) => {
      const { app, cleaned } = copying();
      await bench.start(app);
      await bench.create('w');
      await bench.ready('w');
      const restoration = bench.proxy.hold({ method: 'PATCH', path: /widgets\/w$/ });

      await replace(bench, { finalizers });
      await restoration.reached();
      await bench.client.delete(Widget, 'w');
      restoration.release();

      await bench.gone('w', ConfigMap);
      await bench.idle();
      expect(cleaned).toEqual(['w']);
    })(),
  );

  it.concurrent(
    'leaks nothing when objects are deleted just after their creation',
    onBench(async (bench) => {
      const open = new Set<string>();
      const copy = dependent({ name: 'copy', resource: ConfigMap, garbageCollected: false }, { desired: () => ({}) });
      const methods = {
        reconcile: ({ metadata }: Widget) => void open.add(metadata.uid),
        cleanup: ({ metadata }: Widget) => void open.delete(metadata.uid),
      };
      await bench.start([controller({ dependents: [copy] }, methods)]);

      // Each DELETE goes out as the operator's finalizer patch does, which is the race.
      for (let index = 0; index < 40; index++) {
        const attaching = bench.proxy.hold({ method: 'PATCH', path: new RegExp(`widgets/w${index}$`) });
        await bench.create(`w${index}`);
        await attaching.reached();
        attaching.release();
        await bench.client.delete(Widget, `w${index}`);
      }

      await eventually(async () => {
        await bench.idle();
        expect([await bench.client.list(Widget), await bench.client.list(ConfigMap), [...open]]).toEqual([[], [], []]);
      });
    }),
  );

  it.concurrent(
    'is not cleaned up when somebody forces it by removing the finalizer afterwards',
    onBench(async (bench) => {
      let calls = 0;
      const { runtime } = await bench.start([controller({}, { cleanup: () => (calls++, { requeueAfter: '1h' }) })]);
      await bench.create('w');
      await bench.ready('w');
      await bench.client.delete(Widget, 'w');
      await eventually(() => expect(calls).toBe(1));

      await bench.client.patch(Widget, 'w', { metadata: { finalizers: null } });

      await eventually(() => expect(runtime.kindControllers[0]!.tracked).toEqual([]));
      expect(calls).toBe(1);
    }),
  );
});
