import type { Io } from '../io.js';
import { painterFor, safeText } from '../terminal.js';
import { showError, warn } from '../warn.js';

/** dev's own lines, marked so that they stand out from the operator's log. */
export interface DevOutput {
  say(text: string): void;
  warn(text: string): void;
  error(text: string): void;
}

export function devOutputOf({ stderr, env }: Pick<Io, 'stderr' | 'env'>): DevOutput {
  const paint = painterFor(stderr, env);
  return {
    say: (text) => void stderr.write(`${paint('cyan', 'dev:')} ${safeText(text)}\n`),
    warn: (text) => warn(text, { stderr, env }),
    error: (text) => showError(text, { stderr, env }),
  };
}
