import { setTimeout as delay } from 'node:timers/promises';
import { afterEach, describe, expect, it } from '@jest/globals';
import { Admission, Conversion, Inject, KubeClient, type Converted } from 'kubewright';
import { ConfigMap, CustomResourceDefinition, Namespace, Service } from 'kubewright/kinds';
import {
  checkRoundTrip,
  createAdmissionRequest,
  createEntity,
  explore,
  Test,
  type StartOptions,
  type TestCluster,
  type TestingModule,
} from 'kubewright/testing';
import { controller, dependent } from '../support/fixtures/declare.js';
import { OldParcel, Parcel, ParcelAdmission, ParcelConverter, ParcelModule, Rules } from './webhook-app.js';
import { webhookSuite } from './webhooks-on-any-server.js';

const parcel = { metadata: { name: 'a' }, spec: { to: 'rome' } };

describe('as on a control plane', () => webhookSuite('hooks', () => ({})));

describe('in memory', () => {
  let module: TestingModule;
  afterEach(() => module.close());

  async function start(metadata = {}, options?: StartOptions): Promise<TestCluster> {
    module = await Test.createTestingModule({ imports: [ParcelModule], ...metadata }).compile();
    return module.start(options);
  }

  it("cuts off a handler that hangs on the operator's write when virtual time reaches its timeout", async () => {
    const endpoint = dependent(
      { name: 'endpoint', resource: Service },
      { desired: () => ({ spec: { ports: [{ port: 80 }] } }) },
    );
    const cluster = await start(
      { controllers: [controller({ name: 'other', resource: Parcel as never, dependents: [endpoint] })] },
      { settleTimeout: '1s' },
    );
    const signals: AbortSignal[] = [];
    module.get(Rules).service = (_, { signal }) =>
      signals.push(signal) > 1 ? undefined : new Promise(() => undefined);
    await cluster.create(Parcel, parcel);

    await expect(cluster.settle()).rejects.toThrow('the webhook /validate/service');
    expect(signals.map(({ aborted }) => aborted)).toEqual([false]);
    await cluster.clock.advance('11s');

    expect(signals.map(({ aborted }) => aborted)).toEqual([true, false]);
    expect(module.logs.map(({ message }) => message).join()).toContain(
      'failed calling webhook "service.kubewright.io"',
    );
    expect(await cluster.list(Service)).toHaveLength(1);
  });

  it('settles only once a write that the test has not awaited is admitted and reconciled', async () => {
    const cluster = await start();
    module.get(Rules).validate = () => delay(50);
    void cluster.create(Parcel, { ...parcel, metadata: { name: 'a', labels: { ship: 'yes' } } });
    await cluster.settle();
    expect((await cluster.get(Parcel, 'a'))?.status?.carrier).toBe('post');
  });

  it('lets only one of two creations of a name through, however long their admission takes', async () => {
    const cluster = await start();
    module.get(Rules).validate = () => delay(5);
    const results = await Promise.allSettled([cluster.create(Parcel, parcel), cluster.create(Parcel, parcel)]);
    expect(results).toMatchObject([{ status: 'fulfilled' }, { reason: { reason: 'AlreadyExists' } }]);
  });

  it('asks the webhooks before it collects garbage or empties a namespace, and tries again', async () => {
    const cluster = await start();
    const rules = module.get(Rules);
    const { uid } = (await cluster.create(ConfigMap, { metadata: { name: 'owner' } })).metadata;
    const ownerReferences = [{ apiVersion: 'v1', kind: 'ConfigMap', name: 'owner', uid }];
    await cluster.create(Parcel, { ...parcel, metadata: { name: 'a', ownerReferences } });
    await cluster.create(Parcel, { ...parcel, metadata: { name: 'b', namespace: 'doomed' } });
    rules.validate = () => [{ message: 'not yet' }];

    await cluster.delete(ConfigMap, 'owner');
    await cluster.delete(Namespace, 'doomed');
    await cluster.settle();
    expect(await cluster.list(Parcel, { allNamespaces: true })).toHaveLength(2);

    rules.validate = () => delay(5);
    await cluster.settle();
    expect([await cluster.list(Parcel, { allNamespaces: true }), await cluster.get(Namespace, 'doomed')]).toEqual([
      [],
      undefined,
    ]);
  });

  it('stores the old version when told to, and needs no controller', async () => {
    @Conversion({ from: OldParcel, to: Parcel, storage: true })
    class Stored extends ParcelConverter {}
    const cluster = await start({ imports: [], webhooks: [Stored] });

    expect((await cluster.create(Parcel, parcel)).spec).toEqual({ to: 'rome', grams: 1000 });
    expect(await cluster.list(CustomResourceDefinition)).toMatchObject([{ status: { storedVersions: ['v1alpha1'] } }]);
  });

  it('runs a mock in the place of a webhook class, or of what it injects', async () => {
    module = await Test.createTestingModule({ webhooks: [ParcelAdmission, ParcelConverter] })
      .useMocker((token) =>
        token === Rules ? Object.assign(new Rules(), { validate: () => [{ message: 'mocked' }] }) : undefined,
      )
      .compile();
    await expect((await module.start()).create(Parcel, parcel)).rejects.toThrow('denied the request: mocked');
    await module.close();

    module = await Test.createTestingModule({ imports: [ParcelModule] })
      .overrideProvider(ParcelAdmission)
      .useValue({ mutate: ({ spec }) => void (spec.to = 'oslo'), validate: () => undefined })
      .compile();
    expect((await (await module.start()).create(Parcel, parcel)).spec.to).toBe('oslo');
  });
});

describe('explore', () => {
  it("lands the write at which the operator crashes, and lets the scenario's writes wait for the next one", async () => {
    @Admission({ name: 'audit', resource: Parcel, operations: ['CREATE'] })
    class Audit {
      constructor(@Inject(KubeClient) private readonly client: KubeClient) {}

      async validate(): Promise<void> {
        await this.client.apply(ConfigMap, { metadata: { name: 'audit', namespace: 'default' } });
      }
    }
    const labels: unknown[] = [];
    const { trials, failures } = await explore({
      setUp: () => Test.createTestingModule({ imports: [ParcelModule], webhooks: [Audit] }).compile(),
      async scenario(cluster) {
        await cluster.create(OldParcel, {
          metadata: { name: 'a', labels: { ship: 'yes' } },
          spec: { address: 'rome' },
        });
        await cluster.settle();
        labels.push(cluster.writes.filter(({ kind, name }) => kind === 'ConfigMap' && name === 'a').length);
      },
      faults: ['crash'],
    });
    expect([trials, failures]).toEqual([4, []]);
    // Had it not landed, the next operator would have sent it again.
    expect(new Set(labels)).toEqual(new Set([1]));
  });

  it('keeps an operator that has just crashed down while restartOperator() holds it', async () => {
    class Greeter {
      constructor(@Inject(KubeClient) private readonly client: KubeClient) {}

      async onModuleInit(): Promise<void> {
        await this.client.apply(ConfigMap, { metadata: { name: 'greeting', namespace: 'default' } });
      }
    }
    const { trials, failures } = await explore({
      setUp: () => Test.createTestingModule({ imports: [ParcelModule], providers: [Greeter] }).compile(),
      scenario: (cluster) =>
        cluster.restartOperator(() => expect(cluster.create(Parcel, parcel)).rejects.toThrow('is not running')),
      only: 'crash:1',
    });
    expect([trials, failures]).toEqual([1, []]);
  });
});

describe('createAdmissionRequest', () => {
  const previous = createEntity(Parcel, parcel);

  it('is a creation unless there is a previous object, and keeps the warnings', () => {
    const request = createAdmissionRequest<Parcel>();
    request.warn('Careful.');
    expect(request).toMatchObject({
      operation: 'CREATE',
      dryRun: false,
      user: { username: 'admin' },
      warnings: ['Careful.'],
    });
    expect(createAdmissionRequest({ previous, dryRun: true })).toMatchObject({
      operation: 'UPDATE',
      previous,
      dryRun: true,
    });
  });

  it('refuses a request that no server sends', () => {
    expect(() => createAdmissionRequest({ operation: 'DELETE' })).toThrow('DELETE needs `previous`');
    expect(() => createAdmissionRequest({ operation: 'CREATE', previous })).toThrow('a CREATE has no `previous`');
  });
});

describe('checkRoundTrip', () => {
  const conditions = [
    { type: 'Ready', status: 'True', reason: 'Fine', message: '', lastTransitionTime: '2020-01-01T00:00:00Z' },
  ] as const;
  const hub = createEntity(Parcel, {
    metadata: { name: 'a', labels: { a: 'b' } },
    spec: { to: 'Rome', note: 'x' },
    status: { carrier: 'owl', observedGeneration: 1, conditions: [...conditions] },
  });
  const spoke = createEntity(OldParcel, { metadata: { name: 'b' }, spec: { address: 'rome' } });

  it('keeps labels and conditions for the converter, and shows a default that the other version adds', () => {
    const object = 'Parcel default/b (v1alpha1 to v1 and back)';
    expect(checkRoundTrip(new ParcelConverter(), [hub, spoke])).toEqual([
      { object, path: '/spec/weight', change: 'added', after: 1000 },
    ]);
  });

  it("names what is changed, and what the other version's schema prunes", () => {
    @Conversion({ from: OldParcel, to: Parcel })
    class Careless {
      toHub({ spec }: OldParcel): Converted<Parcel> {
        return { spec: { ...spec, to: spec.address, grams: spec.weight! } };
      }

      fromHub({ spec }: Parcel): Converted<OldParcel> {
        return { spec: { ...spec, address: spec.to.toLowerCase(), weight: spec.grams } };
      }
    }
    expect(checkRoundTrip(new Careless(), [hub])).toMatchObject([
      { path: '/spec/to', change: 'changed', before: 'Rome', after: 'rome' },
      { path: '/spec/note', change: 'lost', before: 'x' },
      { path: '/status/carrier', change: 'lost', before: 'owl' },
    ]);
  });

  it('throws for a converter that does, and for what it cannot check', () => {
    const check =
      (...objects: object[]) =>
      () =>
        checkRoundTrip(new ParcelConverter(), objects as Parcel[]);
    expect(check({ ...spoke, spec: { address: 'nowhere' } })).toThrow(/Parcel default\/b .* no such address/);
    expect(check({ ...hub, apiVersion: 'parcels.example.com/v2' })).toThrow('Give an object of one of those.');
    expect(check()).toThrow('no objects');
    expect(() => checkRoundTrip(ParcelConverter as never, [hub])).toThrow('an instance of a @Conversion class');
  });
});
