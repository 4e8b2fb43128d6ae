import type { KubeObject } from '../../../api/object.js';
import { field, isJsonObject, type JsonObject } from '../../../base/json.js';
import { amountOf } from '../../../match/index.js';

// Before an object is deleted to be created anew, a dry run must show that the new one would be accepted. That dry run
// happens beside the old object, which may hold what the new one needs.

/** The body of the dry run: the new object, less its claims on what the old object holds and will give up. */
export function withoutHeldValues(desired: JsonObject, old: KubeObject): JsonObject {
  // Only one class can be the default.
  if (old.apiVersion === 'scheduling.k8s.io/v1' && desired.globalDefault === true && field(old, 'globalDefault')) {
    return { ...desired, globalDefault: false };
  }
  const [spec, held] = [desired.spec, field(old, 'spec')];
  if (!isCore(old, 'Service') || !isJsonObject(spec) || !isJsonObject(held)) return desired;
  return { ...desired, spec: withoutHeldPorts(withoutHeldAddresses(spec, held), held) };
}

// A value is left out only where it is valid, or the dry run would miss the mistake.

function withoutHeldAddresses(spec: JsonObject, held: JsonObject): JsonObject {
  const { clusterIP, clusterIPs, ...rest } = spec;
  if (!clusterIP || clusterIP === 'None' || clusterIP !== held.clusterIP || spec.type === 'ExternalName') return spec;
  const agrees = (key: string): boolean => {
    const live = itemsOf(held[key]);
    return itemsOf(spec[key]).every((value, index) => value === live[index] || (key === 'ipFamilies' && !live[index]));
  };
  return agrees('clusterIPs') && agrees('ipFamilies') ? rest : spec;
}

function withoutHeldPorts(spec: JsonObject, held: JsonObject): JsonObject {
  if ((spec.type !== 'NodePort' && spec.type !== 'LoadBalancer') || !Array.isArray(spec.ports)) return spec;
  const heldPorts = [held.healthCheckNodePort, ...itemsOf(held.ports).map((port) => field(port, 'nodePort'))];
  const claims = itemsOf(spec.ports).map((port) => ({ nodePort: field(port, 'nodePort'), port: field(port, 'port') }));
  claims.push({ nodePort: spec.healthCheckNodePort, port: 'health check' });
  // Two protocols may share a node port, if they share the port too.
  const isHeld = (nodePort: unknown): boolean =>
    Boolean(nodePort) &&
    heldPorts.includes(nodePort) &&
    new Set(claims.filter((claim) => claim.nodePort === nodePort).map(({ port }) => port)).size === 1;
  const checksHealth = spec.type === 'LoadBalancer' && spec.externalTrafficPolicy === 'Local';
  return {
    ...spec,
    ports: itemsOf(spec.ports).map((port) =>
      isHeld(field(port, 'nodePort')) ? { ...(port as JsonObject), nodePort: undefined } : port,
    ),
    ...(checksHealth && isHeld(spec.healthCheckNodePort) && { healthCheckNodePort: undefined }),
  };
}

const EXCEEDED = /is forbidden: exceeded quota: ([^,]+), requested: (\S+), used: (\S+), limited: (\S+)$/;

/**
 * Whether a refusal says only that a quota is full, and the new object fits once the old one is gone. The server asks
 * the quotas last, so such an object has passed validation and every webhook.
 */
export function fitsInPlaceOf(old: KubeObject, desired: JsonObject, refusal: string): boolean {
  const [requested, used, limited] = EXCEEDED.exec(refusal)?.slice(2).map(amountsIn) ?? [];
  if (!requested || !used || !limited || scopesOf(old) !== scopesOf(desired)) return false;
  return [...requested].every(([resource, amount]) => {
    const [total, limit] = [used.get(resource), limited.get(resource)];
    if (amount === undefined || total === undefined || limit === undefined) return false;
    return total - leastUsage(old, resource) + amount <= limit;
  });
}

/**
 * A refusal names only the first full quota. This gives the name of another that may refuse the new object once the old
 * one is gone. `countedAs` is as in `deployments.apps`.
 */
export function otherFullQuota(
  quotas: readonly KubeObject[],
  { old, desired, refusal, countedAs }: { old: KubeObject; desired: JsonObject; refusal: string; countedAs: string },
): string | undefined {
  const named = EXCEEDED.exec(refusal)?.[1];
  const next = withLikelyDefaults(desired, old);
  const isFull = (quota: KubeObject): boolean => {
    const [spec, status] = [field(quota, 'spec'), field(quota, 'status')];
    const isScoped = itemsOf(field(spec, 'scopes')).length > 0 || field(spec, 'scopeSelector') !== undefined;
    return Object.entries(field(status, 'hard') ?? {}).some(([resource, hard]) => {
      if (resource.startsWith('count/') && resource !== `count/${countedAs}`) return false;
      const [amount, freed] = [leastUsage(next, resource), leastUsage(old, resource)];
      const total = amountOf(field(field(status, 'used'), resource)) ?? 0n;
      // A quota that does not count the old object has a scope that leaves both out.
      if (amount === 0n || (isScoped && total < freed)) return false;
      return total - freed + amount > (amountOf(hard) ?? 0n);
    });
  };
  return quotas.find((quota) => quota.metadata.name !== named && isFull(quota))?.metadata.name;
}

/** The new object as a quota will see it. What it leaves to the server is taken to be as in the old one. */
function withLikelyDefaults(desired: JsonObject, old: KubeObject): KubeObject {
  const spec: JsonObject = isJsonObject(desired.spec) ? { ...desired.spec } : {};
  const held = field(old, 'spec');
  if (isCore(old, 'PersistentVolumeClaim')) spec.storageClassName ??= field(held, 'storageClassName');
  if (spec.type === 'NodePort' || (spec.type === 'LoadBalancer' && spec.allocateLoadBalancerNodePorts !== false)) {
    spec.ports = itemsOf(spec.ports).map(() => ({ nodePort: true }));
  }
  for (const key of ['containers', 'initContainers']) {
    spec[key] = itemsOf(spec[key]).map((container, index) => {
      const before = itemsOf(field(held, key))[index];
      const of = (holder: unknown, side: string): object => field(field(holder, 'resources'), side) ?? {};
      const limits = { ...of(before, 'limits'), ...of(container, 'limits') };
      const requests = { ...of(before, 'requests'), ...of(container, 'limits'), ...of(container, 'requests') };
      return { ...(container as JsonObject), resources: { limits, requests } };
    });
  }
  return { apiVersion: old.apiVersion, kind: old.kind, metadata: old.metadata, spec } as KubeObject;
}

function amountsIn(list: string): Map<string, bigint | undefined> {
  return new Map(list.split(',').map((entry) => [entry.split('=')[0]!, amountOf(entry.split('=')[1])]));
}

/** The quotas that count a Pod depend on these. */
function scopesOf(object: object): string {
  if (!isCore(object, 'Pod')) return '';
  const spec = field(object, 'spec');
  const bestEffort = ['cpu', 'memory'].every(
    (name) => podUsage(spec, 'requests', name) + podUsage(spec, 'limits', name) === 0n,
  );
  return [field(spec, 'priorityClassName'), field(spec, 'activeDeadlineSeconds') === undefined, bestEffort].join();
}

/** The quota charges the object at least this much of a resource. */
function leastUsage(object: KubeObject, resource: string): bigint {
  const count = (number: number): bigint => amountOf(number)!;
  const spec = field(object, 'spec');
  if (resource.startsWith('count/') || resource === `${object.kind.toLowerCase()}s`) {
    return count(resource === 'pods' && hasFinished(object) ? 0 : 1);
  }
  if (isCore(object, 'PersistentVolumeClaim')) {
    const ofClass = resource.replace(`${String(field(spec, 'storageClassName'))}.storageclass.storage.k8s.io/`, '');
    if (ofClass === 'persistentvolumeclaims') return count(1);
    const storage = field(field(field(spec, 'resources'), 'requests'), 'storage');
    return ofClass === 'requests.storage' ? (amountOf(storage) ?? 0n) : 0n;
  }
  if (resource.startsWith('services.') && !isCore(object, 'Service')) return 0n;
  if (resource === 'services.loadbalancers') return count(field(spec, 'type') === 'LoadBalancer' ? 1 : 0);
  if (resource === 'services.nodeports') {
    return count(itemsOf(field(spec, 'ports')).filter((port) => field(port, 'nodePort')).length);
  }
  if (!isCore(object, 'Pod') || hasFinished(object)) return 0n;
  const [, side = 'requests', name = ''] = /^(?:(requests|limits)\.)?(.*)$/.exec(resource)!;
  return podUsage(spec, side, name);
}

function podUsage(spec: unknown, side: string, name: string): bigint {
  const of = (holder: unknown): bigint => amountOf(field(field(field(holder, 'resources'), side), name)) ?? 0n;
  const initContainers = itemsOf(field(spec, 'initContainers'));
  const sidecars = initContainers.filter((container) => field(container, 'restartPolicy') === 'Always');
  const running = [...itemsOf(field(spec, 'containers')), ...sidecars].reduce<bigint>((sum, one) => sum + of(one), 0n);
  return [spec, ...initContainers].map(of).reduce((most, amount) => (amount > most ? amount : most), running);
}

function hasFinished(pod: KubeObject): boolean {
  const phase = field(field(pod, 'status'), 'phase');
  return phase === 'Succeeded' || phase === 'Failed';
}

function isCore(object: object, kind: string): boolean {
  return field(object, 'apiVersion') === 'v1' && field(object, 'kind') === kind;
}

function itemsOf(list: unknown): unknown[] {
  return Array.isArray(list) ? list : [];
}
