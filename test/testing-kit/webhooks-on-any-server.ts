import { afterEach, beforeEach, expect, it } from '@jest/globals';
import type { ApiError, ResourceType, KubeObject } from 'kubewright';
import { ConfigMap, Namespace, Secret, Service } from 'kubewright/kinds';
import { Test, type StartOptions, type TestCluster, type TestingModule } from 'kubewright/testing';
import { gate } from '../support/fixtures/declare.js';
import { eventually } from '../support/eventually.js';
import { OldParcel, Parcel, ParcelAdmission, ParcelModule, Rules } from './webhook-app.js';

/** What a module's webhooks do in a `TestCluster`, wherever it runs. */
export function webhookSuite(namespace: string, options: () => StartOptions): void {
  const group = `${namespace}.example.com`;
  const parcels = (version: string) => `/apis/${group}/${version}/namespaces/${namespace}/parcels`;
  const a = { name: 'a' };
  let module: TestingModule;
  let cluster: TestCluster;
  let rules: Rules;

  const refusalOf = async (write: Promise<unknown>) => {
    const { code, reason, message, fields } = (await write.then(
      () => Promise.reject(new Error('It was not refused.')),
      (error: unknown) => error,
    )) as ApiError;
    return { code, reason, message, fields };
  };
  const specOf = async (type: ResourceType<KubeObject & { spec: object }, unknown>) =>
    (await cluster.get(type, 'a'))?.spec;

  async function start(): Promise<void> {
    rules = new Rules();
    module = await Test.createTestingModule({ imports: [ParcelModule] })
      .overrideProvider(Rules)
      .useValue(rules)
      .compile({ namespaces: [namespace], env: { PARCEL_GROUP: group } });
    cluster = await module.start({ ...options(), namespace });
  }

  beforeEach(start);
  afterEach(() => module.close());

  it('mutates, then checks the schema, then validates, in the hub whichever version was written', async () => {
    const seen: unknown[] = [];
    rules.mutate = (parcel, { user, dryRun }) => {
      seen.push([parcel.metadata.name, parcel.metadata.uid, user, dryRun]);
      parcel.spec.to = parcel.spec.to?.toUpperCase() ?? 'home';
    };
    rules.validate = ({ metadata }) => void seen.push([metadata.name, metadata.uid]);

    const old = await cluster.create(OldParcel, { metadata: { generateName: 'a-' }, spec: { address: 'rome' } });
    expect(old.spec).toEqual({ address: 'ROME', weight: 1000 });
    expect(rules.calls).toEqual(['mutate CREATE rome', 'validate CREATE ROME']);
    expect(seen).toEqual([
      [undefined, undefined, { username: 'admin', groups: ['system:masters', 'system:authenticated'] }, false],
      [old.metadata.name, old.metadata.uid],
    ]);

    const filled = await cluster.apply(Parcel, { metadata: a, spec: { note: 'x' } });
    expect(filled.spec.to).toBe('home');
    expect(filled.metadata.managedFields?.map(({ fieldsV1 }) => fieldsV1)).toEqual([{ 'f:spec': { 'f:note': {} } }]);

    rules.calls.length = 0;
    rules.mutate = (parcel) => void (parcel.spec.grams = 0.5);
    expect((await refusalOf(cluster.patch(Parcel, 'a', { spec: { to: 'oslo' } }))).fields).toContain('spec.grams');
    expect(rules.calls).toEqual(['mutate UPDATE oslo']);

    rules.mutate = ({ metadata }) => void (metadata.namespace = 'default');
    expect((await refusalOf(cluster.create(Parcel, { metadata: a, spec: { to: 'oslo' } }))).code).toBe(400);
    rules.mutate = ({ metadata }) => void (metadata.name = 'b');
    const stored = (await cluster.get(Parcel, 'a'))!;
    expect((await refusalOf(cluster.update(Parcel, stored))).fields).toContain('metadata.name');
  });

  it('denies each operation with the fields, passes warnings on, and tells of a dry run', async () => {
    const stored = await cluster.create(Parcel, { metadata: a, spec: { to: 'rome' } });
    rules.validate = (_, { operation, previous, dryRun, warn }) => {
      warn(`${operation} of ${previous?.spec.to}`);
      return dryRun ? [] : [{ path: 'spec.to', message: 'is closed' }];
    };
    const denial = {
      code: 422,
      reason: 'Invalid',
      message: expect.stringContaining(
        'admission webhook "parcel.kubewright.io" denied the request: spec.to: is closed',
      ),
      fields: ['spec.to'],
    };
    const b = { apiVersion: `${group}/v1`, kind: 'Parcel', metadata: { name: 'b' }, spec: { to: 'oslo' } };

    expect(await refusalOf(cluster.create(Parcel, b))).toEqual(denial);
    expect(await refusalOf(cluster.update(Parcel, { ...stored, spec: { to: 'oslo', grams: 1 } }))).toEqual(denial);
    expect(await refusalOf(cluster.delete(Parcel, 'a'))).toEqual(denial);
    expect(await refusalOf(cluster.request('DELETE', parcels('v1')))).toEqual(denial);
    expect(await cluster.request('POST', `${parcels('v1')}?dryRun=All`, b)).toMatchObject({ spec: b.spec });

    expect(await cluster.list(Parcel)).toEqual([stored]);
    expect(cluster.warnings.slice(0, 3)).toEqual(['CREATE of undefined', 'UPDATE of rome', 'DELETE of rome']);
  });

  it("admits the operator's writes too, but not those of a status or of finalizers alone", async () => {
    await cluster.create(Parcel, { metadata: { ...a, labels: { ship: 'yes' } }, spec: { to: 'rome' } });
    await cluster.settle();

    expect(await cluster.get(OldParcel, 'a')).toMatchObject({
      metadata: { finalizers: [expect.any(String)] },
      status: { courier: 'post', conditions: [{ type: 'Ready', status: 'True' }] },
    });
    expect((await cluster.get(ConfigMap, 'a'))?.data).toEqual({ to: 'rome', trail: 'b' });
    expect(rules.calls).toEqual(['mutate CREATE rome', 'validate CREATE rome']);
  });

  it('selects by labels and namespace, and calls a mutator once more after a later change', async () => {
    const trail = async (labels: Record<string, string>) =>
      (await cluster.create(ConfigMap, { metadata: { generateName: 'a-', labels } })).data?.trail;
    const both = { first: '', second: 'yes' };
    expect([await trail({ second: 'no' }), await trail({ first: '' }), await trail(both)]).toEqual([
      undefined,
      'a',
      'aba',
    ]);

    // An object that loses the label is still selected for that write.
    await cluster.create(ConfigMap, { metadata: { ...a, labels: { first: '' } } });
    expect((await cluster.patch(ConfigMap, 'a', { metadata: { labels: null } })).data).toEqual({ trail: 'aa' });
    const elsewhere = { metadata: { ...a, namespace: `${namespace}-other`, labels: both } };
    expect((await cluster.create(ConfigMap, elsewhere)).data).toBeUndefined();

    await cluster.patch(Namespace, namespace, { metadata: { labels: { exempt: 'yes' } } });
    await eventually(async () => expect(await trail(both)).toBe('a'));
    await cluster.patch(Namespace, namespace, { metadata: { labels: { exempt: null } } });
  });

  it('leaves a handler that throws or hangs to the failure policy', async () => {
    rules.validate = rules.optional = () => Promise.reject(new Error('The list is gone.'));
    expect(await refusalOf(cluster.create(Parcel, { metadata: a, spec: { to: 'rome' } }))).toMatchObject({
      code: 500,
      reason: 'InternalError',
      message: expect.stringContaining(
        'Internal error occurred: failed calling webhook "parcel.kubewright.io": failed to call webhook: ' +
          "ParcelAdmission.validate() failed. The operator's log says why.",
      ),
    });
    expect(module.logs.map(({ message }) => message).join()).toContain('The list is gone.');
    await cluster.create(Secret, { metadata: a });

    rules.optional = () => new Promise(() => undefined);
    await cluster.create(Secret, { metadata: { name: 'b' } });
    expect(await cluster.list(Secret)).toHaveLength(2);
  });

  it('asks again about a patch whose object has changed meanwhile, and loses neither write', async () => {
    await cluster.create(Parcel, { metadata: a, spec: { to: 'rome' } });
    const [asked, release] = [gate(), gate()];
    rules.validate = ({ spec }) => (spec.note && spec.to === 'rome' ? (asked.open(), release) : undefined);

    const slow = cluster.patch(Parcel, 'a', { spec: { note: 'fragile' } });
    await asked;
    await cluster.patch(Parcel, 'a', { spec: { to: 'oslo' } });
    release.open();

    expect((await slow).spec).toEqual({ to: 'oslo', grams: 1000, note: 'fragile' });
    expect(rules.calls.slice(-4)).toEqual([1, 2].flatMap(() => ['mutate UPDATE oslo', 'validate UPDATE oslo']));
  });

  it('stores the very address that a validator was shown', async () => {
    const shown: unknown[] = [];
    rules.service = ({ spec }) => void shown.push(spec?.clusterIP);
    const { spec } = await cluster.create(Service, { metadata: a, spec: { ports: [{ port: 80 }] } });
    expect(shown).toEqual([spec!.clusterIP]);
  });

  it('fails calls while the operator is down, and then calls the new one', async () => {
    await cluster.create(Parcel, { metadata: { ...a, finalizers: ['example.com/hold'] }, spec: { to: 'rome' } });
    const first = module.get(ParcelAdmission);
    await cluster.restartOperator(async () => {
      expect(await refusalOf(cluster.patch(Parcel, 'a', { spec: { to: 'oslo' } }))).toMatchObject({
        code: 500,
        message: expect.stringContaining('failed to call webhook: the operator is not running'),
      });
      await cluster.patch(Parcel, 'a', { metadata: { finalizers: null } });
      await cluster.create(Secret, { metadata: a });
      expect(await specOf(OldParcel)).toEqual({ address: 'rome', weight: 1000 });
    });
    first.validate = () => [{ message: 'It is the old one.' }];
    await cluster.patch(Parcel, 'a', { spec: { to: 'oslo' } });
    expect(rules.calls.at(-1)).toBe('validate UPDATE oslo');
  });

  it('reads, lists and patches in either version, and names an object that cannot be converted', async () => {
    await cluster.create(Parcel, { metadata: a, spec: { to: 'rome' } });
    expect(cluster.warnings).toEqual([]);
    await cluster.patch(OldParcel, 'a', [{ op: 'replace', path: '/spec/address', value: 'oslo' }]);
    await cluster.patch(OldParcel, 'a', { status: { courier: 'owl' } }, { subresource: 'status' });

    expect(await cluster.list(Parcel)).toMatchObject([
      { metadata: { generation: 2 }, spec: { to: 'oslo', grams: 1000 }, status: { carrier: 'owl' } },
    ]);
    expect((await cluster.list(OldParcel)).map(({ spec }) => spec)).toEqual([{ address: 'oslo', weight: 1000 }]);
    expect(cluster.warnings).toEqual(['Use v1.', 'Use v1.', 'Use v1.']);

    const lost = cluster.create(OldParcel, { metadata: { name: 'b' }, spec: { address: 'nowhere' } });
    expect(await refusalOf(lost)).toMatchObject({
      code: 500,
      message: expect.stringMatching(
        /conversion webhook for .* failed: Parcel .*\/b cannot be converted .*no such address/,
      ),
    });
  });

  it('watches in both versions at once', async () => {
    await cluster.create(OldParcel, { metadata: { ...a, labels: { ship: 'yes' } }, spec: { address: 'rome' } });
    await cluster.settle();
    await cluster.create(Parcel, { metadata: { name: 'b' }, spec: { to: 'oslo' } });
    await cluster.settle();
    expect([(await cluster.get(ConfigMap, 'a'))?.data?.to, rules.watched.sort()]).toEqual(['rome', ['oslo', 'rome']]);

    await cluster.delete(OldParcel, 'b');
    await cluster.settle();
    expect(rules.watched).toEqual(['rome']);
  });

  it('knows who owns a field under its other name', async () => {
    const labelled = { ...a, labels: { old: 'yes' } };
    await cluster.apply(OldParcel, { metadata: labelled, spec: { address: 'rome', weight: 5, remark: 'x' } });
    const other = { fieldManager: 'other' };
    expect(await refusalOf(cluster.apply(Parcel, { metadata: a, spec: { to: 'oslo' } }, other))).toMatchObject({
      code: 409,
      message: expect.stringContaining('conflict with "test": .spec.address'),
    });
    await cluster.apply(Parcel, { metadata: a, spec: { grams: 5 } }, other);

    // The first manager moves on to v1, and gives up the label, the remark and its share of the weight.
    const moved = await cluster.apply(Parcel, { metadata: a, spec: { to: 'bern' } });
    expect([moved.spec, moved.metadata.labels]).toEqual([{ to: 'bern', grams: 5 }, undefined]);

    const { metadata } = await cluster.patch(OldParcel, 'a', { spec: { weight: 6 } });
    expect(metadata.managedFields?.map(({ manager, fieldsV1 }) => [manager, fieldsV1])).toEqual([
      ['test', { 'f:spec': { 'f:to': {} } }],
      ['test', { 'f:spec': { 'f:weight': {} } }],
    ]);
  });

  it('removes what a webhook protects at close, and leaves no webhook behind', async () => {
    const kept = { metadata: { ...a, labels: { keep: '', first: '' } } };
    await cluster.create(ConfigMap, kept);
    expect((await refusalOf(cluster.delete(ConfigMap, 'a'))).message).toContain('it is to be kept');
    await module.close();

    module = await Test.createTestingModule({}).compile();
    cluster = await module.start({ ...options(), namespace });
    expect((await cluster.create(ConfigMap, kept)).data).toBeUndefined();
    expect(await cluster.delete(ConfigMap, 'a')).toBe(true);
  });
}
