import { describe, expect, it } from '@jest/globals';
import { z } from 'zod';
import type { Desired, Frozen } from '../api/object.js';
import type { CronJob, Deployment, PersistentVolumeClaim, StatefulSet } from '../kinds/index.js';
import { buildKindSchema } from '../schema/kind-schema.js';
import * as schemas from './index.js';

const { Container, JobTemplateSpec, PodTemplateSpec, Quantity, ResourceRequirements } = schemas;

describe('kubewright/schemas', () => {
  it('turns into a CRD with no fault and no warning, in a spec and in a status', () => {
    const all = z.object({ ...schemas });

    const { problems, warnings } = buildKindSchema({ spec: all, status: all });

    expect([...problems, ...warnings]).toEqual([]);
  });

  it('has types that fit the built-in kinds in both directions', () => {
    const given: NonNullable<CronJob['spec']>['jobTemplate'] = {
      spec: { template: { metadata: { labels: { app: 'a' } }, spec: { containers: [{ name: 'a', image: 'b' }] } } },
    };
    const input: z.input<typeof JobTemplateSpec> = given;
    const asStatus: schemas.JobTemplateSpec = given;
    const parsed: Frozen<schemas.JobTemplateSpec> = JobTemplateSpec.parse(input);
    const selector: schemas.LabelSelector = { matchLabels: { app: 'a' } };
    const claim = schemas.PersistentVolumeClaimTemplate.parse({ spec: { resources: { requests: { storage: 1 } } } });
    const { template } = parsed.spec!;

    const cronJob: Desired<CronJob> = { spec: { schedule: '@daily', jobTemplate: parsed } };
    const deployment: Desired<Deployment> = { spec: { selector, template } };
    const set: Desired<StatefulSet> = { spec: { selector, template, volumeClaimTemplates: [claim] } };
    const volume: Desired<PersistentVolumeClaim> = claim;

    expect(cronJob.spec?.jobTemplate).toEqual(asStatus);
    expect(deployment.spec?.template).toEqual(set.spec?.template);
    expect(volume.spec?.resources?.requests).toEqual({ storage: '1' });
    // @ts-expect-error The field is misspelt.
    const misspelt: schemas.Container = { name: 'a', comand: [] };
    expect(Container.parse(misspelt)).toEqual({ name: 'a' });
  });

  it.each(['1', '500m', '1.5Gi', '.5', '5.', '-1e3', '+1E-2', '1E', '100n', 2])('takes the quantity %j', (value) => {
    expect(Quantity.parse(value)).toBe(String(value));
  });

  it.each(['', 'Gi', '1GB', '1K', '1 Gi', '1e', 0.5, true])('refuses the quantity %j', (value) => {
    expect(Quantity.safeParse(value).success).toBe(false);
  });

  it('stores the default of a quantity, and of a type that holds some', () => {
    const spec = z.object({
      size: Quantity.default('10Gi'),
      resources: ResourceRequirements.default({ limits: { cpu: '1' } }),
    });

    const { openApi, warnings } = buildKindSchema({ spec });

    expect(warnings).toEqual([]);
    expect(openApi).toHaveProperty('properties.spec.default', { size: '10Gi', resources: { limits: { cpu: '1' } } });
  });

  it("adds none of Go's zero values to what the user wrote", () => {
    const template = { spec: { containers: [{ name: 'a', env: [{ name: 'A' }] }] } };

    expect(PodTemplateSpec.parse(template)).toEqual(template);
  });

  it('can be cut down and extended', () => {
    const Sidecar = Container.pick({ image: true }).extend({ port: z.int() });

    expect(Sidecar.parse({ image: 'a', port: 1, name: 'b' })).toEqual({ image: 'a', port: 1 });
  });
});
