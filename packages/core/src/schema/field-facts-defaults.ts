// The defaults that the server sets in code, and that OpenAPI therefore does not declare. managedFields cannot reveal
// them: they are credited to whoever made the create or update request.

import { field, sameJson, type JsonObject } from '../base/json.js';
import type { DefaultRule } from './field-facts-model.js';

const is = (...constants: unknown[]): DefaultRule =>
  Object.assign((value: unknown) => constants.some((candidate) => sameJson(candidate, value)), { constants });
const sameAs =
  (sibling: string): DefaultRule =>
  (value, parent) =>
    sameJson(value, parent[sibling]);
/** Allocated by the server, or taken from the state of the cluster. */
const assigned: DefaultRule = () => true;
/** A struct that the server creates. Its fields have rules of their own. */
const created = is({});

function isDefaultPullPolicy(value: unknown, { image }: JsonObject): boolean {
  const [name = '', digest] = String(image).split('@');
  const tag = /:([^:/]+)$/.exec(name)?.[1] ?? (digest === undefined ? 'latest' : '');
  return value === (tag === 'latest' ? 'Always' : 'IfNotPresent');
}

const container = {
  imagePullPolicy: isDefaultPullPolicy,
  terminationMessagePath: is('/dev/termination-log'),
  terminationMessagePolicy: is('File'),
};
const admissionMatch = { matchPolicy: is('Equivalent'), namespaceSelector: created, objectSelector: created };
const webhook = { ...admissionMatch, failurePolicy: is('Fail'), timeoutSeconds: is(10) };
const fileMode = { defaultMode: is(0o644) };
const deviceRequest = { allocationMode: is('ExactCount'), count: is(1) };
const rollingUpdate = { type: is('RollingUpdate'), rollingUpdate: created };
const rbacGroup = { apiGroup: is('rbac.authorization.k8s.io') };

const RULES_BY_TYPE: Record<string, Record<string, DefaultRule>> = {
  CertificateSigningRequestSpec: { extra: assigned, groups: assigned, uid: assigned, username: assigned },
  ConfigMapVolumeSource: fileMode,
  Container: container,
  CronJobSpec: {
    concurrencyPolicy: is('Allow'),
    failedJobsHistoryLimit: is(1),
    successfulJobsHistoryLimit: is(3),
    suspend: is(false),
  },
  CSIDriverSpec: {
    attachRequired: is(true),
    fsGroupPolicy: is('ReadWriteOnceWithFSType'),
    podInfoOnMount: is(false),
    requiresRepublish: is(false),
    seLinuxMount: is(false),
    storageCapacity: is(false),
    volumeLifecycleModes: is(['Persistent']),
  },
  CustomResourceConversion: { strategy: is('None') },
  CustomResourceDefinitionNames: {
    listKind: (value, { kind }) => value === `${String(kind)}List`,
    singular: (value, { kind }) => value === String(kind).toLowerCase(),
  },
  CustomResourceDefinitionSpec: { conversion: created },
  DaemonSetSpec: { revisionHistoryLimit: is(10) },
  DaemonSetUpdateStrategy: rollingUpdate,
  DeploymentSpec: { progressDeadlineSeconds: is(600), replicas: is(1), revisionHistoryLimit: is(10) },
  DeploymentStrategy: rollingUpdate,
  DeviceSubRequest: deviceRequest,
  DownwardAPIVolumeSource: fileMode,
  EndpointPort: { protocol: is('TCP') },
  EphemeralContainer: container,
  ExactDeviceRequest: deviceRequest,
  FlowSchemaSpec: { matchingPrecedence: is(1000) },
  HorizontalPodAutoscalerBehavior: { scaleDown: created, scaleUp: created },
  HorizontalPodAutoscalerSpec: {
    metrics: is([
      { type: 'Resource', resource: { name: 'cpu', target: { type: 'Utilization', averageUtilization: 80 } } },
    ]),
    minReplicas: is(1),
    targetCPUUtilizationPercentage: is(80),
  },
  HPAScalingRules: {
    policies: is(
      [{ type: 'Percent', value: 100, periodSeconds: 15 }],
      [
        { type: 'Pods', value: 4, periodSeconds: 15 },
        { type: 'Percent', value: 100, periodSeconds: 15 },
      ],
    ),
    selectPolicy: is('Max'),
    stabilizationWindowSeconds: is(0),
  },
  HTTPGetAction: { path: is('/'), scheme: is('HTTP') },
  IngressClassParametersReference: { scope: is('Cluster') },
  JobSpec: {
    backoffLimit: is(6, 2 ** 31 - 1),
    completionMode: is('NonIndexed'),
    completions: is(1),
    manualSelector: is(false),
    parallelism: is(1),
    podReplacementPolicy: is('TerminatingOrFailed', 'Failed'),
    suspend: is(false),
  },
  LimitedPriorityLevelConfiguration: { lendablePercent: is(0), nominalConcurrencyShares: is(30) },
  MatchResources: admissionMatch,
  MutatingWebhook: { ...webhook, reinvocationPolicy: is('Never') },
  NetworkPolicyPort: { protocol: is('TCP') },
  NetworkPolicySpec: {
    policyTypes: (value, { egress }) => sameJson(value, egress === undefined ? ['Ingress'] : ['Ingress', 'Egress']),
  },
  NodeSpec: {
    podCIDR: (value, { podCIDRs }) => Array.isArray(podCIDRs) && value === podCIDRs[0],
    podCIDRs: (value, { podCIDR }) => sameJson(value, [podCIDR]),
  },
  ObjectFieldSelector: { apiVersion: is('v1') },
  PersistentVolumeClaim: { apiVersion: is('v1'), kind: is('PersistentVolumeClaim') },
  PersistentVolumeClaimSpec: {
    dataSource: sameAs('dataSourceRef'),
    dataSourceRef: sameAs('dataSource'),
    storageClassName: assigned,
    volumeMode: is('Filesystem'),
    volumeName: assigned,
  },
  PersistentVolumeClaimStatus: { phase: is('Pending') },
  PersistentVolumeSpec: { persistentVolumeReclaimPolicy: is('Retain'), volumeMode: is('Filesystem') },
  PodFailurePolicyOnPodConditionsPattern: { status: is('True') },
  PodSpec: {
    dnsPolicy: is('ClusterFirst'),
    enableServiceLinks: is(true),
    restartPolicy: is('Always'),
    schedulerName: is('default-scheduler'),
    securityContext: created,
    serviceAccount: sameAs('serviceAccountName'),
    terminationGracePeriodSeconds: is(30),
  },
  PriorityClass: { preemptionPolicy: is('PreemptLowerPriority') },
  Probe: { failureThreshold: is(3), periodSeconds: is(10), successThreshold: is(1), timeoutSeconds: is(1) },
  ProjectedVolumeSource: fileMode,
  QueuingConfiguration: { handSize: is(8), queueLengthLimit: is(50), queues: is(64) },
  ReplicaSetSpec: { replicas: is(1) },
  ReplicationControllerSpec: {
    selector: (value, { template }) => sameJson(value, field(field(template, 'metadata'), 'labels')),
  },
  ResourceFieldSelector: { divisor: is('0') },
  RoleRef: rbacGroup,
  RollingUpdateDaemonSet: { maxSurge: is(0), maxUnavailable: is(1) },
  RollingUpdateDeployment: { maxSurge: is('25%'), maxUnavailable: is('25%') },
  RollingUpdateStatefulSetStrategy: { partition: is(0) },
  Secret: { type: is('Opaque') },
  SecretVolumeSource: fileMode,
  ServiceAccountTokenProjection: { expirationSeconds: is(3600) },
  ServicePort: { nodePort: assigned, targetPort: sameAs('port') },
  ServiceReference: { port: is(443) },
  ServiceSpec: {
    allocateLoadBalancerNodePorts: is(true),
    clusterIP: assigned,
    clusterIPs: assigned,
    externalTrafficPolicy: is('Cluster'),
    healthCheckNodePort: assigned,
    internalTrafficPolicy: is('Cluster'),
    ipFamilies: assigned,
    ipFamilyPolicy: is('SingleStack'),
    sessionAffinity: is('None'),
    sessionAffinityConfig: is({ clientIP: { timeoutSeconds: 10800 } }),
    type: is('ClusterIP'),
  },
  StatefulSetPersistentVolumeClaimRetentionPolicy: { whenDeleted: is('Retain'), whenScaled: is('Retain') },
  StatefulSetSpec: {
    persistentVolumeClaimRetentionPolicy: created,
    podManagementPolicy: is('OrderedReady'),
    replicas: is(1),
    revisionHistoryLimit: is(10),
  },
  StatefulSetUpdateStrategy: rollingUpdate,
  StorageClass: { reclaimPolicy: is('Delete'), volumeBindingMode: is('Immediate') },
  Subject: rbacGroup,
  ValidatingAdmissionPolicySpec: { failurePolicy: is('Fail') },
  ValidatingWebhook: webhook,
};

/** By `Type.field`. */
export const DEFAULT_RULES: Readonly<Record<string, DefaultRule>> = Object.fromEntries(
  Object.entries(RULES_BY_TYPE).flatMap(([type, rules]) =>
    Object.entries(rules).map(([key, rule]) => [`${type}.${key}`, rule]),
  ),
);
