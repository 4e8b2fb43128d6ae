import { ApiError } from '../../../api/errors.js';
import { hasCode } from '../../../base/errors.js';
import { groupKindOf, type KindNames } from '../../../base/kinds.js';
import { UnfilledCacheError, type View } from '../../../cluster/cache/view.js';
import type { Api } from '../../../cluster/client/api.js';
import type { Remote } from '../ownership/ownership.js';

// No generator can know the rights for a kind that is met at run time, so each refusal comes with the rule to add.

const VERBS: readonly string[] = Object.freeze(['get', 'list', 'watch', 'create', 'patch', 'delete']);

export function ruleToAdd({ group, plural, kind }: KindNames, verbs: readonly string[] = VERBS): string {
  const rule = `{ apiGroups: ['${group}'], resources: ['${plural ?? kind}'], verbs: ['${verbs.join("', '")}'] }`;
  return `Add this to the controller's \`rbac\`, and apply its roles again: ${rule}`;
}

/** Throws unless the cache of that namespace is filled and may be watched. A list alone would show no drift. */
export function assertWatched(view: View, namespace: string | undefined, remote?: Remote): void {
  const refused = view
    .within(namespace)
    .find(({ problem, lostNamespace }) => problem?.cause === 'forbidden' && lostNamespace !== 'absent');
  if (!refused) return void view.assertFilled(namespace);
  if (remote) {
    const problem = `It is forbidden to list or watch ${groupKindOf(view.names)} in ${remote.label}.`;
    throw new UnfilledCacheError(`${problem} Grant its credentials both, in all namespaces.`);
  }
  const where = refused.target.namespace ? ` in namespace ${refused.target.namespace}` : '';
  const problem = `It is forbidden to list or watch ${groupKindOf(view.names)}${where}.`;
  throw new UnfilledCacheError(`${problem} ${ruleToAdd(view.kind ?? view.names)}`);
}

export function advisingApi(api: Api): Api {
  return {
    ...api,
    get: (request) => api.get(request).catch((error: unknown) => advise(error, request.kind)),
    write: (request) => api.write(request).catch((error: unknown) => advise(error, request.kind)),
    delete: (request) => api.delete(request).catch((error: unknown) => advise(error, request.kind)),
  };
}

function advise(error: unknown, kind: KindNames): never {
  if (!hasCode(error, 403)) throw error;
  const advice = adviceOn(error.message, kind);
  if (advice === undefined) throw error;
  // The advice goes first, since a long message is cut at its end.
  throw new ApiError(`A right is missing. ${advice}. ${error.message}`, {
    code: 403,
    reason: error.reason,
    cause: error,
  });
}

/** Admission and quotas answer with 403 too, and no rule helps against those. */
function adviceOn(refusal: string, kind: KindNames): string | undefined {
  if (/ cannot \w+ resource /.test(refusal)) return ruleToAdd(kind);
  if (!refusal.includes('is attempting to grant RBAC permissions not currently held')) return undefined;
  if (!kind.kind.endsWith('Binding')) return ruleToAdd(kind, ['escalate']);
  const roles = kind.kind === 'RoleBinding' ? "roles', 'clusterroles" : 'clusterroles';
  return ruleToAdd({ ...kind, plural: roles }, ['bind']);
}
