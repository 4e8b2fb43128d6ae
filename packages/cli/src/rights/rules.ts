import type { RuleDescription, Right } from '../../../core/src/internal.js';

const VERB_ORDER: readonly string[] = ['get', 'list', 'watch', 'create', 'update', 'patch', 'delete'];

/** The rules that grant exactly these rights, whatever their order. Namespaces are not looked at. */
export function rulesOf(rights: readonly Right[]): RuleDescription[] {
  const byTarget = sortedGroups(rights, ({ group, resource, name }) => [group, resource, name ?? '']).map((same) => ({
    ...same[0]!,
    verbs: [...new Set(same.map(({ verb }) => verb))].sort().sort((a, b) => rank(a) - rank(b)),
  }));
  return sortedGroups(byTarget, ({ group, name, verbs }) => [group, name ?? '', ...verbs]).map((same) => {
    const { group, name, verbs } = same[0]!;
    const resources = same.map(({ resource }) => resource);
    return { apiGroups: [group], resources, ...(name !== undefined && { resourceNames: [name] }), verbs };
  });
}

/** The cluster-wide rights come first. */
export function byNamespace(rights: readonly Right[]): { namespace: string | undefined; rights: Right[] }[] {
  return sortedGroups(rights, ({ namespace }) => [namespace ?? '']).map((same) => ({
    namespace: same[0]!.namespace,
    rights: same,
  }));
}

function rank(verb: string): number {
  return VERB_ORDER.includes(verb) ? VERB_ORDER.indexOf(verb) : VERB_ORDER.length;
}

function sortedGroups<T>(items: readonly T[], keyOf: (item: T) => string[]): T[][] {
  const groups = new Map<string, T[]>();
  for (const item of items) {
    const key = keyOf(item).join('\n');
    groups.set(key, [...(groups.get(key) ?? []), item]);
  }
  return [...groups.keys()].sort().map((key) => groups.get(key)!);
}
