import { groupKindOf, type KindNames, type ServedKind } from '../../base/kinds.js';
import * as builtIn from '../../kinds/index.js';
import { derivePlural } from '../../schema/crd.js';

export const BUILT_IN_KINDS: readonly ServedKind[] = Object.values(builtIn) as ServedKind[];

/** What discovery would most likely say. */
export function serveOffline(names: KindNames): ServedKind {
  const known = names.plural === undefined ? builtInKind(names) : undefined;
  const plural = names.plural ?? known?.plural ?? derivePlural(names.kind);
  return { ...names, plural, scope: names.scope ?? known?.scope ?? 'Namespaced' };
}

export function isGuessed(names: KindNames): boolean {
  return names.plural === undefined && builtInKind(names) === undefined;
}

function builtInKind(names: KindNames): ServedKind | undefined {
  return BUILT_IN_KINDS.find((kind) => groupKindOf(kind) === groupKindOf(names));
}
