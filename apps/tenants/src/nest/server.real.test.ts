import { expect, it } from '@jest/globals';
import type { INestApplication } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { KubeClient } from 'kubewright';
import request from 'supertest';
import { rbacManifests } from '../../../../packages/cli/src/generate/rbac.js';
import { rightsOf } from '../../../../packages/core/src/internal.js';
import { planApp } from '../../../../packages/core/src/app/plan.js';
import { installKind, onBench } from '../../../../test/support/benches/bench.js';
import { unique } from '../../../../test/support/cluster.js';
import { eventually } from '../../../../test/support/eventually.js';
import { applyAll, kubeConfigOf, untilAllowed } from '../../../../test/support/benches/generated-roles.js';
import { Tenant } from '../tenant.js';
import { OperatorModule, operatorOptions } from './operator.module.js';
import { ServerModule } from './server.module.js';

const get = (app: INestApplication, path: string) => request(app.getHttpServer()).get(path);

it(
  'comes up while the API server is down, and then creates and lists on both of two replicas, under the generated roles',
  onBench(async ({ cluster, proxy, namespace }) => {
    const group = `${unique('tenants')}.example.com`;
    await installKind(cluster, { ...Tenant, group });
    const options = { env: { TENANT_GROUP: group }, leaderElection: { name: 'tenants', namespace } };
    const { description } = planApp(OperatorModule, { ...operatorOptions, ...options });
    const install = { name: unique('operator'), namespace };
    await applyAll(cluster, rbacManifests(description, install));
    await untilAllowed(cluster, install, rightsOf(description));
    const kubeConfig = await kubeConfigOf(cluster, install, proxy.kubeConfig);

    const outage = proxy.answer({}, { status: 503 }, { times: Infinity });
    const server = () => NestFactory.create(ServerModule.forRoot({ ...options, kubeConfig }), { logger: false });
    const replicas = [await server(), await server()] as const;
    try {
      for (const app of replicas) await app.listen(0, '127.0.0.1');
      await get(replicas[0], '/health/live').expect(200);
      await get(replicas[0], '/health/ready').expect(503, /waiting for the API server.*503/);
      await get(replicas[0], '/tenants').expect(503);

      outage.release();
      const isLeading = async (app: INestApplication): Promise<boolean> =>
        (await get(app, '/health/ready').expect(200)).body.info.operator.leading;
      await eventually(async () => expect((await Promise.all(replicas.map(isLeading))).sort()).toEqual([false, true]));
      const [leader, standby] = (await isLeading(replicas[0])) ? replicas : [replicas[1], replicas[0]];

      const names = [unique('a'), unique('b')] as const;
      const spec = { plan: 'trial', namespace: names[0] } as const;
      const fenced = standby.get(KubeClient).create(Tenant, { metadata: { name: names[0] }, spec });
      await expect(fenced).rejects.toThrow(/does not hold.*inject UNFENCED_CLIENT/);

      // With the watches behind, only the write's own response can have reached the cache.
      const lag = proxy.delayEvents(1000, { path: '/tenants' });
      await request(standby.getHttpServer()).post('/tenants').send({ name: names[0], plan: 'trial' }).expect(201);
      await get(standby, '/tenants').expect(200, [{ name: names[0], plan: 'trial' }]);
      lag.release();
      await request(leader.getHttpServer()).post('/tenants').send({ name: names[1], plan: 'trial' }).expect(201);

      // The server may take 30 s to accept a new kind as an owner, so this does not wait for the dependents.
      const listed = async (app: INestApplication) =>
        (await get(app, '/tenants')).body.map(({ name }: { name: string }) => name);
      await eventually(async () => expect(await Promise.all(replicas.map(listed))).toEqual([names, names]));
      proxy.clear();
      await Promise.all(replicas.map(listed));
      // The Lease has that name too, and the cache asks for the server's revision with a field selector.
      const lists = proxy.matching({ path: new RegExp(`${group}/\\w+/tenants$`), watch: false });
      expect(lists.filter(({ query }) => !query.fieldSelector)).toEqual([]);
    } finally {
      await Promise.all(replicas.map((app) => app.close()));
    }
  }),
);
