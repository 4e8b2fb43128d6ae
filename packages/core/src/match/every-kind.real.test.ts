import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import * as kinds from 'kubewright/kinds';
import { startControlPlane, type ControlPlane } from 'kubewright/testing';
import { clusterOf, type Cluster } from '../../../../test/support/cluster.js';
import {
  LEFT_OUT,
  realisticObjects,
  servedRealisticObjects,
} from '../../../../test/support/fixtures/realistic-objects.js';
import { deepFreeze } from '../base/json.js';
import { builtInFacts } from '../schema/field-facts.js';
import { matchWith, removableExtras, uncoveredPaths, withSecretData } from './index.js';

const applied = servedRealisticObjects({ namespace: 'default', name: 'applied' });
const posted = servedRealisticObjects({ namespace: 'kube-public', name: 'posted' });
const titled = <T extends { object: { apiVersion: string; kind: string } }>(samples: T[]) =>
  samples.map((sample) => ({ ...sample, title: `${sample.object.apiVersion} ${sample.object.kind}` }));
const strict = { fieldManager: 'ours', valuesEquality: true, labelsAndAnnotationsEquality: true };

describe('a realistic object of every kind', () => {
  let controlPlane: ControlPlane;
  let cluster: Cluster;
  beforeAll(async () => {
    controlPlane = await startControlPlane();
    cluster = clusterOf(controlPlane);
  });
  afterAll(() => controlPlane.stop());

  async function send(method: string, url: string, body: unknown, contentType?: string): Promise<object> {
    const answer = await cluster.request(method, url, body, contentType);
    if (answer.status >= 300) throw new Error(JSON.stringify(answer.body));
    return deepFreeze(answer.body);
  }
  const apply = (url: string, body: object) =>
    send('PATCH', `${url}?fieldManager=ours&force=true`, body, 'application/apply-patch+yaml');

  it('exists, or is left out for a stated reason', () => {
    const all = realisticObjects({ namespace: 'any', name: 'any' });
    const missing = Object.entries(kinds).filter(([, type]) => !all.some((sample) => sample.type === type));
    expect(missing.map(([name]) => name).sort()).toEqual(Object.keys(LEFT_OUT));
  });

  it.each(titled(applied))('$title settles in one apply, shows a hand edit, and settles again', async (sample) => {
    const desired = deepFreeze(withSecretData(sample.object));
    const facts = builtInFacts(desired.apiVersion, desired.kind);
    const findings = (actual: object) => ({
      differences: matchWith(desired, actual, {}, facts).differences,
      uncovered: uncoveredPaths(desired, actual, { fieldManager: 'ours', facts }),
      extras: removableExtras(desired, actual, { ...strict, facts }),
    });
    const nothing = { differences: [], uncovered: [], extras: [] };

    expect(findings(await apply(sample.url, desired))).toEqual(nothing);
    const noted = await send('PATCH', sample.url, { metadata: { annotations: { seen: 'yes' } } });
    expect(findings(noted)).toEqual({ ...nothing, extras: ['/metadata/annotations/seen'] });

    const edited = findings(await send('PATCH', sample.url, sample.edit));
    expect(edited.differences.map(({ path }) => path)).toEqual([sample.editedPath]);
    expect(edited.uncovered.map(({ path }) => sample.editedPath.startsWith(path))).toEqual([true]);
    expect(findings(await apply(sample.url, desired))).toMatchObject({ differences: [], uncovered: [] });
  });

  it.each(titled(posted))('$title that somebody else created offers no default for removal', async (sample) => {
    const desired = withSecretData(sample.object);
    await send('POST', sample.url.replace(/\/[^/]+$/, ''), desired);
    expect(removableExtras(desired, await send('GET', sample.url, undefined), strict)).toEqual([]);
  });
});
