import type {
  CSIDriver,
  Namespace,
  Node,
  PersistentVolume,
  PersistentVolumeClaim,
} from '../../../core/src/kinds/index.js';
import { forbiddenValue, requiredValue } from '../refusal.js';
import type { Resource } from '../resources/resource.js';
import { configMapRules, secretRules } from './configuration.js';
import { crdRules } from './crd.js';
import { differsBeyond, immutable, type KindRules } from './kind-rules.js';
import { podRules } from './pod.js';
import { serviceRules } from './service.js';
import {
  cronJobRules,
  daemonSetRules,
  deploymentRules,
  jobRules,
  replicaSetRules,
  statefulSetRules,
} from './workloads.js';

/** The finalizer that admission gives to each object of these kinds. */
export const PROTECTIONS: Readonly<Record<string, string>> = {
  PersistentVolume: 'kubernetes.io/pv-protection',
  PersistentVolumeClaim: 'kubernetes.io/pvc-protection',
  VolumeAttributesClass: 'kubernetes.io/vac-protection',
};

const protect: NonNullable<KindRules['prepare']> = ({ kind, metadata }, { old }) => {
  if (!old) metadata.finalizers = [...new Set([...(metadata.finalizers ?? []), PROTECTIONS[kind]!])];
};

function fixed(...paths: readonly string[]): KindRules {
  return { validate: (object, { old }) => immutable(object, old, ...paths) };
}

const namespaceRules: KindRules<Namespace> = {
  prepare(namespace, { old }) {
    const { metadata, spec } = namespace;
    metadata.labels = { ...metadata.labels, 'kubernetes.io/metadata.name': metadata.name };
    namespace.spec = old?.spec ?? { finalizers: [...new Set([...(spec?.finalizers ?? []), 'kubernetes'])] };
  },
};

const nodeRules: KindRules<Node> = {
  prepare({ spec }, { old }) {
    const taint = { key: 'node.kubernetes.io/not-ready', effect: 'NoSchedule' };
    if (!old && !spec!.taints?.some(({ key }) => key === taint.key)) spec!.taints = [...(spec!.taints ?? []), taint];
  },
};

const driverRules: KindRules<CSIDriver> = {
  prepare({ metadata, spec }, { old }) {
    // This kind has no generation until its first change.
    if (old && !metadata.generation && differsBeyond(spec, old.spec, [])) metadata.generation = 1;
  },
};

const volumeRules: KindRules<PersistentVolume> = {
  prepare(volume, context) {
    protect(volume, context);
    if (!context.old) volume.status!.lastPhaseTransitionTime = volume.metadata.creationTimestamp;
  },
};

const claimRules: KindRules<PersistentVolumeClaim> = {
  prepare: protect,
  validate({ spec }, { old }) {
    const causes = spec?.accessModes ? [] : [requiredValue('spec.accessModes')];
    if (!spec?.resources?.requests?.['storage']) causes.push(requiredValue('spec.resources[storage]'));
    const settable = (['volumeName', 'storageClassName'] as const).filter((key) => old?.spec?.[key] === undefined);
    const resizable = old?.status?.phase === 'Bound' ? ['resources', 'volumeAttributesClassName'] : [];
    if (old && differsBeyond(spec, old.spec, [...settable, ...resizable])) {
      causes.push(
        forbiddenValue('spec', 'spec is immutable after creation except resources.requests for bound claims'),
      );
    }
    return causes;
  },
};

const RULES: Readonly<Record<string, KindRules>> = {
  ClusterRoleBinding: fixed('roleRef'),
  ConfigMap: configMapRules,
  ControllerRevision: fixed('data'),
  CronJob: cronJobRules,
  CustomResourceDefinition: crdRules,
  CSIDriver: driverRules,
  DaemonSet: daemonSetRules,
  Deployment: deploymentRules,
  EndpointSlice: fixed('addressType'),
  IngressClass: fixed('spec.controller'),
  Job: jobRules,
  Namespace: namespaceRules,
  Node: nodeRules,
  PersistentVolume: volumeRules,
  PersistentVolumeClaim: claimRules,
  Pod: podRules,
  PriorityClass: fixed('value', 'preemptionPolicy'),
  ReplicaSet: replicaSetRules,
  RoleBinding: fixed('roleRef'),
  RuntimeClass: fixed('handler'),
  Secret: secretRules,
  Service: serviceRules,
  StatefulSet: statefulSetRules,
  StorageClass: fixed('provisioner', 'parameters', 'reclaimPolicy', 'volumeBindingMode'),
  VolumeAttributesClass: { prepare: protect },
};

export function rulesOf(resource: Resource): KindRules {
  return (resource.custom ? undefined : RULES[resource.kind]) ?? {};
}
