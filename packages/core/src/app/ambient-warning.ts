import type { Env } from '../api/resource.js';
import { loadAccess, type AccessOptions } from '../cluster/client/config/load-access.js';
import type { Transport } from '../cluster/client/transport.js';

/** Whether a process that runs tests is about to use a cluster that nobody chose for this operator. */
export function isAmbientInTest({ kubeConfig, env: given }: AccessOptions, env: Env): boolean {
  // A pod's NODE_ENV may name its stage.
  const isTestStage = env.NODE_ENV === 'test' && !env.KUBERNETES_SERVICE_HOST;
  const isTest = Boolean(env.JEST_WORKER_ID || env.VITEST || env.NODE_TEST_CONTEXT) || isTestStage;
  return isTest && !kubeConfig && (!given.KUBECONFIG || given.KUBECONFIG === env.KUBECONFIG);
}

/** Warns before the first request leaves. Tests often silence their loggers, so it writes to standard error. */
export function warningOfAmbient(transport: Transport, access: AccessOptions): Transport {
  let warned: Promise<void> | undefined;
  const warn = (): Promise<void> =>
    (warned ??= loadAccess(access).then(
      ({ cluster, origin }) => void process.stderr.write(warningAbout(cluster.server, origin)),
      // The request itself says why there is no cluster.
      () => (warned = undefined),
    ));
  return {
    ...transport,
    send: (request) => warn().then(() => transport.send(request)),
    stream: (request, onLine) => warn().then(() => transport.stream(request, onLine)),
  };
}

function warningAbout(server: string, origin: string): string {
  const rule = '!'.repeat(100);
  const lines = [
    'WARNING: a test is running a Kubewright operator against a REAL cluster, and may change its objects.',
    // A URL may hold a password.
    `It fell back on ${server.replace(/\/\/[^/]*@/, '//')}, from ${origin}.`,
    "To test on the in-memory cluster, use 'kubewright/testing': Test.createTestingModule, or overrideOperator in a Nest app.",
    'If you mean this cluster, pass the `kubeConfig` option.',
  ];
  return `\n${[rule, ...lines, rule].join('\n')}\n\n`;
}
