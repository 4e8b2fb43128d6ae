import type { KindNames, ServedKind } from '../../base/kinds.js';
import { isPathSegment } from '../../base/naming.js';

export type Query = Record<string, string | number | boolean | undefined>;

/** Nearly every name is of these characters, which need no encoding. */
const PLAIN = /^\w[\w.-]*$/;

function segment(text: unknown, what: string): string {
  if (typeof text === 'string' && PLAIN.test(text)) return text;
  if (typeof text === 'string' && isPathSegment(text) && !/\p{Surrogate}/u.test(text)) return encodeURIComponent(text);
  throw new Error(
    `${JSON.stringify(text)} cannot be ${what}. Give text that is not empty, "." or "..", and holds no "/" or "%".`,
  );
}

export function groupVersionPath({ group, version, kind }: KindNames): string {
  const root = group === '' ? '/api' : `/apis/${segment(group, `the group of ${kind}`)}`;
  return `${root}/${segment(version, `the version of ${kind}`)}`;
}

/** Without a namespace it spans all. An empty one is refused, so that a missing value never widens a request. */
export function collectionPath(kind: ServedKind, namespace: string | undefined): string {
  const within =
    kind.scope === 'Namespaced' && namespace !== undefined
      ? `/namespaces/${segment(namespace, `the namespace of a ${kind.kind}`)}`
      : '';
  return `${groupVersionPath(kind)}${within}/${segment(kind.plural, `the plural of ${kind.kind}`)}`;
}

export function objectPath(kind: ServedKind, ref: { name?: string; namespace?: string; subresource?: string }): string {
  const path = `${collectionPath(kind, ref.namespace)}/${segment(ref.name, `the name of a ${kind.kind}`)}`;
  return ref.subresource === undefined ? path : `${path}/${segment(ref.subresource, 'a subresource')}`;
}

export function withQuery(path: string, query: Query): string {
  let search = '';
  for (const key in query) {
    const text = String(query[key] ?? '');
    if (text !== '') search += `${search ? '&' : '?'}${key}=${encodeURIComponent(text.toWellFormed())}`;
  }
  return path + search;
}

/** A path that a user wrote. Dot segments could climb out of a server URL's own path, to another cluster behind it. */
export function rawPath(path: string): string {
  const [route = ''] = String(path).split('?');
  if (/^\/[!-~]*$/.test(path) && !path.includes('#') && !/\/\/|\\|(\/|%2f)(\.|%2e){1,2}(\/|%2f|$)/i.test(route)) {
    return path;
  }
  throw new Error(
    `${JSON.stringify(route.replace(/\/\/[^/]*@/, '//'))} is not a path on this server. ` +
      'Write it from the root, as in "/apis/apps/v1", with names and query values passed through encodeURIComponent.',
  );
}
