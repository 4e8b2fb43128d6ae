import type { KubeObject } from '../../../core/src/index.js';
import { formerConditions, formerKeys, statusOwnersOf, type State } from '../../../core/src/internal.js';

/** What a takeover may remove from the status. Only `reconcile` knows which of it stays. */
export function formerStatusNotes(object: KubeObject, { controllers }: State): string[] {
  const claimants = controllers.filter(({ claim }) => claim === 'claimed').map(({ handler }) => handler.description);
  const owners = statusOwnersOf(object, claimants);
  if (!owners) return [];
  const writesReady = claimants.some(({ conditions }) => conditions);
  const parts = [
    ...formerKeys(object, owners)
      .filter((key) => !owners.others[`f:${key}`])
      .map((key) => `status.${key}`),
    ...formerConditions(object, owners)
      .filter((type) => type !== 'Ready' || !writesReady)
      .map((type) => `the condition ${type}`),
  ];
  if (parts.length === 0) return [];
  const managers = owners.managers.map((name) => `'${name}'`).join(' and ');
  return [`Of what ${managers} wrote, these go unless reconcile() returns them: ${parts.join(', ')}.`];
}
