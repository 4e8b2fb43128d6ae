import { anyKindDependentsOf, storedKinds, type ServedKind } from '../../../core/src/internal.js';
import type { CheckContext } from './check-context.js';

/** The kinds that a dependent of any kind can have made. Its record went with its primary, so `rbac` must tell. */
export async function grantedKinds({ description, api }: CheckContext): Promise<ServedKind[]> {
  const has = (list: readonly string[], item: string): boolean => list.includes(item) || list.includes('*');
  const rules = description.controllers
    .filter((controller) => anyKindDependentsOf(controller).length > 0)
    .flatMap(({ rbac }) => rbac.filter(({ verbs }) => has(verbs, 'create')));
  if (rules.length === 0) return [];
  const rulesOf = (group: string): typeof rules => rules.filter(({ apiGroups }) => has(apiGroups, group));
  const kinds = await storedKinds(
    (request) => api.request(request),
    (group) => rulesOf(group).length > 0,
  );
  return kinds.filter(({ group, plural }) => rulesOf(group).some(({ resources }) => has(resources, plural)));
}
