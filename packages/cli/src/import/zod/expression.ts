import { z } from 'zod/v4';
import { isJsonObject } from '../../../../core/src/internal.js';

const WIDTH = 80;

/** Source text with the value that it stands for, so that an import can be checked without running any text. */
export class Expression {
  constructor(
    readonly code: string,
    readonly value: unknown,
  ) {}

  /** An argument is JSON, in which any part may be an `Expression`. */
  call(method: string, ...args: unknown[]): Expression {
    const receiver = this.value as Record<string, (...values: unknown[]) => unknown>;
    return new Expression(
      `${this.code}.${method}(${args.map(codeOf).join(', ')})`,
      receiver[method]!(...args.map(valueOf)),
    );
  }
}

export const zod = new Expression('z', z);

export function valueOf(given: unknown): unknown {
  if (given instanceof Expression) return given.value;
  if (Array.isArray(given)) return given.map(valueOf);
  if (!isJsonObject(given)) return given;
  return Object.fromEntries(Object.entries(given).map(([key, part]) => [key, valueOf(part)]));
}

export function codeOf(given: unknown): string {
  if (given instanceof Expression) return given.code;
  if (typeof given === 'string') return quoted(given);
  if (Array.isArray(given)) return enclosed('[', given.map(codeOf), ']');
  if (!isJsonObject(given)) return JSON.stringify(given);
  const fields = Object.entries(given).map(([key, part]) => `${keyOf(key)}: ${codeOf(part)}`);
  return fields.length === 0 ? '{}' : enclosed('{ ', fields, ' }');
}

function quoted(text: string): string {
  const json = JSON.stringify(text);
  return text.includes("'")
    ? json
    : `'${json.slice(1, -1).replace(/\\(.)/g, (all, next) => (next === '"' ? '"' : all))}'`;
}

function keyOf(key: string): string {
  // Written in any other way, it would set the prototype.
  if (key === '__proto__') return "['__proto__']";
  return /^[A-Za-z_$][\w$]*$/.test(key) ? key : quoted(key);
}

function enclosed(open: string, parts: readonly string[], close: string): string {
  const line = parts.join(', ');
  if (line.length <= WIDTH && !line.includes('\n')) return open + line + close;
  return [open.trim(), ...parts.map((part) => `  ${part.replaceAll('\n', '\n  ')},`), close.trim()].join('\n');
}
