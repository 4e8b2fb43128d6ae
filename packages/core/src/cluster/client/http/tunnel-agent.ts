import type { AgentOptions, ClientRequest } from 'node:http';
import type { Socket } from 'node:net';
import { HttpsProxyAgent } from 'https-proxy-agent';
import { REQUEST_TIMEOUT } from '../limits.js';

/** No request holds the socket of a tunnel that is still being set up, so nothing else would end one that hangs. */
export class TunnelAgent extends HttpsProxyAgent<string> {
  constructor(
    proxy: URL,
    options: AgentOptions,
    private readonly closing: AbortSignal,
  ) {
    super(proxy.href, options);
  }

  override async connect(
    request: ClientRequest,
    options: Parameters<HttpsProxyAgent<string>['connect']>[1],
  ): Promise<Socket> {
    this.closing.throwIfAborted();
    // A socket never takes its listener off a signal, so each gets a signal of its own.
    const tunnel = new AbortController();
    const abort = (): void => tunnel.abort();
    const deadline = setTimeout(abort, REQUEST_TIMEOUT);
    this.closing.addEventListener('abort', abort);
    this.connectOpts = { ...this.connectOpts, signal: tunnel.signal } as typeof this.connectOpts;
    try {
      return await super.connect(request, options);
    } finally {
      clearTimeout(deadline);
      this.closing.removeEventListener('abort', abort);
    }
  }
}
