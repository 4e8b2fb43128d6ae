import type { KubeObject } from '../../api/object.js';
import type { DeleteResult, WriteRequest } from '../../cluster/client/api.js';
import { accountsFor, sameGeneration } from './changes.js';
import type { State } from './object-state.js';
import type { Schedule } from './schedule.js';
import { writeIdOf } from './triggers.js';

// Every write that the engine or a run makes is noted here, and `isEcho` in triggers.ts recognises its event.
// `authors` are the schedules to which the write is no news.

/** `before` is the primary as it was known when the request was sent. */
export function noteWrite(
  state: State,
  authors: readonly Readonly<Schedule>[],
  { request, before, after }: { request: WriteRequest; before: KubeObject; after: KubeObject },
): void {
  if (request.dryRun) return;
  const { uid, resourceVersion } = after.metadata;
  for (const author of authors) author.noteOwnWrite(writeIdOf(uid, resourceVersion));
  if (uid !== state.uid || request.subresource === 'scale') return;
  state.see(after);
  // The response may hold somebody else's change as well, which must not count as handled.
  if (accountsFor(request, before, after)) for (const author of authors) author.countAsHandled(before, after);
}

/** As `noteWrite`, for user code. Changing the primary's generation is a reason to run again, whoever does it. */
export function noteUserWrite(state: State, author: Readonly<Schedule>, write: Parameters<typeof noteWrite>[2]): void {
  noteWrite(state, [author], write);
  const { request, before, after } = write;
  if (author.lastHandled !== after || sameGeneration(before, after)) return;
  author.trigger({ reason: 'updated', event: { kind: request.kind, object: after, deleted: false } });
}

export function noteDeletion(author: Readonly<Schedule>, result: DeleteResult): void {
  if (result.state === 'deleted' && result.uid) author.noteOwnWrite(writeIdOf(result.uid));
  if (result.state !== 'terminating') return;
  author.noteOwnWrite(writeIdOf(result.object.metadata.uid, result.object.metadata.resourceVersion));
}
