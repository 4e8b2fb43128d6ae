import { getEventListeners, once } from 'node:events';
import { createServer, get, type IncomingMessage } from 'node:http';
import { text } from 'node:stream/consumers';
import { describe, expect, it } from '@jest/globals';
import { ClientBench } from '../../../../../../test/support/benches/client-bench.js';
import { TunnelAgent } from './tunnel-agent.js';

const bench = new ClientBench();

describe('TunnelAgent', () => {
  it("leaves nothing on the transport's signal, which lives for months", async () => {
    const { port } = await bench.listen(createServer((_request, response) => response.end('hello')));
    const proxy = await bench.httpProxy(port);
    const { signal } = new AbortController();
    const agent = new TunnelAgent(new URL(`http://127.0.0.1:${proxy.port}`), {}, signal);
    const [response] = (await once(get({ host: '127.0.0.1', port, agent }), 'response')) as [IncomingMessage];
    expect(await text(response)).toBe('hello');
    expect(proxy.tunnels).toHaveLength(1);
    expect(getEventListeners(signal, 'abort')).toEqual([]);
  });
});
