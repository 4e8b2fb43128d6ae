/**
 * Finds and measures values in JSON text without parsing them, since a parsed value can take twenty times the room of
 * its text. It checks little: what is used goes through `JSON.parse`.
 */

/** One value, from its first byte to just past its last. */
export interface Span {
  readonly start: number;
  readonly end: number;
  /** Maps, lists and scalars, itself included. */
  readonly values: number;
  /** Maps and lists inside each other, itself included. */
  readonly depth: number;
}

const [QUOTE, BACKSLASH, COMMA, COLON, SPACE] = [0x22, 0x5c, 0x2c, 0x3a, 0x20];
const [OPEN_LIST, CLOSE_LIST, OPEN_MAP, CLOSE_MAP] = [0x5b, 0x5d, 0x7b, 0x7d];

/** The value that begins at `from`. `onLevel` hears of each map or list that lies inside `level` others. */
export function spanAt(text: Buffer, from = 0, level = -1, onLevel?: (start: number, end: number) => void): Span {
  const start = skipSpace(text, from);
  let [open, depth, values, opened] = [0, 0, 1, 0];
  for (let at = start; at < text.length; at++) {
    const byte = text[at]!;
    if (byte === QUOTE) {
      at = closingQuote(text, at);
    } else if (byte === OPEN_LIST || byte === OPEN_MAP) {
      if (open === level) opened = at;
      if (++open > depth) depth = open;
      if (!isClosing(text[skipSpace(text, at + 1)])) values++;
    } else if (isClosing(byte)) {
      if (--open < 0) break;
      if (open === level) onLevel?.(opened, at + 1);
    } else if (byte === COMMA) {
      values++;
    } else if (open === 0) {
      while (at + 1 < text.length && !endsScalar(text[at + 1]!)) at++;
    }
    if (open === 0) return { start, end: at + 1, values, depth };
  }
  throw malformed();
}

export function isMap(text: Buffer, { start }: Span): boolean {
  return text[start] === OPEN_MAP;
}

export function isList(text: Buffer, { start }: Span): boolean {
  return text[start] === OPEN_LIST;
}

export function* itemsOf(text: Buffer, list: Span): Generator<Span> {
  for (let at = skipSpace(text, list.start + 1); at < list.end - 1;) {
    const item = spanAt(text, at);
    yield item;
    at = afterEntry(text, item, list);
  }
}

export function* membersOf(text: Buffer, map: Span): Generator<[string, Span]> {
  for (let at = skipSpace(text, map.start + 1); at < map.end - 1;) {
    const key = spanAt(text, at);
    const colon = skipSpace(text, key.end);
    if (text[at] !== QUOTE || text[colon] !== COLON) throw malformed();
    const value = spanAt(text, colon + 1);
    yield [parseSpan(text, key) as string, value];
    at = afterEntry(text, value, map);
  }
}

export function memberOf(text: Buffer, parent: Span | undefined, key: string): Span | undefined {
  if (!parent || !isMap(text, parent)) return undefined;
  for (const [name, span] of membersOf(text, parent)) if (name === key) return span;
  return undefined;
}

export function parseSpan(text: Buffer, { start, end }: Span): unknown {
  return JSON.parse(text.toString('utf8', start, end));
}

/** The text with other text in place of some parts, which must be in order. */
export function replaced(
  text: Buffer,
  parts: readonly Pick<Span, 'start' | 'end'>[],
  replacement: (index: number) => string,
): string {
  const pieces = parts.map(
    ({ start }, index) => text.toString('utf8', parts[index - 1]?.end ?? 0, start) + replacement(index),
  );
  return pieces.join('') + text.toString('utf8', parts.at(-1)?.end ?? 0);
}

function afterEntry(text: Buffer, entry: Span, parent: Span): number {
  const at = skipSpace(text, entry.end);
  if (at === parent.end - 1) return at;
  if (text[at] !== COMMA) throw malformed();
  return skipSpace(text, at + 1);
}

function closingQuote(text: Buffer, opening: number): number {
  for (let at = opening + 1; at < text.length; at++) {
    if (text[at] === BACKSLASH) at++;
    else if (text[at] === QUOTE) return at;
  }
  throw malformed();
}

function skipSpace(text: Buffer, from: number): number {
  let at = from;
  while (at < text.length && text[at]! <= SPACE) at++;
  return at;
}

function isClosing(byte: number | undefined): boolean {
  return byte === CLOSE_LIST || byte === CLOSE_MAP;
}

function endsScalar(byte: number): boolean {
  return byte <= SPACE || byte === COMMA || isClosing(byte);
}

function malformed(): SyntaxError {
  return new SyntaxError('The text is not JSON.');
}
