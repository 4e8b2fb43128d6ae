import { expect, it } from '@jest/globals';
import fc from 'fast-check';
import { sharedCluster, unique } from '../../../../../test/support/cluster.js';
import { crdWith, importZod } from '../../../../../test/support/fixtures/imported-crds.js';
import { struct } from '../../../../../test/support/fixtures/random-schemas.js';
import type { JsonObject } from '../../../../core/src/base/json.js';

const cluster = sharedCluster();

it('the server treats every object alike under a random CRD and under its import, and zod keeps what is stored', async () => {
  const parts = fc.sample(struct(1), { seed: 19, numRuns: 20 });
  const spec = { type: 'object', properties: Object.fromEntries(parts.map(({ schema }, i) => [`f${i}`, schema])) };
  const [first, second] = [`${unique('go')}.example.com`, `${unique('zod')}.example.com`];
  const { crd, schema, losses } = importZod(crdWith({ spec }, { group: second }));
  await Promise.all([cluster.installCrd(crdWith({ spec }, { group: first })), cluster.installCrd(crd)]);
  const stored = async (group: string, given: JsonObject): Promise<unknown> => {
    const object = { apiVersion: `${group}/v1`, kind: 'Route', metadata: { name: 'a' }, spec: given };
    const { status, body } = await cluster.request('POST', `/apis/${group}/v1/routes?dryRun=All`, object);
    return status === 201 ? body.spec : status;
  };

  expect(losses).toEqual([]);
  const outcomes: unknown[] = [];
  for (const [index, { values }] of parts.entries()) {
    for (const given of values.map((value) => ({ [`f${index}`]: value }))) {
      const [before, after] = await Promise.all([stored(first, given), stored(second, given)]);
      expect({ given, stored: after }).toEqual({ given, stored: before });
      if (before !== 422) expect(schema.parseSpec(before)).toEqual({ ok: true, spec: before });
      outcomes.push(before);
    }
  }
  const refused = outcomes.filter((outcome) => outcome === 422).length;
  expect(Math.min(refused, outcomes.length - refused)).toBeGreaterThan(50);
});
