import { execFile } from 'node:child_process';
import { createServer, type RequestListener, type ServerResponse } from 'node:http';
import { createServer as createTcpServer } from 'node:net';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { promisify } from 'node:util';
import { describe, expect, it, jest } from '@jest/globals';
import { createAuthority } from '../../../../../test/support/fixtures/certificates.js';
import { ClientBench, failureOf } from '../../../../../test/support/benches/client-bench.js';
import { eventually } from '../../../../../test/support/eventually.js';
import { VirtualClock } from '../../../../../test/support/virtual-clock.js';
import { MAX_RESPONSE_BYTES, MEBIBYTE } from './limits.js';

const GET = { method: 'GET', path: '/a' } as const;
const POST = { method: 'POST', path: '/a', body: {} } as const;
const token = 'a-token-to-look-for';
const bench = new ClientBench();

async function serve(listener: RequestListener) {
  const { port, sockets } = await bench.listen(createServer({ keepAliveTimeout: 0 }, listener));
  const clock = new VirtualClock();
  const env = bench.kubeconfig({ server: `http://127.0.0.1:${port}` }, { token });
  return { ...bench.connect({ env, clock }), sockets, clock };
}

function flood(response: ServerResponse): void {
  const chunk = Buffer.alloc(MEBIBYTE, 'x');
  response.on('drain', () => response.write(chunk)).write(chunk);
}

describe('the HTTP transport', () => {
  it('reads the kubeconfig at the first use, and again after that failed', async () => {
    const { transport } = bench.connect({ env: { KUBECONFIG: `${bench.folder}/kubeconfig` } });
    await expect(transport.defaultNamespace()).rejects.toThrow('No kubeconfig was found');
    bench.kubeconfig({ server: `https://127.0.0.1:${await bench.closedPort()}` });
    expect(await transport.defaultNamespace()).toBe('default');
  });

  it.each([
    ['3', 3000],
    ['Tue, 01 Jan 2030 00:00:05 GMT', 5000],
    ['soon', undefined],
  ])('resolves with any status, and reads Retry-After: %s', async (header, retryAfter) => {
    const { transport } = await serve((_request, response) =>
      response.writeHead(429, { 'retry-after': header }).end('no'),
    );
    expect(await transport.send(GET)).toEqual({ status: 429, body: 'no', retryAfter });
  });

  it.each(['0', 'Mon, 01 Jan 2001 00:00:00 GMT'])('waits a second after Retry-After: %s', async (header) => {
    const times: number[] = [];
    const { api, clock } = await serve((_request, response) =>
      response.writeHead(times.push(clock.now()) < 3 ? 429 : 200, { 'retry-after': header }).end('{}'),
    );
    const answer = api.request(GET);
    for (const sent of [1, 2]) {
      await eventually(() => expect([times.length, clock.pending]).toEqual([sent, [1000]]));
      await clock.advance(1000);
    }
    expect(await answer).toEqual({});
    expect(times).toEqual([0, 1000, 2000]);
  });

  it("passes on the server's warnings, however long, and a stream's before it ends", async () => {
    const long = 'x'.repeat(20_000);
    const warning = ['299 - "unknown field \\"a, b\\""', '110 cache "stale"', 'nonsense', `299 - "é${long}"`];
    const { transport } = await serve((_request, response) =>
      response
        .writeHead(200, { Warning: warning.map((text) => Buffer.from(text).toString('latin1')) })
        .write(Buffer.from('\n')),
    );
    const warnings: string[] = [];
    void failureOf(transport.stream({ ...GET, onWarning: (text) => warnings.push(text) }, () => {}));
    await eventually(() => expect(warnings).toEqual(['unknown field "a, b"', `é${long}`]));
  });

  it('gives up on a response that stalls', async () => {
    let begun = false;
    const { transport, clock } = await serve((_request, response) => response.write('{', () => (begun = true)));
    const failure = failureOf(transport.send(GET));
    await eventually(() => expect(begun).toBe(true));
    await clock.advance(70_000);
    expect(await failure).toContain('did not answer (waited 70 s)');
  });

  it('tells when a watch is accepted, and gives up on one that is not', async () => {
    const responses: ServerResponse[] = [];
    const { api, clock } = await serve((_request, response) => responses.push(response));
    const kind = { group: '', version: 'v1', kind: 'Pod', plural: 'pods' };
    let opened = 0;
    const watch = () => api.watch({ kind, resourceVersion: '1', timeoutSeconds: 60, onOpen: () => opened++ }, () => {});

    const unanswered = failureOf(watch());
    await eventually(() => expect(responses).toHaveLength(1));
    await clock.advance(20_000);
    expect(await unanswered).toContain('did not answer (waited 20 s)');
    expect(opened).toBe(0);

    const quiet = watch();
    await eventually(() => expect(responses).toHaveLength(2));
    responses[1]!.flushHeaders();
    await eventually(() => expect(opened).toBe(1));
    await clock.advance(20_000);
    responses[1]!.end();
    await expect(quiet).resolves.toBeUndefined();
  });

  it('serves requests beside more quiet streams than it has sockets for requests', async () => {
    const { transport, clock, sockets } = await serve(({ url }, response) =>
      url === '/watch' ? response.write('{}\n') : response.end('{"ok":true}'),
    );
    let lines = 0;
    const streams = Array.from({ length: 130 }, () => transport.stream({ ...GET, path: '/watch' }, () => lines++));
    const ends = Promise.all(streams.map(failureOf));
    await eventually(() => expect(lines).toBe(130));
    expect(clock.pending).toEqual([]);
    expect((await transport.send(GET)).body).toEqual({ ok: true });

    transport.close();
    expect((await ends).filter((end) => !end.includes('has been closed'))).toEqual([]);
    await eventually(() => expect(sockets.filter(({ destroyed }) => !destroyed)).toHaveLength(0));
    await expect(transport.send(GET)).rejects.toThrow('has been closed');
  });

  it('hides its token in an error page that repeats it', async () => {
    const { api } = await serve(({ headers }, response) => response.writeHead(502).end(`Got ${headers.authorization}`));
    await expect(api.request(GET)).rejects.toThrow('GET /a failed with 502 BadGateway: Got Bearer [redacted]');
  });

  it('sends no credentials over plain http to another machine', async () => {
    const { port } = await bench.listen(createServer(({ headers }, response) => response.end(JSON.stringify(headers))));
    const proxyUrl = `http://127.0.0.1:${(await bench.httpProxy(port)).port}`;
    const env = bench.kubeconfig({ server: 'http://api.test', 'proxy-url': proxyUrl }, { token });
    const { body } = await bench.connect({ env }).transport.send(GET);
    expect(body).toMatchObject({ host: 'api.test' });
    expect(body).not.toHaveProperty('authorization');
  });

  it('lets a pod exit once closed, with a tunnel half made, and has not loaded client-node', async () => {
    const silentProxy = await bench.listen(createTcpServer((socket) => socket.resume()));
    bench.write('token', token);
    bench.write('ca.crt', (await createAuthority()).cert);
    const script = bench.write(
      'pod.mjs',
      `import { createRequire } from 'node:module';
       import { createHttpTransport } from '${new URL('http-transport.ts', import.meta.url)}';
       const transport = createHttpTransport({ env: process.env });
       transport.send({ method: 'GET', path: '/' }).catch(({ message }) => console.log(message));
       process.stdin.resume().on('end', () => {
         transport.close();
         console.log(Object.keys(createRequire(import.meta.url).cache).filter((file) => /node-fetch/.test(file)));
       });`,
    );
    const env = {
      KUBERNETES_SERVICE_HOST: 'api.test',
      KUBERNETES_SERVICE_PORT: '443',
      KUBEWRIGHT_SERVICE_ACCOUNT_DIR: bench.folder,
      HTTPS_PROXY: `127.0.0.1:${silentProxy.port}`,
    };
    const pod = promisify(execFile)(process.execPath, ['--import', 'tsx', script], { env, timeout: 40_000 });
    await eventually(() => expect(silentProxy.sockets).toHaveLength(1));
    pod.child.stdin!.end();
    expect((await pod).stdout).toMatch(/^\[\]\nThe connection to the API server has been closed/);
  });
});

describe('a kept-alive connection that the server closes', () => {
  async function cutSecondRequest() {
    const methods: string[] = [];
    const served = await serve((request, response) =>
      methods.push(request.method!) === 2 ? request.socket.destroy() : response.end('{}'),
    );
    await served.transport.send(GET);
    return { ...served, methods };
  }

  it.each([GET, { ...POST, repeatable: true }])('costs nothing for %j', async (request) => {
    const { transport, methods } = await cutSecondRequest();
    expect((await transport.send(request)).status).toBe(200);
    expect(methods).toEqual(['GET', request.method, request.method]);
  });

  it('fails any other write, which is sent only once', async () => {
    const { transport, methods } = await cutSecondRequest();
    await expect(transport.send(POST)).rejects.toThrow('The write may or may not have been made.');
    expect(methods).toEqual(['GET', 'POST']);
  });

  it('is not used for such a write when the close has just arrived', async () => {
    const { transport, sockets } = await serve((_request, response) => response.end('{}'));
    for (let round = 0; round < 20; round++) {
      expect((await transport.send(POST)).status).toBe(200);
      sockets.at(-1)!.destroy();
    }
  });

  it('is not used by any of several such writes, whichever turn each begins in', async () => {
    const { transport, sockets } = await serve((_request, response) => response.end('{}'));
    for (let round = 0; round < 10; round++) {
      await Promise.all([GET, GET, GET, GET].map(transport.send));
      const first = transport.send(POST);
      await nextTurn();
      for (const socket of sockets.filter(({ destroyed }) => !destroyed)) socket.destroy();
      const answers = await Promise.all([first, transport.send(POST), transport.send(POST)]);
      expect(answers.map(({ status }) => status)).toEqual([200, 200, 200]);
    }
  });

  it('is not used for such a write after three idle seconds', async () => {
    const { transport, sockets, clock } = await serve((_request, response) => response.end('{}'));
    await transport.send(POST);
    await transport.send(POST);
    expect(sockets).toHaveLength(1);
    await clock.advance(3001);
    await transport.send(POST);
    expect(sockets).toHaveLength(2);
  });
});

describe('an idle connection', () => {
  it('is closed 30 s after its last use, while a quiet stream stays open', async () => {
    const { transport, sockets, clock } = await serve(({ url }, response) =>
      url === '/watch' ? response.write('{}\n') : response.end('{}'),
    );
    const pass = async (milliseconds: number): Promise<void> => {
      await clock.advance(milliseconds);
      jest.advanceTimersByTime(milliseconds);
    };
    jest.useFakeTimers({ doNotFake: ['nextTick', 'setImmediate', 'queueMicrotask'] });
    try {
      await transport.stream(GET, () => {});
      await new Promise((opened) => void failureOf(transport.stream({ ...GET, path: '/watch' }, opened)));
      await transport.send(GET);
      for (let round = 0; round < 2; round++) {
        await pass(29_000);
        await transport.send(GET);
      }
      expect(sockets).toHaveLength(2);
      await pass(29_000);
      await pass(1000);
    } finally {
      jest.useRealTimers();
    }
    await eventually(() => expect(sockets.map(({ destroyed }) => destroyed)).toEqual([false, true]));
  });
});

describe('streams and limits', () => {
  it('reads a line that is split inside a character', async () => {
    const bytes = Buffer.from('{"n":1}\n{"text":"😀"}\n');
    const cut = bytes.indexOf('😀') + 2;
    let rest = (): unknown => undefined;
    const { transport } = await serve((_request, response) => {
      response.write(bytes.subarray(0, cut));
      rest = () => response.end(bytes.subarray(cut));
    });
    const lines: unknown[] = [];
    await transport.stream(GET, (line) => lines.push(line) === 1 && rest());
    expect(lines).toEqual([{ n: 1 }, { text: '😀' }]);
  });

  it('passes on no line after an abort', async () => {
    const { transport } = await serve((_request, response) => response.write('{"n":1}\n{"n":2}\n'));
    const stop = new AbortController();
    const lines: unknown[] = [];
    const stream = transport.stream({ ...GET, signal: stop.signal }, (line) => {
      lines.push(line);
      stop.abort(new Error('enough'));
    });
    await expect(stream).rejects.toThrow('enough');
    expect(lines).toEqual([{ n: 1 }]);
  });

  it('rejects a stream that is cut', async () => {
    const { transport, sockets } = await serve((_request, response) => response.write('{}\n'));
    await expect(transport.stream(GET, () => sockets[0]!.destroy())).rejects.toThrow('closed the connection before');
  });

  it('does not quote a line that is not JSON', async () => {
    const { transport } = await serve((_request, response) => response.end('{"password":hunter2}\n'));
    const shown = await failureOf(transport.stream(GET, () => {}));
    expect(shown).toContain('GET /a was not answered with whole lines of JSON');
    expect(shown).not.toContain('hunter2');
  });

  it('refuses a line, and a response, that never end', async () => {
    const { transport } = await serve((_request, response) => flood(response));
    await expect(transport.stream(GET, () => {})).rejects.toThrow('the limit of 32 MiB for one watch line');
    await expect(transport.send(GET)).rejects.toThrow('the limit of 128 MiB for one response');
  });

  it('asks for smaller pages when one is past the limit', async () => {
    const limits: unknown[] = [];
    const { api } = await serve(({ url }, response) => {
      if (limits.push(/limit=(\d+)/.exec(url!)![1]) === 2)
        response.end('{"metadata":{"resourceVersion":"5"},"items":[]}');
      else response.writeHead(200, { 'content-length': MAX_RESPONSE_BYTES + 1 }).flushHeaders();
    });
    const kind = { group: '', version: 'v1', kind: 'Secret', plural: 'secrets' };
    expect(await api.list({ kind })).toEqual({ items: [], resourceVersion: '5' });
    expect(limits).toEqual(['500', '50']);
  });
});
