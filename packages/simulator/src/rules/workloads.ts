import { compileSelector } from '../../../core/src/internal.js';
import type { CronJob, DaemonSet, Deployment, Job, StatefulSet } from '../../../core/src/kinds/index.js';
import { TEMPLATE_GENERATION } from '../decode/defaults.js';
import { forbiddenValue, invalidValue, requiredValue, type Cause } from '../refusal.js';
import { selectorText } from '../selector-text.js';
import { differsBeyond, immutable, oneOf, type KindRules } from './kind-rules.js';
import { labelFaults } from './metadata.js';
import { podSpecFaults } from './pod.js';

type Spec = NonNullable<DaemonSet['spec']>;
type Workload = Pick<Spec, 'selector' | 'template'> & { replicas?: number };

const CHANGEABLE_IN_STATEFUL_SET = [
  ...['replicas', 'ordinals', 'template', 'updateStrategy', 'revisionHistoryLimit'],
  ...['persistentVolumeClaimRetentionPolicy', 'minReadySeconds'],
];

const statusRules: KindRules<Deployment | StatefulSet> = {
  validate({ status = {} }, { old }) {
    const counts: NonNullable<Deployment['status']> = status;
    const limits = [
      ['updatedReplicas', 'replicas'],
      ['readyReplicas', 'replicas'],
      ['availableReplicas', 'readyReplicas'],
    ] as const;
    const causes = limits
      .filter(([part, whole]) => (counts[part] ?? 0) > (counts[whole] ?? 0))
      .map(([part, whole]) => invalidValue(`status.${part}`, counts[part], `cannot be greater than status.${whole}`));
    if ((counts.collisionCount ?? -1) < (old?.status?.collisionCount ?? -1)) {
      causes.push(invalidValue('status.collisionCount', counts.collisionCount, 'cannot be decremented'));
    }
    return causes;
  },
};

export const replicaSetRules: KindRules<Deployment> = {
  status: statusRules,
  validate: (workload, { old }) => [...workloadFaults(workload.spec!), ...immutable(workload, old, 'spec.selector')],
};

export const deploymentRules: KindRules<Deployment> = {
  status: statusRules,
  validate(deployment, context) {
    const { type, rollingUpdate } = deployment.spec!.strategy!;
    const causes = replicaSetRules.validate!(deployment, context);
    if (type === 'Recreate' && rollingUpdate) {
      causes.push(forbiddenValue('spec.strategy.rollingUpdate', "may not be specified when the type is 'Recreate'"));
    }
    return causes;
  },
};

export const daemonSetRules: KindRules<DaemonSet> = {
  prepare({ metadata, spec }, { old }) {
    const changed = !old || differsBeyond(spec?.template, old.spec?.template, []);
    const generation = Number(old?.metadata.annotations?.[TEMPLATE_GENERATION] ?? 0) + Number(changed);
    metadata.annotations = { ...metadata.annotations, [TEMPLATE_GENERATION]: String(generation) };
  },
  validate: replicaSetRules.validate,
};

export const statefulSetRules: KindRules<StatefulSet> = {
  status: statusRules,
  validate({ spec }, { old }) {
    const { template, volumeClaimTemplates = [] } = spec!;
    const claims = volumeClaimTemplates.map(({ metadata }) => ({ name: metadata?.name ?? '' }));
    const pod = { ...template.spec!, volumes: [...claims, ...(template.spec?.volumes ?? [])] };
    const causes = workloadFaults({ ...spec!, template: { ...template, spec: pod } });
    if (old && differsBeyond(spec, old.spec, CHANGEABLE_IN_STATEFUL_SET)) {
      const allowed = CHANGEABLE_IN_STATEFUL_SET.map((key) => `'${key}'`).join(', ');
      causes.push(forbiddenValue('spec', `updates to statefulset spec for fields other than ${allowed} are forbidden`));
    }
    return causes;
  },
};

export const jobRules: KindRules<Job> = {
  prepare({ metadata, spec }, { old }) {
    if (old || !spec || spec.manualSelector) return;
    const { name, uid } = metadata;
    const selected = { 'batch.kubernetes.io/controller-uid': uid };
    const labels = { 'batch.kubernetes.io/job-name': name, 'job-name': name, 'controller-uid': uid, ...selected };
    const template = (spec.template.metadata ??= {});
    const inherited = !differsBeyond(metadata.labels, template.labels, []);
    template.labels = { ...labels, ...template.labels };
    if (inherited) metadata.labels = { ...template.labels };
    spec.selector = { ...spec.selector, matchLabels: { ...selected, ...spec.selector?.matchLabels } };
  },
  validate: (job, { old }) => [
    ...templateFaults(job.spec!.template, 'spec.template', ['OnFailure', 'Never']),
    ...immutable(job, old, 'spec.selector', 'spec.template', 'spec.completionMode'),
    ...(job.spec?.completionMode === 'Indexed' ? [] : immutable(job, old, 'spec.completions')),
  ],
};

export const cronJobRules: KindRules<CronJob> = {
  validate: ({ spec }) => [
    ...(spec?.schedule ? [] : [requiredValue('spec.schedule')]),
    ...templateFaults(spec!.jobTemplate.spec!.template, 'spec.jobTemplate.spec.template', ['OnFailure', 'Never']),
  ],
};

function workloadFaults({ selector, template, replicas = 0 }: Workload): Cause[] {
  return [
    ...(replicas < 0 ? [invalidValue('spec.replicas', replicas, 'must be greater than or equal to 0')] : []),
    ...selectorFaults({ selector, template }),
    ...templateFaults(template, 'spec.template', ['Always']),
  ];
}

function selectorFaults({ selector, template }: Workload): Cause[] {
  const labels = template.metadata?.labels;
  const mismatch = invalidValue('spec.template.metadata.labels', labels, '`selector` does not match template `labels`');
  if (!selector) return [requiredValue('spec.selector'), mismatch];
  const labelSelector = selectorText(selector);
  if (labelSelector === '') return [invalidValue('spec.selector', selector, 'empty selector is invalid')];
  try {
    const metadata = { name: '', uid: '', resourceVersion: '', labels };
    return compileSelector({ labelSelector })({ metadata }) ? [] : [mismatch];
  } catch {
    return [invalidValue('spec.selector', selector, 'invalid label selector')];
  }
}

function templateFaults({ metadata, spec }: Spec['template'], path: string, restartPolicies: string[]): Cause[] {
  return [
    ...labelFaults(metadata?.labels, `${path}.labels`),
    ...podSpecFaults(spec!, `${path}.spec`),
    ...oneOf(`${path}.spec.restartPolicy`, spec!.restartPolicy, restartPolicies),
  ];
}
