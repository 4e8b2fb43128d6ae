import { format } from '@cfworker/json-schema';
import { RE2JS } from 're2js';

const PREFIX = 'pattern ';

/** Throws on what is not RE2. */
export function compileRe2(pattern: string): RE2JS {
  return RE2JS.compile(pattern);
}

/** The validator would read a `pattern` as JavaScript does, so each is registered with it as a format. */
export function formatOfPattern(pattern: string): string {
  let compiled: RE2JS | undefined;
  format[PREFIX + pattern] ??= (text) => (compiled ??= compileRe2(pattern)).test(text);
  return PREFIX + pattern;
}

/** The validator's message, in the server's words if it is about a pattern. */
export function aboutPattern(message: string): string {
  const start = message.indexOf(`format "${PREFIX}`);
  return start < 0 ? message : `should match '${message.slice(start + `format "${PREFIX}`.length, -'".'.length)}'`;
}
