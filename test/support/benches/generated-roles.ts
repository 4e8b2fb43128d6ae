import { expect } from '@jest/globals';
import { KubeConfig } from '@kubernetes/client-node';
import type { OperatorOptions } from 'kubewright';
import { isAllowed } from '../../../packages/core/src/runtime/rights/access-review.js';
import type { Install, Manifest } from '../../../packages/cli/src/generate/install.js';
import { rbacManifests, roleManifests } from '../../../packages/cli/src/generate/rbac.js';
import { serveOffline, rightsOf, type Right } from '../../../packages/core/src/internal.js';
import type { Class } from '../../../packages/core/src/api/class.js';
import type { Assembly } from '../../../packages/core/src/app/operator.js';
import { planApp } from '../../../packages/core/src/app/plan.js';
import { systemClock, type Clock } from '../../../packages/core/src/base/clock.js';
import { hasCode } from '../../../packages/core/src/base/errors.js';
import { apiVersionOf, groupOf, type KindNames } from '../../../packages/core/src/base/kinds.js';
import type { Api } from '../../../packages/core/src/cluster/client/api.js';
import { createHttpTransport } from '../../../packages/core/src/cluster/client/http-transport.js';
import { objectPath } from '../../../packages/core/src/cluster/client/paths.js';
import { createApi } from '../../../packages/core/src/cluster/client/rest-api.js';
import { onBench, type Bench } from './bench.js';
import { unique, type Cluster } from '../cluster.js';
import { eventually } from '../eventually.js';

/** Starts an app as a new ServiceAccount that has what `generate rbac` grants, and nothing else. */
export async function startUnderGeneratedRoles(
  bench: Bench,
  app: Class,
  { clock, ...given }: OperatorOptions & { clock?: Clock } = {},
): Promise<Assembly> {
  const options = { namespaces: [bench.namespace], env: {}, ...given };
  const { description } = planApp(app, options);
  const install = { name: unique('operator'), namespace: bench.namespace };
  const rights = rightsOf(description);
  await applyAll(bench.cluster, rbacManifests(description, install));
  await untilAllowed(bench.cluster, install, rights);

  const kubeConfig = await kubeConfigOf(bench.cluster, install, options.kubeConfig ?? bench.proxy.kubeConfig);
  const assembly = await bench.start(app, { ...options, kubeConfig, clock });
  const owners = description.controllers
    .map(({ names }) => names)
    .filter(({ plural }) => rights.some(({ resource }) => resource === `${plural}/finalizers`));
  await untilOwnersAreKnown(bench, owners);
  return assembly;
}

/** Applies as kubectl does with `--server-side`. */
export async function applyAll(
  cluster: Cluster,
  manifests: readonly Manifest[],
  { dryRun }: { dryRun?: boolean } = {},
): Promise<void> {
  for (const manifest of manifests) {
    const { apiVersion, kind, metadata } = manifest;
    const served = serveOffline({ group: groupOf(apiVersion), version: apiVersion.split('/').at(-1)!, kind });
    const path = `${objectPath(served, metadata)}?fieldManager=test-admin&force=true${dryRun ? '&dryRun=All' : ''}`;
    const { status, body } = await cluster.request('PATCH', path, manifest, 'application/apply-patch+yaml');
    if (status >= 300) throw new Error(`${kind} ${metadata.name} was refused: ${JSON.stringify(body)}`);
  }
}

export function userOf({ name, namespace }: Install): string {
  return `system:serviceaccount:${namespace}:${name}`;
}

/** `base`, with a token of the ServiceAccount in place of its user. */
export async function kubeConfigOf(
  cluster: Cluster,
  { name, namespace }: Install,
  base: KubeConfig,
): Promise<KubeConfig> {
  const path = `/api/v1/namespaces/${namespace}/serviceaccounts/${name}/token`;
  const { body } = await cluster.request<{ status: { token: string } }>('POST', path, { spec: {} });
  const kubeConfig = new KubeConfig();
  kubeConfig.loadFromClusterAndUser(base.getCurrentCluster()!, { name, token: body.status.token });
  return kubeConfig;
}

/** The authorizer learns of roles by a watch. */
export function untilAllowed(cluster: Cluster, install: Install, rights: readonly Right[]): Promise<void> {
  const oneOfEachRole = [...new Map(rights.map((right) => [right.namespace, right])).values()];
  return asAccount(cluster, install, (api) =>
    eventually(async () => {
      const answers = await Promise.all(oneOfEachRole.map((right) => isAllowed(api, right)));
      if (answers.includes(false)) throw new Error('The roles are not in force');
    }),
  );
}

/** OwnerReferencesPermissionEnforcement keeps discovery's answer for 30 s, and refuses an owner of a newer kind. */
async function untilOwnersAreKnown({ cluster, namespace }: Bench, owners: readonly KindNames[]): Promise<void> {
  if (owners.length === 0) return;
  const prober = { name: 'prober', namespace };
  const rights = ['create', 'delete'].map((verb) => ({ verb, group: '', resource: 'configmaps', namespace }));
  await applyAll(cluster, roleManifests(rights, prober));
  const path = `/api/v1/namespaces/${namespace}/configmaps?dryRun=All`;
  for (const owner of owners) {
    const reference = {
      apiVersion: apiVersionOf(owner),
      kind: owner.kind,
      name: 'a',
      uid: 'a',
      blockOwnerDeletion: true,
    };
    const body = { metadata: { name: 'probe', ownerReferences: [reference] } };
    await asAccount(cluster, prober, (api) =>
      eventually(
        async () => {
          const answer = await api.request({ method: 'POST', path, body }).catch((error: unknown) => error);
          if (hasCode(answer, 403) && answer.message.includes("you can't set finalizers on")) return;
          throw new Error('The server does not enforce the rights of owner references', { cause: answer });
        },
        { timeout: 45_000, interval: 200 },
      ),
    );
  }
}

export async function asAccount<T>(cluster: Cluster, install: Install, work: (api: Api) => Promise<T>): Promise<T> {
  const transport = createHttpTransport({
    kubeConfig: cluster.kubeConfig,
    env: {},
    overrides: { as: userOf(install) },
  });
  return work(createApi({ transport, clock: systemClock })).finally(() => transport.close());
}

/** The operators' requests that were forbidden. Retries could otherwise hide a missing right, and Events always would. */
export function forbiddenRequests({ proxy }: Bench): string[] {
  return proxy.requests.filter(({ status }) => status === 403).map(({ method, path }) => `${method} ${path}`);
}

/** As `onBench`, and the test fails if the server has forbidden an operator anything. */
export function onStrictBench(test: (bench: Bench) => Promise<void>): () => Promise<void> {
  return onBench(async (bench) => {
    await test(bench);
    expect(forbiddenRequests(bench)).toEqual([]);
  });
}
