import { Writable } from 'node:stream';
import { inspect } from 'node:util';
import winston, { type Logger } from 'winston';
import { messageOf, SetupError } from '../base/errors.js';
import { isPromise } from '../base/steps.js';
import { lineText, loggable } from './logger.js';

/** One line of the log, as `logTo` hands it over. */
export interface LoggedLine {
  /** The levels that every logger has. winston's 'http', 'verbose' and 'silly' arrive as 'debug'. */
  level: 'error' | 'warn' | 'info' | 'debug';
  /** The text of the line. */
  message: string;
  /** The stack trace, where the line tells of an error. */
  stack?: string;
  /** Its other fields, such as `controller`, `object` and `run`. */
  [field: string]: unknown;
}

/**
 * A winston logger for `OperatorOptions.logger` that hands each line, whole and at once, to pino or anything else.
 * Lines of every level arrive, so the choice among them is the other logger's.
 */
export function logTo(sink: (line: LoggedLine) => unknown): Logger {
  if (typeof sink !== 'function') {
    throw new SetupError(`logTo takes a function, and was given ${typeof sink}.\nWrite ${LOG_TO_EXAMPLE}.`);
  }
  const stream = new Writable({
    objectMode: true,
    write(info: Record<string, unknown>, _encoding, done): void {
      deliver(lineOf(info), sink);
      done();
    },
  });
  return winston.createLogger({
    level: 'silly',
    format: winston.format.errors({ stack: true }),
    transports: [new winston.transports.Stream({ stream })],
  });
}

export const LOG_TO_EXAMPLE = 'logTo(({ level, message, ...fields }) => pino[level](fields, message))';

function lineOf({ level, message, ...fields }: Record<string, unknown>): LoggedLine {
  const entries = Object.entries(fields).filter(([, value]) => value !== undefined);
  return {
    ...Object.fromEntries(entries.map(([key, value]) => [key, loggable(value)])),
    level: level === 'error' || level === 'warn' || level === 'info' ? level : 'debug',
    message: typeof message === 'string' ? message : inspect(message, { breakLength: Infinity }),
  };
}

/** A sink that fails must not fail the run that logs, and its line must not be lost. */
function deliver(line: LoggedLine, sink: (line: LoggedLine) => unknown): void {
  const fallBack = (error: unknown): void => {
    const { level, message, ...fields } = line;
    const text = lineText(`${level}: ${message}`, fields);
    process.stderr.write(`The function given to logTo failed (${messageOf(error)}) on this line: ${text}\n`);
  };
  try {
    const result = sink(line);
    if (isPromise(result)) result.then(undefined, fallBack);
  } catch (error) {
    fallBack(error);
  }
}
