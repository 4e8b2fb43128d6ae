import { copyJson, field, type Address, type TransportRequest } from '../../../core/src/internal.js';

/** A request to change something, whether or not the server took it. */
export interface Write {
  /** The operator writes dependents and status with 'apply'. */
  verb: 'create' | 'apply' | 'update' | 'patch' | 'delete';
  /** Such as 'ConfigMap'. */
  kind: string;
  /** For a creation with `generateName`, the prefix. */
  name: string;
  /** Absent for a cluster-scoped object. */
  namespace?: string;
  /** Such as 'status'. `Pods` sends a 'create' to 'exec', 'portforward' or 'eviction'. */
  subresource?: string;
  /** The object or the patch that was sent. For an exec, its `command` and `container`. */
  body?: unknown;
  /** Present when the request asked the server to store nothing. */
  dryRun?: true;
}

/** Any request to a resource. The `name` of a list or a watch is empty. */
export type ResourceRequest = Omit<Write, 'verb'> & { verb: Write['verb'] | 'get' | 'list' | 'watch' };

export function pathOf({ root, namespace, plural, name }: Address): string {
  return [root, namespace && `namespaces/${namespace}`, plural, name && encodeURIComponent(name)]
    .filter(Boolean)
    .join('/');
}

export function describeRequest(request: TransportRequest, address: Address, kind: string): ResourceRequest {
  const { namespace, subresource } = address;
  const query = queryOf(request);
  const metadata = field(request.body, 'metadata');
  const name = address.name ?? String(field(metadata, 'name') ?? field(metadata, 'generateName') ?? '');
  const verb = verbOf(request, address, query);
  // A deletion's body holds only options.
  const body = verb === 'delete' ? undefined : request.upgrade ? upgradeOptionsOf(query) : request.body;
  return copyJson({ verb, kind, name, namespace, subresource, body, dryRun: query.has('dryRun') || undefined });
}

export function queryOf({ path }: Pick<TransportRequest, 'path'>): URLSearchParams {
  return new URLSearchParams(path.split('?')[1]);
}

/** What an exec or a port-forward asks for. */
function upgradeOptionsOf(query: URLSearchParams): object {
  if (query.has('ports')) return { port: Number(query.get('ports')) };
  return { command: query.getAll('command'), container: query.get('container') ?? undefined };
}

export function isWrite(request: ResourceRequest): request is Write {
  return !['get', 'list', 'watch'].includes(request.verb);
}

/** As messages name a request: `apply WebPage default/hello (status)`. */
export function requestLabel({ verb, kind, namespace, name, subresource }: ResourceRequest): string {
  return `${verb} ${kind} ${[namespace, name].filter(Boolean).join('/')}${subresource ? ` (${subresource})` : ''}`;
}

function verbOf(request: TransportRequest, { name }: Address, query: URLSearchParams): ResourceRequest['verb'] {
  switch (request.method) {
    case 'GET':
      if (request.upgrade) return 'create';
      if (name !== undefined) return 'get';
      return query.has('watch') ? 'watch' : 'list';
    case 'POST':
      return 'create';
    case 'PUT':
      return 'update';
    case 'PATCH':
      return request.contentType?.includes('apply-patch') ? 'apply' : 'patch';
    case 'DELETE':
      return 'delete';
  }
}
