import { expect, it } from '@jest/globals';
import type { Env } from '../api/resource.js';
import type { AccessOptions } from '../cluster/client/config/load-access.js';
import { isAmbientInTest } from './ambient-warning.js';

const JEST = { JEST_WORKER_ID: '1', KUBECONFIG: 'ambient' };

it.each<[string, Env, Partial<AccessOptions>, boolean]>([
  ['under Jest', JEST, {}, true],
  ['under Vitest, with the home folder', { VITEST: 'true' }, {}, true],
  ['under node:test', { NODE_TEST_CONTEXT: 'child-v8' }, {}, true],
  ['under a runner that sets only NODE_ENV', { NODE_ENV: 'test' }, {}, true],
  ['under Jest in a pod', { JEST_WORKER_ID: '1', KUBERNETES_SERVICE_HOST: 'host' }, {}, true],
  ['when `env` only hides KUBECONFIG', JEST, { env: { KUBECONFIG: undefined } }, true],
  ['in a pod whose stage is named test', { NODE_ENV: 'test', KUBERNETES_SERVICE_HOST: 'host' }, {}, false],
  ['outside a test', { KUBECONFIG: 'ambient' }, {}, false],
  ['with the kubeConfig option', JEST, { kubeConfig: {} as never }, false],
  ['with a KUBECONFIG of its own in `env`', JEST, { env: { KUBECONFIG: 'chosen' } }, false],
])('decides whether to warn %s', (_, env, access, expected) => {
  expect(isAmbientInTest({ env, ...access }, env)).toBe(expected);
});
