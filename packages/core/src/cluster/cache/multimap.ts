/** Sets by text. Most hold one value, which is then kept without a set, so no value may be a Set itself. */
export class Multimap<Value> {
  private readonly entries = new Map<string, Value | Set<Value>>();

  /** The number of keys that have a value. */
  get size(): number {
    return this.entries.size;
  }

  get(key: string): Iterable<Value> {
    const entry = this.entries.get(key);
    return entry instanceof Set ? entry : entry === undefined ? [] : [entry];
  }

  count(key: string): number {
    const entry = this.entries.get(key);
    return entry instanceof Set ? entry.size : entry === undefined ? 0 : 1;
  }

  add(key: string, value: Value): void {
    const entry = this.entries.get(key);
    if (entry instanceof Set) entry.add(value);
    else this.entries.set(key, entry === undefined || entry === value ? value : new Set([entry, value]));
  }

  delete(key: string, value: Value): void {
    const entry = this.entries.get(key);
    if (entry instanceof Set ? entry.delete(value) && entry.size === 0 : entry === value) this.entries.delete(key);
  }
}
