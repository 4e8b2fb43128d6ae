/** The status keys that a controller may return. */
export type StatusOf<T> = T extends { status?: infer S }
  ? Partial<Omit<NonNullable<S>, 'conditions' | 'observedGeneration'>>
  : Record<string, unknown>;
