// The defaults that the server sets in code. The constants come from the matcher's field facts.

import {
  copyJson,
  isJsonObject,
  factsOfField,
  isZero,
  type JsonObject,
  type FieldFacts,
} from '../../../core/src/internal.js';
import { setAt, valueAt } from '../object.js';

export const TEMPLATE_GENERATION = 'deprecated.daemonset.template.generation';

type Condition = (struct: JsonObject) => boolean;

const never: Condition = () => false;
const isRolling: Condition = ({ type }) => (type ?? 'RollingUpdate') === 'RollingUpdate';
const isExactCount: Condition = ({ allocationMode }) => allocationMode !== 'All';

/** The constants that are not always set, by `Type.field`. */
const CONDITIONS: Readonly<Record<string, Condition>> = {
  'DaemonSetUpdateStrategy.rollingUpdate': isRolling,
  'DeploymentStrategy.rollingUpdate': isRolling,
  'DeviceSubRequest.count': isExactCount,
  'ExactDeviceRequest.count': isExactCount,
  'HPAScalingRules.policies': never,
  'HPAScalingRules.stabilizationWindowSeconds': never,
  'PodSpec.enableServiceLinks': never,
  'ServiceSpec.allocateLoadBalancerNodePorts': ({ type }) => type === 'LoadBalancer',
  'ServiceSpec.externalTrafficPolicy': ({ type, externalIPs }) =>
    type === 'LoadBalancer' || type === 'NodePort' || (type !== 'ExternalName' && externalIPs !== undefined),
  'ServiceSpec.internalTrafficPolicy': ({ type }) => type !== 'ExternalName',
  'ServiceSpec.ipFamilyPolicy': never,
  'ServiceSpec.sessionAffinityConfig': ({ sessionAffinity }) => sessionAffinity === 'ClientIP',
  'StatefulSetUpdateStrategy.rollingUpdate': never,
  'Subject.apiGroup': ({ kind }) => kind === 'User' || kind === 'Group',
};

function choose(struct: JsonObject, facts: FieldFacts, key: string, candidates: readonly unknown[]): void {
  struct[key] ??= candidates.find((value) => facts.fields?.get(key)?.defaultRule?.(value, struct));
}

function pullPolicy(container: JsonObject, facts: FieldFacts): void {
  if (container['image'] === undefined) container['imagePullPolicy'] ??= 'IfNotPresent';
  choose(container, facts, 'imagePullPolicy', ['Always', 'IfNotPresent']);
}

function anyScope(rule: JsonObject): void {
  rule['scope'] ??= '*';
}

function labelsFromTemplate(object: JsonObject): void {
  if (valueAt(object, 'metadata.labels')) return;
  setAt(object, 'metadata.labels', copyJson(valueAt(object, 'spec.template.metadata.labels')));
}

/** The defaults that depend on other fields, by type. They run before the constants. */
const DERIVED: Readonly<Record<string, (struct: JsonObject, facts: FieldFacts) => void>> = {
  Container: pullPolicy,
  EphemeralContainer: pullPolicy,
  CustomResourceDefinition(crd) {
    const storage = (valueAt(crd, 'spec.versions') as JsonObject[] | undefined)?.find((version) => version['storage']);
    if (storage && !valueAt(crd, 'status.storedVersions')) setAt(crd, 'status.storedVersions', [storage['name']]);
  },
  CustomResourceDefinitionSpec({ names }) {
    if (!isJsonObject(names) || !names['kind']) return;
    names['singular'] ??= String(names['kind']).toLowerCase();
    names['listKind'] ??= `${String(names['kind'])}List`;
  },
  DaemonSet(daemonSet) {
    const metadata = daemonSet['metadata'] as JsonObject;
    metadata['annotations'] = { [TEMPLATE_GENERATION]: '0', ...(metadata['annotations'] as object) };
  },
  EndpointSlice(slice) {
    for (const port of (slice['ports'] ?? []) as JsonObject[]) port['name'] ??= '';
  },
  LimitRangeItem(item) {
    if (item['type'] !== 'Container') return;
    const limits = { ...(item['max'] as object), ...(item['default'] as object) };
    const requests = { ...(item['min'] as object), ...limits, ...(item['defaultRequest'] as object) };
    if (!isZero(limits)) item['default'] = limits;
    if (!isZero(requests)) item['defaultRequest'] = requests;
  },
  NodeSpec(spec, facts) {
    choose(spec, facts, 'podCIDR', (spec['podCIDRs'] ?? []) as unknown[]);
    if (spec['podCIDR']) spec['podCIDRs'] ??= [spec['podCIDR']];
  },
  NamedRuleWithOperations: anyScope,
  RuleWithOperations: anyScope,
  HorizontalPodAutoscalerBehavior(behavior) {
    const percent = { type: 'Percent', value: 100, periodSeconds: 15 };
    const policies = [{ type: 'Pods', value: 4, periodSeconds: 15 }, percent];
    behavior['scaleUp'] = { policies, stabilizationWindowSeconds: 0, ...(behavior['scaleUp'] as object) };
    behavior['scaleDown'] = { policies: [{ ...percent }], ...(behavior['scaleDown'] as object) };
  },
  Job(job) {
    const spec = job['spec'] as JsonObject;
    if (spec['parallelism'] === undefined) spec['completions'] ??= 1;
    if (spec['backoffLimitPerIndex'] !== undefined) spec['backoffLimit'] ??= 2 ** 31 - 1;
    spec['podReplacementPolicy'] ??= spec['podFailurePolicy'] ? 'Failed' : 'TerminatingOrFailed';
    const constants = { backoffLimit: 6, completionMode: 'NonIndexed', manualSelector: false, suspend: false };
    job['spec'] = { ...constants, parallelism: 1, ...spec };
    labelsFromTemplate(job);
  },
  Namespace(namespace) {
    const metadata = namespace['metadata'] as JsonObject;
    const { name, labels } = metadata;
    if (name) metadata['labels'] = { ...(labels as object), 'kubernetes.io/metadata.name': name };
  },
  NamespaceStatus: (status) => void (status['phase'] ??= 'Active'),
  NetworkPolicySpec: (spec, facts) => choose(spec, facts, 'policyTypes', [['Ingress'], ['Ingress', 'Egress']]),
  PersistentVolumeStatus: (status) => void (status['phase'] ??= 'Pending'),
  Pod(pod) {
    const spec = pod['spec'] as JsonObject;
    spec['enableServiceLinks'] ??= true;
    for (const { resources } of [spec['containers'] ?? [], spec['initContainers'] ?? []].flat() as JsonObject[]) {
      if (!isJsonObject(resources) || !resources['limits']) continue;
      resources['requests'] = { ...resources['limits'], ...(resources['requests'] as object) };
    }
  },
  PodSpec(spec) {
    const account = spec['serviceAccountName'] ?? spec['serviceAccount'];
    if (account) Object.assign(spec, { serviceAccountName: account, serviceAccount: account });
  },
  ReplicationController(controller) {
    labelsFromTemplate(controller);
    if (valueAt(controller, 'spec.selector')) return;
    setAt(controller, 'spec.selector', copyJson(valueAt(controller, 'spec.template.metadata.labels')));
  },
  Secret(secret) {
    for (const [key, text] of Object.entries(secret['stringData'] ?? {})) {
      secret['data'] = { ...(secret['data'] as object), [key]: Buffer.from(text as string).toString('base64') };
    }
    delete secret['stringData'];
  },
  ServicePort: (port) => void (port['targetPort'] ||= port['port']),
  ServiceSpec(spec) {
    if (spec['sessionAffinity'] !== 'ClientIP') delete spec['sessionAffinityConfig'];
  },
  StatefulSetSpec(spec) {
    for (const claim of (spec['volumeClaimTemplates'] ?? []) as JsonObject[]) {
      Object.assign(claim, { apiVersion: 'v1', kind: 'PersistentVolumeClaim' });
    }
  },
  StatefulSetUpdateStrategy(strategy) {
    if (strategy['type'] === undefined) strategy['rollingUpdate'] ??= {};
  },
  Volume(volume) {
    if (Object.keys(volume).length === 1) volume['emptyDir'] = {};
  },
  HostPathVolumeSource: (source) => void (source['type'] ??= ''),
};

/** Fills in a decoded value, in place. */
export function setDefaults(value: unknown, facts: FieldFacts | undefined): void {
  if (Array.isArray(value)) value.forEach((item) => setDefaults(item, facts?.items));
  if (!isJsonObject(value) || !facts?.struct || facts.struct === 'ObjectMeta') return;
  DERIVED[facts.struct]?.(value, facts);
  // A Job has its defaults from above, and the same struct in a CronJob gets none.
  for (const [key, { defaultRule, zeroIsUnset }] of facts.struct === 'JobSpec' ? [] : (facts.fields ?? [])) {
    if (!defaultRule?.constants || (value[key] !== undefined && !(zeroIsUnset && isZero(value[key])))) continue;
    if (CONDITIONS[`${facts.struct}.${key}`]?.(value) ?? true) value[key] = copyJson(defaultRule.constants[0]);
  }
  for (const [key, child] of Object.entries(value)) setDefaults(child, factsOfField(facts, key));
}
