import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { createServer as createHttpsServer } from 'node:https';
import { buffer, text } from 'node:stream/consumers';
import { describe, expect, it } from '@jest/globals';
import { WebSocketServer, type ServerOptions, type WebSocket } from 'ws';
import { createAuthority } from '../../../../../test/support/fixtures/certificates.js';
import { base64, ClientBench, failureOf } from '../../../../../test/support/benches/client-bench.js';
import { gate } from '../../../../../test/support/fixtures/declare.js';
import { systemClock } from '../../base/clock.js';
import { fencedTransport } from '../../runtime/election/fenced-transport.js';
import type { Permit } from '../client/transport.js';
import { TransportPods } from './pods.js';

const bench = new ClientBench();
const SUCCESS = JSON.stringify({ metadata: {}, status: 'Success' });

const on = (channel: number, data: string | Buffer = '') => Buffer.concat([Buffer.of(channel), Buffer.from(data)]);

function finish(socket: WebSocket, status = SUCCESS): void {
  socket.send(on(3, status));
  socket.close();
}

interface StandIn extends Pick<ServerOptions, 'verifyClient' | 'handleProtocols'> {
  serve?(socket: WebSocket): void;
  answer?(response: ServerResponse): void;
  permit?: Permit;
}

/** A server on loopback that speaks Kubernetes' channel protocol, and `Pods` connected to it. */
async function standIn({ serve, answer, permit, ...options }: StandIn) {
  const requests: IncomingMessage[] = [];
  const server = createServer((request, response) => (requests.push(request), answer?.(response)));
  server.on('upgrade', (request) => requests.push(request));
  new WebSocketServer({ server, ...options }).on('connection', (socket) => serve?.(socket));
  const { port } = await bench.listen(server);
  const { transport } = bench.connect({ env: bench.kubeconfig({ server: `http://127.0.0.1:${port}` }) });
  const pods = new TransportPods(permit ? fencedTransport(transport, permit) : transport, systemClock);
  return { pods, requests, transport };
}

const refusing =
  (code: number, status: object, headers = {}) =>
  (response: ServerResponse) =>
    void response.writeHead(code, headers).end(JSON.stringify({ kind: 'Status', ...status }));

describe('exec', () => {
  it('sends each argument as it is, and gives the output and the exit code', async () => {
    const euro = Buffer.from('€');
    const { pods, requests } = await standIn({
      serve(socket) {
        for (const message of [on(1), on(1, euro.subarray(0, 1)), on(2, 'oops'), on(1, euro.subarray(1))]) {
          socket.send(message);
        }
        const details = { causes: [{ reason: 'ExitCode', message: '3' }] };
        finish(socket, JSON.stringify({ status: 'Failure', reason: 'NonZeroExitCode', details }));
      },
    });
    const command = ['echo', '', "a&command=b #'+%", 'ü\n'];

    const result = await pods.exec('db-0', command, { namespace: 'shop', container: 'db' });

    expect(result).toEqual({ stdout: '€', stderr: 'oops', exitCode: 3 });
    const { pathname, searchParams } = new URL(requests[0]!.url!, 'http://127.0.0.1');
    expect(pathname).toBe('/api/v1/namespaces/shop/pods/db-0/exec');
    expect(searchParams.getAll('command')).toEqual(command);
    expect([searchParams.get('container'), searchParams.get('stdin')]).toEqual(['db', null]);
  });

  it.each(['', 'x'.repeat(2_000_000)])('closes the input after sending it, and reads on (%#)', async (stdin) => {
    const { pods, requests } = await standIn({
      serve: (socket) =>
        socket.on('message', (message: Buffer) =>
          message.equals(Buffer.of(255, 0)) ? finish(socket) : socket.send(on(1, message.subarray(1))),
        ),
    });
    expect((await pods.exec('a', ['cat'], { stdin })).stdout === stdin).toBe(true);
    expect(requests[0]!.headers['sec-websocket-protocol']).toBe('v5.channel.k8s.io');
  });

  it('gives the exit code of a command that does not read its input', async () => {
    const { pods } = await standIn({ serve: finish });
    expect((await pods.exec('a', ['true'], { stdin: 'x'.repeat(4_000_000) })).exitCode).toBe(0);
  });

  it.each<[string, StandIn, string]>([
    ['a close without a status', { serve: (socket) => socket.close() }, "before the command's exit code arrived"],
    ['a cut', { serve: (socket) => socket.terminate() }, 'may have run'],
    ['half a status', { serve: (socket) => finish(socket, SUCCESS.slice(0, -1)) }, 'may have run'],
    [
      'a command that does not start',
      { serve: (socket) => finish(socket, JSON.stringify({ status: 'Failure', message: 'executable not found' })) },
      'The command in Pod default/a gave no exit code: executable not found',
    ],
    [
      'a refusal',
      { verifyClient: (_, done) => done(false, 403, JSON.stringify({ reason: 'Forbidden', message: 'no right' })) },
      'GET /api/v1/namespaces/default/pods/a/exec failed with 403 Forbidden: no right',
    ],
    ['a 503 that invites a retry', { verifyClient: (_, done) => done(false, 503, '', { 'Retry-After': 1 }) }, '503'],
    ['a login page', { verifyClient: (_, done) => done(false, 200, 'Log in') }, 'did not open a WebSocket'],
    ['no common protocol', { handleProtocols: () => false }, 'did not open a WebSocket'],
  ])('rejects on %s, sends nothing again, and does not quote the command', async (_, options, message) => {
    const { pods, requests } = await standIn(options);
    const failure = await failureOf(pods.exec('a', ['login', 'hunter2']));
    expect(failure).toContain(message);
    expect(failure).not.toContain('hunter2');
    expect(requests).toHaveLength(1);
  });

  it.each(['signal', 'term', 'transport'])('hangs up when its %s ends', async (what) => {
    const [opened, closed, signal, term] = [gate(), gate(), new AbortController(), new AbortController()];
    const { pods, transport } = await standIn({
      permit: () => term.signal,
      serve: (socket) => socket.on('close', closed.open).on('pong', opened.open).ping(),
    });
    const failure = failureOf(pods.exec('a', ['sleep', 'infinity'], { signal: signal.signal }));
    await opened;
    if (what === 'transport') transport.close();
    else (what === 'term' ? term : signal).abort(new Error('It has been closed.'));
    expect(await failure).toContain('has been closed');
    await closed;
  });

  it("goes the client's way: authority, path, proxy, token and impersonation", async () => {
    const authority = await createAuthority();
    const server = createHttpsServer(await authority.issue({ name: 'api', ip: '127.0.0.1' }));
    let seen!: IncomingMessage;
    new WebSocketServer({ server }).on('connection', (socket, request) => ((seen = request), finish(socket)));
    const { port } = await bench.listen(server);
    const proxy = await bench.httpProxy(port);
    const connect = (cluster: object) => {
      const route = { server: `https://127.0.0.1:${port}/k8s/c-1`, ...cluster };
      const env = bench.kubeconfig(route, { token: 'secret', as: 'jo', 'as-groups': ['ops'] });
      return new TransportPods(bench.connect({ env }).transport, systemClock);
    };

    await expect(connect({}).exec('a', ['true'])).rejects.toThrow('unknown authority');
    const trusting = { 'certificate-authority-data': base64(authority.cert) };
    await connect({ ...trusting, 'proxy-url': `http://127.0.0.1:${proxy.port}` }).exec('a', ['true']);

    expect(proxy.tunnels).toHaveLength(1);
    expect(seen.url).toMatch(/^\/k8s\/c-1\/api\/v1\//);
    expect(seen.headers).toMatchObject({ authorization: 'Bearer secret', 'impersonate-group': 'ops' });
  });
});

describe('portForward', () => {
  const greet = (socket: WebSocket) => [0, 1].forEach((channel) => socket.send(on(channel, Buffer.of(0x38, 0x15))));

  it('carries bytes both ways, past what the buffers hold, until the Pod closes', async () => {
    const sent = Buffer.alloc(3_000_000, 'abc\0\xff');
    const { pods, requests } = await standIn({
      serve(socket) {
        let size = 0;
        greet(socket);
        socket.on('message', (message: Buffer) => {
          socket.send(message);
          if ((size += message.length - 1) === sent.length) socket.close();
        });
      },
    });
    const connection = await pods.portForward('a', 5432);
    connection.write(sent);
    expect((await buffer(connection)).equals(sent)).toBe(true);
    expect(requests[0]!.url).toBe('/api/v1/namespaces/default/pods/a/portforward?ports=5432');
  });

  it('delivers what was written before end(), and then closes', async () => {
    const [received, closed] = [[] as string[], gate()];
    const { pods } = await standIn({
      serve: (socket) => socket.on('message', (data: Buffer) => received.push(String(data))).on('close', closed.open),
    });
    const connection = (await pods.portForward('a', 1)).end('bye').resume();
    await Promise.all([closed, once(connection, 'close')]);
    expect(received).toEqual(['\0bye']);
  });

  it.each<[(socket: WebSocket) => void, string]>([
    [(socket) => socket.send(on(1, 'refused')), 'Forwarding to port 5432 of Pod default/a failed: refused'],
    [(socket) => socket.terminate(), 'was cut'],
  ])('fails the stream, and does not just end it (%#)', async (fail, message) => {
    const { pods } = await standIn({ serve: (socket) => (greet(socket), fail(socket)) });
    await expect(text(await pods.portForward('a', 5432))).rejects.toThrow(message);
  });

  it.each(['signal', 'term', 'permit'])('ends an open connection with its %s', async (what) => {
    const [signal, term, received] = [new AbortController(), new AbortController(), [] as unknown[]];
    const [over, closed] = [new Error('It is over.'), gate()];
    let isLate = false;
    const { pods } = await standIn({
      serve: (socket) => socket.on('message', (data) => received.push(data)).on('close', closed.open),
      permit() {
        if (isLate) throw over;
        return term.signal;
      },
    });
    const connection = await pods.portForward('a', 1, { signal: signal.signal });
    if (what === 'permit') isLate = true;
    else (what === 'term' ? term : signal).abort(over);
    connection.write('late');
    await expect(text(connection)).rejects.toThrow('It is over.');
    await closed;
    expect(received).toEqual([]);
  });
});

it('gives a log that reads as JSON as text', async () => {
  const { pods, requests } = await standIn({ answer: (response) => void response.end('{"level":"info"}\n') });
  expect(await pods.logs('a', { tailLines: 0, previous: true, container: 'db' })).toBe('{"level":"info"}\n');
  expect(requests[0]!.url).toBe('/api/v1/namespaces/default/pods/a/log?container=db&tailLines=0&previous=true');
});

it("takes neither a gateway's 404 nor its 429 for the answer to an eviction", async () => {
  const missing = await standIn({ answer: (response) => void response.writeHead(404).end('no route') });
  await expect(missing.pods.evict('a')).rejects.toThrow('does not confirm that anything is missing');
  const busy = await standIn({ answer: refusing(429, { reason: 'TooManyRequests' }) });
  await expect(busy.pods.evict('a')).rejects.toMatchObject({ code: 429 });
});

it('lets a standby read logs, and nothing else', async () => {
  const { pods, requests } = await standIn({
    answer: (response) => void response.end('line'),
    permit() {
      throw new Error('Not leading');
    },
  });
  for (const call of [() => pods.exec('a', ['ls']), () => pods.evict('a'), () => pods.portForward('a', 1)]) {
    await expect(call()).rejects.toThrow('Not leading');
  }
  expect(await pods.logs('a')).toBe('line');
  expect(requests).toHaveLength(1);
});

it('names a bad argument, and sends nothing', async () => {
  const { pods, requests } = await standIn({});
  await expect(pods.exec('a', 'ls -l' as never)).rejects.toThrow('a list of strings');
  await expect(pods.exec('a', [])).rejects.toThrow('a list of strings');
  await expect(pods.exec('a', ['ls'], { stdin: 1 as never })).rejects.toThrow('`stdin` as a string');
  await expect(pods.exec('../b', ['ls'])).rejects.toThrow('cannot be the name of a Pod');
  await expect(pods.logs('a', { namespace: '' })).rejects.toThrow('cannot be the namespace of a Pod');
  await expect(pods.logs('a', { tailLines: -1 })).rejects.toThrow('tailLines -1');
  await expect(pods.evict('a', { uid: '' })).rejects.toThrow("the uid ''");
  await expect(pods.portForward('a', 70_000)).rejects.toThrow('the port 70000');
  expect(requests).toEqual([]);
});
