import type { KubeConfig } from '@kubernetes/client-node';
import { KUBE_CONFIG } from '../../../core/src/index.js';
import type { AppPlan } from '../../../core/src/internal.js';

/** The properties that the container and promises look up on every value. */
const PROBED: readonly unknown[] = ['then', 'onModuleInit', 'onModuleDestroy'];

/** An app as a test runs it: with no Lease and no port, and with no way to the developer's own cluster. */
export function planForTest(plan: AppPlan, kubeConfig: () => KubeConfig | undefined): AppPlan {
  const value = lateKubeConfig(kubeConfig);
  const { webhooks } = plan.description;
  return {
    ...plan,
    // The test kit installs the CRDs itself, so that they are not among the operator's writes.
    description: Object.freeze({
      ...plan.description,
      leaderElection: undefined,
      http: undefined,
      installCrds: false,
      // The test kit also serves and registers the webhooks itself, since their address is known only at `start`.
      webhooks: webhooks && Object.freeze({ ...webhooks, server: undefined }),
    }),
    bindings: plan.bindings.map((binding) =>
      binding.token === KUBE_CONFIG && !binding.overridden
        ? { ...binding, definition: { form: 'value', value } }
        : binding,
    ),
  };
}

/** The kubeconfig is injected at `compile`, before `start` has said whether there is a control plane. */
function lateKubeConfig(current: () => KubeConfig | undefined): object {
  const refuse = (): never => {
    throw new Error(
      'KUBE_CONFIG leads nowhere in a test until start() is given a control plane. ' +
        'Override it, or the provider that uses it.',
    );
  };
  return new Proxy(
    {},
    {
      get(_target, key): unknown {
        const kubeConfig = current();
        if (kubeConfig) return Reflect.get(kubeConfig, key);
        return typeof key === 'symbol' || PROBED.includes(key) ? undefined : refuse;
      },
    },
  );
}
