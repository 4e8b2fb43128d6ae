const MARK = '… [cut]';

/** Shortens text to at most this many bytes of UTF-8, between characters, and marks the cut. */
export function truncate(text: string, bytes: number): string {
  const whole = text.toWellFormed();
  if (Buffer.byteLength(whole) <= bytes) return whole;
  const { read } = new TextEncoder().encodeInto(whole, new Uint8Array(bytes - Buffer.byteLength(MARK)));
  return whole.slice(0, read) + MARK;
}

/** One UTF-16 code unit, as JSON and YAML escape it. */
export function unicodeEscape(character: string): string {
  return `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
}
