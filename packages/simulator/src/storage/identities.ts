import type { ObjectRef } from '../../../core/src/index.js';

/** No vowels, so that a suffix or a hash spells no word. */
export const ALPHABET = 'bcdfghjklmnpqrstvwxz2456789';
const SUFFIX_LENGTH = 5;
const LONGEST_PREFIX = 58;
// The stride shares no factor with 27, so that successive suffixes look unrelated and no suffix repeats.
const STRIDE = 7_368_787;

/** Uids and generated names, the same in every run. */
export class Identities {
  private uids = 0;

  constructor(private names = 0) {}

  uid(_collection: string, _object: ObjectRef): string {
    return `00000000-0000-4000-8000-${(++this.uids).toString(16).padStart(12, '0')}`;
  }

  name(prefix: string): string {
    const number = (++this.names * STRIDE) % ALPHABET.length ** SUFFIX_LENGTH;
    const digits = [...number.toString(ALPHABET.length).padStart(SUFFIX_LENGTH, '0')];
    return prefix.slice(0, LONGEST_PREFIX) + digits.map((digit) => ALPHABET[parseInt(digit, ALPHABET.length)]).join('');
  }
}
