import { createServer as createHttpServer } from 'node:http';
import { createServer } from 'node:https';
import { networkInterfaces } from 'node:os';
import type { TLSSocket } from 'node:tls';
import { describe, expect, it } from '@jest/globals';
import { createAuthority, type KeyPair } from '../../../../../../test/support/fixtures/certificates.js';
import { base64, ClientBench, type Listener } from '../../../../../../test/support/benches/client-bench.js';
import type { Transport } from '../transport.js';

const GET = { method: 'GET', path: '/a' } as const;
const POST = { method: 'POST', path: '/a', body: {} } as const;
const bench = new ClientBench();
const authority = await createAuthority();
const hasIPv6 = Object.values(networkInterfaces()).some((all) => all?.some(({ address }) => address === '::1'));
const itWithIPv6 = hasIPv6 ? it : it.skip;

/** Answers with the name in the client's certificate. */
function serve(pair: KeyPair, address?: string): Promise<Listener> {
  const options = { ...pair, requestCert: true, rejectUnauthorized: false, keepAliveTimeout: 0 };
  const server = createServer(options, ({ socket }, response) =>
    response.end(JSON.stringify({ client: (socket as TLSSocket).getPeerCertificate().subject?.CN })),
  );
  return bench.listen(server, address);
}

function connect(cluster: object, ca = authority.cert, user?: object): Transport {
  const env = bench.kubeconfig({ 'certificate-authority-data': base64(ca), ...cluster }, user);
  return bench.connect({ env }).transport;
}

type Route = (port: number, address?: string) => Promise<{ 'proxy-url'?: string }>;
const inUrl = (address = '127.0.0.1'): string => (address.includes(':') ? `[${address}]` : address);
const PROXIES: [string, Route][] = [
  [
    'through an HTTP proxy',
    async (port, at) => ({ 'proxy-url': `http://${inUrl(at)}:${(await bench.httpProxy(port, at)).port}` }),
  ],
  [
    'through a SOCKS proxy',
    async (port, at) => ({ 'proxy-url': `socks5://${inUrl(at)}:${(await bench.socksProxy(port, at)).port}` }),
  ],
];

describe.each<[string, Route]>([['direct', async () => ({})], ...PROXIES])('a TLS connection, %s', (_name, route) => {
  async function open(pair: KeyPair, { ca, user, name }: { ca?: string; user?: object; name?: string } = {}) {
    const { port, sockets } = await serve(pair);
    const cluster = { server: `https://127.0.0.1:${port}`, 'tls-server-name': name, ...(await route(port)) };
    return { transport: connect(cluster, ca, user), sockets };
  }

  it.each([undefined, 'api.test'])('serves request after request, with tls-server-name %s', async (name) => {
    const { cert, key } = await authority.issue({ name: 'me' });
    const user = { 'client-certificate-data': base64(cert), 'client-key-data': base64(key) };
    const pair = await authority.issue({ name: 'server', dns: 'api.test', ip: '127.0.0.1' });
    const { transport, sockets } = await open(pair, { user, name });
    for (let round = 0; round < 5; round++) {
      for (const request of [GET, POST]) expect((await transport.send(request)).body).toEqual({ client: 'me' });
    }
    expect(sockets).toHaveLength(1);

    for (let round = 0; round < 3; round++) {
      await transport.stream(GET, () => {});
      await transport.send({ ...GET, reserved: true });
    }
    expect(sockets).toHaveLength(3);
  });

  it('is opened only for a request that finds every other one busy', async () => {
    const { transport, sockets } = await open(await authority.issue({ name: 'server', ip: '127.0.0.1' }));
    for (let round = 0; round < 4; round++) await Promise.all(Array.from({ length: 5 }, () => transport.send(GET)));
    expect(sockets).toHaveLength(5);
  });

  it('trusts an intermediate authority without its root, and no other under that root', async () => {
    const [ours, theirs] = [await authority.intermediate(), await authority.intermediate()];
    const subject = { name: 'server', ip: '127.0.0.1' };
    const trusted = await open(await ours.issue(subject), { ca: ours.cert });
    expect((await trusted.transport.send(GET)).status).toBe(200);

    const { cert, key } = await theirs.issue(subject);
    for (const pair of [{ cert: `${cert}\n${theirs.cert}`, key }, await authority.issue(subject)]) {
      const { transport } = await open(pair, { ca: ours.cert });
      await expect(transport.send(GET)).rejects.toThrow('has a certificate from an unknown authority');
    }
  });

  it.each(['fd00::1', 'FD00:0:0:0:0:0:0:1', 'fd00::1%eth0'])('matches the IPv6 address %s', async (name) => {
    const { transport } = await open(await authority.issue({ name: 'server', ip: 'fd00::1' }), { name });
    expect((await transport.send(GET)).status).toBe(200);
  });

  it.each([undefined, 'fd00::2', 'other.test'])('is refused each time for the wrong name: %s', async (name) => {
    const pair = await authority.issue({ name: '127.0.0.1', dns: 'api.test', ip: 'fd00::1' });
    const { transport } = await open(pair, { name });
    for (let round = 0; round < 2; round++) {
      await expect(transport.send(GET)).rejects.toThrow('has a certificate for other names (DNS:api.test, IP Address:');
    }
  });
});

describe('IPv6', () => {
  itWithIPv6("leads a pod to its service's address", async () => {
    const { port } = await serve(await authority.issue({ name: 'server', ip: '::1' }), '::1');
    bench.write('token', 'hunter2');
    bench.write('ca.crt', authority.cert);
    const env = {
      KUBERNETES_SERVICE_HOST: '::1',
      KUBERNETES_SERVICE_PORT: String(port),
      KUBEWRIGHT_SERVICE_ACCOUNT_DIR: bench.folder,
    };
    expect((await bench.connect({ env }).transport.send(GET)).status).toBe(200);
  });

  itWithIPv6.each(PROXIES)('leads %s that has such an address too', async (_name, route) => {
    const { port } = await serve(await authority.issue({ name: 'server', ip: '::1' }));
    const transport = connect({ server: `https://[::1]:${port}`, ...(await route(port, '::1')) });
    expect((await transport.send(GET)).status).toBe(200);
  });

  itWithIPv6('is written in brackets in the Host header', async () => {
    const server = createHttpServer(({ headers }, response) => response.end(headers.host));
    const { port } = await bench.listen(server, '::1');
    expect((await connect({ server: `http://[::1]:${port}` }).send(GET)).body).toBe(`[::1]:${port}`);
  });
});

describe('a proxy that speaks TLS', () => {
  it("is not trusted by the cluster's authority", async () => {
    const proxy = await serve(await authority.issue({ name: 'proxy', ip: '127.0.0.1' }));
    const url = `https://127.0.0.1:${proxy.port}`;
    const failure = { code: 'UNABLE_TO_VERIFY_LEAF_SIGNATURE' };
    await expect(connect({ server: url, 'proxy-url': url }).send(GET)).rejects.toMatchObject(failure);
  });
});
