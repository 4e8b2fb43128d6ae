import { readFile } from 'node:fs/promises';
import { beforeAll, describe, expect, it } from '@jest/globals';
import { z } from 'zod';
import { SCHEMAS_URL, schemasSource } from '../../../../scripts/schemas-source.js';
import { sharedCluster, unique, type Answer } from '../../../../test/support/cluster.js';
import { fullJobTemplate } from '../../../../test/support/fixtures/realistic/full-job-template.js';
import { realisticObjects } from '../../../../test/support/fixtures/realistic-objects.js';
import { describeOnModelledVersion, serversAreAtLeast } from '../../../../test/support/server-version.js';
import { field, isJsonObject, type JsonObject } from '../base/json.js';
import { decideCrdChange } from '../schema/crd-change.js';
import { buildCrd, type Crd } from '../schema/crd.js';
import { buildKindSchema } from '../schema/kind-schema.js';
import * as schemas from './index.js';

const cluster = sharedCluster();
const group = `${unique('schemas')}.example.com`;
const spec = z
  .object({
    template: schemas.PodTemplateSpec,
    jobTemplate: schemas.JobTemplateSpec,
    pod: schemas.PodSpec,
    claim: schemas.PersistentVolumeClaimSpec,
    selector: schemas.LabelSelector,
  })
  .partial();
const kind = buildKindSchema({ spec });
const crd = buildCrd({ group, version: 'v1', kind: 'Runner' }, kind);
let namespace: string;

beforeAll(async () => {
  namespace = await cluster.createNamespace();
  await cluster.installCrd(crd);
});

const runners = (): string => `/apis/${group}/v1/namespaces/${namespace}/runners`;
const runner = (given: object): object => ({ apiVersion: `${group}/v1`, kind: 'Runner', spec: given });

/** With strict field validation, as kubectl sends it. */
function create(given: object): Promise<Answer> {
  const body = { ...runner(given), metadata: { name: 'a' } };
  return cluster.request('POST', `${runners()}?dryRun=All&fieldValidation=Strict`, body);
}

/** The names of the exported schemas that some part of `value` is checked by. */
function schemasMet(schema: z.core.$ZodType, value: unknown): string[] {
  if (value == null) return [];
  if (schema instanceof z.ZodOptional || schema instanceof z.ZodNullable) return schemasMet(schema.unwrap(), value);
  if (schema instanceof z.ZodArray) return (value as unknown[]).flatMap((item) => schemasMet(schema.element, item));
  const own = Object.entries(schemas).flatMap(([name, other]) => (other === schema ? [name] : []));
  if (!(schema instanceof z.ZodObject) || !isJsonObject(value)) return own;
  return [...own, ...Object.entries(schema.shape).flatMap(([key, part]) => schemasMet(part, value[key]))];
}

async function expectKeptWhole(stored: JsonObject): Promise<void> {
  // Before Kubernetes 1.34, the server puts `creationTimestamp: null` into each template. No CRD's template has that field.
  const given = JSON.parse(JSON.stringify(stored, (key, value) => (key === 'creationTimestamp' ? undefined : value)));
  const withoutNulls: unknown = JSON.parse(JSON.stringify(given, (_, value: unknown) => value ?? undefined));
  expect(spec.parse(given)).toEqual(withoutNulls);
  const { status, body } = await create(given);
  expect([status, body.message, body.spec]).toEqual([201, undefined, withoutNulls]);
}

describeOnModelledVersion('the generated file', () => {
  it('is up to date (if not, run: npx tsx scripts/generate-schemas.ts)', async () => {
    expect(await readFile(SCHEMAS_URL, 'utf8')).toBe(await schemasSource(cluster));
  });
});

describe('a CRD with three Pod templates', () => {
  it('is stored as it was sent, and fits the annotation of a client-side apply', async () => {
    const path = `/apis/apiextensions.k8s.io/v1/customresourcedefinitions/${crd.metadata.name}`;
    const { body } = await cluster.request<Crd>('GET', path);

    expect(decideCrdChange(crd, body).action).toBe('none');
    expect(JSON.stringify(crd).length).toBeLessThan(256 * 1024);
  });

  it.each([
    [{ jobTemplate: { banana: 7 } }, 'unknown field "spec.jobTemplate.banana"'],
    [{ pod: { containers: [{ name: 'a', comand: ['sh'] }] } }, 'unknown field "spec.pod.containers[0].comand"'],
    [{ pod: { containers: [{ image: 'a' }] } }, 'spec.pod.containers[0].name: Required value'],
    [{ pod: { containers: [{ name: 'a' }, { name: 'a' }] } }, 'spec.pod.containers[1]: Duplicate value'],
    [{ pod: { containers: [], restartPolicy: 'Sometimes' } }, 'spec.pod.restartPolicy: Unsupported value'],
    [{ claim: { resources: { requests: { storage: '1GB' } } } }, 'spec.claim.resources.requests.storage'],
  ])('refuses %j', async (given, message) => {
    expect((await create(given)).body.message).toContain(message);
  });

  it('merges the containers and ports of two managers by their keys, and keeps the labels', async () => {
    const apply = (manager: string, template: object): Promise<Answer> =>
      cluster.request(
        'PATCH',
        `${runners()}/merged?fieldManager=${manager}`,
        { ...runner({ template }), metadata: { name: 'merged' } },
        'application/apply-patch+yaml',
      );
    const metadata = { labels: { app: 'dns' }, annotations: { note: 'kept' } };
    const udp = { containerPort: 53, protocol: 'UDP' };

    await apply('one', { metadata, spec: { containers: [{ name: 'a', ports: [{ containerPort: 53 }] }] } });
    const { body } = await apply('two', { spec: { containers: [{ name: 'a', ports: [udp] }, { name: 'b' }] } });

    const containers = [{ name: 'a', ports: [{ containerPort: 53, protocol: 'TCP' }, udp] }, { name: 'b' }];
    expect(body.message ?? body.spec).toEqual({ template: { metadata, spec: { containers } } });
  });
});

describe('what the server stores', () => {
  it.each([
    ['Pod', 'pod', 'spec'],
    ['Deployment', 'template', 'spec.template'],
    ['Deployment', 'selector', 'spec.selector'],
    ['StatefulSet', 'claim', 'spec.volumeClaimTemplates.0.spec'],
    ['DaemonSet', 'template', 'spec.template'],
    ['Job', 'template', 'spec.template'],
    ['CronJob', 'jobTemplate', 'spec.jobTemplate'],
    ['PersistentVolumeClaim', 'claim', 'spec'],
  ])('for a %s is kept whole as a %s, and so is what was sent', async (name, key, path) => {
    const { object, url } = realisticObjects({ namespace, name: 'a' }).find(({ type }) => type.kind === name)!;
    const partOf = (whole: unknown): unknown =>
      path.split('.').reduce((value, step) => (value as JsonObject)[step], whole);

    const { status, body } = await cluster.request('POST', `${url.slice(0, -'/a'.length)}?dryRun=All`, object);

    expect(status).toBe(201);
    await expectKeptWhole({ [key]: partOf(body) });
    expect((await create({ [key]: partOf(object) })).body).toMatchObject({ spec: { [key]: partOf(object) } });
  });

  it('for a CronJob that uses nearly every schema is kept whole', async () => {
    const cronJob = { metadata: { name: 'a' }, spec: { schedule: '@daily', jobTemplate: fullJobTemplate } };

    const { body } = await cluster.request(
      'POST',
      `/apis/batch/v1/namespaces/${namespace}/cronjobs?dryRun=All`,
      cronJob,
    );

    expect(body.message).toBeUndefined();
    const jobTemplate = field(body.spec, 'jobTemplate');
    await expectKeptWhole({ jobTemplate });
    const met = schemasMet(schemas.JobTemplateSpec, jobTemplate);
    // A template has no ephemeral container, and no `os` beside the options of both systems. The rest are behind
    // feature gates that are off.
    const gatedEarlier = [
      ...(serversAreAtLeast(33) ? [] : ['ContainerResizePolicy']),
      ...(serversAreAtLeast(34) ? [] : ['PodResourceClaim', 'ResourceClaim']),
    ];
    expect(Object.keys(schemas).filter((name) => ![...met, ...gatedEarlier].includes(name))).toEqual([
      'ClusterTrustBundleProjection',
      'ContainerRestartRule',
      'ContainerRestartRuleOnExitCodes',
      'EphemeralContainer',
      'FileKeySelector',
      'ImageVolumeSource',
      'PodCertificateProjection',
      'PodOS',
    ]);
  });
});
