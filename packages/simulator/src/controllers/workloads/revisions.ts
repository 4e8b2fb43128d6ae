import { createHash } from 'node:crypto';
import { field, sameJson } from '../../../../core/src/internal.js';
import type { ControllerRevision, DaemonSet, StatefulSet } from '../../../../core/src/kinds/index.js';
import { ALPHABET } from '../../storage/identities.js';
import { update, remove, type Write } from './actions.js';
import { claimObjects, referenceTo, selecting } from './owners.js';
import type { PodTemplate } from './pods.js';
import type { View } from './view.js';

export const REVISION_HASH = 'controller-revision-hash';
export const TEMPLATE_HASH = 'pod-template-hash';

/** It has the form of a real controller's hash, but not its value. */
export function hashOf(template: PodTemplate): string {
  const digest = createHash('sha256').update(JSON.stringify(template)).digest();
  return [...digest.subarray(0, 10)].map((byte) => ALPHABET[byte % ALPHABET.length]).join('');
}

export function templateOf({ data }: ControllerRevision): PodTemplate {
  const { metadata, spec } = (field(field(data, 'spec'), 'template') ?? {}) as PodTemplate;
  return { metadata, spec };
}

/** `latest` is the revision of the owner's present template. It is absent while `changes` has work to do. */
export function syncRevisions(
  owner: StatefulSet | DaemonSet,
  view: View,
): { latest?: ControllerRevision; revisions: ControllerRevision[]; changes: Write[] } {
  const { selector, template } = owner.spec!;
  const { owned: revisions, changes } = claimObjects(owner, view.revisions, selecting(selector));
  if (changes.length > 0) return { revisions, changes };
  const highest = Math.max(0, ...revisions.map(({ revision }) => revision));
  const latest = revisions.find((revision) => sameJson(templateOf(revision), template));
  if (latest?.revision === highest) return { latest, revisions, changes };
  if (latest) return { revisions, changes: [update(latest, (draft) => void (draft.revision = highest + 1))] };

  const hash = hashOf(template);
  const hashLabel = owner.kind === 'DaemonSet' ? REVISION_HASH : 'controller.kubernetes.io/hash';
  const metadata = {
    name: `${owner.metadata.name}-${hash}`,
    namespace: owner.metadata.namespace,
    labels: { ...template.metadata?.labels, [hashLabel]: hash },
    ownerReferences: [referenceTo(owner)],
  };
  const data = { spec: { template: { ...template, $patch: 'replace' } } };
  const object = { apiVersion: 'apps/v1', kind: 'ControllerRevision', metadata, data, revision: highest + 1 };
  return { revisions, changes: [{ verb: 'create', object }] };
}

/** Deletes the oldest of the revisions that are not in use, beyond the owner's limit. */
export function pruneRevisions(owner: StatefulSet | DaemonSet, unused: readonly ControllerRevision[]): Write[] {
  return unused
    .toSorted((a, b) => b.revision - a.revision)
    .slice(owner.spec!.revisionHistoryLimit ?? 10)
    .map(remove);
}
