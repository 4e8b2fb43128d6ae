/** What Jest's workers are told, as JSON in the variable `KUBEWRIGHT_SHARED_CONTROL_PLANE`. */
export interface SharedControlPlane {
  kubeconfigPath: string;
  hasGarbageCollector: boolean;
  kubectlPath: string | undefined;
  /** 34 for Kubernetes 1.34. */
  minor: number;
  /** Only the process that started the servers can restart one. A POST here asks it to. */
  refreshUrl: string;
}

export function sharedFacts(): SharedControlPlane {
  const variable = process.env.KUBEWRIGHT_SHARED_CONTROL_PLANE;
  if (!variable) throw new Error('There is no shared control plane. Name the test file *.real.test.ts to get one.');
  return JSON.parse(variable) as SharedControlPlane;
}
