import { mayBeRounded } from '../base/writable.js';

const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|\d[\d.eE+-]*/g;
const LONG_DIGITS = /(?<!\d)\d{16,19}(?!\d)/g;

/**
 * Carries the integers that JavaScript would round through user code. Each is parsed as a number of its own, the
 * nearest that no other has taken. Wherever the code moves that number, the answer gets the original digits.
 */
export class LargeIntegers {
  /** JSON in which each large integer has been replaced by its number. */
  readonly text: string;
  /** The original digits, by those of the number. Neither has a sign. */
  private readonly originals = new Map<string, string>();
  /** The large integers in strings, by what they round to. A converter may parse JSON from an annotation. */
  private readonly quoted = new Map<string, Set<string>>();

  constructor(json = '') {
    this.text = /\d{16}/.test(json) ? this.substitute(json) : json;
  }

  /** Whether the digits of this number are known. */
  readonly isExact = (integer: number): boolean => this.digitsOf(String(Math.abs(integer))) !== undefined;

  /** Puts the original digits back into JSON that was made from the parsed text. */
  restore(json: string): string {
    if (this.originals.size === 0 && this.quoted.size === 0) return json;
    return json.replace(STRING_OR_NUMBER, (token) =>
      token.startsWith('"')
        ? token.replace(LONG_DIGITS, (digits) => this.originals.get(digits) ?? digits)
        : (this.digitsOf(token) ?? token),
    );
  }

  private digitsOf(rounded: string): string | undefined {
    const quoted = this.quoted.get(rounded);
    return this.originals.get(rounded) ?? (quoted?.size === 1 ? [...quoted][0] : undefined);
  }

  private substitute(json: string): string {
    const integers = new Set<string>();
    for (const [token] of json.matchAll(STRING_OR_NUMBER)) {
      if (isLarge(token)) integers.add(token);
      else if (token.startsWith('"')) for (const [digits] of token.matchAll(LONG_DIGITS)) this.noteQuoted(digits);
    }
    const numbers = new Map<string, string>();
    let last = 0;
    for (const digits of [...integers].sort((a, b) => a.length - b.length || (a < b ? -1 : 1))) {
      last = Math.max(Number(digits), nextAfter(last));
      while (this.isQuotedOtherwise(String(last), digits)) last = nextAfter(last);
      numbers.set(digits, String(last));
      this.originals.set(String(last), digits);
    }
    return numbers.size === 0 ? json : json.replace(STRING_OR_NUMBER, (token) => numbers.get(token) ?? token);
  }

  private noteQuoted(digits: string): void {
    const rounded = String(Number(digits));
    if (mayBeRounded(Number(digits)))
      this.quoted.set(rounded, (this.quoted.get(rounded) ?? new Set<string>()).add(digits));
  }

  private isQuotedOtherwise(rounded: string, digits: string): boolean {
    const quoted = this.quoted.get(rounded);
    return quoted !== undefined && (quoted.size > 1 || !quoted.has(digits));
  }
}

function isLarge(token: string): boolean {
  return /^\d{16,19}$/.test(token) && mayBeRounded(Number(token));
}

/** One or two representable numbers further up. */
function nextAfter(number: number): number {
  return number * (1 + Number.EPSILON);
}
