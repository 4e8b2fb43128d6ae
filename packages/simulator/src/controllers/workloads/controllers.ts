import type { Action } from './actions.js';
import { syncClaim, syncVolume } from './binder.js';
import { syncBudget } from './budgets.js';
import { syncDaemonSet } from './daemon-sets.js';
import { syncDeployment } from './deployments.js';
import { releaseJobPod, syncJob } from './jobs.js';
import { syncReplicaSet } from './replica-sets.js';
import { schedule } from './scheduler.js';
import { syncStatefulSet } from './stateful-sets.js';
import type { View } from './view.js';

/**
 * What kube-controller-manager and kube-scheduler would do next. The in-memory server does it. On a real server it
 * tells `settle` what is still to come, so no decision may rest on the value of a hash or on a mark of our own.
 */
export function controllerActions(view: View): Action[] {
  return [
    ...view.volumes.flatMap((volume) => syncVolume(volume, view)),
    ...view.claims.flatMap((claim) => syncClaim(claim, view)),
    ...view.pods.flatMap((pod) => [...schedule(pod, view), ...releaseJobPod(pod, view)]),
    ...view.replicaSets.flatMap((set) => syncReplicaSet(set, view)),
    ...view.deployments.flatMap((deployment) => syncDeployment(deployment, view)),
    ...view.statefulSets.flatMap((set) => syncStatefulSet(set, view)),
    ...view.daemonSets.flatMap((set) => syncDaemonSet(set, view)),
    ...view.jobs.flatMap((job) => syncJob(job, view)),
    ...view.budgets.flatMap((budget) => syncBudget(budget, view)),
  ];
}
