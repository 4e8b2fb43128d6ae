import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import { sharedCluster } from '../support/cluster.js';
import { realisticObjects } from '../support/fixtures/realistic-objects.js';
import { describeOnModelledVersion } from '../support/server-version.js';
import { builtInCases } from './cases/built-in.js';
import { collectionCases } from './cases/collection.js';
import { customCases } from './cases/custom.js';
import { everyKindCases } from './cases/every-kind.js';
import { evictionCases } from './cases/eviction.js';
import { objectCases } from './cases/objects.js';
import { ownershipCases } from './cases/ownership.js';
import { ruleCases } from './cases/rules.js';
import { subresourceCases } from './cases/subresources.js';
import { BothServers, type Case } from './session.js';

const servers = new BothServers();
beforeAll(() => servers.installFixtures());
afterAll(() => servers.close());

async function check(codes: number[], script: Case[2]): Promise<void> {
  expect((await servers.compare(script)).map(({ status }) => status)).toEqual(codes);
}

// One at a time: once a concurrent test has ended, Jest refuses the import() of the CEL library.
describeOnModelledVersion('with rules, on both servers', () => {
  for (const [title, codes, script] of ruleCases) it(title, () => check(codes, script));
});

describeOnModelledVersion('on both servers', () => {
  for (const [title, codes, script] of [
    ...everyKindCases,
    ...objectCases,
    ...ownershipCases,
    ...subresourceCases,
    ...evictionCases,
    ...builtInCases,
    ...customCases,
  ]) {
    it.concurrent(title, () => check(codes, script));
  }
});

(sharedCluster().hasGarbageCollector ? describeOnModelledVersion : describe.skip)(
  'with both garbage collectors',
  () => {
    // These mostly wait: the real namespace controller starts only after five seconds.
    for (const [title, codes, script] of collectionCases) it.concurrent(title, () => check(codes, script));
  },
);

describeOnModelledVersion('on both servers, a realistic object', () => {
  // The server fills these in from who is asking, and from probing a service.
  const unlike = ['CertificateSigningRequest', 'APIService'];
  // Other tests use these very names, or the server's own controllers write to the object.
  const onlyTried = ['Namespace', 'IPAddress', 'ServiceCIDR', 'FlowSchema', 'CustomResourceDefinition'];
  realisticObjects({ namespace: 'any', name: 'any' }).forEach(({ object: { apiVersion, kind } }, index) => {
    if (unlike.includes(kind)) return;
    const what = onlyTried.includes(kind) ? 'meets a dry run' : 'is applied, edited and deleted';
    it.concurrent(`of ${apiVersion} ${kind} ${what} alike`, async () => {
      const answers = await servers.compare(async (s) => {
        const {
          url,
          object: body,
          edit,
        } = realisticObjects({ namespace: s.namespace, name: `${s.namespace}-x` })[index]!;
        const request = {
          method: 'PATCH',
          path: `${url}?fieldManager=a`,
          body,
          contentType: 'application/apply-patch+yaml',
        } as const;
        const dryRun = {
          method: 'POST',
          path: `${url.replace(/\/[^/]+$/, '')}?fieldManager=a&dryRun=All`,
          body,
        } as const;
        await s.send(dryRun);
        if (onlyTried.includes(kind)) return;
        await s.send(request);
        // On the real server, a claim's second apply takes a new version with no visible change.
        if (kind !== 'PersistentVolumeClaim') await s.send(request);
        const isQuirky = apiVersion === 'autoscaling/v2';
        // The real server credits an autoscaler's metrics to whoever last updated any part of it.
        const patch = {
          ...request,
          path: `${url}?fieldManager=b`,
          body: edit,
          contentType: 'application/json-patch+json',
        };
        await (isQuirky ? s.send(request) : s.send(patch));
        await s.send({ method: 'DELETE', path: url, body: { propagationPolicy: 'Background' } });
      });
      expect(answers.filter(({ status }) => status > 201)).toEqual([]);
    });
  });
});
