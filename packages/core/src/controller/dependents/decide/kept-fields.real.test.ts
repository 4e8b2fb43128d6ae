import { describe, expect, it } from '@jest/globals';
import type { KubeObject, ResourceType } from 'kubewright';
import * as kinds from 'kubewright/kinds';
import { onBench, type Bench } from '../../../../../../test/support/benches/bench.js';
import { controller, dependent } from '../../../../../../test/support/fixtures/declare.js';
import {
  begin,
  dependentWrites,
  respec,
  settled,
  workload,
} from '../../../../../../test/support/fixtures/dependents.js';
import { realisticObjects } from '../../../../../../test/support/fixtures/realistic-objects.js';
import type { Class } from '../../../api/class.js';
import { field } from '../../../base/json.js';

type AnyType = ResourceType<KubeObject, unknown>;

/** Its one dependent has the first spec at size 1, the second at size 2, and so on. */
function appOf(resource: AnyType, specs: object[], options: object = {}, name = 'a'): Class {
  const desired = ({ spec }: { spec: { size: number } }) => ({ metadata: { name }, spec: specs[spec.size - 1] });
  return controller({ dependents: [dependent({ name: 'it', resource, ...options }, { desired } as never)] });
}

async function restart(bench: Bench, app: Class): Promise<void> {
  await bench.stop();
  bench.proxy.clear();
  await bench.start([app]);
  await bench.poke('a');
}

const pod = (more: object) => ({ restartPolicy: 'Never', containers: [{ name: 'web', image: 'web:1' }], ...more });
const job = (more: object) => ({ template: { spec: pod(more) } });
const cronJob = (more: object) => ({ schedule: '0 3 * * *', jobTemplate: { spec: job(more) } });
const server = (more: object) => {
  const { selector, template } = workload([{}]);
  return { selector, template: { ...template, spec: { ...template.spec, ...more } } };
};
const service = (more: object) => ({ selector: { app: 'web' }, ports: [{ port: 80 }], ...more });
const claim = (more: object) => ({
  accessModes: ['ReadWriteOnce'],
  resources: { requests: { storage: '1Gi' } },
  ...more,
});
const named = { serviceAccountName: 'old' };
const egress = { podSelector: {}, egress: [{ ports: [{ port: 53 }] }] };
const ACCOUNT = 'template.spec.serviceAccountName';

describe('a field that the server would keep', () => {
  const going: [string, AnyType, object, object, string, unknown][] = [
    ["a Deployment's account", kinds.Deployment, server(named), server({}), ACCOUNT, undefined],
    [
      "a StatefulSet's account, set to ''",
      kinds.StatefulSet,
      server(named),
      server({ serviceAccountName: '' }),
      ACCOUNT,
      undefined,
    ],
    ["a CronJob's account", kinds.CronJob, cronJob(named), cronJob({}), `jobTemplate.spec.${ACCOUNT}`, undefined],
    ['an account under its alias', kinds.DaemonSet, server({ serviceAccount: 'old' }), server({}), ACCOUNT, undefined],
    [
      'an account that changes under its alias',
      kinds.Deployment,
      server({ serviceAccount: 'old' }),
      server({ serviceAccount: 'new' }),
      ACCOUNT,
      'new',
    ],
    [
      'an ipFamilyPolicy',
      kinds.Service,
      service({ ipFamilyPolicy: 'PreferDualStack' }),
      service({}),
      'ipFamilyPolicy',
      'SingleStack',
    ],
    [
      'the policy type of dropped egress rules',
      kinds.NetworkPolicy,
      egress,
      { podSelector: {} },
      'policyTypes',
      ['Ingress'],
    ],
    [
      'the policy types from before the egress rules',
      kinds.NetworkPolicy,
      { podSelector: {} },
      egress,
      'policyTypes',
      ['Ingress', 'Egress'],
    ],
  ];
  for (const [title, type, before, after, path, value] of going) {
    it.concurrent(
      `goes in one write, and stays away: ${title}`,
      onBench(async (bench) => {
        const app = appOf(type, [before, after]);
        await begin(bench, app);

        await respec(bench, { size: 2 });
        expect(dependentWrites(bench)).toHaveLength(2);
        await restart(bench, app);
        expect(dependentWrites(bench)).toEqual([]);
        await bench.client.patch(type, 'a', { metadata: { labels: { 'kubewright.io/controller': 'junk' } } });
        await bench.idle();

        expect(`spec.${path}`.split('.').reduce<unknown>(field, await bench.get('a', type))).toEqual(value);
        await settled(bench);
      }),
    );
  }

  const source = { kind: 'PersistentVolumeClaim', name: 'origin' };
  const request = realisticObjects({ namespace: 'none', name: 'none' }).find(
    ({ type }) => type === kinds.CertificateSigningRequest,
  )!.object.spec as object;
  const staying: [string, AnyType, object, object | undefined, string, recreatable: boolean][] = [
    ["a Job's account", kinds.Job, job(named), job({}), 'immutable', true],
    ["a Pod's account", kinds.Pod, pod(named), pod({}), 'may not change', true],
    ['clusterIP: None', kinds.Service, service({ clusterIP: 'None' }), service({}), '/spec/clusterIP', true],
    [
      "a signing request's lifetime",
      kinds.CertificateSigningRequest,
      { ...request, expirationSeconds: 900 },
      request,
      '/spec',
      true,
    ],
    [
      "a claim's dataSource",
      kinds.PersistentVolumeClaim,
      claim({ dataSource: source }),
      claim({}),
      '/spec/dataSource',
      false,
    ],
    [
      "a claim's class",
      kinds.PersistentVolumeClaim,
      claim({ storageClassName: 'fast' }),
      claim({}),
      'immutable',
      false,
    ],
    [
      "a Namespace's finalizer",
      kinds.Namespace,
      { finalizers: ['example.com/x'] },
      undefined,
      '/spec/finalizers',
      false,
    ],
  ];
  for (const [title, type, before, after, message, recreatable] of staying) {
    it.concurrent(
      `shows in Ready, also after a restart${recreatable ? ", until 'recreate' replaces the object" : ''}: ${title}`,
      onBench(async (bench) => {
        const name = `${bench.namespace}-kept`;
        const app = appOf(type, [before, after!], {}, name);
        await begin(bench, app);
        const { uid } = (await bench.get(name, type)).metadata;

        expect(await respec(bench, { size: 2 }, 'ReconcileFailed')).toContain(message);
        await restart(bench, app);
        expect(await settled(bench, 'ReconcileFailed')).toContain(message);
        if (!recreatable) return;

        await restart(bench, appOf(type, [before, after!], { onImmutableChange: 'recreate' }, name));
        await settled(bench);
        expect((await bench.get(name, type)).metadata.uid).not.toBe(uid);
      }),
    );
  }

  it.concurrent(
    'is no alarm where the server could have allocated the value',
    onBench(async (bench) => {
      const specs = [service({ type: 'NodePort' })];
      await begin(bench, appOf(kinds.Service, specs, { onImmutableChange: 'recreate' }));
      const created = await bench.get('a', kinds.Service);
      const { clusterIP, ipFamilies, ports } = created.spec!;
      specs.push(service({ type: 'NodePort', clusterIP, ipFamilies, ports }), specs[0]!);

      await respec(bench, { size: 2 });
      await respec(bench, { size: 3 });

      expect(await bench.get('a', kinds.Service)).toMatchObject({
        metadata: { uid: created.metadata.uid },
        spec: created.spec,
      });
    }),
  );

  it.concurrent(
    'stays where somebody else has set it',
    onBench(async (bench) => {
      await begin(bench, appOf(kinds.Deployment, [server({}), server({ hostname: 'web' })]));
      await bench.client.patch(kinds.Deployment, 'a', {
        spec: { template: { spec: { serviceAccountName: 'theirs' } } },
      });

      await respec(bench, { size: 2 });

      expect(await bench.get('a', kinds.Deployment)).toHaveProperty(`spec.${ACCOUNT}`, 'theirs');
    }),
  );
});
