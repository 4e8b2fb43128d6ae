import type { AppDescription, RuleDescription } from '../../description/description.js';

/** What the methods of `Pods` need. A WebSocket opens with a GET, and newer servers ask for `create` as well. */
const POD_RULES: readonly RuleDescription[] = Object.freeze([
  { apiGroups: [''], resources: ['pods/log'], verbs: ['get'] },
  { apiGroups: [''], resources: ['pods/eviction'], verbs: ['create'] },
  { apiGroups: [''], resources: ['pods/exec', 'pods/portforward'], verbs: ['get', 'create'] },
]);

/** The rules that injecting `Pods` implies. An app that names any of their resources in `rbac` has said what it needs. */
export function impliedPodRules({ injectsPods, controllers }: AppDescription): readonly RuleDescription[] {
  const known = POD_RULES.flatMap(({ resources }) => resources);
  const stated = controllers.flatMap(({ rbac }) => rbac).flatMap(({ resources }) => resources);
  return injectsPods && !stated.some((resource) => known.includes(resource)) ? POD_RULES : [];
}
