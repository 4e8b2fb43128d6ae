import { expect, it } from '@jest/globals';
import fc from 'fast-check';
import { sharedCluster } from '../../../../test/support/cluster.js';
import { describeSince } from '../../../../test/support/server-version.js';
import { canonicalQuantity, match, sameQuantity } from './index.js';

const written = fc.stringMatching(
  /^[+-]?(0{0,2}\d{1,7}0{0,4}(\.\d{0,11})?|\.\d{1,4})([numkMG]?|[KMGTPE]i|[eE][+-]?\d)$/,
);
const corners = [
  '0',
  '-0',
  '0.0Mi',
  '1024',
  '1024Ki',
  '1.5Gi',
  '0.5Ki',
  '8Ei',
  '9Ei',
  '1E',
  '1e3',
  '1.234',
  '+1',
  '007',
];
const quantities = [...corners, 0.5, 1e-7, 1000, ...fc.sample(written, { seed: 7, numRuns: 1500 })];

const { request } = sharedCluster();

describeSince(34, 'a quantity of a device, which may have any sign and is not rounded,', () => {
  it("has the server's canonical form", async () => {
    const slice = (values: (string | number)[]) => ({
      apiVersion: 'resource.k8s.io/v1',
      kind: 'ResourceSlice',
      metadata: { name: 'quantities' },
      spec: {
        driver: 'example.com',
        allNodes: true,
        pool: { name: 'pool', resourceSliceCount: 1 },
        devices: values.map((value, index) => ({ name: `d${index}`, capacity: { size: { value } } })),
      },
    });

    for (let start = 0; start < quantities.length; start += 128) {
      const sent = quantities.slice(start, start + 128);
      const url = '/apis/resource.k8s.io/v1/resourceslices?dryRun=All';
      const { body } = await request<ReturnType<typeof slice>>('POST', url, slice(sent));
      const stored = body.spec.devices.map(({ capacity }) => capacity.size.value);
      expect(sent.map((value) => [value, canonicalQuantity(value)])).toEqual(
        sent.map((value, i) => [value, stored[i]]),
      );
      expect(sent.filter((value, i) => !sameQuantity(value, stored[i]))).toEqual([]);
    }
  });
});

it('matches what the server makes of a resource list, which it rounds', async () => {
  // A quota refuses negative amounts.
  const positive = quantities.filter((quantity) => !/^-/.test(String(quantity)) && canonicalQuantity(quantity) !== '0');
  const limits = Object.fromEntries(positive.map((quantity, index) => [`hugepages-${index + 1}Ki`, quantity]));

  const quota = { apiVersion: 'v1', kind: 'ResourceQuota', metadata: { name: 'quantities' }, spec: { hard: limits } };
  const { status, body } = await request('POST', '/api/v1/namespaces/default/resourcequotas?dryRun=All', quota);
  expect(status).toBe(201);
  expect(match(quota, body).differences).toEqual([]);
});
