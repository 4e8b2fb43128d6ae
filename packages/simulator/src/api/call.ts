import type { TransportRequest } from '../../../core/src/internal.js';
import { forbiddenValue, invalid, invalidValue, notModelled, Refusal, requiredValue, unknownPath } from '../refusal.js';
import type { Registry } from '../resources/registry.js';
import { isBuiltIn, type Resource } from '../resources/resource.js';
import { APPLY_PATCH } from '../writes/patches.js';

/** A request to a resource, taken apart. */
export interface Call {
  readonly method: TransportRequest['method'];
  readonly resource: Resource;
  readonly namespace?: string;
  readonly name?: string;
  readonly subresource?: string;
  readonly query: URLSearchParams;
  readonly body: unknown;
  readonly contentType: string;
  readonly metadataOnly: boolean;
  readonly manager: string;
  readonly force: boolean;
  readonly dryRun: boolean;
  readonly onWarning?: (text: string) => void;
}

export interface Reply {
  readonly status: number;
  readonly body: unknown;
}

export interface Incoming extends TransportRequest {
  readonly userAgent: string;
}

export interface Route {
  readonly segments: readonly string[];
  readonly query: URLSearchParams;
}

const OTHER_SUBRESOURCES = [
  ...['approval', 'attach', 'binding', 'ephemeralcontainers', 'finalize'],
  ...['proxy', 'resize', 'token'],
];
const OF_CONTAINERS = ['exec', 'log', 'portforward'];

export function routeOf(path: string): Route {
  const [route = '', ...query] = path.split('?');
  try {
    return {
      segments: route.split('/').filter(Boolean).map(decodeURIComponent),
      query: new URLSearchParams(query.join('?')),
    };
  } catch {
    throw unknownPath();
  }
}

export function isSet(query: URLSearchParams, flag: string): boolean {
  return query.has(flag) && !['0', 'false'].includes(query.get(flag)!.toLowerCase());
}

export function callOf(registry: Registry, request: Incoming, { segments, query }: Route): Call {
  const { method, body, accept = '', contentType = 'application/json' } = request;
  const call: Call = {
    ...targetOf(registry, segments),
    onWarning: request.onWarning,
    method,
    query,
    body,
    contentType: contentType.split(';')[0]!.trim(),
    metadataOnly: accept.includes('as=PartialObjectMetadata'),
    manager: query.get('fieldManager') || request.userAgent.split('/')[0]!,
    force: isSet(query, 'force'),
    dryRun: query.has('dryRun'),
  };
  if (!call.resource.stored) throw notModelled(`the kind ${call.resource.kind}, which is answered and not stored`);
  if (accept.includes('as=Table')) throw notModelled('answers in the form of a Table');
  if (query.get('fieldValidation') === 'Strict') throw notModelled('fieldValidation=Strict');
  if (method !== 'GET') checkOptions(call);
  return call;
}

function targetOf(
  registry: Registry,
  segments: readonly string[],
): Pick<Call, 'resource' | 'namespace' | 'name' | 'subresource'> {
  const start = segments[0] === 'api' ? 2 : 3;
  let rest = segments.slice(start);
  let namespace: string | undefined;
  if (rest[0] === 'namespaces' && rest.length > 2 && !['status', 'finalize'].includes(rest[2]!)) {
    [namespace, rest] = [rest[1], rest.slice(2)];
  }
  const [plural = '', name, subresource] = rest;
  if (plural === 'watch') throw notModelled('the old /watch paths');
  const resource = registry.at(segments.slice(1, start).join('/'), plural);
  if (!resource) throw unknownPath();
  if (resource.scope === 'Cluster' ? namespace !== undefined : namespace === undefined && name !== undefined) {
    throw unknownPath();
  }
  if (subresource && !resource.custom && OTHER_SUBRESOURCES.includes(subresource)) {
    throw notModelled(`the subresource ${plural}/${subresource}`);
  }
  if (isBuiltIn(resource, 'Pod') && rest.length === 3) {
    if (subresource === 'eviction') return { resource, namespace, name, subresource };
    if (OF_CONTAINERS.includes(subresource!)) {
      const fix = 'In a test, script the answer with cluster.answerPods().';
      throw new Refusal(501, 'NotImplemented', `The in-memory API server runs no container for pods/${subresource}. ${fix}`);
    }
  }
  const isServed =
    !subresource || (subresource === 'status' ? resource.hasStatus : subresource === 'scale' && resource.scale);
  if (!isServed || rest.length > 3) throw unknownPath();
  return { resource, namespace, name, subresource };
}

function checkOptions({ method, query, contentType, manager }: Call): void {
  const isApply = contentType === APPLY_PATCH;
  const causes = query
    .getAll('dryRun')
    .flatMap((value) => (value === 'All' ? [] : [invalidValue('dryRun', value, 'must be All')]));
  if (isApply && !query.get('fieldManager')) causes.push(requiredValue('fieldManager'));
  if (manager.length > 128) causes.push(invalidValue('fieldManager', manager, 'may not be more than 128 bytes'));
  if (method === 'PATCH' && !isApply && query.has('force')) {
    causes.push(forbiddenValue('force', 'may not be specified for non-apply patch'));
  }
  if (causes.length > 0) throw invalid({ group: 'meta.k8s.io', kind: 'Options' }, '', causes);
}
