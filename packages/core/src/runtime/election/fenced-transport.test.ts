import { createServer } from 'node:http';
import { describe, expect, it } from '@jest/globals';
import { ClientBench } from '../../../../../test/support/benches/client-bench.js';
import { fencedTransport } from './fenced-transport.js';

const bench = new ClientBench();

describe('a fenced transport', () => {
  it('keeps back a write whose permit ends while it waits for a connection, new or kept alive', async () => {
    const arrived: unknown[] = [];
    const server = createServer((request, response) => void response.end(String(arrived.push(request.method))));
    const { port } = await bench.listen(server);
    const { transport } = bench.connect({ env: bench.kubeconfig({ server: `http://127.0.0.1:${port}` }) });
    let leading = true;
    const fenced = fencedTransport(transport, () => {
      if (!leading) throw new Error('Not leading');
      return undefined;
    });

    for (let round = 0; round < 2; round++) {
      leading = true;
      const write = fenced.send({ method: 'POST', path: '/api', body: {} });
      leading = false;
      await expect(write).rejects.toThrow('Not leading');
      await fenced.send({ method: 'GET', path: '/api' });
    }

    expect(arrived).toEqual(['GET', 'GET']);
  });

  it('lets a standby try a deletion only if its body asks for a dry run', async () => {
    const { port } = await bench.listen(createServer((_, response) => void response.end()));
    const { transport } = bench.connect({ env: bench.kubeconfig({ server: `http://127.0.0.1:${port}` }) });
    const fenced = fencedTransport(transport, () => {
      throw new Error('Not leading');
    });
    const request = { method: 'DELETE', path: '/api/v1/namespaces/a?dryRun=All' } as const;

    expect((await fenced.send({ ...request, body: { dryRun: ['All'] } })).status).toBe(200);
    await expect(fenced.send({ ...request, body: {} })).rejects.toThrow('Not leading');
  });
});
