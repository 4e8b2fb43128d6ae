import { ApiError } from '../api/errors.js';
import type { KubeObject } from '../api/object.js';
import { delay, type Clock } from '../base/clock.js';
import { hasCode } from '../base/errors.js';
import { changedPaths, field, toPointer } from '../base/json.js';
import type { KindNames } from '../base/kinds.js';
import { nameOf, refOf } from '../base/objects.js';
import { wait, type Steps } from '../base/steps.js';
import type { Api, WriteRequest } from '../cluster/client/api.js';
import type { Write, WriteObserver } from './dependents/observer.js';
import type { AnyHandlerState } from './state/handler-state.js';
import type { State } from './state/object-state.js';
import { noteWrite } from './state/own-writes.js';

const TRIES = 10;

/** It must be guarded, so that it cannot land on another object of that name or bring a deleted one back. */
export type Edit = Pick<WriteRequest, 'fieldManager' | 'subresource'> & {
  /** How an edit that is of neither the status nor the finalizers is told. */
  told?: Pick<Write, 'action' | 'why'>;
} & ({ verb: 'patch'; body: object } | { verb: 'apply'; body: object; force: boolean });

/** The framework's requests about a primary: reading it, and editing its status, its finalizers and our notes. */
export class PrimaryWriter {
  constructor(
    private readonly state: State,
    private readonly kind: KindNames,
    private readonly through: { readonly api: Api; readonly clock: Clock },
    /** Once the signal is aborted, nothing more is sent. */
    private readonly signalOf: () => AbortSignal,
    private readonly observer: WriteObserver,
  ) {}

  date(): Date {
    return this.through.clock.date();
  }

  /** Gives what the server says, even if that is older than what is known. Undefined means that this uid is gone. */
  async read(): Promise<KubeObject | undefined> {
    const { state, kind } = this;
    const fresh = await this.through.api.get({ kind, signal: this.liveSignal(), ...refOf(state.object) });
    if (fresh?.metadata.uid !== state.uid) return undefined;
    state.see(fresh);
    return fresh;
  }

  /** Sends what `plan` makes of the newest version, and plans again after a conflict. It is no news to `authors`. */
  *edit(
    plan: (object: KubeObject) => Edit | undefined,
    authors: readonly AnyHandlerState[] = this.state.handlers,
  ): Steps<KubeObject | 'unchanged' | 'gone'> {
    const { state, kind, through } = this;
    for (let tries = 1; ; tries++) {
      const before = state.object;
      const edit = plan(before);
      if (!edit) return 'unchanged';
      const { told, ...write } = edit;
      const request: WriteRequest = { kind, signal: this.liveSignal(), ...refOf(before), ...write };
      try {
        const after = yield* wait(through.api.write(request));
        const schedules = authors.flatMap((author) => author.schedules);
        noteWrite(state, schedules, { request, before, after });
        this.observer.wrote(describe(edit, before, after));
        return after;
      } catch (error) {
        // A failed `test` in a finalizer patch gives 422. For a status, 422 means that the status is invalid.
        if (!hasCode(error, 404, 409, ...(edit.subresource ? [] : [422]))) throw error;
        // Parties that keep colliding should fall out of step.
        const { clock } = through;
        if (tries > 2 && tries < TRIES) yield* wait(delay(clock, tries * 10 * clock.random(), undefined, 'pause'));
        if (!(yield* wait(this.read()))) return 'gone';
        if (error.code === 404 && error.reason === 'NotFound' && edit.subresource) {
          const message = `The status of ${nameOf(before)} cannot be written: its kind has no status subresource.`;
          throw new ApiError(message, { code: 404, reason: error.reason, cause: error });
        }
        if (tries >= TRIES) throw error;
      }
    }
  }

  private liveSignal(): AbortSignal {
    const signal = this.signalOf();
    signal.throwIfAborted();
    return signal;
  }
}

/** The start of a guarded apply. On a custom resource the uid alone does not guard a status, so the version goes along. */
export function identityOf({ apiVersion, kind, metadata }: KubeObject): {
  apiVersion: string;
  kind: string;
  metadata: object;
} {
  const { name, namespace, uid, resourceVersion } = metadata;
  return { apiVersion, kind, metadata: { name, namespace, uid, resourceVersion } };
}

function describe(edit: Edit, before: KubeObject, after: KubeObject): Write {
  const object = { kind: before.kind, ...refOf(before) };
  if (edit.told) return { ...edit.told, object };
  if (edit.subresource) {
    const changes = changedPaths(field(before, 'status') ?? {}, field(after, 'status') ?? {});
    const paths = changes.map((path) => toPointer(['status', ...path]));
    return { action: 'status', why: 'The status has changed.', object, paths };
  }
  // The response to the patch that ends an object still lists the finalizer.
  const added = after.metadata.finalizers?.find((name) => !before.metadata.finalizers?.includes(name));
  return { action: 'finalizers', why: added ? `It needs ${added}.` : 'A finalizer is no longer needed.', object };
}
