import * as nest from '@nestjs/common';
import { logTo, type Logger } from '../../core/src/index.js';
import { levelFrom, lineText, type Env } from '../../core/src/internal.js';

/** Fields go into the text, since Nest's loggers agree on no place for them, and some would drop them. */
export function nestLogger(env: Env): Logger {
  const theirs = new nest.Logger('Kubewright');
  const ours = logTo(({ level, message, ...fields }) => {
    if (level !== 'error') return theirs[level === 'info' ? 'log' : level](lineText(message, fields));
    const { stack, ...others } = fields;
    theirs.error(lineText(message, others), stack);
  });
  // Nest prints every level by default, and our debug lines come with each run.
  ours.level = levelFrom(env);
  return ours;
}
