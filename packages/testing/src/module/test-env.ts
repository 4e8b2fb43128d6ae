import type { Env } from '../../../core/src/internal.js';

/** The process's variables, for placeholders, without those that configure an install on the developer's machine. */
export function testEnv(): Env {
  return Object.fromEntries(Object.entries(process.env).filter(([name]) => !/^(KUBEWRIGHT_|KUBECONFIG$)/.test(name)));
}
