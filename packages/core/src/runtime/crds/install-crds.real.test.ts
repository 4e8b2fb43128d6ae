import { afterEach, beforeEach, describe, expect, it } from '@jest/globals';
import { z } from 'zod';
import { sharedCluster, unique, type Answer } from '../../../../../test/support/cluster.js';
import { eventually } from '../../../../../test/support/eventually.js';
import { startProxy, type ApiProxy } from '../../../../../test/support/proxy/proxy.js';
import { systemClock as clock } from '../../base/clock.js';
import type { JsonObject } from '../../base/json.js';
import { createHttpTransport } from '../../cluster/client/http-transport.js';
import { createApi } from '../../cluster/client/rest-api.js';
import type { Transport } from '../../cluster/client/transport.js';
import type { AppDescription } from '../../description/description.js';
import { buildCrd } from '../../schema/crd.js';
import { defineResource, schemaOf, type ResourceDefinition } from '../../schema/define-resource.js';
import { installCrds, type InstallCrdsOptions } from './install-crds.js';

const CRDS = '/apis/apiextensions.k8s.io/v1/customresourcedefinitions';
const cluster = sharedCluster();
const older = z.object({ a: z.int() });
const newer = older.extend({ b: z.string().optional() });

let proxy: ApiProxy;
let transport: Transport;
let group: string;
let warnings: string[];

beforeEach(async () => {
  proxy = await startProxy(cluster);
  transport = createHttpTransport({ kubeConfig: proxy.kubeConfig, env: {} });
  group = `${unique('crds')}.example.com`;
  warnings = [];
});

afterEach(async () => {
  transport.close();
  await proxy.stop();
});

function install(definition: Partial<ResourceDefinition<z.ZodType, z.ZodType>> = {}): Promise<void> {
  const type = defineResource({ group, version: 'v1', kind: 'Widget', spec: older, ...definition });
  const description = { controllers: [{ names: type, type, dependents: [], reads: [] }], finalizers: [] };
  const logger = { info: () => undefined, warn: (line: string) => warnings.push(line) };
  return installCrds({
    description: description as unknown as AppDescription,
    api: createApi({ transport, clock }),
    clock,
    logger: logger as unknown as InstallCrdsOptions['logger'],
  });
}

const pathOf = (plural = 'widgets'): string => `/apis/${group}/v1/namespaces/default/${plural}`;

function apply(fields: JsonObject, subresource = ''): Promise<Answer> {
  const object = { apiVersion: `${group}/v1`, kind: 'Widget', metadata: { name: 'one' }, ...fields };
  return cluster.request(
    'PATCH',
    `${pathOf()}/one${subresource}?fieldManager=test`,
    object,
    'application/apply-patch+yaml',
  );
}

describe('installCrds', () => {
  it('serves free-form objects and integers or strings, which read back whole', async () => {
    const amount = z.int().or(z.string());
    await install({
      spec: z.object({ config: z.looseObject({}), surge: amount, port: amount }),
      status: z.object({ results: z.array(z.record(z.string(), z.unknown())) }),
    });
    const spec = { config: { deep: { list: [1, { a: null }] } }, surge: '25%', port: 80 };
    const status = { results: [{ a: { b: [true] } }, {}] };
    await apply({ spec });
    await apply({ status }, '/status');
    const { body } = await cluster.request('GET', `${pathOf()}/one`);
    expect([body.spec, body.status]).toEqual([spec, status]);
  });

  it('serves a kind at once under its derived or its given plural', async () => {
    await install({ kind: 'ModelFamily' });
    expect((await cluster.request('GET', pathOf('modelfamilies'))).body.kind).toBe('ModelFamilyList');
    await install({ kind: 'Gadget', plural: 'gadgetry' });
    expect((await cluster.request('GET', pathOf('gadgetry'))).body.kind).toBe('GadgetList');
  });

  it('serves scale, short names and categories, and writes nothing on a restart', async () => {
    const definition = {
      shortNames: ['wg'],
      categories: ['toys'],
      status: z.object({ a: z.int() }),
      printerColumns: [{ name: 'A', jsonPath: '.spec.a', priority: 0, description: '' }],
      scale: { specReplicasPath: '.spec.a', statusReplicasPath: '.status.a' },
    };
    await install(definition);
    expect(proxy.writes.map(({ method, query }) => [method, query.fieldManager])).toEqual([
      ['POST', 'kubewright'],
      ['PUT', 'kubewright'],
    ]);
    await apply({ spec: { a: 3 } });
    expect((await cluster.request('GET', `${pathOf()}/one/scale`)).body.spec).toEqual({ replicas: 3 });
    expect((await cluster.request('GET', `/apis/${group}/v1`)).body.resources).toContainEqual(
      expect.objectContaining({ shortNames: ['wg'], categories: ['toys'] }),
    );

    proxy.clear();
    await install(definition);
    expect([proxy.writes, warnings]).toEqual([[], []]);
  });

  it('serves selectable fields', async () => {
    await install({ selectableFields: ['.spec.a'] });
    await apply({ spec: { a: 3 } });
    const found = async (value: number): Promise<unknown> =>
      (await cluster.request('GET', `${pathOf()}?fieldSelector=spec.a=${value}`)).body.items;
    expect(await found(3)).toHaveLength(1);
    expect(await found(4)).toEqual([]);
  });

  it("sets the CRD's labels and annotations, which a group under k8s.io needs, and keeps those of others", async () => {
    group = `${unique('crds')}.k8s.io`;
    await expect(install()).rejects.toThrow('api-approved.kubernetes.io');
    const annotations = { 'api-approved.kubernetes.io': 'unapproved, a test' };
    await install({ metadata: { annotations, labels: { tier: 'a' } } });
    const crd = `${CRDS}/widgets.${group}`;
    await cluster.request('PATCH', crd, { metadata: { labels: { team: 'x' } } });
    await install({ metadata: { annotations, labels: { tier: 'b' } } });
    expect((await cluster.request('GET', crd)).body.metadata).toMatchObject({
      annotations,
      labels: { tier: 'b', team: 'x' },
    });
  });

  it("installs a newer operator's field, and keeps its values when the older operator starts again", async () => {
    await install({ spec: older });
    await install({ spec: newer });
    await eventually(async () => expect((await apply({ spec: { a: 1, b: 'kept' } })).status).toBe(201));
    proxy.clear();

    await install({ spec: older });
    await apply({ status: { observedGeneration: 1 } }, '/status');
    expect(warnings).toEqual([expect.stringContaining('would remove spec.b')]);
    expect(proxy.writes).toEqual([]);
    expect((await cluster.request('GET', `${pathOf()}/one`)).body.spec).toEqual({ a: 1, b: 'kept' });
  });

  it('warns once of each guard that an update loses, and of what may invalidate stored objects', async () => {
    const guarded = z
      .object({ a: z.int().max(9).default(1) })
      .meta({ 'x-kubernetes-validations': [{ rule: 'self.a != 7' }] });
    const scale = { specReplicasPath: '.spec.a', statusReplicasPath: '.status.a' };
    const status = z.object({ a: z.int() });
    await install({ spec: guarded, status, scale, shortNames: ['wg'] });
    await install({ status });
    await install({ status });
    expect(warnings.map((text) => text.split('\n').slice(1, -1))).toEqual([
      [
        '  May invalidate stored objects: spec.a becomes required.',
        "  Lost: the short name 'wg' is removed.",
        '  Lost: spec no longer has the rule `self.a != 7`.',
        '  Lost: spec.a no longer has the default 1.',
        '  Lost: spec.a no longer has maximum 9.',
        "  Lost: the subresource 'scale' is removed.",
      ],
    ]);
  });

  describe('leaves no conflict for a later server-side apply', () => {
    const crdOf = (spec: z.ZodType, shortName: string) => {
      const type = defineResource({ group, version: 'v1', kind: 'Widget', spec, shortNames: [shortName] });
      return buildCrd(type as never, schemaOf(type)!);
    };
    const applyAs = async (manager: string, crd: object): Promise<number> => {
      const path = `${CRDS}/widgets.${group}?fieldManager=${manager}`;
      return (await cluster.request('PATCH', path, crd, 'application/apply-patch+yaml')).status;
    };

    it('after it has created the CRD, and after it has updated an applied one', async () => {
      await install({ shortNames: ['a'] });
      expect(await applyAs('kubectl', crdOf(newer, 'b'))).toBe(200);
      await install({ spec: newer.describe('Reworded.'), shortNames: ['c'] });
      expect(await applyAs('kubectl', crdOf(newer, 'd'))).toBe(200);
    });

    it('on a CRD that the first release wrote, and starts even where it may not mend that', async () => {
      await cluster.request('POST', `${CRDS}?fieldManager=kubewright`, crdOf(older, 'a'));
      proxy.answer({ method: 'PUT' }, { status: 403 });
      await install({ shortNames: ['a'] });
      expect(warnings).toEqual([expect.stringContaining('needs --force-conflicts')]);
      expect(await applyAs('helm', crdOf(newer, 'a'))).toBe(409);
      await install({ shortNames: ['a'] });
      expect(await applyAs('helm', crdOf(newer, 'a'))).toBe(200);
    });
  });

  it('keeps an installed version, and says that its own is not served', async () => {
    await install();
    await install({ version: 'v2' });
    expect(warnings).toEqual([expect.stringContaining('remove version v1'), expect.stringContaining('not serve v2')]);
  });

  it('succeeds in two replicas that both found no CRD', async () => {
    const creation = proxy.hold({ method: 'POST' });
    const slower = install();
    await creation.reached();
    await install();
    creation.release();
    await slower;
    expect(proxy.writes.filter(({ method }) => method === 'POST').map(({ status }) => status)).toEqual([409, 201]);
  });

  it('does not remove a field that a newer operator adds while its own update is under way', async () => {
    await install();
    const update = proxy.hold({ method: 'PUT' });
    const slower = install({ spec: older.describe('Reworded.') });
    await update.reached();
    await install({ spec: newer });
    update.release();
    await slower;
    expect(warnings).toEqual([expect.stringContaining('would remove spec.b')]);
    await eventually(async () => expect((await apply({ spec: { a: 1, b: 'x' } })).status).toBe(201));
  });

  it('waits for a CRD that is being deleted, and creates it again', async () => {
    await install();
    const crd = `${CRDS}/widgets.${group}`;
    await cluster.request('PATCH', crd, { metadata: { finalizers: ['example.com/hold'] } });
    const { body: before } = await cluster.request('DELETE', crd);
    proxy.clear();
    const installing = install();
    await eventually(() => expect(proxy.requests.length).toBeGreaterThan(1));
    await cluster.request('PATCH', crd, { metadata: { finalizers: [] } });
    await installing;
    expect((await cluster.request('GET', crd)).body.metadata.uid).not.toBe(before.metadata.uid);
  });

  it('refuses to change the scope', async () => {
    await install();
    await expect(install({ scope: 'Cluster' })).rejects.toThrow('scope Namespaced, which cannot change to Cluster');
  });

  it('reports a short name that is taken, and recovers once it is changed', async () => {
    await install({ shortNames: ['w'] });
    await expect(install({ kind: 'Wheel', shortNames: ['w'] })).rejects.toThrow(/not accepted: "w" is already in use/);
    await install({ kind: 'Wheel', shortNames: ['wh'] });
    expect((await cluster.request('GET', pathOf('wheels'))).status).toBe(200);
  });

  it("passes on the server's refusal", async () => {
    const spec = older.meta({ 'x-kubernetes-validations': [{ rule: 'self.missing > 0' }] });
    await expect(install({ spec })).rejects.toMatchObject({
      name: 'SetupError',
      message: expect.stringMatching(/refused the CRD widgets\..*undefined field 'missing'/s),
    });
  });

  it('names the right that it lacks', async () => {
    proxy.answer({ method: 'POST' }, { status: 403 });
    await expect(install()).rejects.toThrow("Grant 'create' on customresourcedefinitions");
  });
});
