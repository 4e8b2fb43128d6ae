import { describe, expect, it } from '@jest/globals';
import { isAvailable } from './availability.js';

const rolledOut = { observedGeneration: 2, replicas: 2, updatedReplicas: 2, availableReplicas: 2 };
const onNodes = { observedGeneration: 2, desiredNumberScheduled: 2, updatedNumberScheduled: 2, numberAvailable: 2 };
const says = (type: string, more: object = {}): object => ({ conditions: [{ type, status: 'True', ...more }] });

describe('isAvailable, at generation 2', () => {
  it.each<[string, object, object | undefined, boolean]>([
    ['apps/v1 Deployment', { replicas: 2 }, rolledOut, true],
    ['apps/v1 Deployment', { replicas: 0 }, { observedGeneration: 2 }, true],
    ['apps/v1 Deployment', { replicas: 0 }, {}, false],
    ['apps/v1 Deployment', { replicas: 2 }, { ...rolledOut, observedGeneration: 1 }, false],
    ['apps/v1 Deployment', { replicas: 2 }, { ...rolledOut, replicas: 3 }, false],
    ['apps/v1 Deployment', { replicas: 2 }, { ...rolledOut, availableReplicas: 1 }, false],
    ['apps/v1 StatefulSet', { replicas: 2 }, { ...rolledOut, updatedReplicas: 1 }, false],
    [
      'apps/v1 StatefulSet',
      { replicas: 2, updateStrategy: { rollingUpdate: { partition: 1 } } },
      { ...rolledOut, updatedReplicas: 1 },
      true,
    ],
    [
      'apps/v1 StatefulSet',
      { replicas: 2, updateStrategy: { type: 'OnDelete' } },
      { ...rolledOut, updatedReplicas: 0 },
      true,
    ],
    ['apps/v1 DaemonSet', {}, onNodes, true],
    ['apps/v1 DaemonSet', {}, { ...onNodes, updatedNumberScheduled: 1 }, false],
    ['batch/v1 Job', {}, says('Complete'), true],
    ['batch/v1 Job', {}, says('Failed'), false],
    ['apiextensions.k8s.io/v1 CustomResourceDefinition', {}, says('Established'), true],
    ['apiregistration.k8s.io/v1 APIService', {}, says('Available'), true],
    ['example.com/v1 Deployment', { replicas: 2 }, rolledOut, false],
    ['example.com/v1 Issuer', {}, says('Ready'), true],
    ['example.com/v1 Issuer', {}, says('Ready', { status: 'False' }), false],
    ['example.com/v1 Issuer', {}, says('Ready', { observedGeneration: 1 }), false],
    ['v1 ConfigMap', {}, undefined, false],
  ])('of a %s with spec %j and status %j is %s', (type, spec, status, expected) => {
    const [apiVersion, kind] = type.split(' ') as [string, string];
    const object = {
      apiVersion,
      kind,
      metadata: { name: 'a', uid: 'u', resourceVersion: '1', generation: 2 },
      spec,
      status,
    };
    expect(isAvailable(object)).toBe(expected);
  });
});
