import { groupKindOf } from '../../base/kinds.js';
import type { Informer } from '../../cluster/cache/informer.js';
import type { WatchedKind } from '../../controller/watched-kind.js';

/**
 * Whether the operator is fit for work while the server does not serve this watch's kind.
 * Which CRD a dependent makes shows only in a run, so an app that makes any may lack every custom kind but its primaries'.
 */
export function mayBeMissing(informer: Informer, kinds: readonly WatchedKind[]): boolean {
  if (kinds.some(({ view }) => view.uses(informer))) return false;
  const handlers = kinds.flatMap((kind) => kind.handlers);
  const dependents = handlers.flatMap(({ dependentKinds }) => [...dependentKinds]);
  const users = dependents.filter(([, { view }]) => view.uses(informer)).map(([dependent]) => dependent);
  if (users.length > 0 && users.every(({ optional }) => optional)) return true;
  const makesCrds =
    handlers.some(({ watches }) => watches) ||
    dependents.some(([{ names }]) => groupKindOf(names) === 'CustomResourceDefinition.apiextensions.k8s.io');
  // A CRD's group holds a dot.
  return makesCrds && informer.target.kind.group.includes('.');
}
