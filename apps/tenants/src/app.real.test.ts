import { readFileSync } from 'node:fs';
import { beforeAll, describe, expect, it } from '@jest/globals';
import { parse } from 'yaml';
import type { Desired, OperatorOptions, WriteOf } from 'kubewright';
import { Namespace, ResourceQuota, RoleBinding } from 'kubewright/kinds';
import { installKind, type Bench } from '../../../test/support/benches/bench.js';
import { sharedCluster, unique } from '../../../test/support/cluster.js';
import { eventually } from '../../../test/support/eventually.js';
import { onStrictBench, startUnderGeneratedRoles } from '../../../test/support/benches/generated-roles.js';
import type { ProxiedRequest } from '../../../test/support/proxy/proxy-rules.js';
import { AppModule } from './app.module.js';
import { Tenant } from './tenant.js';

type Spec = WriteOf<typeof Tenant>['spec'];

const itWithCollector = sharedCluster().hasGarbageCollector ? it.concurrent : it.skip;

const PAST = '2001-01-01T00:00:00Z';

// One for each `Install`. They are made together, since the server may take 30 s to accept a new kind as an owner.
const groups = Array.from({ length: 7 }, () => `${unique('tenants')}.example.com`);
beforeAll(() => Promise.all(groups.map((group) => installKind(sharedCluster(), { ...Tenant, group }))));

/** One install of the app under a group of its own, and its tenant `acme`. */
class Install {
  readonly group = groups.pop()!;
  readonly namespace = unique('acme');
  readonly kind: typeof Tenant = { ...Tenant, group: this.group, plural: 'tenants' };

  constructor(private readonly bench: Bench) {}

  async start(options: OperatorOptions = {}): Promise<this> {
    const env = { TENANT_GROUP: this.group };
    await startUnderGeneratedRoles(this.bench, AppModule, { env, namespaces: undefined, ...options });
    return this;
  }

  create(spec: Partial<Spec>): Promise<Tenant> {
    const whole: Spec = { plan: 'trial', namespace: this.namespace, members: ['dev'], ...spec };
    return this.bench.client.create(this.kind, { metadata: { name: 'acme' }, spec: whole });
  }

  change(spec: Partial<Tenant['spec']>): Promise<Tenant> {
    return this.bench.client.patch(this.kind, 'acme', { spec });
  }

  /** Waits until the tenant is ready and has exactly this status and these objects. */
  async reaches(expected: { status: object; quotas: object; bindings: object }): Promise<void> {
    const { client } = this.bench;
    const { namespace } = this;
    await this.bench.ready('acme', 'Reconciled', this.kind);
    await eventually(async () => {
      const { conditions: _conditions, observedGeneration: _generation, ...status } = (await this.tenant()).status!;
      const quotas = await client.list(ResourceQuota, { namespace });
      const bindings = await client.list(RoleBinding, { namespace });
      expect({
        status,
        quotas: Object.fromEntries(quotas.map(({ metadata, spec }) => [metadata.name, spec?.hard])),
        bindings: Object.fromEntries(bindings.map((one) => [one.roleRef.name, one.subjects?.map(({ name }) => name)])),
      }).toEqual(expected);
    });
  }

  tenant(): Promise<Tenant> {
    return this.bench.get('acme', this.kind);
  }

  ownNamespace(): Promise<Namespace> {
    return this.bench.get(this.namespace, Namespace);
  }
}

const TRIAL = {
  status: { phase: 'Trial' },
  quotas: { plan: { 'requests.cpu': '2', 'requests.memory': '4Gi', 'services.loadbalancers': '0' } },
  bindings: { edit: ['dev'] },
};
const SUSPENDED = {
  ...TRIAL,
  status: { phase: 'Expired', suspended: true },
  quotas: { ...TRIAL.quotas, suspension: { pods: '0' } },
};
const PRODUCTION = {
  status: { phase: 'Production', billingAccount: expect.stringMatching(/^account-[-0-9a-f]{36}$/) },
  quotas: { plan: { 'requests.cpu': '16', 'requests.memory': '64Gi' } },
  bindings: { admin: ['dev'] },
};

describe('the tenants app', () => {
  it.concurrent(
    'serves two groups side by side, and neither install touches the namespace of the other',
    onStrictBench(async (bench) => {
      const [blue, green] = await Promise.all([new Install(bench).start(), new Install(bench).start()]);
      await Promise.all([blue.create({ plan: 'trial' }), green.create({ plan: 'production' })]);
      await Promise.all([blue.reaches(TRIAL), green.reaches(PRODUCTION)]);
      const before = await blue.ownNamespace();
      expect(before.metadata.ownerReferences).toMatchObject([{ apiVersion: `${blue.group}/v1`, name: 'acme' }]);

      const spec: Spec = { plan: 'trial', namespace: blue.namespace, members: ['rival'], trialEndsAt: PAST };
      await bench.client.create(green.kind, { metadata: { name: 'rival' }, spec });
      await bench.ready('rival', 'OwnershipConflict', green.kind);
      await bench.client.delete(green.kind, 'rival');
      await bench.gone('rival', green.kind);

      expect(await blue.ownNamespace()).toEqual(before);
      await blue.reaches(TRIAL);
    }),
  );

  it.concurrent(
    'keeps the Namespace through an upgrade and a downgrade, and writes nothing after a restart',
    onStrictBench(async (bench) => {
      const install = await new Install(bench).start();
      await install.create({});
      await install.reaches(TRIAL);
      const { uid } = (await install.ownNamespace()).metadata;

      for (const [plan, expected] of [
        ['production', PRODUCTION],
        ['trial', TRIAL],
      ] as const) {
        await install.change({ plan });
        await install.reaches(expected);
        const { metadata, status } = await install.ownNamespace();
        expect(metadata).toMatchObject({ uid, labels: { 'tenants.example.com/plan': plan } });
        expect(status?.phase).toBe('Active');
      }

      const finalizers = ['kubewright.io/tenant-trial', 'tenants.example.com/billing'];
      await eventually(async () => expect((await install.tenant()).metadata.finalizers?.sort()).toEqual(finalizers));
      await bench.stop();
      bench.proxy.clear();
      await install.start();
      await bench.poke('acme', install.kind);
      expect(bench.writes).toEqual([]);
    }),
  );

  it.concurrent(
    'suspends a trial when its time runs out, and lifts that when it is extended or upgraded',
    onStrictBench(async (bench) => {
      const install = await new Install(bench).start();
      await install.create({ trialEndsAt: new Date(Date.now() + 2000).toISOString() });
      await install.reaches(SUSPENDED);

      await install.change({ trialEndsAt: '2999-01-01T00:00:00+02:00' });
      await install.reaches(TRIAL);
      await install.change({ trialEndsAt: PAST });
      await install.reaches(SUSPENDED);
      await install.change({ plan: 'production' });
      await install.reaches(PRODUCTION);
    }),
  );

  it.concurrent(
    'ends in the same state when each controller loses its first responses about each object',
    onStrictBench(async (bench) => {
      const quickly = { retry: { initialDelay: 10, maxDelay: 50 } };
      const controllers = { 'tenant-trial': quickly, 'tenant-production': quickly, 'tenant-suspension': quickly };
      const install = await new Install(bench).start({ controllers });
      const seen: string[] = [];
      // More than one, since the client sends a write again by itself.
      const isEarly = ({ method, path, query }: ProxiedRequest): boolean => {
        const key = `${method} ${path} ${query.fieldManager}`;
        seen.push(key);
        return seen.filter((one) => one === key).length <= 3;
      };
      bench.proxy.loseResponse({ write: true, where: isEarly }, { times: Infinity });
      await install.create({ trialEndsAt: PAST });
      await install.reaches(SUSPENDED);
      const { uid } = (await install.ownNamespace()).metadata;

      await install.change({ plan: 'production' });

      await install.reaches(PRODUCTION);
      expect(await install.ownNamespace()).toMatchObject({ metadata: { uid }, status: { phase: 'Active' } });
      expect(bench.logged('error')).not.toEqual([]);
    }),
  );

  itWithCollector(
    'closes the account of a deleted tenant, deletes its Namespace and audits the deletion',
    onStrictBench(async (bench) => {
      const install = await new Install(bench).start();
      const { uid } = (await install.create({ plan: 'production' })).metadata;
      await install.reaches(PRODUCTION);

      await bench.client.delete(install.kind, 'acme');

      const audited = (): unknown[] => [...new Set(bench.logs.flatMap(({ audit }) => audit ?? []))];
      await eventually(() => expect(audited()).toEqual(['live', 'terminating', 'deleted']), { timeout: 45_000 });
      expect(await bench.client.get(Namespace, install.namespace)).toBeUndefined();
      expect(bench.logs.filter(({ message }) => message.includes('closed'))).toMatchObject([
        { account: `account-${uid}` },
      ]);
    }),
  );

  it.concurrent(
    'takes the sample, restores a deleted quota, unbinds the last member and refuses another namespace',
    onStrictBench(async (bench) => {
      const install = await new Install(bench).start();
      const sample = parse(readFileSync(new URL('../sample.yaml', import.meta.url), 'utf8')) as Desired<Tenant>;
      await install.create({ ...sample.spec, namespace: install.namespace });
      await install.reaches({ ...TRIAL, bindings: { edit: ['dev@acme.example'] } });

      await install.change({ members: [] });
      await install.reaches({ ...TRIAL, bindings: {} });
      await bench.client.delete(ResourceQuota, 'plan', { namespace: install.namespace });
      await install.reaches({ ...TRIAL, bindings: {} });

      await expect(install.change({ namespace: 'other' })).rejects.toThrow('the namespace cannot be changed');
    }),
  );
});
