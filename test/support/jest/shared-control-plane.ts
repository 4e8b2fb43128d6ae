import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { messageOf, SetupError } from '../../../packages/core/src/base/errors.js';
import type { Binaries } from '../../../packages/testing/src/control-plane/binaries.js';
import { provideBinaries } from '../../../packages/testing/src/control-plane/provide.js';
import { startControlPlane } from '../../../packages/testing/src/index.js';
import { clusterOf } from '../cluster.js';
import type { SharedControlPlane } from './shared-facts.js';

/** As on OpenShift. It asks nothing more of an administrator. */
export const ENFORCE_OWNER_REFERENCES = '--enable-admission-plugins=OwnerReferencesPermissionEnforcement';

/** Starts the control plane that all test files share. Resolves with the function that stops it. */
export async function shareControlPlane(): Promise<() => Promise<void>> {
  const { env } = process;
  if (env.CI === 'true') assertComplete(await provideBinaries({ env, onProgress: console.error }));
  const controlPlane = await startControlPlane({ apiServerFlags: [ENFORCE_OWNER_REFERENCES] });
  const server = createServer((_request, response) => {
    controlPlane.refreshGarbageCollector().then(
      () => response.end(),
      (error: unknown) => response.writeHead(500).end(messageOf(error)),
    );
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { kubeconfigPath, hasGarbageCollector, kubectlPath } = controlPlane;
  const refreshUrl = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const minor = Number.parseInt(
    (await clusterOf(controlPlane).request<{ minor: string }>('GET', '/version')).body.minor,
  );
  const shared: SharedControlPlane = { kubeconfigPath, hasGarbageCollector, kubectlPath, minor, refreshUrl };
  env.KUBEWRIGHT_SHARED_CONTROL_PLANE = JSON.stringify(shared);
  return async () => {
    server.close().closeAllConnections();
    await controlPlane.stop();
  };
}

/** Some tests skip themselves without a garbage collector or kubectl, and CI must not pass without them. */
function assertComplete({ controllerManager, kubectl }: Binaries): void {
  const missing = [...(controllerManager ? [] : ['kube-controller-manager']), ...(kubectl ? [] : ['kubectl'])];
  if (missing.length === 0) return;
  throw new SetupError(
    `Tests would be skipped for want of ${missing.join(' and ')}. With CI=true, that is a failure. ` +
      'Put what is missing beside kube-apiserver, or let micromamba or conda install the servers.',
  );
}
