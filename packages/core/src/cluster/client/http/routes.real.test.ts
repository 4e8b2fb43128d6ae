import { getEventListeners } from 'node:events';
import { createServer } from 'node:http';
import { request as httpsRequest } from 'node:https';
import { describe, expect, it } from '@jest/globals';
import { base64, ClientBench, failureOf } from '../../../../../../test/support/benches/client-bench.js';
import { sharedCluster } from '../../../../../../test/support/cluster.js';
import { eventually } from '../../../../../../test/support/eventually.js';
import type { Api } from '../api.js';

const configMaps = { group: '', version: 'v1', kind: 'ConfigMap', plural: 'configmaps' };
const cluster = sharedCluster();
const { server, ca, token } = cluster;
const port = Number(new URL(server).port);
const real = { server, 'certificate-authority-data': base64(ca) };
const bench = new ClientBench();

/** Lists, watches and writes, one at a time but for the watch. */
async function exercise(api: Api): Promise<void> {
  const target = { kind: configMaps, namespace: await cluster.createNamespace() };
  const { resourceVersion } = await api.list(target);
  const stop = new AbortController();
  const seen: string[] = [];
  const watch = api.watch(
    { ...target, resourceVersion, timeoutSeconds: 60, signal: stop.signal },
    ({ type, object }) => {
      if (type === 'ADDED') seen.push(object.metadata.name);
    },
  );
  for (const name of ['a', 'b', 'c']) {
    await api.write({ ...target, verb: 'create', fieldManager: 'tester', body: { metadata: { name } } });
    await api.get({ ...target, name: 'absent' });
  }
  await eventually(() => expect(seen).toEqual(['a', 'b', 'c']));
  stop.abort();
  await expect(watch).rejects.toBe(stop.signal.reason);
  expect(getEventListeners(stop.signal, 'abort')).toEqual([]);
}

describe('the way to the server', () => {
  it('leads through proxy-url, on one connection for the requests and one for the watch', async () => {
    const proxy = await bench.httpProxy(port);
    const env = bench.kubeconfig({ ...real, 'proxy-url': `http://me:p%40ss@127.0.0.1:${proxy.port}` }, { token });
    const { api, transport } = bench.connect({ env: { ...env, NO_PROXY: '*' } });
    await exercise(api);
    expect(proxy.tunnels.map(({ url, headers }) => [url, headers['proxy-authorization']])).toEqual(
      Array(2).fill([`127.0.0.1:${port}`, `Basic ${base64('me:p@ss')}`]),
    );
    transport.close();
    await eventually(() => expect(proxy.sockets.filter(({ destroyed }) => !destroyed)).toEqual([]));
  });

  it('leads through HTTPS_PROXY, to a server that is checked against tls-server-name', async () => {
    const proxy = await bench.httpProxy(port);
    const env = bench.kubeconfig({ ...real, server: 'https://api.test', 'tls-server-name': 'kubernetes' }, { token });
    await exercise(bench.connect({ env: { ...env, HTTPS_PROXY: `127.0.0.1:${proxy.port}` } }).api);
    expect(proxy.tunnels.map(({ url }) => url)).toEqual(['api.test:443', 'api.test:443']);
  });

  it('passes by HTTPS_PROXY when NO_PROXY covers the server', async () => {
    const proxy = await bench.httpProxy(port);
    const variables = { HTTPS_PROXY: `http://127.0.0.1:${proxy.port}`, NO_PROXY: '127.0.0.0/8' };
    await exercise(bench.connect({ env: { ...bench.kubeconfig(real, { token }), ...variables } }).api);
    expect(proxy.sockets).toEqual([]);
  });

  it("leads through a SOCKS proxy, which resolves the server's name", async () => {
    const proxy = await bench.socksProxy(port);
    const route = { server: 'https://api.test', 'proxy-url': `socks5://127.0.0.1:${proxy.port}` };
    const env = bench.kubeconfig({ ...real, ...route, 'tls-server-name': '127.0.0.1' }, { token });
    await exercise(bench.connect({ env }).api);
    expect(proxy.names).toEqual(['api.test', 'api.test']);
  });

  it("reports a proxy's refusal as its own, without its password", async () => {
    const refusing = createServer().on('connect', (_request, socket) => socket.end('HTTP/1.1 404 No route\r\n\r\n'));
    const address = `127.0.0.1:${(await bench.listen(refusing)).port}`;
    const { api } = bench.connect({ env: bench.kubeconfig({ ...real, 'proxy-url': `http://me:hunter2@${address}` }) });
    const shown = await failureOf(api.get({ kind: configMaps, name: 'a' }));
    expect(shown).toContain(`through the proxy http://${address}) is unreachable: the proxy refused the tunnel with`);
    expect(shown).not.toContain('hunter2');
  });

  it('stays under the path of the server URL', async () => {
    const prefix = '/k8s/clusters/c-1';
    const gateway = createServer((request, response) => {
      if (!request.url!.startsWith(`${prefix}/api`)) return void response.writeHead(418).end();
      const { method, headers } = request;
      const upstream = httpsRequest(server + request.url!.slice(prefix.length), { method, headers, ca, agent: false });
      upstream.on('response', (answer) => answer.pipe(response.writeHead(answer.statusCode!)));
      response.on('close', () => upstream.destroy());
      request.pipe(upstream).on('error', () => response.destroy());
    });
    const listener = await bench.listen(gateway);
    const env = bench.kubeconfig({ server: `http://127.0.0.1:${listener.port}${prefix}/` }, { token });
    await exercise(bench.connect({ env }).api);
    expect(listener.sockets).toHaveLength(2);
  });

  it('takes any certificate with insecure-skip-tls-verify', async () => {
    await exercise(
      bench.connect({ env: bench.kubeconfig({ server, 'insecure-skip-tls-verify': true }, { token }) }).api,
    );
  });
});
