import { afterEach, beforeEach, expect, it } from '@jest/globals';
import type { INestApplication } from '@nestjs/common';
import { Test } from '@nestjs/testing';
import { Namespace } from 'kubewright/kinds';
import { overrideOperator, type OverriddenOperator } from 'kubewright/testing';
import request from 'supertest';
import { Billing } from '../billing.js';
import { ServerModule } from './server.module.js';

let app: INestApplication;
let operator: OverriddenOperator;

beforeEach(async () => {
  const builder = Test.createTestingModule({ imports: [ServerModule.forRoot()] });
  operator = overrideOperator(builder)
    .overrideProvider(Billing)
    .useValue({ ensureOpen: () => Promise.reject(new Error('Billing is down.')) });
  app = (await builder.compile()).createNestApplication();
  await app.listen(0, '127.0.0.1');
});

afterEach(() => app.close());

const get = (path: string) => request(app.getHttpServer()).get(path);
const create = (body: object) => request(app.getHttpServer()).post('/tenants').send(body);

it('creates a tenant, which gets its namespace, and lists it', async () => {
  await create({ name: 'acme', plan: 'trial' }).expect(201, { name: 'acme', plan: 'trial' });
  await operator.cluster.settle();

  expect(await operator.cluster.get(Namespace, 'acme')).toBeDefined();
  await get('/tenants').expect(200, [{ name: 'acme', plan: 'trial', phase: 'Trial' }]);
});

it('refuses a bad request, and a name that is taken', async () => {
  await create({ name: 'a/b', plan: 'trial' }).expect(400);
  await create({ name: 'acme', plan: 'trial', members: [''] }).expect(422);
  await create({ name: 'acme', plan: 'trial' }).expect(201);
  await create({ name: 'acme', plan: 'production' }).expect(409);
});

it('times every call, the failed ones too', async () => {
  await create({ name: 'acme', plan: 'production' });
  await operator.cluster.settle();

  const timed = operator.logs.filter(({ milliseconds }) => milliseconds !== undefined);
  expect(timed).toContainEqual(
    expect.objectContaining({ controller: 'tenant-production', message: 'reconcile() failed.' }),
  );
  expect(timed).toContainEqual(
    expect.objectContaining({ controller: 'tenant-audit', message: 'reconcile() returned.' }),
  );
});

it('is unready while the operator is down, and serves again after its restart', async () => {
  await get('/health/ready').expect(200);
  await operator.cluster.restartOperator(() => get('/health/ready').expect(503));

  await get('/health/ready').expect(200);
  await create({ name: 'acme', plan: 'trial' }).expect(201);
  expect((await get('/tenants')).body).toMatchObject([{ name: 'acme' }]);
});
