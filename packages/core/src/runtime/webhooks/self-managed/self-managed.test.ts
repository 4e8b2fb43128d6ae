import 'reflect-metadata';
import { X509Certificate } from 'node:crypto';
import { beforeAll, describe, expect, it } from '@jest/globals';
import type { KubeObject } from '../../../api/object.js';
import { issueCertificate } from '../../../webhooks/self-signed.js';
import type { KeyPair } from '../../../webhooks/serving-certificate.js';
import { bundlesIn, trustPatch, type Bundle } from './ca-bundles.js';
import { decideSecret, newSecret } from './certificate-secret.js';
import { DROP_AFTER, nextRotation, SWITCH_AFTER, type Rotation } from './rotation.js';

const place = { secret: 'tls', service: 'shop-webhooks', namespace: 'ops' };
const day = (count: number): Date => new Date(Date.UTC(2030, 0, 1 + count));
type Secret = KubeObject & { data: Record<string, string> };
let secret: Secret;
let old: KeyPair, fresh: KeyPair, foreign: KeyPair;

beforeAll(async () => {
  const issue = async (subject: string, now: Date): Promise<KeyPair> => {
    const { cert, key } = await issueCertificate({ subject, host: 'shop-webhooks.ops.svc', now });
    return { cert: new X509Certificate(cert).toString(), key };
  };
  secret = (await newSecret(place, day(0))) as Secret;
  old = await issue('CN=kubewright-self-managed-1', day(-300));
  fresh = await issue('CN=kubewright-self-managed-2', day(0));
  foreign = await issue('CN=kubewright-webhooks-ca', day(0));
});

const bundleOf = (...pairs: KeyPair[]): Bundle => ({
  path: '/caBundle',
  certificates: pairs.map(({ cert }) => new X509Certificate(cert)),
});

describe("a self-managed certificate's Secret", () => {
  const withData = (data: object) => (): Secret => ({ ...secret, data: { ...secret.data, ...data } });

  it.each<[string, number, () => KubeObject | undefined]>([
    ['keep', 0, () => secret],
    ['keep', 242, () => secret],
    ['is due for renewal', 244, () => secret],
    ['is not valid yet', -2, () => secret],
    ['is missing', 0, () => undefined],
    ['cannot be read', 0, withData({ 'tls.crt': btoa('text') })],
    ['cannot be read', 0, withData({ 'tls.key': undefined })],
    ['has the wrong key', 0, () => withData({ 'tls.key': btoa(old.key) })()],
    ['refuse', 0, () => ({ ...secret, metadata: { ...secret.metadata, labels: {} } })],
  ])('gives "%s" on day %d', (expected, days, stored) => {
    const decision = decideSecret(stored(), place, day(days));
    expect('reason' in decision ? decision.reason : decision.action).toBe(expected);
  });

  it('is renewed after a restore into another namespace, and left to the operator of another Service', () => {
    expect(decideSecret(secret, { ...place, namespace: 'b' }, day(0))).toMatchObject({ action: 'issue' });
    expect(decideSecret(secret, { ...place, service: 'b' }, day(0))).toEqual({ action: 'refuse' });
  });
});

describe('a caBundle', () => {
  const after = (bundle: Bundle, { dropsEarlier = false, days = 0 } = {}): unknown =>
    trustPatch([bundle], { needed: [fresh.cert], dropsEarlier, now: day(days) }).map((step) =>
      atob((step as { value: string }).value),
    )[0];

  it('gains the new certificate, and loses an earlier one only when told or when it has expired', () => {
    expect(after(bundleOf(old))).toBe(old.cert + fresh.cert);
    expect(after(bundleOf(old, fresh))).toBeUndefined();
    expect(after(bundleOf(old, fresh), { dropsEarlier: true })).toBe(fresh.cert);
    expect(after(bundleOf(old, fresh), { days: 66 })).toBe(fresh.cert);
  });

  it("keeps the authority that cert-manager made for the install's last release", () => {
    expect(after(bundleOf(foreign, old, fresh), { dropsEarlier: true })).toBe(foreign.cert + fresh.cert);
  });

  it("is looked for only in webhooks that lead to the operator's Service", () => {
    const webhooks = [
      { clientConfig: { url: 'https://example.com' } },
      { clientConfig: { service: { namespace: 'other', name: place.service } } },
      { clientConfig: { service: { namespace: 'ops', name: place.service }, caBundle: 'Cg==' } },
    ];
    expect(bundlesIn({ kind: 'ValidatingWebhookConfiguration', webhooks } as never, place)).toEqual([
      { path: '/webhooks/2/clientConfig/caBundle', certificates: [] },
    ]);
  });
});

describe('a replica', () => {
  const see = (last: Rotation | undefined, now: number, bundles: Bundle[] | undefined, days = 0): Rotation =>
    nextRotation(last, { newest: fresh, bundles, now, date: day(days) });
  const servingOld = (): Rotation => ({ served: old, dropsEarlier: false });

  it('switches once every bundle has long trusted the new certificate, and drops the old one later still', () => {
    const both = [bundleOf(old, fresh)];
    const first = see(servingOld(), 5, both);
    expect(first).toMatchObject({ served: old, nextStepIn: SWITCH_AFTER });
    const second = see(first, 5 + SWITCH_AFTER, both);
    expect(second).toMatchObject({ served: fresh, dropsEarlier: false, nextStepIn: DROP_AFTER - SWITCH_AFTER });
    expect(see(second, 5 + DROP_AFTER, both)).toMatchObject({ served: fresh, dropsEarlier: true });
  });

  it('waits anew when a bundle lacks the new certificate, cannot be read, or changes', () => {
    const waiting = see(servingOld(), 0, [bundleOf(old, fresh)]);
    for (const bundles of [[bundleOf(old, fresh), bundleOf(old)], undefined, [bundleOf(old, fresh, foreign)]]) {
      expect(see(waiting, DROP_AFTER, bundles)).toMatchObject({ served: old, dropsEarlier: false });
    }
  });

  it('serves the new certificate at once if it has no other that is valid', () => {
    expect(see(undefined, 0, [bundleOf()]).served).toBe(fresh);
    expect(see(servingOld(), 0, [bundleOf(old)], 66).served).toBe(fresh);
  });
});
