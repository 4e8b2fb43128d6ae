import { setMaxListeners } from 'node:events';
import { systemClock, type Clock } from '../../base/clock.js';
import { abortable } from './abortable.js';
import { openSession, type Call, type Session, type SessionOptions } from './http/session.js';
import type { Transport, TransportResponse } from './transport.js';

export interface HttpTransportOptions extends Omit<SessionOptions, 'clock' | 'signal'> {
  readonly clock?: Clock;
}

/** Nothing is read or opened until the first use. Once closed, it refuses every request. */
export function createHttpTransport({ clock = systemClock, ...access }: HttpTransportOptions): Transport {
  const closing = new AbortController();
  setMaxListeners(0, closing.signal);
  let opened: Promise<Session> | undefined;
  let open: Session | undefined;

  function session(): Promise<Session> {
    opened ??= openSession({ ...access, clock, signal: closing.signal }).catch((error: unknown) => {
      // The next use tries again, since the file may be mended by then.
      opened = undefined;
      throw error;
    });
    return opened;
  }

  function perform(call: Call): Promise<TransportResponse> {
    return open ? open.perform(call) : openAndPerform(call);
  }

  async function openAndPerform(call: Call): Promise<TransportResponse> {
    const { signal } = call.request;
    signal?.throwIfAborted();
    closing.signal.throwIfAborted();
    open = await abortable(abortable(session(), closing.signal), signal);
    return open.perform(call);
  }

  return {
    defaultNamespace: async () => (await session()).namespace,
    send: (request) => perform({ request }),
    stream: (request, onLine) => perform({ request, onLine }),
    close: () =>
      closing.abort(new Error('The connection to the API server has been closed, since the operator stopped.')),
  };
}
