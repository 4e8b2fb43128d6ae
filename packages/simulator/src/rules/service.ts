import { isDnsLabel } from '../../../core/src/internal.js';
import type { Service } from '../../../core/src/kinds/index.js';
import { duplicateValue, forbiddenValue, invalidValue, Refusal, requiredValue, type Cause } from '../refusal.js';
import { isNodePort } from '../storage/addresses.js';
import { oneOf, portFaults, type KindRules, type RuleContext } from './kind-rules.js';
import { labelFaults } from './metadata.js';

type Spec = NonNullable<Service['spec']>;

const hasAddress = ({ type }: Spec): boolean => type !== 'ExternalName';
const hasNodePorts = ({ type }: Spec): boolean => type === 'NodePort' || type === 'LoadBalancer';
const isExternal = (spec: Spec): boolean => hasNodePorts(spec) || (hasAddress(spec) && spec.externalIPs !== undefined);
const hasHealthCheck = (spec: Spec): boolean => spec.type === 'LoadBalancer' && spec.externalTrafficPolicy === 'Local';

export const serviceRules: KindRules<Service> = {
  prepare(service, { old, addresses }) {
    const spec = service.spec!;
    if (old) carryOver(spec, old.spec!);
    if (!hasAddress(spec)) return;
    spec.clusterIP ??= spec.clusterIPs?.[0] ?? addresses.clusterIP() ?? exhausted('cluster IPs');
    spec.clusterIPs = old?.spec?.clusterIP === spec.clusterIP ? old.spec.clusterIPs : [spec.clusterIP];
    spec.ipFamilies ??= ['IPv4'];
    spec.ipFamilyPolicy ??= spec.clusterIP === 'None' && !spec.selector ? 'RequireDualStack' : 'SingleStack';
    if (spec.ipFamilyPolicy === 'RequireDualStack' && spec.clusterIP === 'None') spec.ipFamilies = ['IPv4', 'IPv6'];
    const allocate = (): number => addresses.nodePort(service) ?? exhausted('node ports');
    if (hasNodePorts(spec) && spec.allocateLoadBalancerNodePorts !== false) {
      for (const port of spec.ports ?? []) {
        // At creation, the protocols of one port share a node port.
        const twin = old ? undefined : spec.ports?.find((other) => other.port === port.port && other.nodePort);
        port.nodePort ??= twin?.nodePort ?? allocate();
      }
    }
    if (hasHealthCheck(spec)) spec.healthCheckNodePort ??= allocate();
  },

  validate(service, context) {
    const spec = service.spec!;
    const needsPorts = hasAddress(spec) && spec.clusterIP !== 'None';
    return [
      ...oneOf('spec.type', spec.type, ['ClusterIP', 'ExternalName', 'LoadBalancer', 'NodePort']),
      ...labelFaults(spec.selector, 'spec.selector'),
      ...(needsPorts && !spec.ports ? [requiredValue('spec.ports')] : []),
      ...(!hasAddress(spec) && !spec.externalName ? [requiredValue('spec.externalName')] : []),
      ...addressFaults(service, context),
      ...servicePortFaults(service, context),
    ];
  },
};

/** An update keeps what was allocated, and a change of type gives up what the new type has no use for. */
function carryOver(spec: Spec, old: Spec): void {
  if (hasAddress(old) && hasAddress(spec)) {
    spec.clusterIP ??= old.clusterIP;
    spec.ipFamilyPolicy ??= old.ipFamilyPolicy;
  } else if (hasAddress(old)) {
    if (spec.clusterIP === old.clusterIP) spec.clusterIP = spec.clusterIPs = undefined;
    spec.ipFamilies = spec.ipFamilyPolicy = spec.internalTrafficPolicy = undefined;
  }
  const ports = spec.ports ?? [];
  const used = ports.map(({ nodePort }) => nodePort);
  const allocated = old.ports?.map(({ nodePort }) => nodePort) ?? [];
  if (hasNodePorts(old) && hasNodePorts(spec)) {
    for (const port of ports) {
      const former = old.ports?.find(({ name }) => name === port.name)?.nodePort;
      if (!used.includes(former)) port.nodePort ??= former;
    }
  } else if (hasNodePorts(old) && used.every((port) => port === undefined || allocated.includes(port))) {
    for (const port of ports) port.nodePort = undefined;
  }
  if (hasHealthCheck(old)) spec.healthCheckNodePort = hasHealthCheck(spec) ? old.healthCheckNodePort : undefined;
  if (spec.type !== 'LoadBalancer') spec.allocateLoadBalancerNodePorts = undefined;
  if (isExternal(old) && !isExternal(spec)) spec.externalTrafficPolicy = undefined;
}

function addressFaults(service: Service, { old, addresses }: RuleContext<Service>): Cause[] {
  const spec = service.spec!;
  const { clusterIP } = spec;
  if (clusterIP === undefined) return [];
  if (!hasAddress(spec)) return [forbiddenValue('spec.clusterIPs', 'may not be set for ExternalName services')];
  const fault = (why: string, path = 'spec.clusterIPs[0]'): Cause[] => [invalidValue(path, [clusterIP], why)];
  if (old?.spec?.clusterIP && old.spec.clusterIP !== clusterIP) return fault('may not change once set');
  if (clusterIP === 'None') return hasNodePorts(spec) ? fault(`may not be 'None' for ${spec.type} services`) : [];
  // Only an allocation is held to the range, and a restored Service has its own cluster's address.
  if (old?.spec?.clusterIP === clusterIP) return [];
  if (!/^10\.0\.\d+\.\d+$/.test(clusterIP)) return fault('is not in the range 10.0.0.0/16', 'spec.clusterIPs');
  return addresses.isTaken(clusterIP, service) ? fault('provided IP is already allocated', 'spec.clusterIPs') : [];
}

function servicePortFaults(service: Service, { old, addresses }: RuleContext<Service>): Cause[] {
  const spec = service.spec!;
  return (spec.ports ?? []).flatMap(({ name, port, protocol, targetPort, nodePort }, index, all) => {
    const path = `spec.ports[${index}]`;
    const earlier = all.slice(0, index);
    const causes = [
      ...portFaults(`${path}.port`, port),
      ...oneOf(`${path}.protocol`, protocol, ['SCTP', 'TCP', 'UDP']),
    ];
    if (typeof targetPort === 'number') causes.push(...portFaults(`${path}.targetPort`, targetPort));
    if (name === undefined && all.length > 1) causes.push(requiredValue(`${path}.name`));
    if (name && !isDnsLabel(name)) causes.push(invalidValue(`${path}.name`, name, 'must be an RFC 1123 label'));
    if (name && earlier.some((other) => other.name === name)) causes.push(duplicateValue(`${path}.name`, name));
    if (earlier.some((other) => other.port === port && other.protocol === protocol)) {
      causes.push(duplicateValue(path, { port, protocol }));
    }
    if (nodePort === undefined) return causes;
    if (spec.type === 'ClusterIP') causes.push(forbiddenValue(`${path}.nodePort`, "not for the type 'ClusterIP'"));
    else if (old?.spec?.ports?.some((held) => held.nodePort === nodePort)) return causes;
    else if (!isNodePort(nodePort)) causes.push(invalidValue(`${path}.nodePort`, nodePort, 'is not in 30000-32767'));
    else if (addresses.isTaken(nodePort, service)) {
      causes.push(invalidValue(`${path}.nodePort`, nodePort, 'provided port is already allocated'));
    }
    return causes;
  });
}

function exhausted(what: string): never {
  throw new Refusal(500, 'InternalError', `Internal error occurred: the range of ${what} is full`);
}
