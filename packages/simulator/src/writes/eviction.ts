import { compileSelector, copyJson, field, isTerminating } from '../../../core/src/internal.js';
import type { Pod, PodDisruptionBudget } from '../../../core/src/kinds/index.js';
import type { Call, Reply } from '../api/call.js';
import { isReady } from '../controllers/workloads/pods.js';
import { recordUpdate } from '../fields/ownership.js';
import { timestamp, valueAt, type ApiObject } from '../object.js';
import { badRequest, forbidden, methodNotAllowed, Refusal } from '../refusal.js';
import { selectorText } from '../selector-text.js';
import type { State } from '../state.js';
import { admitDeletion, carryOutDeletion, type DeleteOptions } from './deletion.js';
import { save } from './persist.js';
import { read } from './write.js';

/** A Pod in one of these phases serves nobody, so no budget protects it. */
const UNPROTECTED_PHASES = ['Pending', 'Succeeded', 'Failed'];

/** Like a real server, it goes by the status of a budget, which is the disruption controller's to keep. */
export function evict(given: State, call: Call): Reply {
  // Webhooks on Pods are not asked about an eviction.
  const state = { ...given, admission: undefined };
  if (call.method !== 'POST') throw methodNotAllowed();
  if (valueAt(call.body, 'metadata.name') !== call.name) {
    throw badRequest('name in URL does not match name in Eviction object');
  }
  const options = optionsOf(call);
  const pod = read(state, call) as ApiObject & Pod;
  const budget = budgetToCharge(state, pod);
  // The budget is charged before the preconditions are checked, so a wrong uid uses up a disruption too.
  if (budget) charge(state, budget, pod, options);
  admitDeletion(state, call.resource, pod, options);
  const marked = save(state, { resource: call.resource, dryRun: options.dryRun }, asDisruptionTarget(state, pod));
  carryOutDeletion(state, call.resource, marked, options);
  return { status: 201, body: { kind: 'Status', apiVersion: 'v1', metadata: {}, status: 'Success', code: 201 } };
}

function optionsOf({ body, dryRun }: Call): DeleteOptions {
  const given = field(body, 'deleteOptions');
  return {
    policy: field(given, 'propagationPolicy') as DeleteOptions['policy'],
    uid: valueAt(given, 'preconditions.uid') as string | undefined,
    resourceVersion: valueAt(given, 'preconditions.resourceVersion') as string | undefined,
    dryRun: dryRun || Boolean((field(given, 'dryRun') as unknown[] | undefined)?.length),
  };
}

function budgetToCharge({ store }: State, pod: Pod): PodDisruptionBudget | undefined {
  if (isTerminating(pod) || UNPROTECTED_PHASES.includes(pod.status?.phase ?? '')) return undefined;
  const all = store.list('poddisruptionbudgets.policy', pod.metadata.namespace) as PodDisruptionBudget[];
  const [budget, second] = all.filter(
    ({ spec }) => spec?.selector && compileSelector({ labelSelector: selectorText(spec.selector) })(pod),
  );
  if (second) throw new Refusal(500, undefined, 'This pod has more than one PodDisruptionBudget.');
  if (!budget || isReady(pod)) return budget;
  const { currentHealthy = 0, desiredHealthy = 0 } = budget.status ?? {};
  const isMet = desiredHealthy > 0 && currentHealthy >= desiredHealthy;
  return isMet || budget.spec?.unhealthyPodEvictionPolicy === 'AlwaysAllow' ? undefined : budget;
}

function charge(state: State, budget: PodDisruptionBudget, pod: Pod, { dryRun }: DeleteOptions): void {
  const { name, generation = 0 } = budget.metadata;
  const { observedGeneration = 0, disruptionsAllowed = 0, desiredHealthy, currentHealthy } = budget.status ?? {};
  if (observedGeneration < generation) throw violation(`${name} is still being processed by the server.`, 10);
  if (disruptionsAllowed < 0) {
    throw forbidden({ group: 'policy', plural: 'poddisruptionbudget' }, name, 'pdb disruptions allowed is negative');
  }
  if (disruptionsAllowed === 0) {
    throw violation(`${name} needs ${desiredHealthy} healthy pods and has ${currentHealthy} currently`);
  }
  const time = timestamp(state.clock.date());
  const charged = copyJson(budget);
  const status = charged.status!;
  status.disruptionsAllowed--;
  status.disruptedPods = { ...status.disruptedPods, [pod.metadata.name]: time };
  if (status.disruptionsAllowed === 0) {
    const [type, reason] = ['DisruptionAllowed', 'InsufficientPods'];
    const spent = { type, status: 'False', reason, message: '', observedGeneration, lastTransitionTime: time };
    status.conditions = [...(status.conditions ?? []).filter((one) => one.type !== type), spent];
  }
  const resource = state.registry.of(budget)!;
  const author = { resource, subresource: 'status', manager: 'kube-apiserver', time };
  save(state, { resource, dryRun }, recordUpdate(author, budget as ApiObject, charged as ApiObject));
}

function violation(why: string, retryAfterSeconds?: number): Refusal {
  const causes = [{ reason: 'DisruptionBudget', message: `The disruption budget ${why}` }];
  const message = "Cannot evict pod as it would violate the pod's disruption budget.";
  return new Refusal(429, 'TooManyRequests', message, { causes, retryAfterSeconds });
}

function asDisruptionTarget({ clock }: State, pod: ApiObject & Pod): ApiObject {
  const conditions = pod.status?.conditions ?? [];
  if (conditions.some(({ type }) => type === 'DisruptionTarget')) return pod;
  const target = {
    type: 'DisruptionTarget',
    status: 'True',
    reason: 'EvictionByEvictionAPI',
    message: 'Eviction API: evicting',
    lastProbeTime: null,
    lastTransitionTime: timestamp(clock.date()),
  };
  return copyJson({ ...pod, status: { ...pod.status, conditions: [...conditions, target] } });
}
