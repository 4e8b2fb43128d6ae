import { copyJson } from '../../../core/src/internal.js';
import { recordUpdate } from '../fields/ownership.js';
import { timestamp, type ApiObject } from '../object.js';
import type { State } from '../state.js';
import { deleteObject, type Policy } from '../writes/deletion.js';
import { save } from '../writes/persist.js';

/** Schedules work for after the present request, so that the request's answer shows none of its effects. */
export type Defer = (task: () => void) => void;

/** A write by the control plane itself, which is not validated. `edit` gets a copy. */
export function amend(
  state: State,
  stored: ApiObject,
  edit: (draft: ApiObject) => void,
  by: { manager: string; subresource?: string } = { manager: 'kube-controller-manager' },
): void {
  const resource = state.registry.of(stored)!;
  const draft = copyJson(stored);
  edit(draft);
  const author = { ...by, resource, time: timestamp(state.clock.date()) };
  save(state, { resource }, recordUpdate(author, stored, draft));
}

export function removeFinalizer(state: State, stored: ApiObject, finalizer: string): void {
  amend(state, stored, ({ metadata }) => {
    const others = metadata.finalizers?.filter((name) => name !== finalizer);
    metadata.finalizers = others?.length ? others : undefined;
  });
}

export function discard(state: State, stored: ApiObject, policy: Policy): void {
  deleteObject(state, state.registry.of(stored)!, stored, { policy });
}
