import type { Duplex } from 'node:stream';
import type { ExecResult } from '../../../core/src/index.js';
import type { Awaitable } from '../../../core/src/internal.js';
import type { Pod } from '../../../core/src/kinds/index.js';

/** What a test's containers would say. The Pod exists when a function is called, and a throw fails the operator's call. */
export interface PodAnswers {
  /** Gives the whole log. `tailLines` is applied to it afterwards. */
  logs?(call: { pod: Pod; container: string; previous: boolean }): Awaitable<string>;
  /** What is left out of the result is empty, or 0. */
  exec?(call: {
    pod: Pod;
    container: string;
    command: string[];
    stdin?: string;
  }): Awaitable<Partial<ExecResult> | void>;
  /** Serves one connection, as the listener of a TCP server does. */
  portForward?(call: { pod: Pod; port: number; connection: Duplex }): Awaitable<unknown>;
}
