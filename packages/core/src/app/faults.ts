import { inspect } from 'node:util';
import { closest, distance } from 'fastest-levenshtein';
import { messageOf, SetupError } from '../base/errors.js';

export const CIRCULAR_IMPORT =
  'This usually means that two files import each other: move what they share into a third file.';

/** Collects wiring faults, so that one start shows them all. */
export class Faults {
  private readonly messages = new Set<string>();

  add(problem: string, fix?: string): void {
    this.messages.add(fix ? `${problem}\n${fix}` : problem);
  }

  /** Turns what `step` throws into a fault of `subject`. */
  attempt<T>(subject: string, step: () => T): T | undefined {
    try {
      return step();
    } catch (error) {
      this.add(`${subject}: ${messageOf(error)}`);
      return undefined;
    }
  }

  throwIfAny(): void {
    const messages = [...this.messages];
    if (messages.length === 0) return;
    if (messages.length === 1) throw new SetupError(messages[0]!);
    const items = messages.map((message) => `- ${message.replaceAll('\n', '\n  ')}`);
    throw new SetupError([`The app has ${messages.length} wiring faults.`, ...items].join('\n\n'));
  }
}

/** Suggests the known word that is nearest to `word`, or lists all known words when none is near. */
export function suggestion(word: string, known: readonly string[]): string {
  if (known.length === 0) return 'Remove it.';
  const nearest = closest(word, known);
  const near = distance(word.toLowerCase(), nearest.toLowerCase()) <= Math.max(2, word.length / 3);
  const meant = near ? nearest : known.find((name) => word.length > 3 && name.startsWith(word));
  return meant ? `Did you mean \`${meant}\`?` : `Use one of: ${known.join(', ')}.`;
}

/** Describes a value for a message. An object's content is left out, since an option may hold credentials. */
export function shown(value: unknown): string {
  if (Array.isArray(value)) return value.length === 0 ? 'an empty list' : 'a list';
  if (value instanceof Promise) return 'a promise';
  if (typeof value === 'function') {
    if (!value.name) return 'a function';
    return Object.hasOwn(value, 'prototype') ? value.name : `the function ${value.name}`;
  }
  return typeof value === 'object' && value !== null ? 'an object' : inspect(value);
}
