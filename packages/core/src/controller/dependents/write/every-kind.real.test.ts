import { once } from 'node:events';
import { createServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, it } from '@jest/globals';
import { isAvailable, resourceType, type KubeObject, type ResourceType } from 'kubewright';
import * as kinds from 'kubewright/kinds';
import { startControlPlane, type ControlPlane } from 'kubewright/testing';
import { openBench, type Bench } from '../../../../../../test/support/benches/bench.js';
import { createAuthority } from '../../../../../../test/support/fixtures/certificates.js';
import { clusterOf } from '../../../../../../test/support/cluster.js';
import { controller, dependent } from '../../../../../../test/support/fixtures/declare.js';
import { begin, dependentWrites, respec, settled } from '../../../../../../test/support/fixtures/dependents.js';
import { eventually } from '../../../../../../test/support/eventually.js';
import { servedRealisticObjects } from '../../../../../../test/support/fixtures/realistic-objects.js';
import { thirdPartyStack, type Manifest } from '../../../../../../test/support/fixtures/third-party-stack.js';
import { Widget } from '../../../../../../test/support/fixtures/widgets.js';
import type { Class } from '../../../api/class.js';
import { fromPointer, type JsonObject } from '../../../base/json.js';
import { apiVersionOf, type KindNames } from '../../../base/kinds.js';

type AnyType = ResourceType<KubeObject, unknown>;

// A server of their own, since an APIService that nothing serves breaks discovery for all.
let controlPlane: ControlPlane;
let bench: Bench;
beforeAll(async () => void (controlPlane = await startControlPlane()));
afterAll(() => controlPlane.stop());
beforeEach(async () => void (bench = await openBench(clusterOf(controlPlane))));
afterEach(() => bench.close());

/** One dependent for each object, each after the one before. */
function chain(objects: { type: AnyType; object: object }[], match = {}): Class {
  const dependents: Class<{ desired(): unknown }>[] = [];
  for (const [index, { type, object }] of objects.entries()) {
    const isReady = (actual: KubeObject): boolean => type !== kinds.CustomResourceDefinition || isAvailable(actual);
    const options = { name: `d${index}`, resource: type, match, dependsOn: dependents.slice(-1) };
    dependents.push(dependent(options, { desired: () => object, isReady }) as never);
  }
  return controller({ dependents });
}

async function pokeRestartPoke(app: Class, options: Parameters<Bench['start']>[1] = {}): Promise<void> {
  await bench.poke('a');
  await bench.stop();
  await bench.start([app], options);
  await bench.poke('a');
}

describe('an object that admission rewrites', () => {
  it('is written once, and once more after a restart, yet its hand edit is repaired', async () => {
    const authority = await createAuthority();
    const server = createServer(await authority.issue({ name: 'webhook', ip: '127.0.0.1' }), (request, response) => {
      void json(request).then((review) => {
        const { uid, object } = (review as { request: { uid: string; object: { data: { word: string } } } }).request;
        const patch = btoa(
          JSON.stringify([{ op: 'add', path: '/data/word', value: btoa(atob(object.data.word).toUpperCase()) }]),
        );
        response.setHeader('content-type', 'application/json');
        response.end(
          JSON.stringify({
            ...(review as object),
            request: undefined,
            response: { uid, allowed: true, patchType: 'JSONPatch', patch },
          }),
        );
      });
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    try {
      const webhook = {
        name: 'shout.example.com',
        admissionReviewVersions: ['v1'],
        sideEffects: 'None',
        clientConfig: {
          url: `https://127.0.0.1:${(server.address() as AddressInfo).port}`,
          caBundle: btoa(authority.cert),
        },
        namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': bench.namespace } },
        rules: [{ apiGroups: [''], apiVersions: ['v1'], operations: ['CREATE', 'UPDATE'], resources: ['secrets'] }],
      };
      await bench.client.create(kinds.MutatingWebhookConfiguration, {
        metadata: { name: 'shout' },
        webhooks: [webhook],
      });
      const quiet = { stringData: { word: 'quiet' } };
      await eventually(async () =>
        expect(
          (await bench.client.create(kinds.Secret, { metadata: { generateName: 'probe' }, ...quiet })).data,
        ).toEqual({ word: btoa('QUIET') }),
      );
      const app = chain([{ type: kinds.Secret, object: quiet }]);

      await begin(bench, app);
      await pokeRestartPoke(app);
      expect(dependentWrites(bench)).toHaveLength(2);
      await bench.client.patch(kinds.Secret, 'a', { stringData: { word: 'edited' } });
      await bench.idle();

      expect((await bench.get('a', kinds.Secret)).data).toEqual({ word: btoa('QUIET') });
    } finally {
      server.close().closeAllConnections();
    }
  });
});

describe('the default PriorityClass', () => {
  it("is replaced by 'recreate', though there can be only one default", async () => {
    const priority = dependent(
      { name: 'priority', resource: kinds.PriorityClass, onImmutableChange: 'recreate' },
      { desired: ({ spec }) => ({ value: spec.size, globalDefault: true }) },
    );
    await begin(bench, controller({ dependents: [priority] }));

    await respec(bench, { size: 2 });

    expect(await bench.get('a', kinds.PriorityClass)).toMatchObject({ value: 2, globalDefault: true });
    await bench.client.delete(Widget, 'a');
    await bench.gone('a', kinds.PriorityClass);
  });
});

describe('a third-party stack', () => {
  const Scraper = resourceType({ group: 'addon.example.com', version: 'v1', kind: 'Scraper' });
  const builtIn = Object.values(kinds) as (AnyType & KindNames)[];
  const typeOf = ({ apiVersion, kind }: Manifest): AnyType =>
    builtIn.find((type) => type.kind === kind && apiVersionOf(type) === apiVersion) ?? Scraper;

  it('is installed with its CRD and custom resource in one write each, lives with its controllers, and is removed', async () => {
    const stack = thirdPartyStack().map((object) => ({ type: typeOf(object), object }));
    const everywhere = { namespaces: undefined, controllers: { widget: { labelSelector: 'stack' } } };
    const app = chain(stack);
    await bench.start([app], everywhere);

    await bench.create('a', {}, { labels: { stack: 'yes' } });
    await settled(bench);
    const rules = [{ apiGroups: [''], resources: ['pods'], verbs: ['get'] }];
    await bench
      .clientAs('clusterrole-aggregation-controller')
      .apply(kinds.ClusterRole, { metadata: { name: 'addon:all' }, rules }, { force: true });
    await pokeRestartPoke(chain(stack, { valuesEquality: true, labelsAndAnnotationsEquality: true }), everywhere);
    await pokeRestartPoke(app, everywhere);
    const injector = bench.clientAs('injector');
    const caBundle = btoa((await createAuthority()).cert);
    await injector.patch(kinds.ValidatingWebhookConfiguration, 'addon', [
      { op: 'add', path: '/webhooks/0/clientConfig/caBundle', value: caBundle },
    ]);
    await injector.patch(kinds.Secret, 'empty', { stringData: { key: 'generated' } }, { namespace: 'addon' });
    await bench.poke('a');

    expect(dependentWrites(bench).filter((write, index, all) => all.indexOf(write) !== index)).toEqual([]);
    expect(dependentWrites(bench)).toHaveLength(stack.length);
    expect(bench.logged('error')).toEqual([]);

    await bench.client.patch(Scraper, 'main', [{ op: 'add', path: '/spec/endpoints/-', value: { path: '/more' } }], {
      namespace: 'addon',
    });
    await bench.client.patch(kinds.ClusterRole, 'addon:all', {
      aggregationRule: { clusterRoleSelectors: [{ matchLabels: { other: 'x' } }] },
    });
    await bench.idle();
    expect(await bench.client.get(Scraper, 'main', { namespace: 'addon' })).toHaveProperty('spec.endpoints', [
      { path: '/metrics', action: 'replace' },
    ]);
    expect(await bench.get('addon:all', kinds.ClusterRole)).toMatchObject({
      rules,
      aggregationRule: { clusterRoleSelectors: [{ matchLabels: { 'aggregate-to-addon': 'true' } }] },
    });

    await bench.client.delete(Widget, 'a');
    await eventually(async () =>
      expect((await bench.get('addon', kinds.Namespace)).metadata.deletionTimestamp).toBeDefined(),
    );
    expect(await bench.client.get(kinds.CustomResourceDefinition, 'scrapers.addon.example.com')).toBeUndefined();
    expect(await bench.client.get(kinds.ClusterRole, 'addon:all')).toBeUndefined();
  });
});

describe('a realistic object of every kind', () => {
  it('is written once across pokes and a restart, and its hand edit is repaired', async () => {
    const samples = servedRealisticObjects({ namespace: bench.namespace, name: 'sample' });
    const app = chain(samples);
    const written = (): string[] =>
      bench.proxy.writes
        .map(({ path }) => path)
        .filter((path) => !path.includes('/widgets/'))
        .sort();
    const urls = samples.map(({ url }) => url).sort();
    const editedValues = (): Promise<unknown[]> =>
      Promise.all(
        samples.map(async ({ url, editedPath }) =>
          fromPointer(editedPath).reduce<unknown>(
            (value, key) => (value as JsonObject)[key],
            (await bench.cluster.request('GET', url)).body,
          ),
        ),
      );

    await begin(bench, app);
    await pokeRestartPoke(app);
    expect(written()).toEqual(urls);

    const before = await editedValues();
    bench.proxy.clear();
    for (const { url, edit } of samples) expect((await bench.cluster.request('PATCH', url, edit)).status).toBe(200);
    await bench.idle();

    expect(await editedValues()).toEqual(before);
    expect(written()).toEqual(urls);
  }, 120_000);
});
