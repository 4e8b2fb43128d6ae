import type { Writable } from 'node:stream';
import { inspect, styleText, types } from 'node:util';
import winston, { type Logger } from 'winston';
import { unicodeEscape } from '../base/text.js';
import type { Env } from '../api/resource.js';
import { SetupError } from '../base/errors.js';

const { format, transports, config } = winston;
const MESSAGE = Symbol.for('message');
const COLOURS: Readonly<Record<string, 'red' | 'yellow' | 'green'>> = { error: 'red', warn: 'yellow', info: 'green' };

// Control characters, line and paragraph separators, and the marks that reorder text.
const UNSAFE = /[\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}]/gu;

/** JSON lines, or readable text when `output` is a terminal. The level is KUBEWRIGHT_LOG_LEVEL, by default 'info'. */
export function createLogger(env: Env, output: Writable & { isTTY?: boolean } = process.stdout): Logger {
  const layout = output.isTTY ? textFormat({ colour: !env.NO_COLOR && env.TERM !== 'dumb' }) : jsonFormat();
  return winston.createLogger({
    level: levelFrom(env),
    format: format.combine(format.errors({ stack: true }), format.timestamp(), layout),
    transports: [new transports.Stream({ stream: output, eol: '\n' })],
  });
}

export function levelFrom(env: Env): string {
  const level = env.KUBEWRIGHT_LOG_LEVEL?.trim().toLowerCase() || 'info';
  if (Object.hasOwn(config.npm.levels, level)) return level;
  const known = Object.keys(config.npm.levels).join(', ');
  throw new SetupError(`KUBEWRIGHT_LOG_LEVEL is ${inspect(env.KUBEWRIGHT_LOG_LEVEL)}.\nUse one of: ${known}.`);
}

function jsonFormat(): winston.Logform.Format {
  // JSON leaves C1 controls alone, and `kubectl logs` hands them to a terminal.
  const escapeLine = format((info) => Object.assign(info, { [MESSAGE]: escaped(String(info[MESSAGE])) }));
  return format.combine(format.json({ replacer: (_key, value) => loggable(value) }), escapeLine());
}

function textFormat({ colour }: { colour: boolean }): winston.Logform.Format {
  const paint = (style: Parameters<typeof styleText>[0], text: string): string =>
    colour ? styleText(style, text, { validateStream: false }) : text;
  return format.printf(({ timestamp, level, message, ...fields }) => {
    const time = paint('dim', escaped(String(timestamp).slice(11, 23)));
    const label = paint(COLOURS[level] ?? 'gray', escaped(level.toUpperCase()).padEnd(5));
    return `${time} ${label} ${lineText(message, fields, (pair) => paint('dim', pair))}`;
  });
}

/** The message, each field as `key=value`, and then the stack. */
export function lineText(
  message: unknown,
  { stack, ...fields }: Record<string, unknown>,
  paint = (pair: string): string => pair,
): string {
  const pairs = Object.entries(fields)
    .filter(([, value]) => value !== undefined)
    .map(([key, value]) => paint(escaped(`${key}=${fieldText(value)}`)));
  const line = [indented(typeof message === 'string' ? message : fieldText(message)), ...pairs].join(' ');
  return typeof stack === 'string' ? `${line}\n    ${indented(stack)}` : line;
}

/** An error's other properties are left out: those of HTTP clients hold the request, credentials included. */
export function loggable(value: unknown): unknown {
  if (typeof value === 'bigint') return String(value);
  return types.isNativeError(value) ? { name: value.name, message: value.message, stack: value.stack } : value;
}

function fieldText(value: unknown): string {
  if (typeof value === 'string') return /^[^\s"]+$/.test(value) ? value : JSON.stringify(value);
  return types.isNativeError(value) ? JSON.stringify(value.message) : inspect(value, { breakLength: Infinity });
}

/** Later lines are indented, so that text from an object cannot pass for a line of the log. */
function indented(text: string): string {
  return text.split('\n').map(escaped).join('\n    ');
}

function escaped(text: string): string {
  return text.replace(UNSAFE, unicodeEscape);
}
