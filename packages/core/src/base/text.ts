const MARK = '… [cut]';

/** Shortens text to at most this many bytes of UTF-8, between characters, and marks the cut. */
export function truncate(text: string, bytes: number): string {
  const whole = text.toWellFormed();
  if (Buffer.byteLength(whole) <= bytes) return whole;
  const { read } = new TextEncoder().encodeInto(whole, new Uint8Array(bytes - Buffer.byteLength(MARK)));
  return whole.slice(0, read) + MARK;
}
