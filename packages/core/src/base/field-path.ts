export type FieldPath = readonly PropertyKey[];

/** As in `spec.ports[0].name`. */
export function showPath(path: FieldPath): string {
  return path.reduce<string>((text, segment) => (text ? childPath(text, segment) : String(segment)), '');
}

export function childPath(parent: string, segment: PropertyKey): string {
  if (typeof segment === 'number') return `${parent}[${segment}]`;
  const key = String(segment);
  return /^[\w$-]+$/.test(key) ? `${parent}.${key}` : `${parent}[${JSON.stringify(key)}]`;
}
