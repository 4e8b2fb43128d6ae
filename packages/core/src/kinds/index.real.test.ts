import { expect, it } from '@jest/globals';
import { sharedCluster } from '../../../../test/support/cluster.js';
import { isServedKind } from '../../../../test/support/fixtures/realistic-objects.js';
import { apiVersionOf, type ServedKind } from '../base/kinds.js';
import * as kinds from './index.js';

interface Groups {
  groups: { versions: { groupVersion: string }[] }[];
}
interface Resources {
  resources: { name: string; kind: string; namespaced: boolean }[];
}

it('exports exactly the stable kinds that the server serves, with their plurals and scopes', async () => {
  const { request } = sharedCluster();
  const { groups } = (await request<Groups>('GET', '/apis')).body;
  const stable = groups
    .flatMap(({ versions }) => versions.map(({ groupVersion }) => groupVersion))
    // Another test installs a CRD under k8s.io. No built-in group has a hyphen.
    .filter((apiVersion) => !apiVersion.includes('-'))
    .filter((apiVersion) => /^([^.]+|.+\.k8s\.io)\/v\d+$/.test(apiVersion));
  const served = await Promise.all(
    ['v1', ...stable].map(async (apiVersion) => {
      const { body } = await request<Resources>('GET', apiVersion === 'v1' ? '/api/v1' : `/apis/${apiVersion}`);
      return body.resources
        .filter(({ name }) => !name.includes('/'))
        .map(({ name, kind, namespaced }) => `${apiVersion} ${kind} ${name} ${namespaced ? 'Namespaced' : 'Cluster'}`);
    }),
  );
  const exported = (Object.values(kinds) as ServedKind[])
    .filter(isServedKind)
    .map((type) => `${apiVersionOf(type)} ${type.kind} ${type.plural} ${type.scope}`);
  expect(exported.sort()).toEqual(served.flat().sort());
});
