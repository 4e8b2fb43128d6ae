import { beforeAll, describe, expect, it } from '@jest/globals';
import { sharedCluster, unique } from '../../../../test/support/cluster.js';
import type { MatchOptions } from '../api/dependent.js';
import { deepFreeze, type JsonObject } from '../base/json.js';
import { schemaFacts, type FieldFacts } from '../schema/field-facts.js';
import { matchWith, removableExtras, uncoveredPaths, withLiveIgnored } from './index.js';

const cluster = sharedCluster();
const equality = { valuesEquality: true, labelsAndAnnotationsEquality: true };
let namespace: string;
beforeAll(async () => {
  namespace = await cluster.createNamespace();
});

/** Applies an object, and returns the means to damage it and to ask about it. */
async function applied(
  apiVersion: string,
  kind: string,
  body: JsonObject,
  options: MatchOptions & { facts?: FieldFacts } = {},
) {
  const name = unique('subject');
  const scope = kind === 'ClusterRole' ? '' : `/namespaces/${namespace}`;
  const url = `/${apiVersion === 'v1' ? 'api' : 'apis'}/${apiVersion}${scope}/${kind.toLowerCase()}s/${name}`;
  const whole = (part: JsonObject) =>
    deepFreeze({ apiVersion, kind, ...part, metadata: { name, ...(part.metadata as object) } });
  const desired = whole(body);
  const policy = { fieldManager: 'ours', ...options };
  let live: JsonObject = {};
  const send = async (query: string, patch: object, contentType?: string) => {
    const answer = await cluster.request('PATCH', `${url}?fieldManager=${query}`, patch, contentType);
    if (answer.status >= 300) throw new Error(JSON.stringify(answer.body));
    return (live = deepFreeze(answer.body));
  };
  const apply = (manager: string, object: object) =>
    send(`${manager}&force=true`, object, 'application/apply-patch+yaml');
  await apply('ours', desired);
  return {
    patch: (patch: object, manager = 'human') => send(manager, patch),
    applyAs: (manager: string, part: JsonObject) => apply(manager, whole(part)),
    update: (part: JsonObject) => apply('ours', withLiveIgnored(whole(part), live, policy)),
    body: () => withLiveIgnored(desired, live, policy) as JsonObject,
    differences: () => matchWith(desired, live, { ignorePaths: options.ignorePaths }, options.facts).differences,
    uncovered: () => uncoveredPaths(desired, live, policy).map(({ path }) => path),
    extras: () => removableExtras(desired, live, policy),
  };
}

const deployment = (containers: object[], spec: object = {}, pod: object = {}) => ({
  spec: {
    ...spec,
    selector: { matchLabels: { app: 'a' } },
    template: { metadata: { creationTimestamp: null, labels: { app: 'a' } }, spec: { containers, ...pod } },
  },
});
const web = { name: 'web', image: 'web:1' };
const rule = { apiGroups: [''], resources: ['pods'], verbs: ['get'] };
const RBAC = 'rbac.authorization.k8s.io/v1';
const POD = '/spec/template/spec';
const add = (path: string, value: unknown) => ({ op: 'add', path, value });

describe('uncoveredPaths', () => {
  it.each([[[rule]], [[]]])('sees a rule added to %j, which the values allow', async (rules) => {
    const role = await applied(RBAC, 'Role', { rules });
    expect(role.uncovered()).toEqual([]);
    await role.patch({ rules: [...rules, { ...rule, verbs: ['delete'] }] });
    expect([role.differences(), role.uncovered()]).toEqual([[], ['/rules']]);
  });

  it('leaves the rules of an aggregated role to the control plane', async () => {
    const aggregationRule = { clusterRoleSelectors: [{ matchLabels: { none: 'none' } }] };
    const role = await applied(RBAC, 'ClusterRole', { aggregationRule, rules: [] }, equality);
    await role.applyAs('clusterrole-aggregation-controller', { rules: [rule] });
    expect([role.uncovered(), role.extras(), role.body().rules]).toEqual([[], [], undefined]);
  });

  it('sees a removed false', async () => {
    const subject = await applied(
      'apps/v1',
      'Deployment',
      deployment([{ ...web, securityContext: { allowPrivilegeEscalation: false } }]),
    );
    await subject.patch([{ op: 'remove', path: `${POD}/containers/0/securityContext` }]);
    expect(subject.uncovered()).toEqual([`${POD}/containers/0/securityContext/allowPrivilegeEscalation`]);
  });

  it('sees a later env var that overrides ours by repeating its name', async () => {
    const subject = await applied('apps/v1', 'Deployment', deployment([{ ...web, env: [{ name: 'A', value: '1' }] }]));
    await subject.patch([add(`${POD}/containers/0/env/-`, { name: 'A', value: '2' })]);
    expect(subject.uncovered()).toEqual([`${POD}/containers/0/env/0`]);
    expect(await subject.update(deployment([{ ...web, env: [{ name: 'A', value: '1' }] }]))).toMatchObject({
      spec: { template: { spec: { containers: [{ env: [{ name: 'A', value: '1' }] }] } } },
    });
    expect(subject.uncovered()).toEqual([]);
  });

  it('is quiet when others fill what we left null or empty, or prepend an item', async () => {
    const subject = await applied(
      'apps/v1',
      'Deployment',
      deployment([{ ...web, env: [], resources: { limits: {} } }], { replicas: null }),
    );
    await subject.patch([
      add('/spec/replicas', 4),
      add(`${POD}/containers/0/env`, [{ name: 'A' }]),
      add(`${POD}/containers/0/resources/limits`, { cpu: '1' }),
      add(`${POD}/containers/0`, { name: 'proxy', image: 'proxy:1' }),
    ]);
    expect([subject.differences(), subject.uncovered()]).toEqual([[], []]);
  });

  it("gives none of a Secret's values", () => {
    const secret = { apiVersion: 'v1', kind: 'Secret', data: { a: 'eA==' } };
    expect(uncoveredPaths(secret, secret, { fieldManager: 'ours' })).toStrictEqual([{ path: '/data/a' }]);
  });
});

describe('withLiveIgnored', () => {
  it('sends the live value while we own it, and nothing once an autoscaler does', async () => {
    const subject = await applied('apps/v1', 'Deployment', deployment([web], { replicas: 2 }), {
      ignorePaths: ['/spec/replicas'],
    });
    expect(await subject.update(deployment([web], { replicas: 3 }))).toHaveProperty('spec.replicas', 2);
    await subject.patch({ spec: { replicas: 4 } });
    expect(subject.body()).not.toHaveProperty('spec.replicas');
    expect(subject.uncovered()).toEqual([]);
    expect(await subject.update(deployment([{ ...web, image: 'web:2' }], { replicas: 3 }))).toHaveProperty(
      'spec.replicas',
      4,
    );
  });

  it('pairs items by key, and writes a new item whole', async () => {
    const subject = await applied('apps/v1', 'Deployment', deployment([web]), {
      ignorePaths: [`${POD}/containers/*/image`],
    });
    const containers = [
      { name: 'new', image: 'new:1' },
      { ...web, image: 'web:2' },
    ];
    expect(await subject.update(deployment(containers))).toMatchObject({
      spec: { template: { spec: { containers: [{ image: 'new:1' }, { image: 'web:1' }] } } },
    });
  });

  it("keeps another's value inside an atomic list, and still sees other changes to it", async () => {
    const role = await applied(RBAC, 'Role', { rules: [rule] }, { ignorePaths: ['/rules/*/resourceNames'] });
    await role.patch([add('/rules/0/resourceNames', ['theirs'])]);
    expect([role.uncovered(), role.body().rules]).toEqual([[], [{ ...rule, resourceNames: ['theirs'] }]]);
    await role.patch([add('/rules/0/verbs/-', 'delete')]);
    expect(role.uncovered()).toEqual(['/rules']);
  });

  it('leaves out an annotation that somebody took, and sends no empty map', async () => {
    const metadata = { annotations: { at: '1' } };
    const subject = await applied('v1', 'ConfigMap', { metadata }, { ignorePaths: ['/metadata/annotations/at'] });
    expect(subject.body().metadata).toMatchObject(metadata);
    await subject.patch({ metadata: { annotations: { at: '2' } } });
    expect(Object.keys(subject.body().metadata as object)).toEqual(['name']);
  });
});

describe('removableExtras', () => {
  it('lists what others added, in an order that can be patched, and spares the rest', async () => {
    const subject = await applied('apps/v1', 'Deployment', deployment([web]), {
      ...equality,
      ignorePaths: ['/metadata/labels/kept'],
    });
    await subject.patch({ metadata: { annotations: { revision: '1' } } }, 'kube-controller-manager');
    await subject.patch([
      add('/metadata/labels', { extra: '', kept: '', 'kubewright.io/controller': 'x' }),
      add('/spec/revisionHistoryLimit', 2),
      add(`${POD}/securityContext/runAsUser`, 1),
      add(`${POD}/containers/0/livenessProbe`, { httpGet: { port: 80 } }),
      add(`${POD}/containers/0`, { name: 'first', image: 'a' }),
      add(`${POD}/containers/-`, { name: 'last', image: 'a' }),
    ]);
    expect(subject.extras()).toEqual([
      '/spec/revisionHistoryLimit',
      `${POD}/securityContext/runAsUser`,
      `${POD}/containers/2`,
      `${POD}/containers/1/livenessProbe`,
      `${POD}/containers/0`,
      '/metadata/labels/extra',
    ]);
    const live = await subject.patch(
      subject.extras().map((path) => ({ op: 'remove', path })),
      'ours',
    );
    expect(live).toMatchObject({ spec: { revisionHistoryLimit: 10, template: { spec: { containers: [web] } } } });
    expect([subject.extras(), subject.uncovered()]).toEqual([[], []]);
  });

  it.each([
    [{}, []],
    [{ valuesEquality: true }, ['/data/extra']],
    [{ labelsAndAnnotationsEquality: true }, ['/metadata/labels/extra']],
  ])('with %j lists %j', async (options, expected) => {
    const subject = await applied('v1', 'ConfigMap', { data: { a: '1' } }, options);
    await subject.patch({ metadata: { labels: { extra: '' } }, data: { extra: '' } });
    expect(subject.extras()).toEqual(expected);
  });
});

describe('a custom kind', () => {
  const group = `${unique('match')}.example.com`;
  const text = { type: 'string' };
  const port = {
    type: 'object',
    required: ['port'],
    properties: { port: { type: 'integer' }, protocol: { ...text, default: 'TCP' }, name: text },
  };
  const properties = {
    ports: {
      type: 'array',
      items: port,
      'x-kubernetes-list-type': 'map',
      'x-kubernetes-list-map-keys': ['port', 'protocol'],
    },
    tags: { type: 'array', items: text, 'x-kubernetes-list-type': 'set' },
    steps: { type: 'array', items: text },
    selector: { type: 'object', additionalProperties: text, 'x-kubernetes-map-type': 'atomic' },
    free: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true },
    size: { type: 'integer', default: 1 },
  };
  const openAPIV3Schema = { type: 'object', properties: { spec: { type: 'object', properties } } };
  const ports = [
    { port: 53, name: 'tcp' },
    { port: 53, protocol: 'UDP' },
  ];
  const spec = { ports, tags: ['a'], steps: [], selector: { a: '1' }, free: { on: false, none: {}, list: [{ a: 1 }] } };
  const ways = [
    { way: 'its schema', facts: schemaFacts(openAPIV3Schema) },
    { way: 'managedFields alone', facts: undefined },
  ];
  beforeAll(() =>
    cluster.installCrd({
      metadata: { name: `gadgets.${group}` },
      spec: {
        group,
        scope: 'Namespaced',
        names: { kind: 'Gadget', plural: 'gadgets' },
        versions: [{ name: 'v1', served: true, storage: true, schema: { openAPIV3Schema } }],
      },
    }),
  );

  it.each(ways)('has its keyed lists, sets and atomic values understood from $way', async ({ facts }) => {
    const gadget = await applied(`${group}/v1`, 'Gadget', { spec }, { ...equality, facts });
    expect([gadget.differences(), gadget.uncovered(), gadget.extras()]).toEqual([[], [], []]);

    await gadget.patch([add('/spec/ports/0', { port: 1 }), add('/spec/tags/0', 'z'), add('/spec/free/none/x', 1)]);
    expect([gadget.differences(), gadget.uncovered()]).toEqual([[], []]);
    expect(gadget.extras()).toEqual(['/spec/tags/0', '/spec/ports/0', '/spec/free/none/x']);

    await gadget.patch([add('/spec/steps/-', 'x'), add('/spec/selector/b', '2'), add('/spec/free/list/0/b', 2)]);
    expect([gadget.differences(), gadget.uncovered()]).toEqual([
      [],
      ['/spec/steps', '/spec/selector', '/spec/free/list'],
    ]);
  });

  it.each(ways)('has an ignored path in an atomic map kept, going by $way', async ({ facts }) => {
    const gadget = await applied(`${group}/v1`, 'Gadget', { spec }, { facts, ignorePaths: ['/spec/selector/b'] });
    await gadget.patch([add('/spec/selector/b', '2')]);
    expect(gadget.uncovered()).toEqual([]);
    expect(await gadget.update({ spec })).toHaveProperty('spec.selector', { a: '1', b: '2' });
  });
});
