import { dirname, resolve } from 'node:path';
import { SetupError } from '../../../base/errors.js';
import { field, isJsonObject } from '../../../base/json.js';

/** A mapping in a kubeconfig. A wrong value is reported by its place and never shown, since it may be a credential. */
export class Section {
  constructor(
    readonly file: string,
    private readonly place: string,
    private readonly value: unknown,
  ) {
    if (value == null || isJsonObject(value)) return;
    throw place
      ? this.fault(place, 'a mapping of keys to values')
      : this.fault('the whole file', 'a mapping in YAML or JSON, saved as text and not as base64');
  }

  get keys(): string[] {
    return Object.keys(this.value ?? {});
  }

  raw(key: string): unknown {
    return field(this.value, key) ?? undefined;
  }

  /** Empty text counts as absent, as it does for kubectl. */
  text(key: string): string | undefined {
    const value = this.raw(key);
    if (value !== undefined && typeof value !== 'string') throw this.fault(this.placeOf(key), 'text, in quotes');
    return value || undefined;
  }

  required(key: string): string {
    const value = this.text(key);
    if (value === undefined) throw this.fault(this.placeOf(key), 'set');
    return value;
  }

  /** Relative to the file that it is written in. */
  path(key: string): string | undefined {
    const value = this.text(key);
    return value && resolve(dirname(this.file), value);
  }

  flag(key: string): boolean {
    const value = this.raw(key) ?? false;
    if (typeof value !== 'boolean') throw this.fault(this.placeOf(key), 'true or false, without quotes');
    return value;
  }

  texts(key: string): string[] {
    return this.list(key).map((item, index) => {
      if (typeof item !== 'string') throw this.fault(`${this.placeOf(key)}[${index}]`, 'text, in quotes');
      return item;
    });
  }

  section(key: string): Section {
    return new Section(this.file, this.placeOf(key), this.raw(key));
  }

  sections(key: string): Section[] {
    return this.list(key).map((item, index) => new Section(this.file, `${this.placeOf(key)}[${index}]`, item));
  }

  private list(key: string): unknown[] {
    const value = this.raw(key) ?? [];
    if (!Array.isArray(value)) throw this.fault(this.placeOf(key), 'a list');
    return value;
  }

  private placeOf(key: string): string {
    return this.place ? `${this.place}.${key}` : key;
  }

  private fault(place: string, expected: string): SetupError {
    return new SetupError(`The kubeconfig ${this.file} cannot be used: ${place} must be ${expected}.`);
  }
}
