import { describe, expect, it } from '@jest/globals';
import fc from 'fast-check';
import * as app from '../../../../test/support/apps/versioned-app.js';
import type { Class } from '../api/class.js';
import { planApp } from '../app/plan.js';
import { deepFreeze } from '../base/json.js';
import { createTypeResolver } from '../description/type-resolver.js';
import type { WebhookAddress } from '../description/webhook-address.js';
import { decideCrdChange } from '../schema/crd-change.js';
import type { Crd } from '../schema/crd.js';
import { crdsOf } from '../schema/crds-of-app.js';
import { convertersOf, convertObject, loadConverters, reviewConversion, type Converters } from './conversion.js';

const [ALPHA, BETA, V1] = ['example.com/v1alpha1', 'example.com/v1beta1', 'example.com/v1'];
const { conversions } = planApp(app.ThreeVersions, { env: {} }).description.webhooks!;
const converters = await loadConverters(conversions, { get: (target) => Promise.resolve(new target()) });
const metadata = { name: 'a', namespace: 'ns', uid: 'u', labels: { a: '1', b: '2' }, managedFields: [] };
const site = deepFreeze({ apiVersion: ALPHA, kind: 'Site', metadata, spec: { address: 'h:1', size: { count: 2 } } });

function having(toHub: (object: app.SiteAlpha) => unknown): Converters {
  return convertersOf({ toHub, fromHub: toHub } as never, conversions[0]!);
}

function reviewOf(request: object): object {
  const whole = { uid: 'r', desiredAPIVersion: V1, objects: [site], ...request };
  return { apiVersion: 'apiextensions.k8s.io/v1', kind: 'ConversionReview', request: whole };
}

describe('convertObject', () => {
  it('goes from spoke to spoke through the hub, and carries over what the framework reports', () => {
    const reported = { observedGeneration: 3, conditions: [{ type: 'Ready', status: 'True' }] };
    expect(convertObject({ ...site, status: { link: 'x', ...reported } }, BETA, converters)).toEqual({
      ...site,
      apiVersion: BETA,
      spec: { endpoint: { host: 'h', port: 1 }, replicas: 2 },
      status: reported,
    });
  });

  it('brings any hub object back from a spoke as it was, with no status or annotations added', () => {
    const spec = fc.record(
      { host: fc.domain(), port: fc.nat(), replicas: fc.nat(), note: fc.string() },
      { requiredKeys: ['host', 'port', 'replicas'] },
    );
    const content = fc.record({ spec, status: fc.record({ url: fc.string() }) }, { requiredKeys: ['spec'] });
    const comesBack = fc.property(content, (fields) => {
      const hub = { ...site, apiVersion: V1, ...fields };
      expect(convertObject(convertObject(hub, ALPHA, converters), V1, converters)).toEqual(hub);
    });
    fc.assert(comesBack, { seed: 1, numRuns: 50 });
  });

  it('lets a converter change labels and annotations, and no other metadata, even on its copy', () => {
    const meddler = having((object) => {
      object.metadata.uid = 'other';
      return { kind: 'Other', metadata: { name: 'b', labels: { b: undefined, c: '3' } }, spec: {} };
    });
    expect(convertObject(site, V1, meddler)).toEqual({
      ...site,
      apiVersion: V1,
      metadata: { ...metadata, labels: { a: '1', c: '3' } },
      spec: {},
    });
  });

  it.each<[string, () => unknown]>([
    [
      'threw: no luck',
      () => {
        throw new Error('no luck');
      },
    ],
    ['returned a promise', () => Promise.reject(new Error('late'))],
    ['returned no object', () => undefined],
    ['returned no object', () => [1]],
    ['returned no spec', () => ({ host: 'h' })],
    ['returned a status that is not an object', () => ({ spec: {}, status: 'fine' })],
    ["metadata.labels['n'], which is not a string", () => ({ spec: {}, metadata: { labels: { n: 1 } } })],
    ['BigInt', () => ({ spec: { n: 1n } })],
  ])('names the object and says "%s"', (message, toHub) => {
    const convert = (): unknown => convertObject(site, V1, having(toHub));
    expect(convert).toThrow(`Site ns/a cannot be converted from ${ALPHA} to ${V1}: `);
    expect(convert).toThrow(message);
  });

  it('refuses a version or a kind that it has no converter for', () => {
    expect(() => convertObject(site, 'example.com/v2', converters)).toThrow('no @Conversion for example.com/v2');
    expect(() => convertObject({ ...site, kind: 'Other' }, V1, converters)).toThrow(`no @Conversion for ${ALPHA}`);
  });

  it("fills the gaps in an apply's fragment, but invents nothing for a stored object", () => {
    const fragment = { apiVersion: ALPHA, kind: 'Site', metadata: { name: 'a' } };
    const hub = { ...fragment, apiVersion: V1 };
    const spec = { address: 'h:1' };
    expect(convertObject({ ...fragment, status: { link: 'x' } }, V1, converters)).toEqual({
      ...hub,
      status: { url: 'x' },
    });
    expect(convertObject({ ...fragment, spec }, V1, converters)).toMatchObject({ spec: { host: 'h', port: 1 } });
    expect(
      convertObject(
        fragment,
        V1,
        having(({ spec }) => ({ spec: { host: new URL(spec.address).host } })),
      ),
    ).toEqual(hub);
    expect(() => convertObject({ ...site, spec }, V1, converters)).toThrow('toHub threw');
  });
});

describe('reviewConversion', () => {
  it('answers in order, and leaves alone an object that has the version already', () => {
    const hub = convertObject(site, V1, converters);
    const other = { ...hub, spec: 'not looked at' };
    expect(reviewConversion(reviewOf({ objects: [other, site] }), converters)).toEqual({
      status: 200,
      body: {
        apiVersion: 'apiextensions.k8s.io/v1',
        kind: 'ConversionReview',
        response: { uid: 'r', result: { status: 'Success' }, convertedObjects: [other, hub] },
      },
    });
  });

  it('fails the review for one object, and names it', () => {
    const broken = { ...site, metadata: { name: 'b' }, spec: { ...site.spec, address: 'broken:1' } };
    expect(reviewConversion(reviewOf({ objects: [site, broken] }), converters)).toMatchObject({
      status: 200,
      body: {
        response: { uid: 'r', result: { status: 'Failure', message: expect.stringMatching(/^Site b .*host$/) } },
      },
    });
  });

  it.each([
    null,
    { ...reviewOf({}), kind: 'AdmissionReview' },
    reviewOf({ uid: '' }),
    reviewOf({ desiredAPIVersion: 1 }),
    reviewOf({ objects: undefined }),
    reviewOf({ objects: [null] }),
  ])('answers 400 to malformed review %#', (review) => {
    expect(reviewConversion(review, converters).status).toBe(400);
  });
});

describe('a CRD with several versions', () => {
  const service = { namespace: 'ns', name: 'op', port: 443 };
  const crdOf = (release: Class, conversionAddress?: WebhookAddress): Crd =>
    crdsOf(planApp(release, { env: {} }).description, { conversionAddress })[0]!;
  const installed = (release: Class, ...storedVersions: string[]): Crd => ({
    ...crdOf(release, { service, caBundle: 'injected' }),
    status: { storedVersions },
  });

  it('lists the hub first, stores one version, and has a stanza only with an address', () => {
    expect(crdOf(app.StoringV1).spec.versions).toMatchObject([
      { name: 'v1', served: true, storage: true },
      { name: 'v1alpha1', served: true, storage: false, deprecated: true, deprecationWarning: 'Use v1.' },
    ]);
    expect(crdOf(app.ThreeVersions).spec.versions.map(({ storage }) => storage)).toEqual([false, true, false]);
    expect(crdOf(app.StoringV1).spec.conversion).toBeUndefined();
    expect(crdOf(app.V1Only, { service }).spec.conversion).toBeUndefined();
    expect(crdOf(app.StoringV1, { service }).spec.conversion).toEqual({
      strategy: 'Webhook',
      webhook: { clientConfig: { service: { ...service, path: '/convert' } }, conversionReviewVersions: ['v1'] },
    });
  });

  it.each<[string, string, Crd, Crd]>([
    ['an injected CA bundle', 'none', crdOf(app.StoringV1, { service }), installed(app.StoringV1, 'v1')],
    ['a rollback to one version', 'keep', crdOf(app.AlphaOnly), installed(app.StoringAlpha, 'v1alpha1')],
    ['a rollback past stored objects', 'keep', crdOf(app.AlphaOnly), installed(app.StoringV1, 'v1alpha1', 'v1')],
    ['a rollback of the storage version', 'update', crdOf(app.StoringAlpha), installed(app.StoringV1, 'v1')],
    ['dropping a served version', 'keep', crdOf(app.V1Only), installed(app.StoringV1, 'v1')],
    ['dropping a stored version', 'keep', crdOf(app.V1Only), installed(app.AlphaUnserved, 'v1alpha1', 'v1')],
    ['dropping a retired version', 'update', crdOf(app.V1Only), installed(app.AlphaUnserved, 'v1')],
  ])('answers %s with "%s"', (_case, action, wanted, present) => {
    expect(decideCrdChange(wanted, present).action).toBe(action);
  });

  it("gives a spoke the group that the hub's controller was given", () => {
    const { description } = planApp(app.StoringV1, { env: {}, controllers: { site: { group: 'acme.test' } } });
    expect(createTypeResolver(description, {})(app.SiteAlpha)).toMatchObject({
      group: 'acme.test',
      version: 'v1alpha1',
    });
    expect(crdsOf(description).map((crd) => crd.metadata.name)).toEqual(['sites.acme.test']);
  });
});
