import * as kinds from '../../../core/src/kinds/index.js';
import { apiVersionOf, builtInFacts, type ServedKind } from '../../../core/src/internal.js';
import type { Resource } from './resource.js';

const NOT_STORED = /^(Binding|ComponentStatus|\w+Review)$/;
const SCALABLE = ['Deployment', 'ReplicaSet', 'ReplicationController', 'StatefulSet'];
const WITH_GENERATION = [
  ...SCALABLE,
  ...['CronJob', 'CustomResourceDefinition', 'DaemonSet', 'DeviceClass', 'EndpointSlice', 'FlowSchema', 'Ingress'],
  ...['IngressClass', 'Job', 'MutatingWebhookConfiguration', 'NetworkPolicy', 'Pod', 'PodDisruptionBudget'],
  ...['PodTemplate', 'PriorityClass', 'PriorityLevelConfiguration', 'ResourceSlice', 'ValidatingAdmissionPolicy'],
  ...['ValidatingAdmissionPolicyBinding', 'ValidatingWebhookConfiguration'],
];

const REFERENCE = ['apiVersion', 'fieldPath', 'kind', 'name', 'namespace', 'resourceVersion', 'uid'];
const SELECTABLE: Readonly<Record<string, readonly string[]>> = {
  'v1/Event': ['reason', 'reportingComponent', 'type', ...REFERENCE.map((key) => `involvedObject.${key}`)],
  'events.k8s.io/v1/Event': ['reason', 'reportingController', 'type', ...REFERENCE.map((key) => `regarding.${key}`)],
  'v1/Namespace': ['status.phase'],
  'v1/Node': ['spec.unschedulable'],
  'v1/Pod': [
    ...['hostNetwork', 'nodeName', 'restartPolicy', 'schedulerName', 'serviceAccountName'].map((key) => `spec.${key}`),
    ...['nominatedNodeName', 'phase', 'podIP'].map((key) => `status.${key}`),
  ],
  'v1/ReplicationController': ['status.replicas'],
  'v1/Secret': ['type'],
  'v1/Service': ['spec.clusterIP', 'spec.type'],
  'certificates.k8s.io/v1/CertificateSigningRequest': ['spec.signerName'],
};

function describe(names: ServedKind): Resource {
  const { group, kind, plural } = names;
  const apiVersion = apiVersionOf(names);
  const facts = builtInFacts(apiVersion, kind) ?? {};
  const stored = !NOT_STORED.test(kind);
  return Object.freeze({
    ...names,
    apiVersion,
    singular: kind.toLowerCase(),
    collection: group === '' || kind === 'Event' ? plural : `${plural}.${group}`,
    facts,
    served: true,
    stored,
    hasStatus: stored && facts.fields?.has('status') === true,
    hasGeneration: WITH_GENERATION.includes(kind),
    scale: SCALABLE.includes(kind)
      ? { spec: 'spec.replicas', status: 'status.replicas', selector: 'spec.selector' }
      : undefined,
    selectable: SELECTABLE[`${apiVersion}/${kind}`] ?? [],
  });
}

export const BUILT_IN: readonly Resource[] = Object.freeze(
  Object.values(kinds).map((type) => describe(type as ServedKind)),
);
export const NAMESPACES = describe(kinds.Namespace as ServedKind);
export const CRDS = describe(kinds.CustomResourceDefinition as ServedKind);
