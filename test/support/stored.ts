import type { KubeObject } from '../../packages/core/src/api/object.js';

/** A Widget as the server might hold it, for tests that need no server. */
export function stored(metadata: Partial<KubeObject['metadata']> = {}, rest: object = {}): KubeObject {
  return {
    apiVersion: 'example.com/v1',
    kind: 'Widget',
    metadata: { name: 'w', namespace: 'default', uid: 'uid', resourceVersion: '1', generation: 1, ...metadata },
    ...rest,
  };
}
