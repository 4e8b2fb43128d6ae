// Made from the OpenAPI documents of Kubernetes 1.34 by scripts/generate-schemas.ts. Do not edit.

import * as z from 'zod/v4';
import { nullAsAbsent } from './null-as-absent.js';
import { IntOrString, Quantity } from './scalars.js';

/** The schema of Kubernetes' ObjectMeta, from `meta/v1`. */
export const ObjectMeta: z.ZodObject<{
  annotations: z.ZodOptional<z.ZodRecord<z.ZodString, z.ZodString>>;
  finalizers: z.ZodOptional<z.ZodArray<z.ZodString>>;
  generateName: z.ZodOptional<z.ZodString>;
  labels: z.ZodOptional<z.ZodRecord<z.ZodString, z.ZodString>>;
  name: z.ZodOptional<z.ZodString>;
  namespace: z.ZodOptional<z.ZodString>;
}> = z.object({
  annotations: z.record(z.string(), z.string()).optional(),
  finalizers: z.array(z.string()).meta({ 'x-kubernetes-list-type': 'set' }).optional(),
  generateName: z.string().optional(),
  labels: z.record(z.string(), z.string()).optional(),
  name: z.string().optional(),
  namespace: z.string().optional(),
});
/** What the schema ObjectMeta parses to. */
export type ObjectMeta = z.output<typeof ObjectMeta>;

/** The schema of Kubernetes' NodeSelectorRequirement, from `core/v1`. */
export const NodeSelectorRequirement: z.ZodObject<{
  key: z.ZodString;
  operator: z.ZodType<string, string>;
  values: z.ZodOptional<z.ZodArray<z.ZodString>>;
}> = z.object({
  key: z.string(),
  operator: z.enum(['DoesNotExist', 'Exists', 'Gt', 'In', 'Lt', 'NotIn']),
  values: z.array(z.string()).meta({ 'x-kubernetes-list-type': 'atomic' }).optional(),
});
/** What the schema NodeSelectorRequirement parses to. */
export type NodeSelectorRequirement = z.output<typeof NodeSelectorRequirement>;

/** The schema of Kubernetes' NodeSelectorTerm, from `core/v1`. */
export const NodeSelectorTerm: z.ZodObject<{
  matchExpressions: z.ZodOptional<z.ZodArray<typeof NodeSelectorRequirement>>;
  matchFields: z.ZodOptional<z.ZodArray<typeof NodeSelectorRequirement>>;
}> = z.object({
  matchExpressions: z.array(NodeSelectorRequirement).meta({ 'x-kubernetes-list-type': 'atomic' }).optional(),
  matchFields: z.array(NodeSelectorRequirement).meta({ 'x-kubernetes-list-type': 'atomic' }).optional(),
}).meta({ 'x-kubernetes-map-type': 'atomic' });
/** What the schema NodeSelectorTerm parses to. */
export type NodeSelectorTerm = z.output<typeof NodeSelectorTerm>;

/** The schema of Kubernetes' PreferredSchedulingTerm, from `core/v1`. */
export const PreferredSchedulingTerm: z.ZodObject<{
  preference: typeof NodeSelectorTerm;
  weight: z.ZodInt32;
}> = z.object({
  preference: NodeSelectorTerm,
  weight: z.int32(),
});
/** What the schema PreferredSchedulingTerm parses to. */
export type PreferredSchedulingTerm = z.output<typeof PreferredSchedulingTerm>;

/** The schema of Kubernetes' NodeSelector, from `core/v1`. */
export const NodeSelector: z.ZodObject<{
  nodeSelectorTerms: z.ZodArray<typeof NodeSelectorTerm>;
}> = z.object({
  nodeSelectorTerms: z.array(NodeSelectorTerm).meta({ 'x-kubernetes-list-type': 'atomic' }),
}).meta({ 'x-kubernetes-map-type': 'atomic' });
/** What the schema NodeSelector parses to. */
export type NodeSelector = z.output<typeof NodeSelector>;

/** The schema of Kubernetes' NodeAffinity, from `core/v1`. */
export const NodeAffinity: z.ZodObject<{
  preferredDuringSchedulingIgnoredDuringExecution: z.ZodOptional<z.ZodArray<typeof PreferredSchedulingTerm>>;
  requiredDuringSchedulingIgnoredDuringExecution: z.ZodOptional<typeof NodeSelector>;
}> = z.object({
  preferredDuringSchedulingIgnoredDuringExecution: z.array(PreferredSchedulingTerm).meta({ 'x-kubernetes-list-type': 'atomic' }).optional(),
  requiredDuringSchedulingIgnoredDuringExecution: NodeSelector.optional(),
});
/** What the schema NodeAffinity parses to. */
export type NodeAffinity = z.output<typeof NodeAffinity>;

/** The schema of Kubernetes' LabelSelectorRequirement, from `meta/v1`. */
export const LabelSelectorRequirement: z.ZodObject<{
  key: z.ZodString;
  operator: z.ZodString;
  values: z.ZodOptional<z.ZodArray<z.ZodString>>;
}> = z.object({
  key: z.string(),
  operator: z.string(),
  values: z.array(z.string()).meta({ 'x-kubernetes-list-type': 'atomic' }).optional(),
});
/** What the schema LabelSelectorRequirement parses to. */
export type LabelSelectorRequirement = z.output<typeof LabelSelectorRequirement>;

/** The schema of Kubernetes' LabelSelector, from `meta/v1`. */
export const LabelSelector: z.ZodObject<{
  matchExpressions: z.ZodOptional<z.ZodArray<typeof LabelSelectorRequirement>>;
  matchLabels: z.ZodOptional<z.ZodRecord<z.ZodString, z.ZodString>>;
}> = z.object({
  matchExpressions: z.array(LabelSelectorRequirement).meta({ 'x-kubernetes-list-type': 'atomic' }).optional(),
  matchLabels: z.record(z.string(), z.string()).optional(),
}).meta({ 'x-kubernetes-map-type': 'atomic' });
/** What the schema LabelSelector parses to. */
export type LabelSelector = z.output<typeof LabelSelector>;

/** The schema of Kubernetes' PodAffinityTerm, from `core/v1`. */
export const PodAffinityTerm: z.ZodObject<{
  labelSelector: z.ZodOptional<typeof LabelSelector>;
  matchLabelKeys: z.ZodOptional<z.ZodArray<z.ZodString>>;
  mismatchLabelKeys: z.ZodOptional<z.ZodArray<z.ZodString>>;
  namespaceSelector: z.ZodOptional<typeof LabelSelector>;
  namespaces: z.ZodOptional<z.ZodArray<z.ZodString>>;
  topologyKey: z.ZodString;
}> = z.object({
  labelSelector: LabelSelector.optional(),
  matchLabelKeys: z.array(z.string()).meta({ 'x-kubernetes-list-type': 'atomic' }).optional(),
  mismatchLabelKeys: z.array(z.string()).meta({ 'x-kubernetes-list-type': 'atomic' }).optional(),
  namespaceSelector: LabelSelector.optional(),
  namespaces: z.array(z.string()).meta({ 'x-kubernetes-list-type': 'atomic' }).optional(),
  topologyKey: z.string(),
});
/** What the schema PodAffinityTerm parses to. */
export type PodAffinityTerm = z.output<typeof PodAffinityTerm>;

/** The schema of Kubernetes' WeightedPodAffinityTerm, from `core/v1`. */
export const WeightedPodAffinityTerm: z.ZodObject<{
  podAffinityTerm: typeof PodAffinityTerm;
  weight: z.ZodInt32;
}> = z.object({
  podAffinityTerm: PodAffinityTerm,
  weight: z.int32(),
});
/** What the schema WeightedPodAffinityTerm parses to. */
export type WeightedPodAffinityTerm = z.output<typeof WeightedPodAffinityTerm>;

/** The schema of Kubernetes' PodAffinity, from `core/v1`. */
export const PodAffinity: z.ZodObject<{
  preferredDuringSchedulingIgnoredDuringExecution: z.ZodOptional<z.ZodArray<typeof WeightedPodAffinityTerm>>;
  requiredDuringSchedulingIgnoredDuringExecution: z.ZodOptional<z.ZodArray<typeof PodAffinityTerm>>;
}> = z.object({
  preferredDuringSchedulingIgnoredDuringExecution: z.array(WeightedPodAffinityTerm).meta({ 'x-kubernetes-list-type': 'atomic' }).optional(),
  requiredDuringSchedulingIgnoredDuringExecution: z.array(PodAffinityTerm).meta({ 'x-kubernetes-list-type': 'atomic' }).optional(),
});
/** What the schema PodAffinity parses to. */
export type PodAffinity = z.output<typeof PodAffinity>;

/** The schema of Kubernetes' PodAntiAffinity, from `core/v1`. */
export const PodAntiAffinity: z.ZodObject<{
  preferredDuringSchedulingIgnoredDuringExecution: z.ZodOptional<z.ZodArray<typeof WeightedPodAffinityTerm>>;
  requiredDuringSchedulingIgnoredDuringExecution: z.ZodOptional<z.ZodArray<typeof PodAffinityTerm>>;
}> = z.object({
  preferredDuringSchedulingIgnoredDuringExecution: z.array(WeightedPodAffinityTerm).meta({ 'x-kubernetes-list-type': 'atomic' }).optional(),
  requiredDuringSchedulingIgnoredDuringExecution: z.array(PodAffinityTerm).meta({ 'x-kubernetes-list-type': 'atomic' }).optional(),
});
/** What the schema PodAntiAffinity parses to. */
export type PodAntiAffinity = z.output<typeof PodAntiAffinity>;

/** The schema of Kubernetes' Affinity, from `core/v1`. */
export const Affinity: z.ZodObject<{
  nodeAffinity: z.ZodOptional<typeof NodeAffinity>;
  podAffinity: z.ZodOptional<typeof PodAffinity>;
  podAntiAffinity: z.ZodOptional<typeof PodAntiAffinity>;
}> = z.object({
  nodeAffinity: NodeAffinity.optional(),
  podAffinity: PodAffinity.optional(),
  podAntiAffinity: PodAntiAffinity.optional(),
});
/** What the schema Affinity parses to. */
export type Affinity = z.output<typeof Affinity>;

/** The schema of Kubernetes' ConfigMapKeySelector, from `core/v1`. */
export const ConfigMapKeySelector: z.ZodObject<{
  key: z.ZodString;
  name: z.ZodOptional<z.ZodString>;
  optional: z.ZodOptional<z.ZodBoolean>;
}> = z.object({
  key: z.string(),
  name: z.string().optional(),
  optional: z.boolean().optional(),
}).meta({ 'x-kubernetes-map-type': 'atomic' });
/** What the schema ConfigMapKeySelector parses to. */
export type ConfigMapKeySelector = z.output<typeof ConfigMapKeySelector>;

/** The schema of Kubernetes' ObjectFieldSelector, from `core/v1`. */
export const ObjectFieldSelector: z.ZodObject<{
  apiVersion: z.ZodOptional<z.ZodString>;
  fieldPath: z.ZodString;
}> = z.object({
  apiVersion: z.string().optional(),
  fieldPath: z.string(),
}).meta({ 'x-kubernetes-map-type': 'atomic' });
/** What the schema ObjectFieldSelector parses to. */
export type ObjectFieldSelector = z.output<typeof ObjectFieldSelector>;

/** The schema of Kubernetes' FileKeySelector, from `core/v1`. */
export const FileKeySelector: z.ZodObject<{
  key: z.ZodString;
  optional: z.ZodOptional<z.ZodBoolean>;
  path: z.ZodString;
  volumeName: z.ZodString;
}> = z.object({
  key: z.string(),
  optional: z.boolean().optional(),
  path: z.string(),
  volumeName: z.string(),
}).meta({ 'x-kubernetes-map-type': 'atomic' });
/** What the schema FileKeySelector parses to. */
export type FileKeySelector = z.output<typeof FileKeySelector>;

/** The schema of Kubernetes' ResourceFieldSelector, from `core/v1`. */
export const ResourceFieldSelector: z.ZodObject<{
  containerName: z.ZodOptional<z.ZodString>;
  divisor: z.ZodOptional<typeof Quantity>;
  resource: z.ZodString;
}> = z.object({
  containerName: z.string().optional(),
  divisor: Quantity.optional(),
  resource: z.string(),
}).meta({ 'x-kubernetes-map-type': 'atomic' });
/** What the schema ResourceFieldSelector parses to. */
export type ResourceFieldSelector = z.output<typeof ResourceFieldSelector>;

/** The schema of Kubernetes' SecretKeySelector, from `core/v1`. */
export const SecretKeySelector: z.ZodObject<{
  key: z.ZodString;
  name: z.ZodOptional<z.ZodString>;
  optional: z.ZodOptional<z.ZodBoolean>;
}> = z.object({
  key: z.string(),
  name: z.string().optional(),
  optional: z.boolean().optional(),
}).meta({ 'x-kubernetes-map-type': 'atomic' });
/** What the schema SecretKeySelector parses to. */
export type SecretKeySelector = z.output<typeof SecretKeySelector>;

/** The schema of Kubernetes' EnvVarSource, from `core/v1`. */
export const EnvVarSource: z.ZodObject<{
  configMapKeyRef: z.ZodOptional<typeof ConfigMapKeySelector>;
  fieldRef: z.ZodOptional<typeof ObjectFieldSelector>;
  fileKeyRef: z.ZodOptional<typeof FileKeySelector>;
  resourceFieldRef: z.ZodOptional<typeof ResourceFieldSelector>;
  secretKeyRef: z.ZodOptional<typeof SecretKeySelector>;
}> = z.object({
  configMapKeyRef: ConfigMapKeySelector.optional(),
  fieldRef: ObjectFieldSelector.optional(),
  fileKeyRef: FileKeySelector.optional(),
  resourceFieldRef: ResourceFieldSelector.optional(),
  secretKeyRef: SecretKeySelector.optional(),
});
/** What the schema EnvVarSource parses to. */
export type EnvVarSource = z.output<typeof EnvVarSource>;

/** The schema of Kubernetes' EnvVar, from `core/v1`. */
export const EnvVar: z.ZodObject<{
  name: z.ZodString;
  value: z.ZodOptional<z.ZodString>;
  valueFrom: z.ZodOptional<typeof EnvVarSource>;
}> = z.object({
  name: z.string(),
  value: z.string().optional(),
  valueFrom: EnvVarSource.optional(),
});
/** What the schema EnvVar parses to. */
export type EnvVar = z.output<typeof EnvVar>;

/** The schema of Kubernetes' ConfigMapEnvSource, from `core/v1`. */
export const ConfigMapEnvSource: z.ZodObject<{
  name: z.ZodOptional<z.ZodString>;
  optional: z.ZodOptional<z.ZodBoolean>;
}> = z.object({
  name: z.string().optional(),
  optional: z.boolean().optional(),
});
/** What the schema ConfigMapEnvSource parses to. */
export type ConfigMapEnvSource = z.output<typeof ConfigMapEnvSource>;

/** The schema of Kubernetes' SecretEnvSource, from `core/v1`. */
export const SecretEnvSource: z.ZodObject<{
  name: z.ZodOptional<z.ZodString>;
  optional: z.ZodOptional<z.ZodBoolean>;
}> = z.object({
  name: z.string().optional(),
  optional: z.boolean().optional(),
});
/** What the schema SecretEnvSource parses to. */
export type SecretEnvSource = z.output<typeof SecretEnvSource>;

/** The schema of Kubernetes' EnvFromSource, from `core/v1`. */
export const EnvFromSource: z.ZodObject<{
  configMapRef: z.ZodOptional<typeof ConfigMapEnvSource>;
  prefix: z.ZodOptional<z.ZodString>;
  secretRef: z.ZodOptional<typeof SecretEnvSource>;
}> = z.object({
  configMapRef: ConfigMapEnvSource.optional(),
  prefix: z.string().optional(),
  secretRef: SecretEnvSource.optional(),
});
/** What the schema EnvFromSource parses to. */
export type EnvFromSource = z.output<typeof EnvFromSource>;

/** The schema of Kubernetes' ExecAction, from `core/v1`. */
export const ExecAction: z.ZodObject<{
  command: z.ZodOptional<z.ZodArray<z.ZodString>>;
}> = z.object({
  command: z.array(z.string()).meta({ 'x-kubernetes-list-type': 'atomic' }).optional(),
});
/** What the schema ExecAction parses to. */
export type ExecAction = z.output<typeof ExecAction>;

/** The schema of Kubernetes' HTTPHeader, from `core/v1`. */
export const HTTPHeader: z.ZodObject<{
  name: z.ZodString;
  value: z.ZodString;
}> = z.object({
  name: z.string(),
  value: z.string(),
});
/** What the schema HTTPHeader parses to. */
export type HTTPHeader = z.output<typeof HTTPHeader>;

/** The schema of Kubernetes' HTTPGetAction, from `core/v1`. */
export const HTTPGetAction: z.ZodObject<{
  host: z.ZodOptional<z.ZodString>;
  httpHeaders: z.ZodOptional<z.ZodArray<typeof HTTPHeader>>;
  path: z.ZodOptional<z.ZodString>;
  port: typeof IntOrString;
  scheme: z.ZodOptional<z.ZodType<string, string>>;
}> = z.object({
  host: z.string().optional(),
  httpHeaders: z.array(HTTPHeader).meta({ 'x-kubernetes-list-type': 'atomic' }).optional(),
  path: z.string().optional(),
  port: IntOrString,
  scheme: z.enum(['', 'HTTP', 'HTTPS']).optional(),
});
/** What the schema HTTPGetAction parses to. */
export type HTTPGetAction = z.output<typeof HTTPGetAction>;

/** The schema of Kubernetes' SleepAction, from `core/v1`. */
export const SleepAction: z.ZodObject<{
  seconds: z.ZodInt;
}> = z.object({
  seconds: z.int(),
});
/** What the schema SleepAction parses to. */
export type SleepAction = z.output<typeof SleepAction>;

/** The schema of Kubernetes' TCPSocketAction, from `core/v1`. */
export const TCPSocketAction: z.ZodObject<{
  host: z.ZodOptional<z.ZodString>;
  port: typeof IntOrString;
}> = z.object({
  host: z.string().optional(),
  port: IntOrString,
});
/** What the schema TCPSocketAction parses to. */
export type TCPSocketAction = z.output<typeof TCPSocketAction>;

/** The schema of Kubernetes' LifecycleHandler, from `core/v1`. */
export const LifecycleHandler: z.ZodObject<{
  exec: z.ZodOptional<typeof ExecAction>;
  httpGet: z.ZodOptional<typeof HTTPGetAction>;
  sleep: z.ZodOptional<typeof SleepAction>;
  tcpSocket: z.ZodOptional<typeof TCPSocketAction>;
}> = z.object({
  exec: ExecAction.optional(),
  httpGet: HTTPGetAction.optional(),
  sleep: SleepAction.optional(),
  tcpSocket: TCPSocketAction.optional(),
});
/** What the schema LifecycleHandler parses to. */
export type LifecycleHandler = z.output<typeof LifecycleHandler>;

/** The schema of Kubernetes' Lifecycle, from `core/v1`. */
export const Lifecycle: z.ZodObject<{
  postStart: z.ZodOptional<typeof LifecycleHandler>;
  preStop: z.ZodOptional<typeof LifecycleHandler>;
  stopSignal: z.ZodOptional<z.ZodType<string, string>>;
}> = z.object({
  postStart: LifecycleHandler.optional(),
  preStop: LifecycleHandler.optional(),
  stopSignal: z.enum(['', 'SIGABRT', 'SIGALRM', 'SIGBUS', 'SIGCHLD', 'SIGCLD', 'SIGCONT', 'SIGFPE', 'SIGHUP', 'SIGILL', 'SIGINT', 'SIGIO', 'SIGIOT', 'SIGKILL', 'SIGPIPE', 'SIGPOLL', 'SIGPROF', 'SIGPWR', 'SIGQUIT', 'SIGRTMAX', 'SIGRTMAX-1', 'SIGRTMAX-10', 'SIGRTMAX-11', 'SIGRTMAX-12', 'SIGRTMAX-13', 'SIGRTMAX-14', 'SIGRTMAX-2', 'SIGRTMAX-3', 'SIGRTMAX-4', 'SIGRTMAX-5', 'SIGRTMAX-6', 'SIGRTMAX-7', 'SIGRTMAX-8', 'SIGRTMAX-9', 'SIGRTMIN', 'SIGRTMIN+1', 'SIGRTMIN+10', 'SIGRTMIN+11', 'SIGRTMIN+12', 'SIGRTMIN+13', 'SIGRTMIN+14', 'SIGRTMIN+15', 'SIGRTMIN+2', 'SIGRTMIN+3', 'SIGRTMIN+4', 'SIGRTMIN+5', 'SIGRTMIN+6', 'SIGRTMIN+7', 'SIGRTMIN+8', 'SIGRTMIN+9', 'SIGSEGV', 'SIGSTKFLT', 'SIGSTOP', 'SIGSYS', 'SIGTERM', 'SIGTRAP', 'SIGTSTP', 'SIGTTIN', 'SIGTTOU', 'SIGURG', 'SIGUSR1', 'SIGUSR2', 'SIGVTALRM', 'SIGWINCH', 'SIGXCPU', 'SIGXFSZ']).optional(),
});
/** What the schema Lifecycle parses to. */
export type Lifecycle = z.output<typeof Lifecycle>;

/** The schema of Kubernetes' GRPCAction, from `core/v1`. */
export const GRPCAction: z.ZodObject<{
  port: z.ZodInt32;
  service: z.ZodOptional<z.ZodString>;
}> = z.object({
  port: z.int32(),
  service: nullAsAbsent(z.string()),
});
/** What the schema GRPCAction parses to. */
export type GRPCAction = z.output<typeof GRPCAction>;

/** The schema of Kubernetes' Probe, from `core/v1`. */
export const Probe: z.ZodObject<{
  exec: z.ZodOptional<typeof ExecAction>;
  failureThreshold: z.ZodOptional<z.ZodInt32>;
  grpc: z.ZodOptional<typeof GRPCAction>;
  httpGet: z.ZodOptional<typeof HTTPGetAction>;
  initialDelaySeconds: z.ZodOptional<z.ZodInt32>;
  periodSeconds: z.ZodOptional<z.ZodInt32>;
  successThreshold: z.ZodOptional<z.ZodInt32>;
  tcpSocket: z.ZodOptional<typeof TCPSocketAction>;
  terminationGracePeriodSeconds: z.ZodOptional<z.ZodInt>;
  timeoutSeconds: z.ZodOptional<z.ZodInt32>;
}> = z.object({
  exec: ExecAction.optional(),
  failureThreshold: z.int32().optional(),
  grpc: GRPCAction.optional(),
  httpGet: HTTPGetAction.optional(),
  initialDelaySeconds: z.int32().optional(),
  periodSeconds: z.int32().optional(),
  successThreshold: z.int32().optional(),
  tcpSocket: TCPSocketAction.optional(),
  terminationGracePeriodSeconds: z.int().optional(),
  timeoutSeconds: z.int32().optional(),
});
/** What the schema Probe parses to. */
export type Probe = z.output<typeof Probe>;

/** The schema of Kubernetes' ContainerPort, from `core/v1`. */
export const ContainerPort: z.ZodObject<{
  containerPort: z.ZodInt32;
  hostIP: z.ZodOptional<z.ZodString>;
  hostPort: z.ZodOptional<z.ZodInt32>;
  name: z.ZodOptional<z.ZodString>;
  protocol: z.ZodOptional<z.ZodDefault<z.ZodType<string, string>>>;
}> = z.object({
  containerPort: z.int32(),
  hostIP: z.string().optional(),
  hostPort: z.int32().optional(),
  name: z.string().optional(),
  protocol: z.enum(['', 'SCTP', 'TCP', 'UDP']).default('TCP').optional(),
});
/** What the schema ContainerPort parses to. */
export type ContainerPort = z.output<typeof ContainerPort>;

/** The schema of Kubernetes' ContainerResizePolicy, from `core/v1`. */
export const ContainerResizePolicy: z.ZodObject<{
  resourceName: z.ZodString;
  restartPolicy: z.ZodString;
}> = z.object({
  resourceName: z.string(),
  restartPolicy: z.string(),
});
/** What the schema ContainerResizePolicy parses to. */
export type ContainerResizePolicy = z.output<typeof ContainerResizePolicy>;

/** The schema of Kubernetes' ResourceClaim, from `core/v1`. */
export const ResourceClaim: z.ZodObject<{
  name: z.ZodString;
  request: z.ZodOptional<z.ZodString>;
}> = z.object({
  name: z.string(),
  request: z.string().optional(),
});
/** What the schema ResourceClaim parses to. */
export type ResourceClaim = z.output<typeof ResourceClaim>;

/** The schema of Kubernetes' ResourceRequirements, from `core/v1`. */
export const ResourceRequirements: z.ZodObject<{
  claims: z.ZodOptional<z.ZodArray<typeof ResourceClaim>>;
  limits: z.ZodOptional<z.ZodRecord<z.ZodString, typeof Quantity>>;
  requests: z.ZodOptional<z.ZodRecord<z.ZodString, typeof Quantity>>;
}> = z.object({
  claims: z.array(ResourceClaim).meta({ 'x-kubernetes-list-type': 'map', 'x-kubernetes-list-map-keys': ['name'] }).optional(),
  limits: z.record(z.string(), Quantity).optional(),
  requests: z.record(z.string(), Quantity).optional(),
});
/** What the schema ResourceRequirements parses to. */
export type ResourceRequirements = z.output<typeof ResourceRequirements>;

/** The schema of Kubernetes' ContainerRestartRuleOnExitCodes, from `core/v1`. */
export const ContainerRestartRuleOnExitCodes: z.ZodObject<{
  operator: z.ZodString;
  values: z.ZodOptional<z.ZodArray<z.ZodInt32>>;
}> = z.object({
  operator: z.string(),
  values: z.array(z.int32()).meta({ 'x-kubernetes-list-type': 'set' }).optional(),
});
/** What the schema ContainerRestartRuleOnExitCodes parses to. */
export type ContainerRestartRuleOnExitCodes = z.output<typeof ContainerRestartRuleOnExitCodes>;

/** The schema of Kubernetes' ContainerRestartRule, from `core/v1`. */
export const ContainerRestartRule: z.ZodObject<{
  action: z.ZodString;
  exitCodes: z.ZodOptional<typeof ContainerRestartRuleOnExitCodes>;
}> = z.object({
  action: z.string(),
  exitCodes: ContainerRestartRuleOnExitCodes.optional(),
});
/** What the schema ContainerRestartRule parses to. */
export type ContainerRestartRule = z.output<typeof ContainerRestartRule>;

/** The schema of Kubernetes' AppArmorProfile, from `core/v1`. */
export const AppArmorProfile: z.ZodObject<{
  localhostProfile: z.ZodOptional<z.ZodString>;
  type: z.ZodType<string, string>;
}> = z.object({
  localhostProfile: z.string().optional(),
  type: z.enum(['Localhost', 'RuntimeDefault', 'Unconfined']),
});
/** What the schema AppArmorProfile parses to. */
export type AppArmorProfile = z.output<typeof AppArmorProfile>;

/** The schema of Kubernetes' Capabilities, from `core/v1`. */
export const Capabilities: z.ZodObject<{
  add: z.ZodOptional<z.ZodArray<z.ZodString>>;
  drop: z.ZodOptional<z.ZodArray<z.ZodString>>;
}> = z.object({
  add: z.array(z.string()).meta({ 'x-kubernetes-list-type': 'atomic' }).optional(),
  drop: z.array(z.string()).meta({ 'x-kubernetes-list-type': 'atomic' }).optional(),
});
/** What the schema Capabilities parses to. */
export type Capabilities = z.output<typeof Capabilities>;

/** The schema of Kubernetes' SELinuxOptions, from `core/v1`. */
export const SELinuxOptions: z.ZodObject<{
  level: z.ZodOptional<z.ZodString>;
  role: z.ZodOptional<z.ZodString>;
  type: z.ZodOptional<z.ZodString>;
  user: z.ZodOptional<z.ZodString>;
}> = z.object({
  level: z.string().optional(),
  role: z.string().optional(),
  type: z.string().optional(),
  user: z.string().optional(),
});
/** What the schema SELinuxOptions parses to. */
export type SELinuxOptions = z.output<typeof SELinuxOptions>;

/** The schema of Kubernetes' SeccompProfile, from `core/v1`. */
export const SeccompProfile: z.ZodObject<{
  localhostProfile: z.ZodOptional<z.ZodString>;
  type: z.ZodType<string, string>;
}> = z.object({
  localhostProfile: z.string().optional(),
  type: z.enum(['Localhost', 'RuntimeDefault', 'Unconfined']),
});
/** What the schema SeccompProfile parses to. */
export type SeccompProfile = z.output<typeof SeccompProfile>;

/** The schema of Kubernetes' WindowsSecurityContextOptions, from `core/v1`. */
export const WindowsSecurityContextOptions: z.ZodObject<{
  gmsaCredentialSpec: z.ZodOptional<z.ZodString>;
  gmsaCredentialSpecName: z.ZodOptional<z.ZodString>;
  hostProcess: z.ZodOptional<z.ZodBoolean>;
  runAsUserName: z.ZodOptional<z.ZodString>;
}> = z.object({
  gmsaCredentialSpec: z.string().optional(),
  gmsaCredentialSpecName: z.string().optional(),
  hostProcess: z.boolean().optional(),
  runAsUserName: z.string().optional(),
});
/** What the schema WindowsSecurityContextOptions parses to. */
export type WindowsSecurityContextOptions = z.output<typeof WindowsSecurityContextOptions>;

/** The schema of Kubernetes' SecurityContext, from `core/v1`. */
export const SecurityContext: z.ZodObject<{
  allowPrivilegeEscalation: z.ZodOptional<z.ZodBoolean>;
  appArmorProfile: z.ZodOptional<typeof AppArmorProfile>;
  capabilities: z.ZodOptional<typeof Capabilities>;
  privileged: z.ZodOptional<z.ZodBoolean>;
  procMount: z.ZodOptional<z.ZodType<string, string>>;
  readOnlyRootFilesystem: z.ZodOptional<z.ZodBoolean>;
  runAsGroup: z.ZodOptional<z.ZodInt>;
  runAsNonRoot: z.ZodOptional<z.ZodBoolean>;
  runAsUser: z.ZodOptional<z.ZodInt>;
  seLinuxOptions: z.ZodOptional<typeof SELinuxOptions>;
  seccompProfile: z.ZodOptional<typeof SeccompProfile>;
  windowsOptions: z.ZodOptional<typeof WindowsSecurityContextOptions>;
}> = z.object({
  allowPrivilegeEscalation: z.boolean().optional(),
  appArmorProfile: AppArmorProfile.optional(),
  capabilities: Capabilities.optional(),
  privileged: z.boolean().optional(),
  procMount: z.enum(['', 'Default', 'Unmasked']).optional(),
  readOnlyRootFilesystem: z.boolean().optional(),
  runAsGroup: z.int().optional(),
  runAsNonRoot: z.boolean().optional(),
  runAsUser: z.int().optional(),
  seLinuxOptions: SELinuxOptions.optional(),
  seccompProfile: SeccompProfile.optional(),
  windowsOptions: WindowsSecurityContextOptions.optional(),
});
/** What the schema SecurityContext parses to. */
export type SecurityContext = z.output<typeof SecurityContext>;

/** The schema of Kubernetes' VolumeDevice, from `core/v1`. */
export const VolumeDevice: z.ZodObject<{
  devicePath: z.ZodString;
  name: z.ZodString;
}> = z.object({
  devicePath: z.string(),
  name: z.string(),
});
/** What the schema VolumeDevice parses to. */
export type VolumeDevice = z.output<typeof VolumeDevice>;

/** The schema of Kubernetes' VolumeMount, from `core/v1`. */
export const VolumeMount: z.ZodObject<{
  mountPath: z.ZodString;
  mountPropagation: z.ZodOptional<z.ZodType<string, string>>;
  name: z.ZodString;
  readOnly: z.ZodOptional<z.ZodBoolean>;
  recursiveReadOnly: z.ZodOptional<z.ZodString>;
  subPath: z.ZodOptional<z.ZodString>;
  subPathExpr: z.ZodOptional<z.ZodString>;
}> = z.object({
  mountPath: z.string(),
  mountPropagation: z.enum(['', 'Bidirectional', 'HostToContainer', 'None']).optional(),
  name: z.string(),
  readOnly: z.boolean().optional(),
  recursiveReadOnly: z.string().optional(),
  subPath: z.string().optional(),
  subPathExpr: z.string().optional(),
});
/** What the schema VolumeMount parses to. */
export type VolumeMount = z.output<typeof VolumeMount>;

/** The schema of Kubernetes' Container, from `core/v1`. */
export const Container: z.ZodObject<{
  args: z.ZodOptional<z.ZodArray<z.ZodString>>;
  command: z.ZodOptional<z.ZodArray<z.ZodString>>;
  env: z.ZodOptional<z.ZodArray<typeof EnvVar>>;
  envFrom: z.ZodOptional<z.ZodArray<typeof EnvFromSource>>;
  image: z.ZodOptional<z.ZodString>;
  imagePullPolicy: z.ZodOptional<z.ZodType<string, string>>;
  lifecycle: z.ZodOptional<typeof Lifecycle>;
  livenessProbe: z.ZodOptional<typeof Probe>;
  name: z.ZodString;
  ports: z.ZodOptional<z.ZodArray<typeof ContainerPort>>;
  readinessProbe: z.ZodOptional<typeof Probe>;
  resizePolicy: z.ZodOptional<z.ZodArray<typeof ContainerResizePolicy>>;
  resources: z.ZodOptional<typeof ResourceRequirements>;
  restartPolicy: z.ZodOptional<z.ZodString>;
  restartPolicyRules: z.ZodOptional<z.ZodArray<typeof ContainerRestartRule>>;
  securityContext: z.ZodOptional<typeof SecurityContext>;
  startupProbe: z.ZodOptional<typeof Probe>;
  stdin: z.ZodOptional<z.ZodBoolean>;
  stdinOnce: z.ZodOptional<z.ZodBoolean>;
  terminationMessagePath: z.ZodOptional<z.ZodString>;
  terminationMessagePolicy: z.ZodOptional<z.ZodType<string, string>>;
  tty: z.ZodOptional<z.ZodBoolean>;
  volumeDevices: z.ZodOptional<z.ZodArray<typeof VolumeDevice>>;
  volumeMounts: z.ZodOptional<z.ZodArray<typeof VolumeMount>>;
  workingDir: z.ZodOptional<z.ZodString>;
}> = z.object({
  args: z.array(z.string()).meta({ 'x-kubernetes-list-type': 'atomic' }).optional(),
  command: z.array(z.string()).meta({ 'x-kubernetes-list-type': 'atomic' }).optional(),
  env: z.array(EnvVar).meta({ 'x-kubernetes-list-type': 'map', 'x-kubernetes-list-map-keys': ['name'] }).optional(),
  envFrom: z.array(EnvFromSource).meta({ 'x-kubernetes-list-type': 'atomic' }).optional(),
  image: z.string().optional(),
  imagePullPolicy: z.enum(['', 'Always', 'IfNotPresent', 'Never']).optional(),
  lifecycle: Lifecycle.optional(),
  livenessProbe: Probe.optional(),
  name: z.string(),
  ports: z.array(ContainerPort).meta({ 'x-kubernetes-list-type': 'map', 'x-kubernetes-list-map-keys': ['containerPort', 'protocol'] }).optional(),
  readinessProbe: Probe.optional(),
  resizePolicy: z.array(ContainerResizePolicy).meta({ 'x-kubernetes-list-type': 'atomic' }).optional(),
  resources: ResourceRequirements.optional(),
  restartPolicy: z.string().optional(),
  restartPolicyRules: z.array(ContainerRestartRule).meta({ 'x-kubernetes-list-type': 'atomic' }).optional(),
  securityContext: SecurityContext.optional(),
  startupProbe: Probe.optional(),
  stdin: z.boolean().optional(),
  stdinOnce: z.boolean().optional(),
  terminationMessagePath: z.string().optional(),
  terminationMessagePolicy: z.enum(['', 'FallbackToLogsOnError', 'File']).optional(),
  tty: z.boolean().optional(),
  volumeDevices: z.array(VolumeDevice).meta({ 'x-kubernetes-list-type': 'map', 'x-kubernetes-list-map-keys': ['devicePath'] }).optional(),
  volumeMounts: z.array(VolumeMount).meta({ 'x-kubernetes-list-type': 'map', 'x-kubernetes-list-map-keys': ['mountPath'] }).optional(),
  workingDir: z.string().optional(),
});
/** What the schema Container parses to. */
export type Container = z.output<typeof Container>;

/** The schema of Kubernetes' PodDNSConfigOption, from `core/v1`. */
export const PodDNSConfigOption: z.ZodObject<{
  name: z.ZodOptional<z.ZodString>;
  value: z.ZodOptional<z.ZodString>;
}> = z.object({
  name: z.string().optional(),
  value: z.string().optional(),
});
/** What the schema PodDNSConfigOption parses to. */
export type PodDNSConfigOption = z.output<typeof PodDNSConfigOption>;

/** The schema of Kubernetes' PodDNSConfig, from `core/v1`. */
export const PodDNSConfig: z.ZodObject<{
  nameservers: z.ZodOptional<z.ZodArray<z.ZodString>>;
  options: z.ZodOptional<z.ZodArray<typeof PodDNSConfigOption>>;
  searches: z.ZodOptional<z.ZodArray<z.ZodString>>;
}> = z.object({
  nameservers: z.array(z.string()).meta({ 'x-kubernetes-list-type': 'atomic' }).optional(),
  options: z.array(PodDNSConfigOption).meta({ 'x-kubernetes-list-type': 'atomic' }).optional(),
  searches: z.array(z.string()).meta({ 'x-kubernetes-list-type': 'atomic' }).optional(),
});
/** What the schema PodDNSConfig parses to. */
export type PodDNSConfig = z.output<typeof PodDNSConfig>;

/** The schema of Kubernetes' EphemeralContainer, from `core/v1`. */
export const EphemeralContainer: z.ZodObject<{
  args: z.ZodOptional<z.ZodArray<z.ZodString>>;
  command: z.ZodOptional<z.ZodArray<z.ZodString>>;
  env: z.ZodOptional<z.ZodArray<typeof EnvVar>>;
  envFrom: z.ZodOptional<z.ZodArray<typeof EnvFromSource>>;
  image: z.ZodOptional<z.ZodString>;
  imagePullPolicy: z.ZodOptional<z.ZodType<string, string>>;
  lifecycle: z.ZodOptional<typeof Lifecycle>;
  livenessProbe: z.ZodOptional<typeof Probe>;
  name: z.ZodString;
  ports: z.ZodOptional<z.ZodArray<typeof ContainerPort>>;
  readinessProbe: z.ZodOptional<typeof Probe>;
  resizePolicy: z.ZodOptional<z.ZodArray<typeof ContainerResizePolicy>>;
  resources: z.ZodOptional<typeof ResourceRequirements>;
  restartPolicy: z.ZodOptional<z.ZodString>;
  restartPolicyRules: z.ZodOptional<z.ZodArray<typeof ContainerRestartRule>>;
  securityContext: z.ZodOptional<typeof SecurityContext>;
  startupProbe: z.ZodOptional<typeof Probe>;
  stdin: z.ZodOptional<z.ZodBoolean>;
  stdinOnce: z.ZodOptional<z.ZodBoolean>;
  targetContainerName: z.ZodOptional<z.ZodString>;
  terminationMessagePath: z.ZodOptional<z.ZodString>;
  terminationMessagePolicy: z.ZodOptional<z.ZodType<string, string>>;
  tty: z.ZodOptional<z.ZodBoolean>;
  volumeDevices: z.ZodOptional<z.ZodArray<typeof VolumeDevice>>;
  volumeMounts: z.ZodOptional<z.ZodArray<typeof VolumeMount>>;
  workingDir: z.ZodOptional<z.ZodString>;
}> = z.object({
  args: z.array(z.string()).meta({ 'x-kubernetes-list-type': 'atomic' }).optional(),
  command: z.array(z.string()).meta({ 'x-kubernetes-list-type': 'atomic' }).optional(),
  env: z.array(EnvVar).meta({ 'x-kubernetes-list-type': 'map', 'x-kubernetes-list-map-keys': ['name'] }).optional(),
  envFrom: z.array(EnvFromSource).meta({ 'x-kubernetes-list-type': 'atomic' }).optional(),
  image: z.string().optional(),
  imagePullPolicy: z.enum(['', 'Always', 'IfNotPresent', 'Never']).optional(),
  lifecycle: Lifecycle.optional(),
  livenessProbe: Probe.optional(),
  name: z.string(),
  ports: z.array(ContainerPort).meta({ 'x-kubernetes-list-type': 'map', 'x-kubernetes-list-map-keys': ['containerPort', 'protocol'] }).optional(),
  readinessProbe: Probe.optional(),
  resizePolicy: z.array(ContainerResizePolicy).meta({ 'x-kubernetes-list-type': 'atomic' }).optional(),
  resources: ResourceRequirements.optional(),
  restartPolicy: z.string().optional(),
  restartPolicyRules: z.array(ContainerRestartRule).meta({ 'x-kubernetes-list-type': 'atomic' }).optional(),
  securityContext: SecurityContext.optional(),
  startupProbe: Probe.optional(),
  stdin: z.boolean().optional(),
  stdinOnce: z.boolean().optional(),
  targetContainerName: z.string().optional(),
  terminationMessagePath: z.string().optional(),
  terminationMessagePolicy: z.enum(['', 'FallbackToLogsOnError', 'File']).optional(),
  tty: z.boolean().optional(),
  volumeDevices: z.array(VolumeDevice).meta({ 'x-kubernetes-list-type': 'map', 'x-kubernetes-list-map-keys': ['devicePath'] }).optional(),
  volumeMounts: z.array(VolumeMount).meta({ 'x-kubernetes-list-type': 'map', 'x-kubernetes-list-map-keys': ['mountPath'] }).optional(),
  workingDir: z.string().optional(),
});
/** What the schema EphemeralContainer parses to. */
export type EphemeralContainer = z.output<typeof EphemeralContainer>;

/** The schema of Kubernetes' HostAlias, from `core/v1`. */
export const HostAlias: z.ZodObject<{
  hostnames: z.ZodOptional<z.ZodArray<z.ZodString>>;
  ip: z.ZodString;
}> = z.object({
  hostnames: z.array(z.string()).meta({ 'x-kubernetes-list-type': 'atomic' }).optional(),
  ip: z.string(),
});
/** What the schema HostAlias parses to. */
export type HostAlias = z.output<typeof HostAlias>;

/** The schema of Kubernetes' LocalObjectReference, from `core/v1`. */
export const LocalObjectReference: z.ZodObject<{
  name: z.ZodOptional<z.ZodDefault<z.ZodString>>;
}> = z.object({
  name: z.string().default('').optional(),
}).meta({ 'x-kubernetes-map-type': 'atomic' });
/** What the schema LocalObjectReference parses to. */
export type LocalObjectReference = z.output<typeof LocalObjectReference>;

/** The schema of Kubernetes' PodOS, from `core/v1`. */
export const PodOS: z.ZodObject<{
  name: z.ZodString;
}> = z.object({
  name: z.string(),
});
/** What the schema PodOS parses to. */
export type PodOS = z.output<typeof PodOS>;

/** The schema of Kubernetes' PodReadinessGate, from `core/v1`. */
export const PodReadinessGate: z.ZodObject<{
  conditionType: z.ZodString;
}> = z.object({
  conditionType: z.string(),
});
/** What the schema PodReadinessGate parses to. */
export type PodReadinessGate = z.output<typeof PodReadinessGate>;

/** The schema of Kubernetes' PodResourceClaim, from `core/v1`. */
export const PodResourceClaim: z.ZodObject<{
  name: z.ZodString;
  resourceClaimName: z.ZodOptional<z.ZodString>;
  resourceClaimTemplateName: z.ZodOptional<z.ZodString>;
}> = z.object({
  name: z.string(),
  resourceClaimName: z.string().optional(),
  resourceClaimTemplateName: z.string().optional(),
});
/** What the schema PodResourceClaim parses to. */
export type PodResourceClaim = z.output<typeof PodResourceClaim>;

/** The schema of Kubernetes' PodSchedulingGate, from `core/v1`. */
export const PodSchedulingGate: z.ZodObject<{
  name: z.ZodString;
}> = z.object({
  name: z.string(),
});
/** What the schema PodSchedulingGate parses to. */
export type PodSchedulingGate = z.output<typeof PodSchedulingGate>;

/** The schema of Kubernetes' Sysctl, from `core/v1`. */
export const Sysctl: z.ZodObject<{
  name: z.ZodString;
  value: z.ZodString;
}> = z.object({
  name: z.string(),
  value: z.string(),
});
/** What the schema Sysctl parses to. */
export type Sysctl = z.output<typeof Sysctl>;

/** The schema of Kubernetes' PodSecurityContext, from `core/v1`. */
export const PodSecurityContext: z.ZodObject<{
  appArmorProfile: z.ZodOptional<typeof AppArmorProfile>;
  fsGroup: z.ZodOptional<z.ZodInt>;
  fsGroupChangePolicy: z.ZodOptional<z.ZodType<string, string>>;
  runAsGroup: z.ZodOptional<z.ZodInt>;
  runAsNonRoot: z.ZodOptional<z.ZodBoolean>;
  runAsUser: z.ZodOptional<z.ZodInt>;
  seLinuxChangePolicy: z.ZodOptional<z.ZodString>;
  seLinuxOptions: z.ZodOptional<typeof SELinuxOptions>;
  seccompProfile: z.ZodOptional<typeof SeccompProfile>;
  supplementalGroups: z.ZodOptional<z.ZodArray<z.ZodInt>>;
  supplementalGroupsPolicy: z.ZodOptional<z.ZodType<string, string>>;
  sysctls: z.ZodOptional<z.ZodArray<typeof Sysctl>>;
  windowsOptions: z.ZodOptional<typeof WindowsSecurityContextOptions>;
}> = z.object({
  appArmorProfile: AppArmorProfile.optional(),
  fsGroup: z.int().optional(),
  fsGroupChangePolicy: z.enum(['', 'Always', 'OnRootMismatch']).optional(),
  runAsGroup: z.int().optional(),
  runAsNonRoot: z.boolean().optional(),
  runAsUser: z.int().optional(),
  seLinuxChangePolicy: z.string().optional(),
  seLinuxOptions: SELinuxOptions.optional(),
  seccompProfile: SeccompProfile.optional(),
  supplementalGroups: z.array(z.int()).meta({ 'x-kubernetes-list-type': 'atomic' }).optional(),
  supplementalGroupsPolicy: z.enum(['', 'Merge', 'Strict']).optional(),
  sysctls: z.array(Sysctl).meta({ 'x-kubernetes-list-type': 'atomic' }).optional(),
  windowsOptions: WindowsSecurityContextOptions.optional(),
});
/** What the schema PodSecurityContext parses to. */
export type PodSecurityContext = z.output<typeof PodSecurityContext>;

/** The schema of Kubernetes' Toleration, from `core/v1`. */
export const Toleration: z.ZodObject<{
  effect: z.ZodOptional<z.ZodType<string, string>>;
  key: z.ZodOptional<z.ZodString>;
  operator: z.ZodOptional<z.ZodType<string, string>>;
  tolerationSeconds: z.ZodOptional<z.ZodInt>;
  value: z.ZodOptional<z.ZodString>;
}> = z.object({
  effect: z.enum(['', 'NoExecute', 'NoSchedule', 'PreferNoSchedule']).optional(),
  key: z.string().optional(),
  operator: z.enum(['', 'Equal', 'Exists']).optional(),
  tolerationSeconds: z.int().optional(),
  value: z.string().optional(),
});
/** What the schema Toleration parses to. */
export type Toleration = z.output<typeof Toleration>;

/** The schema of Kubernetes' TopologySpreadConstraint, from `core/v1`. */
export const TopologySpreadConstraint: z.ZodObject<{
  labelSelector: z.ZodOptional<typeof LabelSelector>;
  matchLabelKeys: z.ZodOptional<z.ZodArray<z.ZodString>>;
  maxSkew: z.ZodInt32;
  minDomains: z.ZodOptional<z.ZodInt32>;
  nodeAffinityPolicy: z.ZodOptional<z.ZodType<string, string>>;
  nodeTaintsPolicy: z.ZodOptional<z.ZodType<string, string>>;
  topologyKey: z.ZodString;
  whenUnsatisfiable: z.ZodType<string, string>;
}> = z.object({
  labelSelector: LabelSelector.optional(),
  matchLabelKeys: z.array(z.string()).meta({ 'x-kubernetes-list-type': 'atomic' }).optional(),
  maxSkew: z.int32(),
  minDomains: z.int32().optional(),
  nodeAffinityPolicy: z.enum(['', 'Honor', 'Ignore']).optional(),
  nodeTaintsPolicy: z.enum(['', 'Honor', 'Ignore']).optional(),
  topologyKey: z.string(),
  whenUnsatisfiable: z.enum(['DoNotSchedule', 'ScheduleAnyway']),
});
/** What the schema TopologySpreadConstraint parses to. */
export type TopologySpreadConstraint = z.output<typeof TopologySpreadConstraint>;

/** The schema of Kubernetes' AWSElasticBlockStoreVolumeSource, from `core/v1`. */
export const AWSElasticBlockStoreVolumeSource: z.ZodObject<{
  fsType: z.ZodOptional<z.ZodString>;
  partition: z.ZodOptional<z.ZodInt32>;
  readOnly: z.ZodOptional<z.ZodBoolean>;
  volumeID: z.ZodString;
}> = z.object({
  fsType: z.string().optional(),
  partition: z.int32().optional(),
  readOnly: z.boolean().optional(),
  volumeID: z.string(),
});
/** What the schema AWSElasticBlockStoreVolumeSource parses to. */
export type AWSElasticBlockStoreVolumeSource = z.output<typeof AWSElasticBlockStoreVolumeSource>;

/** The schema of Kubernetes' AzureDiskVolumeSource, from `core/v1`. */
export const AzureDiskVolumeSource: z.ZodObject<{
  cachingMode: z.ZodOptional<z.ZodDefault<z.ZodType<string, string>>>;
  diskName: z.ZodString;
  diskURI: z.ZodString;
  fsType: z.ZodOptional<z.ZodDefault<z.ZodString>>;
  kind: z.ZodOptional<z.ZodDefault<z.ZodType<string, string>>>;
  readOnly: z.ZodOptional<z.ZodBoolean>;
}> = z.object({
  cachingMode: z.enum(['', 'None', 'ReadOnly', 'ReadWrite']).default('ReadWrite').optional(),
  diskName: z.string(),
  diskURI: z.string(),
  fsType: z.string().default('ext4').optional(),
  kind: z.enum(['', 'Dedicated', 'Managed', 'Shared']).default('Shared').optional(),
  readOnly: z.boolean().optional(),
});
/** What the schema AzureDiskVolumeSource parses to. */
export type AzureDiskVolumeSource = z.output<typeof AzureDiskVolumeSource>;

/** The schema of Kubernetes' AzureFileVolumeSource, from `core/v1`. */
export const AzureFileVolumeSource: z.ZodObject<{
  readOnly: z.ZodOptional<z.ZodBoolean>;
  secretName: z.ZodString;
  shareName: z.ZodString;
}> = z.object({
  readOnly: z.boolean().optional(),
  secretName: z.string(),
  shareName: z.string(),
});
/** What the schema AzureFileVolumeSource parses to. */
export type AzureFileVolumeSource = z.output<typeof AzureFileVolumeSource>;

/** The schema of Kubernetes' CephFSVolumeSource, from `core/v1`. */
export const CephFSVolumeSource: z.ZodObject<{
  monitors: z.ZodArray<z.ZodString>;
  path: z.ZodOptional<z.ZodString>;
  readOnly: z.ZodOptional<z.ZodBoolean>;
  secretFile: z.ZodOptional<z.ZodString>;
  secretRef: z.ZodOptional<typeof LocalObjectReference>;
  user: z.ZodOptional<z.ZodString>;
}> = z.object({
  monitors: z.array(z.string()).meta({ 'x-kubernetes-list-type': 'atomic' }),
  path: z.string().optional(),
  readOnly: z.boolean().optional(),
  secretFile: z.string().optional(),
  secretRef: LocalObjectReference.optional(),
  user: z.string().optional(),
});
/** What the schema CephFSVolumeSource parses to. */
export type CephFSVolumeSource = z.output<typeof CephFSVolumeSource>;

/** The schema of Kubernetes' CinderVolumeSource, from `core/v1`. */
export const CinderVolumeSource: z.ZodObject<{
  fsType: z.ZodOptional<z.ZodString>;
  readOnly: z.ZodOptional<z.ZodBoolean>;
  secretRef: z.ZodOptional<typeof LocalObjectReference>;
  volumeID: z.ZodString;
}> = z.object({
  fsType: z.string().optional(),
  readOnly: z.boolean().optional(),
  secretRef: LocalObjectReference.optional(),
  volumeID: z.string(),
});
/** What the schema CinderVolumeSource parses to. */
export type CinderVolumeSource = z.output<typeof CinderVolumeSource>;

/** The schema of Kubernetes' KeyToPath, from `core/v1`. */
export const KeyToPath: z.ZodObject<{
  key: z.ZodString;
  mode: z.ZodOptional<z.ZodInt32>;
  path: z.ZodString;
}> = z.object({
  key: z.string(),
  mode: z.int32().optional(),
  path: z.string(),
});
/** What the schema KeyToPath parses to. */
export type KeyToPath = z.output<typeof KeyToPath>;

/** The schema of Kubernetes' ConfigMapVolumeSource, from `core/v1`. */
export const ConfigMapVolumeSource: z.ZodObject<{
  defaultMode: z.ZodOptional<z.ZodInt32>;
  items: z.ZodOptional<z.ZodArray<typeof KeyToPath>>;
  name: z.ZodOptional<z.ZodString>;
  optional: z.ZodOptional<z.ZodBoolean>;
}> = z.object({
  defaultMode: z.int32().optional(),
  items: z.array(KeyToPath).meta({ 'x-kubernetes-list-type': 'atomic' }).optional(),
  name: z.string().optional(),
  optional: z.boolean().optional(),
});
/** What the schema ConfigMapVolumeSource parses to. */
export type ConfigMapVolumeSource = z.output<typeof ConfigMapVolumeSource>;

/** The schema of Kubernetes' CSIVolumeSource, from `core/v1`. */
export const CSIVolumeSource: z.ZodObject<{
  driver: z.ZodString;
  fsType: z.ZodOptional<z.ZodString>;
  nodePublishSecretRef: z.ZodOptional<typeof LocalObjectReference>;
  readOnly: z.ZodOptional<z.ZodBoolean>;
  volumeAttributes: z.ZodOptional<z.ZodRecord<z.ZodString, z.ZodString>>;
}> = z.object({
  driver: z.string(),
  fsType: z.string().optional(),
  nodePublishSecretRef: LocalObjectReference.optional(),
  readOnly: z.boolean().optional(),
  volumeAttributes: z.record(z.string(), z.string()).optional(),
});
/** What the schema CSIVolumeSource parses to. */
export type CSIVolumeSource = z.output<typeof CSIVolumeSource>;

/** The schema of Kubernetes' DownwardAPIVolumeFile, from `core/v1`. */
export const DownwardAPIVolumeFile: z.ZodObject<{
  fieldRef: z.ZodOptional<typeof ObjectFieldSelector>;
  mode: z.ZodOptional<z.ZodInt32>;
  path: z.ZodString;
  resourceFieldRef: z.ZodOptional<typeof ResourceFieldSelector>;
}> = z.object({
  fieldRef: ObjectFieldSelector.optional(),
  mode: z.int32().optional(),
  path: z.string(),
  resourceFieldRef: ResourceFieldSelector.optional(),
});
/** What the schema DownwardAPIVolumeFile parses to. */
export type DownwardAPIVolumeFile = z.output<typeof DownwardAPIVolumeFile>;

/** The schema of Kubernetes' DownwardAPIVolumeSource, from `core/v1`. */
export const DownwardAPIVolumeSource: z.ZodObject<{
  defaultMode: z.ZodOptional<z.ZodInt32>;
  items: z.ZodOptional<z.ZodArray<typeof DownwardAPIVolumeFile>>;
}> = z.object({
  defaultMode: z.int32().optional(),
  items: z.array(DownwardAPIVolumeFile).meta({ 'x-kubernetes-list-type': 'atomic' }).optional(),
});
/** What the schema DownwardAPIVolumeSource parses to. */
export type DownwardAPIVolumeSource = z.output<typeof DownwardAPIVolumeSource>;

/** The schema of Kubernetes' EmptyDirVolumeSource, from `core/v1`. */
export const EmptyDirVolumeSource: z.ZodObject<{
  medium: z.ZodOptional<z.ZodString>;
  sizeLimit: z.ZodOptional<typeof Quantity>;
}> = z.object({
  medium: z.string().optional(),
  sizeLimit: Quantity.optional(),
});
/** What the schema EmptyDirVolumeSource parses to. */
export type EmptyDirVolumeSource = z.output<typeof EmptyDirVolumeSource>;

/** The schema of Kubernetes' TypedLocalObjectReference, from `core/v1`. */
export const TypedLocalObjectReference: z.ZodObject<{
  apiGroup: z.ZodOptional<z.ZodString>;
  kind: z.ZodString;
  name: z.ZodString;
}> = z.object({
  apiGroup: nullAsAbsent(z.string()),
  kind: z.string(),
  name: z.string(),
}).meta({ 'x-kubernetes-map-type': 'atomic' });
/** What the schema TypedLocalObjectReference parses to. */
export type TypedLocalObjectReference = z.output<typeof TypedLocalObjectReference>;

/** The schema of Kubernetes' TypedObjectReference, from `core/v1`. */
export const TypedObjectReference: z.ZodObject<{
  apiGroup: z.ZodOptional<z.ZodString>;
  kind: z.ZodString;
  name: z.ZodString;
  namespace: z.ZodOptional<z.ZodString>;
}> = z.object({
  apiGroup: nullAsAbsent(z.string()),
  kind: z.string(),
  name: z.string(),
  namespace: z.string().optional(),
});
/** What the schema TypedObjectReference parses to. */
export type TypedObjectReference = z.output<typeof TypedObjectReference>;

/** The schema of Kubernetes' VolumeResourceRequirements, from `core/v1`. */
export const VolumeResourceRequirements: z.ZodObject<{
  limits: z.ZodOptional<z.ZodRecord<z.ZodString, typeof Quantity>>;
  requests: z.ZodOptional<z.ZodRecord<z.ZodString, typeof Quantity>>;
}> = z.object({
  limits: z.record(z.string(), Quantity).optional(),
  requests: z.record(z.string(), Quantity).optional(),
});
/** What the schema VolumeResourceRequirements parses to. */
export type VolumeResourceRequirements = z.output<typeof VolumeResourceRequirements>;

/** The schema of Kubernetes' PersistentVolumeClaimSpec, from `core/v1`. */
export const PersistentVolumeClaimSpec: z.ZodObject<{
  accessModes: z.ZodOptional<z.ZodArray<z.ZodType<string, string>>>;
  dataSource: z.ZodOptional<typeof TypedLocalObjectReference>;
  dataSourceRef: z.ZodOptional<typeof TypedObjectReference>;
  resources: z.ZodOptional<typeof VolumeResourceRequirements>;
  selector: z.ZodOptional<typeof LabelSelector>;
  storageClassName: z.ZodOptional<z.ZodString>;
  volumeAttributesClassName: z.ZodOptional<z.ZodString>;
  volumeMode: z.ZodOptional<z.ZodType<string, string>>;
  volumeName: z.ZodOptional<z.ZodString>;
}> = z.object({
  accessModes: z.array(z.enum(['ReadOnlyMany', 'ReadWriteMany', 'ReadWriteOnce', 'ReadWriteOncePod'])).meta({ 'x-kubernetes-list-type': 'atomic' }).optional(),
  dataSource: TypedLocalObjectReference.optional(),
  dataSourceRef: TypedObjectReference.optional(),
  resources: VolumeResourceRequirements.optional(),
  selector: LabelSelector.optional(),
  storageClassName: z.string().optional(),
  volumeAttributesClassName: z.string().optional(),
  volumeMode: z.enum(['', 'Block', 'Filesystem']).optional(),
  volumeName: z.string().optional(),
});
/** What the schema PersistentVolumeClaimSpec parses to. */
export type PersistentVolumeClaimSpec = z.output<typeof PersistentVolumeClaimSpec>;

/** The schema of Kubernetes' PersistentVolumeClaimTemplate, from `core/v1`. */
export const PersistentVolumeClaimTemplate: z.ZodObject<{
  metadata: z.ZodOptional<typeof ObjectMeta>;
  spec: typeof PersistentVolumeClaimSpec;
}> = z.object({
  metadata: ObjectMeta.optional(),
  spec: PersistentVolumeClaimSpec,
});
/** What the schema PersistentVolumeClaimTemplate parses to. */
export type PersistentVolumeClaimTemplate = z.output<typeof PersistentVolumeClaimTemplate>;

/** The schema of Kubernetes' EphemeralVolumeSource, from `core/v1`. */
export const EphemeralVolumeSource: z.ZodObject<{
  volumeClaimTemplate: z.ZodOptional<typeof PersistentVolumeClaimTemplate>;
}> = z.object({
  volumeClaimTemplate: PersistentVolumeClaimTemplate.optional(),
});
/** What the schema EphemeralVolumeSource parses to. */
export type EphemeralVolumeSource = z.output<typeof EphemeralVolumeSource>;

/** The schema of Kubernetes' FCVolumeSource, from `core/v1`. */
export const FCVolumeSource: z.ZodObject<{
  fsType: z.ZodOptional<z.ZodString>;
  lun: z.ZodOptional<z.ZodInt32>;
  readOnly: z.ZodOptional<z.ZodBoolean>;
  targetWWNs: z.ZodOptional<z.ZodArray<z.ZodString>>;
  wwids: z.ZodOptional<z.ZodArray<z.ZodString>>;
}> = z.object({
  fsType: z.string().optional(),
  lun: z.int32().optional(),
  readOnly: z.boolean().optional(),
  targetWWNs: z.array(z.string()).meta({ 'x-kubernetes-list-type': 'atomic' }).optional(),
  wwids: z.array(z.string()).meta({ 'x-kubernetes-list-type': 'atomic' }).optional(),
});
/** What the schema FCVolumeSource parses to. */
export type FCVolumeSource = z.output<typeof FCVolumeSource>;

/** The schema of Kubernetes' FlexVolumeSource, from `core/v1`. */
export const FlexVolumeSource: z.ZodObject<{
  driver: z.ZodString;
  fsType: z.ZodOptional<z.ZodString>;
  options: z.ZodOptional<z.ZodRecord<z.ZodString, z.ZodString>>;
  readOnly: z.ZodOptional<z.ZodBoolean>;
  secretRef: z.ZodOptional<typeof LocalObjectReference>;
}> = z.object({
  driver: z.string(),
  fsType: z.string().optional(),
  options: z.record(z.string(), z.string()).optional(),
  readOnly: z.boolean().optional(),
  secretRef: LocalObjectReference.optional(),
});
/** What the schema FlexVolumeSource parses to. */
export type FlexVolumeSource = z.output<typeof FlexVolumeSource>;

/** The schema of Kubernetes' FlockerVolumeSource, from `core/v1`. */
export const FlockerVolumeSource: z.ZodObject<{
  datasetName: z.ZodOptional<z.ZodString>;
  datasetUUID: z.ZodOptional<z.ZodString>;
}> = z.object({
  datasetName: z.string().optional(),
  datasetUUID: z.string().optional(),
});
/** What the schema FlockerVolumeSource parses to. */
export type FlockerVolumeSource = z.output<typeof FlockerVolumeSource>;

/** The schema of Kubernetes' GCEPersistentDiskVolumeSource, from `core/v1`. */
export const GCEPersistentDiskVolumeSource: z.ZodObject<{
  fsType: z.ZodOptional<z.ZodString>;
  partition: z.ZodOptional<z.ZodInt32>;
  pdName: z.ZodString;
  readOnly: z.ZodOptional<z.ZodBoolean>;
}> = z.object({
  fsType: z.string().optional(),
  partition: z.int32().optional(),
  pdName: z.string(),
  readOnly: z.boolean().optional(),
});
/** What the schema GCEPersistentDiskVolumeSource parses to. */
export type GCEPersistentDiskVolumeSource = z.output<typeof GCEPersistentDiskVolumeSource>;

/** The schema of Kubernetes' GitRepoVolumeSource, from `core/v1`. */
export const GitRepoVolumeSource: z.ZodObject<{
  directory: z.ZodOptional<z.ZodString>;
  repository: z.ZodString;
  revision: z.ZodOptional<z.ZodString>;
}> = z.object({
  directory: z.string().optional(),
  repository: z.string(),
  revision: z.string().optional(),
});
/** What the schema GitRepoVolumeSource parses to. */
export type GitRepoVolumeSource = z.output<typeof GitRepoVolumeSource>;

/** The schema of Kubernetes' GlusterfsVolumeSource, from `core/v1`. */
export const GlusterfsVolumeSource: z.ZodObject<{
  endpoints: z.ZodString;
  path: z.ZodString;
  readOnly: z.ZodOptional<z.ZodBoolean>;
}> = z.object({
  endpoints: z.string(),
  path: z.string(),
  readOnly: z.boolean().optional(),
});
/** What the schema GlusterfsVolumeSource parses to. */
export type GlusterfsVolumeSource = z.output<typeof GlusterfsVolumeSource>;

/** The schema of Kubernetes' HostPathVolumeSource, from `core/v1`. */
export const HostPathVolumeSource: z.ZodObject<{
  path: z.ZodString;
  type: z.ZodOptional<z.ZodType<string, string>>;
}> = z.object({
  path: z.string(),
  type: z.enum(['', 'BlockDevice', 'CharDevice', 'Directory', 'DirectoryOrCreate', 'File', 'FileOrCreate', 'Socket']).optional(),
});
/** What the schema HostPathVolumeSource parses to. */
export type HostPathVolumeSource = z.output<typeof HostPathVolumeSource>;

/** The schema of Kubernetes' ImageVolumeSource, from `core/v1`. */
export const ImageVolumeSource: z.ZodObject<{
  pullPolicy: z.ZodOptional<z.ZodType<string, string>>;
  reference: z.ZodOptional<z.ZodString>;
}> = z.object({
  pullPolicy: z.enum(['', 'Always', 'IfNotPresent', 'Never']).optional(),
  reference: z.string().optional(),
});
/** What the schema ImageVolumeSource parses to. */
export type ImageVolumeSource = z.output<typeof ImageVolumeSource>;

/** The schema of Kubernetes' ISCSIVolumeSource, from `core/v1`. */
export const ISCSIVolumeSource: z.ZodObject<{
  chapAuthDiscovery: z.ZodOptional<z.ZodBoolean>;
  chapAuthSession: z.ZodOptional<z.ZodBoolean>;
  fsType: z.ZodOptional<z.ZodString>;
  initiatorName: z.ZodOptional<z.ZodString>;
  iqn: z.ZodString;
  iscsiInterface: z.ZodOptional<z.ZodDefault<z.ZodString>>;
  lun: z.ZodInt32;
  portals: z.ZodOptional<z.ZodArray<z.ZodString>>;
  readOnly: z.ZodOptional<z.ZodBoolean>;
  secretRef: z.ZodOptional<typeof LocalObjectReference>;
  targetPortal: z.ZodString;
}> = z.object({
  chapAuthDiscovery: z.boolean().optional(),
  chapAuthSession: z.boolean().optional(),
  fsType: z.string().optional(),
  initiatorName: z.string().optional(),
  iqn: z.string(),
  iscsiInterface: z.string().default('default').optional(),
  lun: z.int32(),
  portals: z.array(z.string()).meta({ 'x-kubernetes-list-type': 'atomic' }).optional(),
  readOnly: z.boolean().optional(),
  secretRef: LocalObjectReference.optional(),
  targetPortal: z.string(),
});
/** What the schema ISCSIVolumeSource parses to. */
export type ISCSIVolumeSource = z.output<typeof ISCSIVolumeSource>;

/** The schema of Kubernetes' NFSVolumeSource, from `core/v1`. */
export const NFSVolumeSource: z.ZodObject<{
  path: z.ZodString;
  readOnly: z.ZodOptional<z.ZodBoolean>;
  server: z.ZodString;
}> = z.object({
  path: z.string(),
  readOnly: z.boolean().optional(),
  server: z.string(),
});
/** What the schema NFSVolumeSource parses to. */
export type NFSVolumeSource = z.output<typeof NFSVolumeSource>;

/** The schema of Kubernetes' PersistentVolumeClaimVolumeSource, from `core/v1`. */
export const PersistentVolumeClaimVolumeSource: z.ZodObject<{
  claimName: z.ZodString;
  readOnly: z.ZodOptional<z.ZodBoolean>;
}> = z.object({
  claimName: z.string(),
  readOnly: z.boolean().optional(),
});
/** What the schema PersistentVolumeClaimVolumeSource parses to. */
export type PersistentVolumeClaimVolumeSource = z.output<typeof PersistentVolumeClaimVolumeSource>;

/** The schema of Kubernetes' PhotonPersistentDiskVolumeSource, from `core/v1`. */
export const PhotonPersistentDiskVolumeSource: z.ZodObject<{
  fsType: z.ZodOptional<z.ZodString>;
  pdID: z.ZodString;
}> = z.object({
  fsType: z.string().optional(),
  pdID: z.string(),
});
/** What the schema PhotonPersistentDiskVolumeSource parses to. */
export type PhotonPersistentDiskVolumeSource = z.output<typeof PhotonPersistentDiskVolumeSource>;

/** The schema of Kubernetes' PortworxVolumeSource, from `core/v1`. */
export const PortworxVolumeSource: z.ZodObject<{
  fsType: z.ZodOptional<z.ZodString>;
  readOnly: z.ZodOptional<z.ZodBoolean>;
  volumeID: z.ZodString;
}> = z.object({
  fsType: z.string().optional(),
  readOnly: z.boolean().optional(),
  volumeID: z.string(),
});
/** What the schema PortworxVolumeSource parses to. */
export type PortworxVolumeSource = z.output<typeof PortworxVolumeSource>;

/** The schema of Kubernetes' ClusterTrustBundleProjection, from `core/v1`. */
export const ClusterTrustBundleProjection: z.ZodObject<{
  labelSelector: z.ZodOptional<typeof LabelSelector>;
  name: z.ZodOptional<z.ZodString>;
  optional: z.ZodOptional<z.ZodBoolean>;
  path: z.ZodString;
  signerName: z.ZodOptional<z.ZodString>;
}> = z.object({
  labelSelector: LabelSelector.optional(),
  name: z.string().optional(),
  optional: z.boolean().optional(),
  path: z.string(),
  signerName: z.string().optional(),
});
/** What the schema ClusterTrustBundleProjection parses to. */
export type ClusterTrustBundleProjection = z.output<typeof ClusterTrustBundleProjection>;

/** The schema of Kubernetes' ConfigMapProjection, from `core/v1`. */
export const ConfigMapProjection: z.ZodObject<{
  items: z.ZodOptional<z.ZodArray<typeof KeyToPath>>;
  name: z.ZodOptional<z.ZodString>;
  optional: z.ZodOptional<z.ZodBoolean>;
}> = z.object({
  items: z.array(KeyToPath).meta({ 'x-kubernetes-list-type': 'atomic' }).optional(),
  name: z.string().optional(),
  optional: z.boolean().optional(),
});
/** What the schema ConfigMapProjection parses to. */
export type ConfigMapProjection = z.output<typeof ConfigMapProjection>;

/** The schema of Kubernetes' DownwardAPIProjection, from `core/v1`. */
export const DownwardAPIProjection: z.ZodObject<{
  items: z.ZodOptional<z.ZodArray<typeof DownwardAPIVolumeFile>>;
}> = z.object({
  items: z.array(DownwardAPIVolumeFile).meta({ 'x-kubernetes-list-type': 'atomic' }).optional(),
});
/** What the schema DownwardAPIProjection parses to. */
export type DownwardAPIProjection = z.output<typeof DownwardAPIProjection>;

/** The schema of Kubernetes' PodCertificateProjection, from `core/v1`. */
export const PodCertificateProjection: z.ZodObject<{
  certificateChainPath: z.ZodOptional<z.ZodString>;
  credentialBundlePath: z.ZodOptional<z.ZodString>;
  keyPath: z.ZodOptional<z.ZodString>;
  keyType: z.ZodString;
  maxExpirationSeconds: z.ZodOptional<z.ZodInt32>;
  signerName: z.ZodString;
}> = z.object({
  certificateChainPath: z.string().optional(),
  credentialBundlePath: z.string().optional(),
  keyPath: z.string().optional(),
  keyType: z.string(),
  maxExpirationSeconds: z.int32().optional(),
  signerName: z.string(),
});
/** What the schema PodCertificateProjection parses to. */
export type PodCertificateProjection = z.output<typeof PodCertificateProjection>;

/** The schema of Kubernetes' SecretProjection, from `core/v1`. */
export const SecretProjection: z.ZodObject<{
  items: z.ZodOptional<z.ZodArray<typeof KeyToPath>>;
  name: z.ZodOptional<z.ZodString>;
  optional: z.ZodOptional<z.ZodBoolean>;
}> = z.object({
  items: z.array(KeyToPath).meta({ 'x-kubernetes-list-type': 'atomic' }).optional(),
  name: z.string().optional(),
  optional: z.boolean().optional(),
});
/** What the schema SecretProjection parses to. */
export type SecretProjection = z.output<typeof SecretProjection>;

/** The schema of Kubernetes' ServiceAccountTokenProjection, from `core/v1`. */
export const ServiceAccountTokenProjection: z.ZodObject<{
  audience: z.ZodOptional<z.ZodString>;
  expirationSeconds: z.ZodOptional<z.ZodInt>;
  path: z.ZodString;
}> = z.object({
  audience: z.string().optional(),
  expirationSeconds: z.int().optional(),
  path: z.string(),
});
/** What the schema ServiceAccountTokenProjection parses to. */
export type ServiceAccountTokenProjection = z.output<typeof ServiceAccountTokenProjection>;

/** The schema of Kubernetes' VolumeProjection, from `core/v1`. */
export const VolumeProjection: z.ZodObject<{
  clusterTrustBundle: z.ZodOptional<typeof ClusterTrustBundleProjection>;
  configMap: z.ZodOptional<typeof ConfigMapProjection>;
  downwardAPI: z.ZodOptional<typeof DownwardAPIProjection>;
  podCertificate: z.ZodOptional<typeof PodCertificateProjection>;
  secret: z.ZodOptional<typeof SecretProjection>;
  serviceAccountToken: z.ZodOptional<typeof ServiceAccountTokenProjection>;
}> = z.object({
  clusterTrustBundle: ClusterTrustBundleProjection.optional(),
  configMap: ConfigMapProjection.optional(),
  downwardAPI: DownwardAPIProjection.optional(),
  podCertificate: PodCertificateProjection.optional(),
  secret: SecretProjection.optional(),
  serviceAccountToken: ServiceAccountTokenProjection.optional(),
});
/** What the schema VolumeProjection parses to. */
export type VolumeProjection = z.output<typeof VolumeProjection>;

/** The schema of Kubernetes' ProjectedVolumeSource, from `core/v1`. */
export const ProjectedVolumeSource: z.ZodObject<{
  defaultMode: z.ZodOptional<z.ZodInt32>;
  sources: z.ZodOptional<z.ZodArray<typeof VolumeProjection>>;
}> = z.object({
  defaultMode: z.int32().optional(),
  sources: nullAsAbsent(z.array(VolumeProjection).meta({ 'x-kubernetes-list-type': 'atomic' })),
});
/** What the schema ProjectedVolumeSource parses to. */
export type ProjectedVolumeSource = z.output<typeof ProjectedVolumeSource>;

/** The schema of Kubernetes' QuobyteVolumeSource, from `core/v1`. */
export const QuobyteVolumeSource: z.ZodObject<{
  group: z.ZodOptional<z.ZodString>;
  readOnly: z.ZodOptional<z.ZodBoolean>;
  registry: z.ZodString;
  tenant: z.ZodOptional<z.ZodString>;
  user: z.ZodOptional<z.ZodString>;
  volume: z.ZodString;
}> = z.object({
  group: z.string().optional(),
  readOnly: z.boolean().optional(),
  registry: z.string(),
  tenant: z.string().optional(),
  user: z.string().optional(),
  volume: z.string(),
});
/** What the schema QuobyteVolumeSource parses to. */
export type QuobyteVolumeSource = z.output<typeof QuobyteVolumeSource>;

/** The schema of Kubernetes' RBDVolumeSource, from `core/v1`. */
export const RBDVolumeSource: z.ZodObject<{
  fsType: z.ZodOptional<z.ZodString>;
  image: z.ZodString;
  keyring: z.ZodOptional<z.ZodDefault<z.ZodString>>;
  monitors: z.ZodArray<z.ZodString>;
  pool: z.ZodOptional<z.ZodDefault<z.ZodString>>;
  readOnly: z.ZodOptional<z.ZodBoolean>;
  secretRef: z.ZodOptional<typeof LocalObjectReference>;
  user: z.ZodOptional<z.ZodDefault<z.ZodString>>;
}> = z.object({
  fsType: z.string().optional(),
  image: z.string(),
  keyring: z.string().default('/etc/ceph/keyring').optional(),
  monitors: z.array(z.string()).meta({ 'x-kubernetes-list-type': 'atomic' }),
  pool: z.string().default('rbd').optional(),
  readOnly: z.boolean().optional(),
  secretRef: LocalObjectReference.optional(),
  user: z.string().default('admin').optional(),
});
/** What the schema RBDVolumeSource parses to. */
export type RBDVolumeSource = z.output<typeof RBDVolumeSource>;

/** The schema of Kubernetes' ScaleIOVolumeSource, from `core/v1`. */
export const ScaleIOVolumeSource: z.ZodObject<{
  fsType: z.ZodOptional<z.ZodDefault<z.ZodString>>;
  gateway: z.ZodString;
  protectionDomain: z.ZodOptional<z.ZodString>;
  readOnly: z.ZodOptional<z.ZodBoolean>;
  secretRef: typeof LocalObjectReference;
  sslEnabled: z.ZodOptional<z.ZodBoolean>;
  storageMode: z.ZodOptional<z.ZodDefault<z.ZodString>>;
  storagePool: z.ZodOptional<z.ZodString>;
  system: z.ZodString;
  volumeName: z.ZodOptional<z.ZodString>;
}> = z.object({
  fsType: z.string().default('xfs').optional(),
  gateway: z.string(),
  protectionDomain: z.string().optional(),
  readOnly: z.boolean().optional(),
  secretRef: LocalObjectReference,
  sslEnabled: z.boolean().optional(),
  storageMode: z.string().default('ThinProvisioned').optional(),
  storagePool: z.string().optional(),
  system: z.string(),
  volumeName: z.string().optional(),
});
/** What the schema ScaleIOVolumeSource parses to. */
export type ScaleIOVolumeSource = z.output<typeof ScaleIOVolumeSource>;

/** The schema of Kubernetes' SecretVolumeSource, from `core/v1`. */
export const SecretVolumeSource: z.ZodObject<{
  defaultMode: z.ZodOptional<z.ZodInt32>;
  items: z.ZodOptional<z.ZodArray<typeof KeyToPath>>;
  optional: z.ZodOptional<z.ZodBoolean>;
  secretName: z.ZodOptional<z.ZodString>;
}> = z.object({
  defaultMode: z.int32().optional(),
  items: z.array(KeyToPath).meta({ 'x-kubernetes-list-type': 'atomic' }).optional(),
  optional: z.boolean().optional(),
  secretName: z.string().optional(),
});
/** What the schema SecretVolumeSource parses to. */
export type SecretVolumeSource = z.output<typeof SecretVolumeSource>;

/** The schema of Kubernetes' StorageOSVolumeSource, from `core/v1`. */
export const StorageOSVolumeSource: z.ZodObject<{
  fsType: z.ZodOptional<z.ZodString>;
  readOnly: z.ZodOptional<z.ZodBoolean>;
  secretRef: z.ZodOptional<typeof LocalObjectReference>;
  volumeName: z.ZodOptional<z.ZodString>;
  volumeNamespace: z.ZodOptional<z.ZodString>;
}> = z.object({
  fsType: z.string().optional(),
  readOnly: z.boolean().optional(),
  secretRef: LocalObjectReference.optional(),
  volumeName: z.string().optional(),
  volumeNamespace: z.string().optional(),
});
/** What the schema StorageOSVolumeSource parses to. */
export type StorageOSVolumeSource = z.output<typeof StorageOSVolumeSource>;

/** The schema of Kubernetes' VsphereVirtualDiskVolumeSource, from `core/v1`. */
export const VsphereVirtualDiskVolumeSource: z.ZodObject<{
  fsType: z.ZodOptional<z.ZodString>;
  storagePolicyID: z.ZodOptional<z.ZodString>;
  storagePolicyName: z.ZodOptional<z.ZodString>;
  volumePath: z.ZodString;
}> = z.object({
  fsType: z.string().optional(),
  storagePolicyID: z.string().optional(),
  storagePolicyName: z.string().optional(),
  volumePath: z.string(),
});
/** What the schema VsphereVirtualDiskVolumeSource parses to. */
export type VsphereVirtualDiskVolumeSource = z.output<typeof VsphereVirtualDiskVolumeSource>;

/** The schema of Kubernetes' Volume, from `core/v1`. */
export const Volume: z.ZodObject<{
  awsElasticBlockStore: z.ZodOptional<typeof AWSElasticBlockStoreVolumeSource>;
  azureDisk: z.ZodOptional<typeof AzureDiskVolumeSource>;
  azureFile: z.ZodOptional<typeof AzureFileVolumeSource>;
  cephfs: z.ZodOptional<typeof CephFSVolumeSource>;
  cinder: z.ZodOptional<typeof CinderVolumeSource>;
  configMap: z.ZodOptional<typeof ConfigMapVolumeSource>;
  csi: z.ZodOptional<typeof CSIVolumeSource>;
  downwardAPI: z.ZodOptional<typeof DownwardAPIVolumeSource>;
  emptyDir: z.ZodOptional<typeof EmptyDirVolumeSource>;
  ephemeral: z.ZodOptional<typeof EphemeralVolumeSource>;
  fc: z.ZodOptional<typeof FCVolumeSource>;
  flexVolume: z.ZodOptional<typeof FlexVolumeSource>;
  flocker: z.ZodOptional<typeof FlockerVolumeSource>;
  gcePersistentDisk: z.ZodOptional<typeof GCEPersistentDiskVolumeSource>;
  gitRepo: z.ZodOptional<typeof GitRepoVolumeSource>;
  glusterfs: z.ZodOptional<typeof GlusterfsVolumeSource>;
  hostPath: z.ZodOptional<typeof HostPathVolumeSource>;
  image: z.ZodOptional<typeof ImageVolumeSource>;
  iscsi: z.ZodOptional<typeof ISCSIVolumeSource>;
  name: z.ZodString;
  nfs: z.ZodOptional<typeof NFSVolumeSource>;
  persistentVolumeClaim: z.ZodOptional<typeof PersistentVolumeClaimVolumeSource>;
  photonPersistentDisk: z.ZodOptional<typeof PhotonPersistentDiskVolumeSource>;
  portworxVolume: z.ZodOptional<typeof PortworxVolumeSource>;
  projected: z.ZodOptional<typeof ProjectedVolumeSource>;
  quobyte: z.ZodOptional<typeof QuobyteVolumeSource>;
  rbd: z.ZodOptional<typeof RBDVolumeSource>;
  scaleIO: z.ZodOptional<typeof ScaleIOVolumeSource>;
  secret: z.ZodOptional<typeof SecretVolumeSource>;
  storageos: z.ZodOptional<typeof StorageOSVolumeSource>;
  vsphereVolume: z.ZodOptional<typeof VsphereVirtualDiskVolumeSource>;
}> = z.object({
  awsElasticBlockStore: AWSElasticBlockStoreVolumeSource.optional(),
  azureDisk: AzureDiskVolumeSource.optional(),
  azureFile: AzureFileVolumeSource.optional(),
  cephfs: CephFSVolumeSource.optional(),
  cinder: CinderVolumeSource.optional(),
  configMap: ConfigMapVolumeSource.optional(),
  csi: CSIVolumeSource.optional(),
  downwardAPI: DownwardAPIVolumeSource.optional(),
  emptyDir: EmptyDirVolumeSource.optional(),
  ephemeral: EphemeralVolumeSource.optional(),
  fc: FCVolumeSource.optional(),
  flexVolume: FlexVolumeSource.optional(),
  flocker: FlockerVolumeSource.optional(),
  gcePersistentDisk: GCEPersistentDiskVolumeSource.optional(),
  gitRepo: GitRepoVolumeSource.optional(),
  glusterfs: GlusterfsVolumeSource.optional(),
  hostPath: HostPathVolumeSource.optional(),
  image: ImageVolumeSource.optional(),
  iscsi: ISCSIVolumeSource.optional(),
  name: z.string(),
  nfs: NFSVolumeSource.optional(),
  persistentVolumeClaim: PersistentVolumeClaimVolumeSource.optional(),
  photonPersistentDisk: PhotonPersistentDiskVolumeSource.optional(),
  portworxVolume: PortworxVolumeSource.optional(),
  projected: ProjectedVolumeSource.optional(),
  quobyte: QuobyteVolumeSource.optional(),
  rbd: RBDVolumeSource.optional(),
  scaleIO: ScaleIOVolumeSource.optional(),
  secret: SecretVolumeSource.optional(),
  storageos: StorageOSVolumeSource.optional(),
  vsphereVolume: VsphereVirtualDiskVolumeSource.optional(),
});
/** What the schema Volume parses to. */
export type Volume = z.output<typeof Volume>;

/** The schema of Kubernetes' PodSpec, from `core/v1`. */
export const PodSpec: z.ZodObject<{
  activeDeadlineSeconds: z.ZodOptional<z.ZodInt>;
  affinity: z.ZodOptional<typeof Affinity>;
  automountServiceAccountToken: z.ZodOptional<z.ZodBoolean>;
  containers: z.ZodArray<typeof Container>;
  dnsConfig: z.ZodOptional<typeof PodDNSConfig>;
  dnsPolicy: z.ZodOptional<z.ZodType<string, string>>;
  enableServiceLinks: z.ZodOptional<z.ZodBoolean>;
  ephemeralContainers: z.ZodOptional<z.ZodArray<typeof EphemeralContainer>>;
  hostAliases: z.ZodOptional<z.ZodArray<typeof HostAlias>>;
  hostIPC: z.ZodOptional<z.ZodBoolean>;
  hostNetwork: z.ZodOptional<z.ZodBoolean>;
  hostPID: z.ZodOptional<z.ZodBoolean>;
  hostUsers: z.ZodOptional<z.ZodBoolean>;
  hostname: z.ZodOptional<z.ZodString>;
  hostnameOverride: z.ZodOptional<z.ZodString>;
  imagePullSecrets: z.ZodOptional<z.ZodArray<typeof LocalObjectReference>>;
  initContainers: z.ZodOptional<z.ZodArray<typeof Container>>;
  nodeName: z.ZodOptional<z.ZodString>;
  nodeSelector: z.ZodOptional<z.ZodRecord<z.ZodString, z.ZodString>>;
  os: z.ZodOptional<typeof PodOS>;
  overhead: z.ZodOptional<z.ZodRecord<z.ZodString, typeof Quantity>>;
  preemptionPolicy: z.ZodOptional<z.ZodType<string, string>>;
  priority: z.ZodOptional<z.ZodInt32>;
  priorityClassName: z.ZodOptional<z.ZodString>;
  readinessGates: z.ZodOptional<z.ZodArray<typeof PodReadinessGate>>;
  resourceClaims: z.ZodOptional<z.ZodArray<typeof PodResourceClaim>>;
  resources: z.ZodOptional<typeof ResourceRequirements>;
  restartPolicy: z.ZodOptional<z.ZodType<string, string>>;
  runtimeClassName: z.ZodOptional<z.ZodString>;
  schedulerName: z.ZodOptional<z.ZodString>;
  schedulingGates: z.ZodOptional<z.ZodArray<typeof PodSchedulingGate>>;
  securityContext: z.ZodOptional<typeof PodSecurityContext>;
  serviceAccount: z.ZodOptional<z.ZodString>;
  serviceAccountName: z.ZodOptional<z.ZodString>;
  setHostnameAsFQDN: z.ZodOptional<z.ZodBoolean>;
  shareProcessNamespace: z.ZodOptional<z.ZodBoolean>;
  subdomain: z.ZodOptional<z.ZodString>;
  terminationGracePeriodSeconds: z.ZodOptional<z.ZodInt>;
  tolerations: z.ZodOptional<z.ZodArray<typeof Toleration>>;
  topologySpreadConstraints: z.ZodOptional<z.ZodArray<typeof TopologySpreadConstraint>>;
  volumes: z.ZodOptional<z.ZodArray<typeof Volume>>;
}> = z.object({
  activeDeadlineSeconds: z.int().optional(),
  affinity: Affinity.optional(),
  automountServiceAccountToken: z.boolean().optional(),
  containers: z.array(Container).meta({ 'x-kubernetes-list-type': 'map', 'x-kubernetes-list-map-keys': ['name'] }),
  dnsConfig: PodDNSConfig.optional(),
  dnsPolicy: z.enum(['', 'ClusterFirst', 'ClusterFirstWithHostNet', 'Default', 'None']).optional(),
  enableServiceLinks: z.boolean().optional(),
  ephemeralContainers: z.array(EphemeralContainer).meta({ 'x-kubernetes-list-type': 'map', 'x-kubernetes-list-map-keys': ['name'] }).optional(),
  hostAliases: z.array(HostAlias).meta({ 'x-kubernetes-list-type': 'map', 'x-kubernetes-list-map-keys': ['ip'] }).optional(),
  hostIPC: z.boolean().optional(),
  hostNetwork: z.boolean().optional(),
  hostPID: z.boolean().optional(),
  hostUsers: z.boolean().optional(),
  hostname: z.string().optional(),
  hostnameOverride: z.string().optional(),
  imagePullSecrets: z.array(LocalObjectReference).meta({ 'x-kubernetes-list-type': 'map', 'x-kubernetes-list-map-keys': ['name'] }).optional(),
  initContainers: z.array(Container).meta({ 'x-kubernetes-list-type': 'map', 'x-kubernetes-list-map-keys': ['name'] }).optional(),
  nodeName: z.string().optional(),
  nodeSelector: z.record(z.string(), z.string()).meta({ 'x-kubernetes-map-type': 'atomic' }).optional(),
  os: PodOS.optional(),
  overhead: z.record(z.string(), Quantity).optional(),
  preemptionPolicy: z.enum(['', 'Never', 'PreemptLowerPriority']).optional(),
  priority: z.int32().optional(),
  priorityClassName: z.string().optional(),
  readinessGates: z.array(PodReadinessGate).meta({ 'x-kubernetes-list-type': 'atomic' }).optional(),
  resourceClaims: z.array(PodResourceClaim).meta({ 'x-kubernetes-list-type': 'map', 'x-kubernetes-list-map-keys': ['name'] }).optional(),
  resources: ResourceRequirements.optional(),
  restartPolicy: z.enum(['', 'Always', 'Never', 'OnFailure']).optional(),
  runtimeClassName: z.string().optional(),
  schedulerName: z.string().optional(),
  schedulingGates: z.array(PodSchedulingGate).meta({ 'x-kubernetes-list-type': 'map', 'x-kubernetes-list-map-keys': ['name'] }).optional(),
  securityContext: PodSecurityContext.optional(),
  serviceAccount: z.string().optional(),
  serviceAccountName: z.string().optional(),
  setHostnameAsFQDN: z.boolean().optional(),
  shareProcessNamespace: z.boolean().optional(),
  subdomain: z.string().optional(),
  terminationGracePeriodSeconds: z.int().optional(),
  tolerations: z.array(Toleration).meta({ 'x-kubernetes-list-type': 'atomic' }).optional(),
  topologySpreadConstraints: z.array(TopologySpreadConstraint).meta({ 'x-kubernetes-list-type': 'map', 'x-kubernetes-list-map-keys': ['topologyKey', 'whenUnsatisfiable'] }).optional(),
  volumes: z.array(Volume).meta({ 'x-kubernetes-list-type': 'map', 'x-kubernetes-list-map-keys': ['name'] }).optional(),
});
/** What the schema PodSpec parses to. */
export type PodSpec = z.output<typeof PodSpec>;

/** The schema of Kubernetes' PodTemplateSpec, from `core/v1`. */
export const PodTemplateSpec: z.ZodObject<{
  metadata: z.ZodOptional<typeof ObjectMeta>;
  spec: z.ZodOptional<typeof PodSpec>;
}> = z.object({
  metadata: ObjectMeta.optional(),
  spec: PodSpec.optional(),
});
/** What the schema PodTemplateSpec parses to. */
export type PodTemplateSpec = z.output<typeof PodTemplateSpec>;

/** The schema of Kubernetes' PodFailurePolicyOnExitCodesRequirement, from `batch/v1`. */
export const PodFailurePolicyOnExitCodesRequirement: z.ZodObject<{
  containerName: z.ZodOptional<z.ZodString>;
  operator: z.ZodType<string, string>;
  values: z.ZodArray<z.ZodInt32>;
}> = z.object({
  containerName: z.string().optional(),
  operator: z.enum(['In', 'NotIn']),
  values: z.array(z.int32()).meta({ 'x-kubernetes-list-type': 'set' }),
});
/** What the schema PodFailurePolicyOnExitCodesRequirement parses to. */
export type PodFailurePolicyOnExitCodesRequirement = z.output<typeof PodFailurePolicyOnExitCodesRequirement>;

/** The schema of Kubernetes' PodFailurePolicyOnPodConditionsPattern, from `batch/v1`. */
export const PodFailurePolicyOnPodConditionsPattern: z.ZodObject<{
  status: z.ZodString;
  type: z.ZodString;
}> = z.object({
  status: z.string(),
  type: z.string(),
});
/** What the schema PodFailurePolicyOnPodConditionsPattern parses to. */
export type PodFailurePolicyOnPodConditionsPattern = z.output<typeof PodFailurePolicyOnPodConditionsPattern>;

/** The schema of Kubernetes' PodFailurePolicyRule, from `batch/v1`. */
export const PodFailurePolicyRule: z.ZodObject<{
  action: z.ZodType<string, string>;
  onExitCodes: z.ZodOptional<typeof PodFailurePolicyOnExitCodesRequirement>;
  onPodConditions: z.ZodOptional<z.ZodArray<typeof PodFailurePolicyOnPodConditionsPattern>>;
}> = z.object({
  action: z.enum(['Count', 'FailIndex', 'FailJob', 'Ignore']),
  onExitCodes: PodFailurePolicyOnExitCodesRequirement.optional(),
  onPodConditions: z.array(PodFailurePolicyOnPodConditionsPattern).meta({ 'x-kubernetes-list-type': 'atomic' }).optional(),
});
/** What the schema PodFailurePolicyRule parses to. */
export type PodFailurePolicyRule = z.output<typeof PodFailurePolicyRule>;

/** The schema of Kubernetes' PodFailurePolicy, from `batch/v1`. */
export const PodFailurePolicy: z.ZodObject<{
  rules: z.ZodArray<typeof PodFailurePolicyRule>;
}> = z.object({
  rules: z.array(PodFailurePolicyRule).meta({ 'x-kubernetes-list-type': 'atomic' }),
});
/** What the schema PodFailurePolicy parses to. */
export type PodFailurePolicy = z.output<typeof PodFailurePolicy>;

/** The schema of Kubernetes' SuccessPolicyRule, from `batch/v1`. */
export const SuccessPolicyRule: z.ZodObject<{
  succeededCount: z.ZodOptional<z.ZodInt32>;
  succeededIndexes: z.ZodOptional<z.ZodString>;
}> = z.object({
  succeededCount: z.int32().optional(),
  succeededIndexes: z.string().optional(),
});
/** What the schema SuccessPolicyRule parses to. */
export type SuccessPolicyRule = z.output<typeof SuccessPolicyRule>;

/** The schema of Kubernetes' SuccessPolicy, from `batch/v1`. */
export const SuccessPolicy: z.ZodObject<{
  rules: z.ZodArray<typeof SuccessPolicyRule>;
}> = z.object({
  rules: z.array(SuccessPolicyRule).meta({ 'x-kubernetes-list-type': 'atomic' }),
});
/** What the schema SuccessPolicy parses to. */
export type SuccessPolicy = z.output<typeof SuccessPolicy>;

/** The schema of Kubernetes' JobSpec, from `batch/v1`. */
export const JobSpec: z.ZodObject<{
  activeDeadlineSeconds: z.ZodOptional<z.ZodInt>;
  backoffLimit: z.ZodOptional<z.ZodInt32>;
  backoffLimitPerIndex: z.ZodOptional<z.ZodInt32>;
  completionMode: z.ZodOptional<z.ZodType<string, string>>;
  completions: z.ZodOptional<z.ZodInt32>;
  managedBy: z.ZodOptional<z.ZodString>;
  manualSelector: z.ZodOptional<z.ZodBoolean>;
  maxFailedIndexes: z.ZodOptional<z.ZodInt32>;
  parallelism: z.ZodOptional<z.ZodInt32>;
  podFailurePolicy: z.ZodOptional<typeof PodFailurePolicy>;
  podReplacementPolicy: z.ZodOptional<z.ZodType<string, string>>;
  selector: z.ZodOptional<typeof LabelSelector>;
  successPolicy: z.ZodOptional<typeof SuccessPolicy>;
  suspend: z.ZodOptional<z.ZodBoolean>;
  template: typeof PodTemplateSpec;
  ttlSecondsAfterFinished: z.ZodOptional<z.ZodInt32>;
}> = z.object({
  activeDeadlineSeconds: z.int().optional(),
  backoffLimit: z.int32().optional(),
  backoffLimitPerIndex: z.int32().optional(),
  completionMode: z.enum(['', 'Indexed', 'NonIndexed']).optional(),
  completions: z.int32().optional(),
  managedBy: z.string().optional(),
  manualSelector: z.boolean().optional(),
  maxFailedIndexes: z.int32().optional(),
  parallelism: z.int32().optional(),
  podFailurePolicy: PodFailurePolicy.optional(),
  podReplacementPolicy: z.enum(['', 'Failed', 'TerminatingOrFailed']).optional(),
  selector: LabelSelector.optional(),
  successPolicy: SuccessPolicy.optional(),
  suspend: z.boolean().optional(),
  template: PodTemplateSpec,
  ttlSecondsAfterFinished: z.int32().optional(),
});
/** What the schema JobSpec parses to. */
export type JobSpec = z.output<typeof JobSpec>;

/** The schema of Kubernetes' JobTemplateSpec, from `batch/v1`. */
export const JobTemplateSpec: z.ZodObject<{
  metadata: z.ZodOptional<typeof ObjectMeta>;
  spec: z.ZodOptional<typeof JobSpec>;
}> = z.object({
  metadata: ObjectMeta.optional(),
  spec: JobSpec.optional(),
});
/** What the schema JobTemplateSpec parses to. */
export type JobTemplateSpec = z.output<typeof JobTemplateSpec>;
