import { expect, it } from '@jest/globals';
import { Informers } from 'kubewright';
import { Pod } from 'kubewright/kinds';
import { firstValueFrom } from 'rxjs';
import { rbacManifests } from '../../packages/cli/src/generate/rbac.js';
import { checkingRights, createHttpTransport, planApp, rightsOf } from '../../packages/core/src/internal.js';
import type { TransportRequest } from '../../packages/core/src/internal.js';
import { onBench } from '../support/benches/bench.js';
import { controller, moduleOf } from '../support/fixtures/declare.js';
import {
  applyAll,
  onStrictBench,
  startUnderGeneratedRoles,
  untilAllowed,
  userOf,
} from '../support/benches/generated-roles.js';

it(
  'lets an operator under its generated roles watch a kind in `watches`',
  onStrictBench(async (bench) => {
    const { operator } = await startUnderGeneratedRoles(
      bench,
      moduleOf({ controllers: [controller()], watches: [Pod] }),
    );
    const first = firstValueFrom(operator.get(Informers).events(Pod));

    const pod = { metadata: { name: 'a' }, spec: { containers: [{ name: 'main', image: 'none' }] } };
    await bench.cluster.request('POST', `/api/v1/namespaces/${bench.namespace}/pods`, pod);

    expect(await first).toMatchObject({ type: 'added', object: { metadata: { name: 'a' } } });
  }),
);

it(
  'reports a request if, and only if, the server refuses it under the generated roles',
  onBench(async ({ cluster, namespace }) => {
    const rbac = [
      { apiGroups: [''], resources: ['configmaps'], verbs: ['get', 'list', 'patch', 'create'], resourceNames: ['a'] },
      { apiGroups: [''], resources: ['secrets'], verbs: ['patch', 'delete'] },
      { apiGroups: ['apps'], resources: ['deployments/scale'], verbs: ['get'] },
    ];
    const app = moduleOf({ controllers: [controller({ rbac })], watches: [Pod] });
    const { description } = planApp(app, { namespaces: [namespace], env: {} });
    const install = { name: 'operator', namespace };
    await applyAll(cluster, rbacManifests(description, install));
    await untilAllowed(cluster, install, rightsOf(description));

    const core = `/api/v1/namespaces/${namespace}`;
    await cluster.request('POST', `${core}/secrets`, { metadata: { name: 'old' } });
    const get = (path: string): TransportRequest => ({ method: 'GET', path });
    const apply = (kind: string, name: string): TransportRequest => ({
      method: 'PATCH',
      path: `${core}/${kind.toLowerCase()}s/${name}?fieldManager=a&dryRun=All`,
      contentType: 'application/apply-patch+yaml',
      body: { apiVersion: 'v1', kind, metadata: { name } },
    });
    const review = { spec: { resourceAttributes: { verb: 'get', resource: 'pods' } } };
    const cases: [TransportRequest, 'allowed' | 'refused'][] = [
      [get('/apis/apps/v1'), 'allowed'],
      [get(`${core}/pods`), 'allowed'],
      [get(`${core}/pods/a`), 'refused'],
      [get('/api/v1/pods'), 'refused'],
      [get('/api/v1/namespaces/default/pods'), 'refused'],
      [get(core), 'refused'],
      [get(`${core}/configmaps/a`), 'allowed'],
      [get(`${core}/configmaps/b`), 'refused'],
      [get(`${core}/configmaps`), 'refused'],
      [get(`${core}/configmaps?fieldSelector=metadata.name%3Da`), 'allowed'],
      [get(`/apis/apps/v1/namespaces/${namespace}/deployments/a/scale`), 'allowed'],
      [get(`/apis/apps/v1/namespaces/${namespace}/deployments/a`), 'refused'],
      [apply('ConfigMap', 'a'), 'allowed'],
      [{ method: 'POST', path: `${core}/configmaps?dryRun=All`, body: { metadata: { name: 'a' } } }, 'refused'],
      [apply('Secret', 'old'), 'allowed'],
      [apply('Secret', 'new'), 'refused'],
      [{ method: 'DELETE', path: `${core}/secrets/absent` }, 'allowed'],
      [{ method: 'DELETE', path: `${core}/secrets?labelSelector=absent` }, 'refused'],
      [{ method: 'POST', path: '/apis/authorization.k8s.io/v1/selfsubjectaccessreviews', body: review }, 'allowed'],
    ];

    const access = { kubeConfig: cluster.kubeConfig, env: {} };
    const admin = createHttpTransport(access);
    const account = createHttpTransport({ ...access, overrides: { as: userOf(install) } });
    try {
      for (const [request, expected] of cases) {
        let predicted = 'allowed';
        await checkingRights(description, () => (predicted = 'refused'))(admin).send(request);
        const actual = (await account.send(request)).status === 403 ? 'refused' : 'allowed';
        expect([request.path, predicted, actual]).toEqual([request.path, expected, expected]);
      }
    } finally {
      admin.close();
      account.close();
    }
  }),
);
