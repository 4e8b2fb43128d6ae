import type { OperatorOptions } from '../../../core/src/index.js';
import { SHUTDOWN_TIMEOUT, type Throwaway } from './protocol.js';

/** The module's own options, without any that could lead to another cluster than that of `kubeconfig`. */
export function devOptions(
  given: OperatorOptions,
  { kubeconfig, throwaway }: { kubeconfig: string | undefined; throwaway?: Throwaway },
): OperatorOptions {
  const env = { ...given.env, KUBECONFIG: kubeconfig };
  const options = { ...given, env, kubeConfig: undefined, installCrds: true, shutdownTimeout: SHUTDOWN_TIMEOUT };
  if (!throwaway) return options;
  return {
    ...options,
    webhooks: { url: throwaway.webhookUrl },
    // No other replica runs here, and after a crash the Lease would delay the next start.
    leaderElection: undefined,
    env: { ...env, KUBEWRIGHT_LEASE: undefined, KUBEWRIGHT_SHARDS: undefined },
  };
}
