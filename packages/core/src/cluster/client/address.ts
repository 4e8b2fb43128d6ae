import type { TransportRequest } from './transport.js';

/** What the path of a request names. */
export interface Address {
  /** `/api/v1`, or `/apis/<group>/<version>`. */
  readonly root: string;
  readonly plural: string;
  readonly namespace?: string;
  readonly name?: string;
  readonly subresource?: string;
}

const RESOURCE_PATH =
  /^(\/api\/[^/]+|\/apis\/[^/]+\/[^/]+)(?:\/namespaces\/([^/]+)(?=\/(?!(?:status|finalize)$)))?\/([^/]+)(?:\/([^/]+))?(?:\/(.+))?$/;

/** Undefined for a path that names no resource, such as a path of discovery. */
export function addressOf({ path }: Pick<TransportRequest, 'path'>): Address | undefined {
  const [, root, namespace, plural, name, subresource] = RESOURCE_PATH.exec(path.split('?')[0]!) ?? [];
  if (!root || !plural) return undefined;
  return { root, plural, namespace, name: name && decodeURIComponent(name), subresource };
}
