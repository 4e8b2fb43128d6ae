import { randomInt } from 'node:crypto';
import { createServer } from 'node:net';
import { messageOf, SetupError } from '../../../core/src/internal.js';

export const LOOPBACK = '127.0.0.1';

// Below the ephemeral ranges of Linux and macOS: no outgoing connection takes the port of a server that is restarting.
const FIRST_PORT = 20_000;
const LAST_PORT = 29_999;
const CANDIDATES = 100;
const LAUNCHES = 5;

export async function freePort(): Promise<number> {
  let refusal: Error | undefined;
  for (let candidate = 0; candidate < CANDIDATES; candidate++) {
    const port = randomInt(FIRST_PORT, LAST_PORT + 1);
    refusal = await tryPort(port);
    if (!refusal) return port;
  }
  throw new SetupError(
    `Found no free port from ${FIRST_PORT} to ${LAST_PORT} (${messageOf(refusal)}). Allow listening on ${LOOPBACK}.`,
  );
}

/** A port is only known to have been free a moment ago, so a server may lose it to somebody else. */
export async function retryPortRace<T>(launch: () => Promise<T>): Promise<T> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await launch();
    } catch (error) {
      if (attempt === LAUNCHES || !/address already in use/i.test(messageOf(error))) throw error;
    }
  }
}

function tryPort(port: number): Promise<Error | undefined> {
  return new Promise((resolve) => {
    const server = createServer().on('error', resolve);
    server.listen(port, LOOPBACK, () => server.close(resolve));
  });
}
