type Branch = Record<string, unknown>;

/**
 * Gives a function through which the objects of one list or watch pass as they are parsed. It replaces each part that
 * equals the same part of the object before with that one, so that a cache holds it once. Neighbours mostly have their
 * managedFields in common, and those are the larger half of a small object.
 */
export function sharingParts(): <T extends object>(object: T) => T {
  let previous: object = {};
  return (object) => {
    share(object, previous);
    return (previous = object);
  };
}

/**
 * Tells whether the two are equal, down to the order of their keys. It is one function, since V8 inlines functions that
 * call each other over and over, and compiling that took longer than all the sharing.
 */
function share(fresh: unknown, earlier: unknown): boolean {
  if (typeof fresh !== 'object' || typeof earlier !== 'object' || !fresh || !earlier) return Object.is(fresh, earlier);
  if (Array.isArray(fresh) || Array.isArray(earlier)) {
    if (!Array.isArray(fresh) || !Array.isArray(earlier)) return false;
    let equal = fresh.length === earlier.length;
    for (let index = 0; index < fresh.length && index < earlier.length; index++) {
      if (share(fresh[index], earlier[index])) fresh[index] = earlier[index];
      else equal = false;
    }
    return equal;
  }
  const earlierKeys = Object.keys(earlier);
  let equal = true;
  let index = 0;
  for (const key in fresh) {
    const aligned = index < earlierKeys.length && key === earlierKeys[index];
    index++;
    const other = aligned || Object.hasOwn(earlier, key) ? (earlier as Branch)[key] : undefined;
    const shared = other !== undefined && share((fresh as Branch)[key], other);
    // Equal strings too, since each that was parsed takes room of its own.
    if (shared) (fresh as Branch)[key] = other;
    equal &&= shared && aligned;
  }
  return equal && index === earlierKeys.length;
}
