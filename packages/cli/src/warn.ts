import type { Io } from './io.js';
import { painterFor, safeLine, safeText } from './terminal.js';

export function warn(message: string, { stderr, env }: Pick<Io, 'stderr' | 'env'>): void {
  stderr.write(`${painterFor(stderr, env)('yellow', 'warning:')} ${safeLine(message)}\n`);
}

export function showError(message: string, { stderr, env }: Pick<Io, 'stderr' | 'env'>): void {
  stderr.write(`${painterFor(stderr, env)('red', 'error:')} ${safeText(message)}\n`);
}
