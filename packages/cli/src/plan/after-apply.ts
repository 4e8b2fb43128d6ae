import type { KubeObject } from '../../../core/src/index.js';
import {
  field,
  isJsonObject,
  annotationOf,
  appliedFields,
  ownedPart,
  type JsonObject,
} from '../../../core/src/internal.js';

const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';

/**
 * What `kubectl apply` of a file's object would leave. If kubectl has never applied it, some other tool delivers the
 * file, and nothing tells which fields are that tool's. The file's content then replaces the object's.
 */
export function afterApply(live: KubeObject | undefined, { metadata, status, ...content }: JsonObject): JsonObject {
  const given = metadata as KubeObject['metadata'];
  const applied = live && lastApplied(live);
  const merged = (key: 'labels' | 'annotations'): unknown =>
    overlaid(given[key] ?? {}, live?.metadata[key], field(field(applied, 'metadata'), key));
  const { name, finalizers, ownerReferences } = given;
  const base = live?.metadata ?? { name, finalizers, ownerReferences };
  return {
    ...(applied ? (overlaid(content, live, applied) as JsonObject) : content),
    metadata: { ...base, labels: merged('labels'), annotations: merged('annotations') },
  };
}

/** A field that `given` lacks goes only if it had been applied. A list is replaced whole. */
function overlaid(given: unknown, live: unknown, applied: unknown): unknown {
  if (!isJsonObject(given) || !isJsonObject(live)) return given;
  return Object.fromEntries([
    ...Object.entries(live).filter(([key]) => field(applied, key) === undefined),
    ...Object.entries(given).map(([key, value]) => [key, overlaid(value, field(live, key), field(applied, key))]),
  ]);
}

function lastApplied(live: KubeObject): unknown {
  const fields = appliedFields(live, 'kubectl');
  return fields ? ownedPart(live, fields) : JSON.parse(annotationOf(live, LAST_APPLIED) || 'null');
}
