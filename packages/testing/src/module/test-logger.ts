import type { Logger } from 'winston';
import { createLogger } from '../../../core/src/internal.js';

/** One line of an operator's log, with its fields. */
export interface LogLine {
  /** Such as 'info' or 'warn'. */
  level: string;
  /** The text of the line. */
  message: string;
  /** Its other fields, such as `controller`. */
  [field: string]: unknown;
}

/** Keeps every line in `lines`. It prints only when KUBEWRIGHT_TEST_LOG names a level. */
export function createTestLogger(lines: LogLine[]): Logger {
  const level = process.env.KUBEWRIGHT_TEST_LOG;
  const printer = level ? createLogger({ KUBEWRIGHT_LOG_LEVEL: level, NO_COLOR: process.env.NO_COLOR }) : undefined;
  // Every line of a logger and of its children goes through `write`. A transport would get it later, or under fake timers never.
  return Object.assign(createLogger({ KUBEWRIGHT_LOG_LEVEL: 'debug' }), {
    write(line: LogLine): boolean {
      lines.push({ ...Object.fromEntries(Object.entries(line)), level: line.level, message: line.message });
      printer?.write(line);
      return true;
    },
  });
}
