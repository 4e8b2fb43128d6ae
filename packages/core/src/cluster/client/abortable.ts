import type { Duplex } from 'node:stream';

/** Stops waiting for work that others share, and that must therefore go on. */
export function abortable<T>(work: Promise<T>, signal: AbortSignal | undefined): Promise<T> {
  if (!signal) return work;
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(signal.reason);
    if (signal.aborted) abort();
    signal.addEventListener('abort', abort);
    void work.then(resolve, reject).finally(() => signal.removeEventListener('abort', abort));
  });
}

/** Unlike Node's `addAbortSignal`, it gives the stream the signal's own reason. */
export function destroyOnAbort<S extends Duplex>(stream: S, signal: AbortSignal | undefined): S {
  if (!signal || stream.destroyed) return stream;
  const abort = (): void => void stream.destroy(signal.reason as Error);
  if (signal.aborted) abort();
  signal.addEventListener('abort', abort);
  return stream.once('close', () => signal.removeEventListener('abort', abort));
}
