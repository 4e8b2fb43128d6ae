import type * as k8s from '@kubernetes/client-node';
import type { KubeObject, Wire } from '../api/object.js';
import type { ResourceType } from '../api/resource.js';
import { groupVersion } from './group-version.js';

/** An object of a built-in kind, as the server sends it. */
type BuiltIn<Model> = Omit<Wire<Model>, keyof KubeObject> & KubeObject;

const core = groupVersion('', 'v1');
/** An object of the kind Binding, as `v1` serves it. */
export type Binding = BuiltIn<k8s.V1Binding>;
/** The namespaced kind Binding of `v1`. */
export const Binding: ResourceType<Binding> = core.namespaced('Binding', 'bindings');
/** An object of the kind ComponentStatus, as `v1` serves it. */
export type ComponentStatus = BuiltIn<k8s.V1ComponentStatus>;
/** The cluster-scoped kind ComponentStatus of `v1`. */
export const ComponentStatus: ResourceType<ComponentStatus> = core.cluster('ComponentStatus', 'componentstatuses');
/** An object of the kind ConfigMap, as `v1` serves it. */
export type ConfigMap = BuiltIn<k8s.V1ConfigMap>;
/** The namespaced kind ConfigMap of `v1`. */
export const ConfigMap: ResourceType<ConfigMap> = core.namespaced('ConfigMap', 'configmaps');
/** An object of the kind Endpoints, as `v1` serves it. */
export type Endpoints = BuiltIn<k8s.V1Endpoints>;
/** The namespaced kind Endpoints of `v1`. */
export const Endpoints: ResourceType<Endpoints> = core.namespaced('Endpoints', 'endpoints');
/** An object of the kind Event, as `v1` serves it. */
export type Event = BuiltIn<k8s.CoreV1Event>;
/** The namespaced kind Event of `v1`. */
export const Event: ResourceType<Event> = core.namespaced('Event', 'events');
/** An object of the kind LimitRange, as `v1` serves it. */
export type LimitRange = BuiltIn<k8s.V1LimitRange>;
/** The namespaced kind LimitRange of `v1`. */
export const LimitRange: ResourceType<LimitRange> = core.namespaced('LimitRange', 'limitranges');
/** An object of the kind Namespace, as `v1` serves it. */
export type Namespace = BuiltIn<k8s.V1Namespace>;
/** The cluster-scoped kind Namespace of `v1`. */
export const Namespace: ResourceType<Namespace> = core.cluster('Namespace', 'namespaces');
/** An object of the kind Node, as `v1` serves it. */
export type Node = BuiltIn<k8s.V1Node>;
/** The cluster-scoped kind Node of `v1`. */
export const Node: ResourceType<Node> = core.cluster('Node', 'nodes');
/** An object of the kind PersistentVolumeClaim, as `v1` serves it. */
export type PersistentVolumeClaim = BuiltIn<k8s.V1PersistentVolumeClaim>;
/** The namespaced kind PersistentVolumeClaim of `v1`. */
export const PersistentVolumeClaim: ResourceType<PersistentVolumeClaim> = core.namespaced(
  'PersistentVolumeClaim',
  'persistentvolumeclaims',
);
/** An object of the kind PersistentVolume, as `v1` serves it. */
export type PersistentVolume = BuiltIn<k8s.V1PersistentVolume>;
/** The cluster-scoped kind PersistentVolume of `v1`. */
export const PersistentVolume: ResourceType<PersistentVolume> = core.cluster('PersistentVolume', 'persistentvolumes');
/** An object of the kind Pod, as `v1` serves it. */
export type Pod = BuiltIn<k8s.V1Pod>;
/** The namespaced kind Pod of `v1`. */
export const Pod: ResourceType<Pod> = core.namespaced('Pod', 'pods');
/** An object of the kind PodTemplate, as `v1` serves it. */
export type PodTemplate = BuiltIn<k8s.V1PodTemplate>;
/** The namespaced kind PodTemplate of `v1`. */
export const PodTemplate: ResourceType<PodTemplate> = core.namespaced('PodTemplate', 'podtemplates');
/** An object of the kind ReplicationController, as `v1` serves it. */
export type ReplicationController = BuiltIn<k8s.V1ReplicationController>;
/** The namespaced kind ReplicationController of `v1`. */
export const ReplicationController: ResourceType<ReplicationController> = core.namespaced(
  'ReplicationController',
  'replicationcontrollers',
);
/** An object of the kind ResourceQuota, as `v1` serves it. */
export type ResourceQuota = BuiltIn<k8s.V1ResourceQuota>;
/** The namespaced kind ResourceQuota of `v1`. */
export const ResourceQuota: ResourceType<ResourceQuota> = core.namespaced('ResourceQuota', 'resourcequotas');
/** An object of the kind Secret, as `v1` serves it. */
export type Secret = BuiltIn<k8s.V1Secret>;
/** The namespaced kind Secret of `v1`. */
export const Secret: ResourceType<Secret> = core.namespaced('Secret', 'secrets');
/** An object of the kind ServiceAccount, as `v1` serves it. */
export type ServiceAccount = BuiltIn<k8s.V1ServiceAccount>;
/** The namespaced kind ServiceAccount of `v1`. */
export const ServiceAccount: ResourceType<ServiceAccount> = core.namespaced('ServiceAccount', 'serviceaccounts');
/** An object of the kind Service, as `v1` serves it. */
export type Service = BuiltIn<k8s.V1Service>;
/** The namespaced kind Service of `v1`. */
export const Service: ResourceType<Service> = core.namespaced('Service', 'services');

const admissionregistration = groupVersion('admissionregistration.k8s.io', 'v1');
/** An object of the kind MutatingWebhookConfiguration, as `admissionregistration.k8s.io/v1` serves it. */
export type MutatingWebhookConfiguration = BuiltIn<k8s.V1MutatingWebhookConfiguration>;
/** The cluster-scoped kind MutatingWebhookConfiguration of `admissionregistration.k8s.io/v1`. */
export const MutatingWebhookConfiguration: ResourceType<MutatingWebhookConfiguration> = admissionregistration.cluster(
  'MutatingWebhookConfiguration',
  'mutatingwebhookconfigurations',
);
/** An object of the kind ValidatingAdmissionPolicy, as `admissionregistration.k8s.io/v1` serves it. */
export type ValidatingAdmissionPolicy = BuiltIn<k8s.V1ValidatingAdmissionPolicy>;
/** The cluster-scoped kind ValidatingAdmissionPolicy of `admissionregistration.k8s.io/v1`. */
export const ValidatingAdmissionPolicy: ResourceType<ValidatingAdmissionPolicy> = admissionregistration.cluster(
  'ValidatingAdmissionPolicy',
  'validatingadmissionpolicies',
);
/** An object of the kind ValidatingAdmissionPolicyBinding, as `admissionregistration.k8s.io/v1` serves it. */
export type ValidatingAdmissionPolicyBinding = BuiltIn<k8s.V1ValidatingAdmissionPolicyBinding>;
/** The cluster-scoped kind ValidatingAdmissionPolicyBinding of `admissionregistration.k8s.io/v1`. */
export const ValidatingAdmissionPolicyBinding: ResourceType<ValidatingAdmissionPolicyBinding> =
  admissionregistration.cluster('ValidatingAdmissionPolicyBinding', 'validatingadmissionpolicybindings');
/** An object of the kind ValidatingWebhookConfiguration, as `admissionregistration.k8s.io/v1` serves it. */
export type ValidatingWebhookConfiguration = BuiltIn<k8s.V1ValidatingWebhookConfiguration>;
/** The cluster-scoped kind ValidatingWebhookConfiguration of `admissionregistration.k8s.io/v1`. */
export const ValidatingWebhookConfiguration: ResourceType<ValidatingWebhookConfiguration> =
  admissionregistration.cluster('ValidatingWebhookConfiguration', 'validatingwebhookconfigurations');

const apiextensions = groupVersion('apiextensions.k8s.io', 'v1');
/** An object of the kind CustomResourceDefinition, as `apiextensions.k8s.io/v1` serves it. */
export type CustomResourceDefinition = BuiltIn<k8s.V1CustomResourceDefinition>;
/** The cluster-scoped kind CustomResourceDefinition of `apiextensions.k8s.io/v1`. */
export const CustomResourceDefinition: ResourceType<CustomResourceDefinition> = apiextensions.cluster(
  'CustomResourceDefinition',
  'customresourcedefinitions',
);

const apiregistration = groupVersion('apiregistration.k8s.io', 'v1');
/** An object of the kind APIService, as `apiregistration.k8s.io/v1` serves it. */
export type APIService = BuiltIn<k8s.V1APIService>;
/** The cluster-scoped kind APIService of `apiregistration.k8s.io/v1`. */
export const APIService: ResourceType<APIService> = apiregistration.cluster('APIService', 'apiservices');

const apps = groupVersion('apps', 'v1');
/** An object of the kind ControllerRevision, as `apps/v1` serves it. */
export type ControllerRevision = BuiltIn<k8s.V1ControllerRevision>;
/** The namespaced kind ControllerRevision of `apps/v1`. */
export const ControllerRevision: ResourceType<ControllerRevision> = apps.namespaced(
  'ControllerRevision',
  'controllerrevisions',
);
/** An object of the kind DaemonSet, as `apps/v1` serves it. */
export type DaemonSet = BuiltIn<k8s.V1DaemonSet>;
/** The namespaced kind DaemonSet of `apps/v1`. */
export const DaemonSet: ResourceType<DaemonSet> = apps.namespaced('DaemonSet', 'daemonsets');
/** An object of the kind Deployment, as `apps/v1` serves it. */
export type Deployment = BuiltIn<k8s.V1Deployment>;
/** The namespaced kind Deployment of `apps/v1`. */
export const Deployment: ResourceType<Deployment> = apps.namespaced('Deployment', 'deployments');
/** An object of the kind ReplicaSet, as `apps/v1` serves it. */
export type ReplicaSet = BuiltIn<k8s.V1ReplicaSet>;
/** The namespaced kind ReplicaSet of `apps/v1`. */
export const ReplicaSet: ResourceType<ReplicaSet> = apps.namespaced('ReplicaSet', 'replicasets');
/** An object of the kind StatefulSet, as `apps/v1` serves it. */
export type StatefulSet = BuiltIn<k8s.V1StatefulSet>;
/** The namespaced kind StatefulSet of `apps/v1`. */
export const StatefulSet: ResourceType<StatefulSet> = apps.namespaced('StatefulSet', 'statefulsets');

const authentication = groupVersion('authentication.k8s.io', 'v1');
/** An object of the kind SelfSubjectReview, as `authentication.k8s.io/v1` serves it. */
export type SelfSubjectReview = BuiltIn<k8s.V1SelfSubjectReview>;
/** The cluster-scoped kind SelfSubjectReview of `authentication.k8s.io/v1`. */
export const SelfSubjectReview: ResourceType<SelfSubjectReview> = authentication.cluster(
  'SelfSubjectReview',
  'selfsubjectreviews',
);
/** An object of the kind TokenReview, as `authentication.k8s.io/v1` serves it. */
export type TokenReview = BuiltIn<k8s.V1TokenReview>;
/** The cluster-scoped kind TokenReview of `authentication.k8s.io/v1`. */
export const TokenReview: ResourceType<TokenReview> = authentication.cluster('TokenReview', 'tokenreviews');

const authorization = groupVersion('authorization.k8s.io', 'v1');
/** An object of the kind LocalSubjectAccessReview, as `authorization.k8s.io/v1` serves it. */
export type LocalSubjectAccessReview = BuiltIn<k8s.V1LocalSubjectAccessReview>;
/** The namespaced kind LocalSubjectAccessReview of `authorization.k8s.io/v1`. */
export const LocalSubjectAccessReview: ResourceType<LocalSubjectAccessReview> = authorization.namespaced(
  'LocalSubjectAccessReview',
  'localsubjectaccessreviews',
);
/** An object of the kind SelfSubjectAccessReview, as `authorization.k8s.io/v1` serves it. */
export type SelfSubjectAccessReview = BuiltIn<k8s.V1SelfSubjectAccessReview>;
/** The cluster-scoped kind SelfSubjectAccessReview of `authorization.k8s.io/v1`. */
export const SelfSubjectAccessReview: ResourceType<SelfSubjectAccessReview> = authorization.cluster(
  'SelfSubjectAccessReview',
  'selfsubjectaccessreviews',
);
/** An object of the kind SelfSubjectRulesReview, as `authorization.k8s.io/v1` serves it. */
export type SelfSubjectRulesReview = BuiltIn<k8s.V1SelfSubjectRulesReview>;
/** The cluster-scoped kind SelfSubjectRulesReview of `authorization.k8s.io/v1`. */
export const SelfSubjectRulesReview: ResourceType<SelfSubjectRulesReview> = authorization.cluster(
  'SelfSubjectRulesReview',
  'selfsubjectrulesreviews',
);
/** An object of the kind SubjectAccessReview, as `authorization.k8s.io/v1` serves it. */
export type SubjectAccessReview = BuiltIn<k8s.V1SubjectAccessReview>;
/** The cluster-scoped kind SubjectAccessReview of `authorization.k8s.io/v1`. */
export const SubjectAccessReview: ResourceType<SubjectAccessReview> = authorization.cluster(
  'SubjectAccessReview',
  'subjectaccessreviews',
);

const autoscaling = groupVersion('autoscaling', 'v2');
/** An object of the kind HorizontalPodAutoscaler, as `autoscaling/v2` serves it. */
export type HorizontalPodAutoscaler = BuiltIn<k8s.V2HorizontalPodAutoscaler>;
/** The namespaced kind HorizontalPodAutoscaler of `autoscaling/v2`. */
export const HorizontalPodAutoscaler: ResourceType<HorizontalPodAutoscaler> = autoscaling.namespaced(
  'HorizontalPodAutoscaler',
  'horizontalpodautoscalers',
);

const autoscalingV1 = groupVersion('autoscaling', 'v1');
/** An object of the kind HorizontalPodAutoscaler, as `autoscaling/v1` serves it. */
export type HorizontalPodAutoscalerV1 = BuiltIn<k8s.V1HorizontalPodAutoscaler>;
/** The namespaced kind HorizontalPodAutoscaler of `autoscaling/v1`. */
export const HorizontalPodAutoscalerV1: ResourceType<HorizontalPodAutoscalerV1> = autoscalingV1.namespaced(
  'HorizontalPodAutoscaler',
  'horizontalpodautoscalers',
);

const batch = groupVersion('batch', 'v1');
/** An object of the kind CronJob, as `batch/v1` serves it. */
export type CronJob = BuiltIn<k8s.V1CronJob>;
/** The namespaced kind CronJob of `batch/v1`. */
export const CronJob: ResourceType<CronJob> = batch.namespaced('CronJob', 'cronjobs');
/** An object of the kind Job, as `batch/v1` serves it. */
export type Job = BuiltIn<k8s.V1Job>;
/** The namespaced kind Job of `batch/v1`. */
export const Job: ResourceType<Job> = batch.namespaced('Job', 'jobs');

const certificates = groupVersion('certificates.k8s.io', 'v1');
/** An object of the kind CertificateSigningRequest, as `certificates.k8s.io/v1` serves it. */
export type CertificateSigningRequest = BuiltIn<k8s.V1CertificateSigningRequest>;
/** The cluster-scoped kind CertificateSigningRequest of `certificates.k8s.io/v1`. */
export const CertificateSigningRequest: ResourceType<CertificateSigningRequest> = certificates.cluster(
  'CertificateSigningRequest',
  'certificatesigningrequests',
);

const coordination = groupVersion('coordination.k8s.io', 'v1');
/** An object of the kind Lease, as `coordination.k8s.io/v1` serves it. */
export type Lease = BuiltIn<k8s.V1Lease>;
/** The namespaced kind Lease of `coordination.k8s.io/v1`. */
export const Lease: ResourceType<Lease> = coordination.namespaced('Lease', 'leases');

const discovery = groupVersion('discovery.k8s.io', 'v1');
/** An object of the kind EndpointSlice, as `discovery.k8s.io/v1` serves it. */
export type EndpointSlice = BuiltIn<k8s.V1EndpointSlice>;
/** The namespaced kind EndpointSlice of `discovery.k8s.io/v1`. */
export const EndpointSlice: ResourceType<EndpointSlice> = discovery.namespaced('EndpointSlice', 'endpointslices');

const events = groupVersion('events.k8s.io', 'v1');
/** An object of the kind Event, as `events.k8s.io/v1` serves it. */
export type EventsV1Event = BuiltIn<k8s.EventsV1Event>;
/** The namespaced kind Event of `events.k8s.io/v1`. */
export const EventsV1Event: ResourceType<EventsV1Event> = events.namespaced('Event', 'events');

const flowcontrol = groupVersion('flowcontrol.apiserver.k8s.io', 'v1');
/** An object of the kind FlowSchema, as `flowcontrol.apiserver.k8s.io/v1` serves it. */
export type FlowSchema = BuiltIn<k8s.V1FlowSchema>;
/** The cluster-scoped kind FlowSchema of `flowcontrol.apiserver.k8s.io/v1`. */
export const FlowSchema: ResourceType<FlowSchema> = flowcontrol.cluster('FlowSchema', 'flowschemas');
/** An object of the kind PriorityLevelConfiguration, as `flowcontrol.apiserver.k8s.io/v1` serves it. */
export type PriorityLevelConfiguration = BuiltIn<k8s.V1PriorityLevelConfiguration>;
/** The cluster-scoped kind PriorityLevelConfiguration of `flowcontrol.apiserver.k8s.io/v1`. */
export const PriorityLevelConfiguration: ResourceType<PriorityLevelConfiguration> = flowcontrol.cluster(
  'PriorityLevelConfiguration',
  'prioritylevelconfigurations',
);

const networking = groupVersion('networking.k8s.io', 'v1');
/** An object of the kind IngressClass, as `networking.k8s.io/v1` serves it. */
export type IngressClass = BuiltIn<k8s.V1IngressClass>;
/** The cluster-scoped kind IngressClass of `networking.k8s.io/v1`. */
export const IngressClass: ResourceType<IngressClass> = networking.cluster('IngressClass', 'ingressclasses');
/** An object of the kind Ingress, as `networking.k8s.io/v1` serves it. */
export type Ingress = BuiltIn<k8s.V1Ingress>;
/** The namespaced kind Ingress of `networking.k8s.io/v1`. */
export const Ingress: ResourceType<Ingress> = networking.namespaced('Ingress', 'ingresses');
/** An object of the kind IPAddress, as `networking.k8s.io/v1` serves it. */
export type IPAddress = BuiltIn<k8s.V1IPAddress>;
/** The cluster-scoped kind IPAddress of `networking.k8s.io/v1`. */
export const IPAddress: ResourceType<IPAddress> = networking.cluster('IPAddress', 'ipaddresses');
/** An object of the kind NetworkPolicy, as `networking.k8s.io/v1` serves it. */
export type NetworkPolicy = BuiltIn<k8s.V1NetworkPolicy>;
/** The namespaced kind NetworkPolicy of `networking.k8s.io/v1`. */
export const NetworkPolicy: ResourceType<NetworkPolicy> = networking.namespaced('NetworkPolicy', 'networkpolicies');
/** An object of the kind ServiceCIDR, as `networking.k8s.io/v1` serves it. */
export type ServiceCIDR = BuiltIn<k8s.V1ServiceCIDR>;
/** The cluster-scoped kind ServiceCIDR of `networking.k8s.io/v1`. */
export const ServiceCIDR: ResourceType<ServiceCIDR> = networking.cluster('ServiceCIDR', 'servicecidrs');

const node = groupVersion('node.k8s.io', 'v1');
/** An object of the kind RuntimeClass, as `node.k8s.io/v1` serves it. */
export type RuntimeClass = BuiltIn<k8s.V1RuntimeClass>;
/** The cluster-scoped kind RuntimeClass of `node.k8s.io/v1`. */
export const RuntimeClass: ResourceType<RuntimeClass> = node.cluster('RuntimeClass', 'runtimeclasses');

const policy = groupVersion('policy', 'v1');
/** An object of the kind PodDisruptionBudget, as `policy/v1` serves it. */
export type PodDisruptionBudget = BuiltIn<k8s.V1PodDisruptionBudget>;
/** The namespaced kind PodDisruptionBudget of `policy/v1`. */
export const PodDisruptionBudget: ResourceType<PodDisruptionBudget> = policy.namespaced(
  'PodDisruptionBudget',
  'poddisruptionbudgets',
);

const rbac = groupVersion('rbac.authorization.k8s.io', 'v1');
/** An object of the kind ClusterRoleBinding, as `rbac.authorization.k8s.io/v1` serves it. */
export type ClusterRoleBinding = BuiltIn<k8s.V1ClusterRoleBinding>;
/** The cluster-scoped kind ClusterRoleBinding of `rbac.authorization.k8s.io/v1`. */
export const ClusterRoleBinding: ResourceType<ClusterRoleBinding> = rbac.cluster(
  'ClusterRoleBinding',
  'clusterrolebindings',
);
/** An object of the kind ClusterRole, as `rbac.authorization.k8s.io/v1` serves it. */
export type ClusterRole = BuiltIn<k8s.V1ClusterRole>;
/** The cluster-scoped kind ClusterRole of `rbac.authorization.k8s.io/v1`. */
export const ClusterRole: ResourceType<ClusterRole> = rbac.cluster('ClusterRole', 'clusterroles');
/** An object of the kind RoleBinding, as `rbac.authorization.k8s.io/v1` serves it. */
export type RoleBinding = BuiltIn<k8s.V1RoleBinding>;
/** The namespaced kind RoleBinding of `rbac.authorization.k8s.io/v1`. */
export const RoleBinding: ResourceType<RoleBinding> = rbac.namespaced('RoleBinding', 'rolebindings');
/** An object of the kind Role, as `rbac.authorization.k8s.io/v1` serves it. */
export type Role = BuiltIn<k8s.V1Role>;
/** The namespaced kind Role of `rbac.authorization.k8s.io/v1`. */
export const Role: ResourceType<Role> = rbac.namespaced('Role', 'roles');

const resource = groupVersion('resource.k8s.io', 'v1');
/** An object of the kind DeviceClass, as `resource.k8s.io/v1` serves it. */
export type DeviceClass = BuiltIn<k8s.V1DeviceClass>;
/** The cluster-scoped kind DeviceClass of `resource.k8s.io/v1`. */
export const DeviceClass: ResourceType<DeviceClass> = resource.cluster('DeviceClass', 'deviceclasses');
/** An object of the kind ResourceClaim, as `resource.k8s.io/v1` serves it. */
export type ResourceClaim = BuiltIn<k8s.ResourceV1ResourceClaim>;
/** The namespaced kind ResourceClaim of `resource.k8s.io/v1`. */
export const ResourceClaim: ResourceType<ResourceClaim> = resource.namespaced('ResourceClaim', 'resourceclaims');
/** An object of the kind ResourceClaimTemplate, as `resource.k8s.io/v1` serves it. */
export type ResourceClaimTemplate = BuiltIn<k8s.V1ResourceClaimTemplate>;
/** The namespaced kind ResourceClaimTemplate of `resource.k8s.io/v1`. */
export const ResourceClaimTemplate: ResourceType<ResourceClaimTemplate> = resource.namespaced(
  'ResourceClaimTemplate',
  'resourceclaimtemplates',
);
/** An object of the kind ResourceSlice, as `resource.k8s.io/v1` serves it. */
export type ResourceSlice = BuiltIn<k8s.V1ResourceSlice>;
/** The cluster-scoped kind ResourceSlice of `resource.k8s.io/v1`. */
export const ResourceSlice: ResourceType<ResourceSlice> = resource.cluster('ResourceSlice', 'resourceslices');

const scheduling = groupVersion('scheduling.k8s.io', 'v1');
/** An object of the kind PriorityClass, as `scheduling.k8s.io/v1` serves it. */
export type PriorityClass = BuiltIn<k8s.V1PriorityClass>;
/** The cluster-scoped kind PriorityClass of `scheduling.k8s.io/v1`. */
export const PriorityClass: ResourceType<PriorityClass> = scheduling.cluster('PriorityClass', 'priorityclasses');

const storage = groupVersion('storage.k8s.io', 'v1');
/** An object of the kind CSIDriver, as `storage.k8s.io/v1` serves it. */
export type CSIDriver = BuiltIn<k8s.V1CSIDriver>;
/** The cluster-scoped kind CSIDriver of `storage.k8s.io/v1`. */
export const CSIDriver: ResourceType<CSIDriver> = storage.cluster('CSIDriver', 'csidrivers');
/** An object of the kind CSINode, as `storage.k8s.io/v1` serves it. */
export type CSINode = BuiltIn<k8s.V1CSINode>;
/** The cluster-scoped kind CSINode of `storage.k8s.io/v1`. */
export const CSINode: ResourceType<CSINode> = storage.cluster('CSINode', 'csinodes');
/** An object of the kind CSIStorageCapacity, as `storage.k8s.io/v1` serves it. */
export type CSIStorageCapacity = BuiltIn<k8s.V1CSIStorageCapacity>;
/** The namespaced kind CSIStorageCapacity of `storage.k8s.io/v1`. */
export const CSIStorageCapacity: ResourceType<CSIStorageCapacity> = storage.namespaced(
  'CSIStorageCapacity',
  'csistoragecapacities',
);
/** An object of the kind StorageClass, as `storage.k8s.io/v1` serves it. */
export type StorageClass = BuiltIn<k8s.V1StorageClass>;
/** The cluster-scoped kind StorageClass of `storage.k8s.io/v1`. */
export const StorageClass: ResourceType<StorageClass> = storage.cluster('StorageClass', 'storageclasses');
/** An object of the kind VolumeAttachment, as `storage.k8s.io/v1` serves it. */
export type VolumeAttachment = BuiltIn<k8s.V1VolumeAttachment>;
/** The cluster-scoped kind VolumeAttachment of `storage.k8s.io/v1`. */
export const VolumeAttachment: ResourceType<VolumeAttachment> = storage.cluster(
  'VolumeAttachment',
  'volumeattachments',
);
/** An object of the kind VolumeAttributesClass, as `storage.k8s.io/v1` serves it. */
export type VolumeAttributesClass = BuiltIn<k8s.V1VolumeAttributesClass>;
/** The cluster-scoped kind VolumeAttributesClass of `storage.k8s.io/v1`. */
export const VolumeAttributesClass: ResourceType<VolumeAttributesClass> = storage.cluster(
  'VolumeAttributesClass',
  'volumeattributesclasses',
);
