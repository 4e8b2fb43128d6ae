import { describe, expect, it } from '@jest/globals';
import { Admission, Inject, KubeClient } from 'kubewright';
import { ConfigMap, Secret } from 'kubewright/kinds';
import { explore, Test } from 'kubewright/testing';
import { controller, dependent } from '../support/fixtures/declare.js';
import { Widget } from '../support/fixtures/widgets.js';
import { change, create, exploring, remove, type Operator, type Step, type World } from './operator.js';

describe('a false 404', () => {
  it('makes the framework neither delete what a metadata read calls for, nor leave what it should delete', async () => {
    const parts = dependent(
      { name: 'parts', resource: ConfigMap, garbageCollected: false },
      {
        desired: async ({ spec }, ctx) =>
          (await ctx.get(Secret, 'licence')) ? ['x', `y${spec.size}`].map((name) => ({ metadata: { name } })) : [],
      },
    );
    const operator = (): Operator => ({
      options: { dependents: [parts], reads: [{ resource: Secret, cache: 'metadata' }] },
    });
    const licence =
      (key: string): Step =>
      (cluster) =>
        cluster.apply(Secret, { metadata: { name: 'licence' }, stringData: { key } });
    const options = exploring(operator, licence('a'), create, licence('b'), change({ size: 2 }));

    const { trials, failures } = await explore({ ...options, faults: ['false-404'] });

    expect(failures).toEqual([]);
    expect(trials).toBeGreaterThanOrEqual(3);
  });

  it("spares the reads of a webhook, which would rightly refuse the scenario's own write", async () => {
    @Admission({ name: 'quota', resource: Widget, operations: ['CREATE'] })
    class Quota {
      constructor(@Inject(KubeClient) private readonly client: KubeClient) {}
      async validate(): Promise<void> {
        await this.client.get(ConfigMap, 'quota', { namespace: 'default' });
      }
    }
    const setUp = () => Test.createTestingModule({ controllers: [controller()], webhooks: [Quota] }).compile();

    expect((await explore({ setUp, scenario: create, faults: ['false-404'] })).failures).toEqual([]);
  });
});

describe('a stripped finalizer', () => {
  const faults = ['stripped-finalizer' as const];

  it('comes back before the deletion, so that the cleanup runs', async () => {
    let stripped = 0;
    const operator = (world: World): Operator => ({
      reconcile: () => void world.set('a', 'bucket'),
      cleanup: () => void world.delete('a'),
    });
    const countAttachments: Step = async ({ writes }) => {
      const attachments = writes.filter(
        ({ kind, verb, subresource }) => kind === 'Widget' && verb === 'patch' && !subresource,
      );
      stripped += attachments.length - 1;
    };

    const exploration = await explore({ ...exploring(operator, create, countAttachments, remove), faults });

    expect([exploration, stripped]).toEqual([{ trials: 1, failures: [] }, 1]);
  });

  it('is never one that a reconciler manages by itself', async () => {
    const operator = (): Operator => ({
      options: { triggerReconcilerOnAllEvent: true },
      reconcile: async (_widget, ctx) => void (await ctx.addFinalizer()),
    });

    expect(await explore({ ...exploring(operator, create), faults })).toEqual({ trials: 0, failures: [] });
  });
});

it('holds these faults against `maxTrials` only when they are asked for by name', async () => {
  const reading = (): Operator => ({
    async reconcile(_widget, { client }) {
      for (let index = 0; index < 10; index++) await client.get(ConfigMap, `c${index}`);
    },
  });
  const options = { ...exploring(reading, create), maxTrials: 9 };

  expect((await explore(options)).trials).toBeGreaterThan(10);
  await expect(explore({ ...options, faults: ['false-404'] })).rejects.toThrow('and the limit is 9');
});
