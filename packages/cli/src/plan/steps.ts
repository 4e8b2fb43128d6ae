import type { KubeObject } from '../../../core/src/index.js';
import {
  toPointer,
  refOf,
  CONTROLLER_LABEL,
  DESIRED_HASH,
  MARK_ANNOTATIONS,
  type JsonObject,
  type PostponedWrite,
  type Write,
} from '../../../core/src/internal.js';
import type { CopyWrite } from './cluster-copy.js';
import { changesBetween } from './diff.js';
import { withoutInventedPorts } from './masks.js';
import type { Change, Identity, Step } from './report.js';

/** What the engine reports of a write. */
export type Account = Write & { readonly controller?: string };

const HASH = toPointer(['metadata', 'annotations', DESIRED_HASH]);
const MARKS: readonly string[] = Object.freeze([
  toPointer(['metadata', 'labels', CONTROLLER_LABEL]),
  ...MARK_ANNOTATIONS.map((key) => toPointer(['metadata', 'annotations', key])),
]);

export function identityOf(object: KubeObject): Identity {
  return { apiVersion: object.apiVersion, kind: object.kind, ...refOf(object) };
}

/** A write that the engine has not reported came from the injected client. */
export function stepOf(write: CopyWrite, account: Account | undefined): Step {
  const { controller, dependent, why = 'It is sent through the injected client.' } = account ?? {};
  const common = { object: identityOf((write.before ?? write.after)!), controller, dependent, why };
  if (write.method === 'DELETE') return { action: 'delete', ...common, changes: [] };
  if (!write.before) return { action: 'create', ...common, changes: contentOf(write) };
  if (account?.action === 'retain') return { action: 'retain', ...common, changes: [] };
  return { action: 'update', ...common, changes: differenceOf(write) };
}

export function externalStepOf({ action, controller, dependent, why, paths = [] }: Account): Step {
  const changes = paths.filter((path) => path !== '').map((path) => ({ path }));
  return {
    action: action === 'create' || action === 'delete' ? action : 'update',
    controller,
    dependent,
    why,
    changes,
  };
}

/** The copy has no workload controllers, so the dry run never gets to this write, and its values are not known. */
export function postponedStepOf(write: PostponedWrite, controller: string): Step {
  const { action, object, dependent, why, paths = [] } = write;
  const changes = paths.filter((path) => path !== '' && path !== HASH).map((path) => ({ path }));
  return { action: action === 'apply' ? 'update' : action, object, controller, dependent, why, changes };
}

/** What is sent, which is shorter than what is stored. The marks are the same on every dependent. */
function contentOf({ sent }: CopyWrite): Change[] {
  return changesBetween({}, comparable(sent as KubeObject)).filter(
    ({ path }) => !MARKS.includes(path) && !/^\/metadata(\/ownerReferences\/|$)/.test(path),
  );
}

function differenceOf({ before, after, sent }: CopyWrite): Change[] {
  const changes = changesBetween(comparable(before!), comparable(after!));
  const telling = changes.length > 1 ? changes.filter(({ path }) => path !== HASH) : changes;
  return after!.kind === 'Service' ? withoutInventedPorts(telling, sent) : telling;
}

function comparable({ apiVersion, kind, metadata, ...content }: KubeObject): JsonObject {
  const { labels, annotations, finalizers, ownerReferences } = metadata;
  return { ...content, metadata: { labels, annotations, finalizers, ownerReferences } };
}
