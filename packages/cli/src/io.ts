import type { Env } from '../../core/src/internal.js';

export interface Output {
  write(text: string): unknown;
  readonly isTTY?: boolean;
}

/** All that a command takes from its process. Data goes to `stdout`, and messages to `stderr`. */
export interface Io {
  readonly stdin: AsyncIterable<Uint8Array | string>;
  readonly stdout: Output;
  readonly stderr: Output;
  readonly env: Env;
  readonly cwd: string;
}

export interface Invocation extends Io {
  /** Makes the exit code 1: there are changes, problems or stale files. An error, which is thrown, makes it 2. */
  reportFindings(): void;
}
