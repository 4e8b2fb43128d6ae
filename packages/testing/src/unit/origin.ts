import type { KindUse } from '../../../core/src/internal.js';

const ORIGIN = Symbol('origin');

/** Tells a mock context an entity's type and resolved names. Comparisons, copies and JSON do not see this property. */
export function withOrigin<T extends object>(entity: T, origin: KindUse): T {
  return Object.defineProperty(entity, ORIGIN, { value: origin });
}

export function originOf(entity: object): KindUse | undefined {
  return (entity as { [ORIGIN]?: KindUse })[ORIGIN];
}
