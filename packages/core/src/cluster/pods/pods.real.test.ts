import { createServer } from 'node:https';
import { text } from 'node:stream/consumers';
import { expect, it } from '@jest/globals';
import { Inject, Pods } from 'kubewright';
import { Node, Pod, PodDisruptionBudget } from 'kubewright/kinds';
import { WebSocketServer } from 'ws';
import { onBench, type Bench } from '../../../../../test/support/benches/bench.js';
import { ClientBench } from '../../../../../test/support/benches/client-bench.js';
import { controller, moduleOf } from '../../../../../test/support/fixtures/declare.js';
import { startUnderGeneratedRoles } from '../../../../../test/support/benches/generated-roles.js';
import { selfSigned } from '../../webhooks/self-signed.js';

const loopback = new ClientBench();
const containers = [{ name: 'db', image: 'db' }];

async function podsUnderGeneratedRoles(bench: Bench): Promise<Pods> {
  class User {
    constructor(@Inject(Pods) readonly pods: Pods) {}
  }
  const app = moduleOf({ controllers: [controller()], providers: [User] });
  // The test's proxy passes no WebSocket on.
  const { operator } = await startUnderGeneratedRoles(bench, app, { kubeConfig: bench.cluster.kubeConfig });
  return operator.get(Pods);
}

it(
  'reaches a stand-in for the kubelet through the real server, under the generated roles',
  onBench(async (bench) => {
    const { client, namespace } = bench;
    const kubelet = createServer(await selfSigned('https://127.0.0.1'), ({ url }, response) => {
      response.writeHead(url!.startsWith('/exec/') ? 500 : 200).end(`the kubelet got ${url}`);
    });
    const sockets = new WebSocketServer({ noServer: true });
    kubelet.on('upgrade', (request, socket, head) => {
      // The server turns an exec into SPDY, which the stand-in can only refuse.
      if (request.headers.upgrade !== 'websocket') return void socket.end('HTTP/1.1 500 No\r\n\r\nno SPDY here');
      sockets.handleUpgrade(request, socket, head, (webSocket) => {
        for (const channel of [0, 1]) webSocket.send(Buffer.of(channel, 80, 0));
        webSocket.on('message', (message) => (webSocket.send(message), webSocket.close()));
      });
    });
    const { port } = await loopback.listen(kubelet);
    const status = {
      addresses: [{ type: 'InternalIP', address: '127.0.0.1' }],
      daemonEndpoints: { kubeletEndpoint: { Port: port } },
    };
    await client.request('POST', '/api/v1/nodes', { metadata: { name: namespace }, status });
    try {
      await client.create(Pod, { metadata: { name: 'a' }, spec: { containers, nodeName: namespace } });
      await client.create(Pod, { metadata: { name: 'unplaced' }, spec: { containers } });
      const pods = await podsUnderGeneratedRoles(bench);

      expect(await pods.logs('a', { namespace, tailLines: 5 })).toBe(
        `the kubelet got /containerLogs/${namespace}/a/db?tailLines=5`,
      );
      const connection = await pods.portForward('a', 80, { namespace });
      connection.write('ping');
      expect(await text(connection)).toBe('ping');
      await expect(pods.exec('a', ['cat'], { namespace, stdin: 'x' })).rejects.toThrow(/no exit code: .*no SPDY here/);
      await expect(pods.exec('unplaced', ['ls'], { namespace })).rejects.toThrow('does not have a host assigned');
      await expect(pods.exec('a', ['ls'], { namespace, container: 'x' })).rejects.toThrow('container x is not valid');
      await expect(pods.exec('b', ['ls'], { namespace })).rejects.toMatchObject({ code: 404 });
      await expect(pods.exec('a', ['ls'], { namespace: 'default' })).rejects.toMatchObject({ code: 403 });
    } finally {
      await client.delete(Node, namespace);
    }
  }),
);

it(
  'evicts within a budget, says no at once, and spares a newer Pod of the name',
  onBench(async (bench) => {
    const { client, namespace } = bench;
    const pods = await podsUnderGeneratedRoles(bench);
    const { metadata } = await client.create(Pod, { metadata: { name: 'a' }, spec: { containers } });
    expect(await pods.evict('a', { namespace, uid: 'an-older-pod' })).toBe(true);
    const running = { phase: 'Running', conditions: [{ type: 'Ready', status: 'True' }] };
    await client.patch(Pod, 'a', { status: running }, { subresource: 'status' });
    await client.create(PodDisruptionBudget, { metadata: { name: 'all' }, spec: { selector: {}, maxUnavailable: 1 } });
    const allow = (disruptionsAllowed: number) =>
      client.patch(
        PodDisruptionBudget,
        'all',
        { status: { observedGeneration: 1, disruptionsAllowed } },
        { subresource: 'status' },
      );

    // The server asks for a wait of 10 s while the budget has no status.
    expect(await pods.evict('a', { namespace, signal: AbortSignal.timeout(9000) })).toBe(false);
    await allow(0);
    expect(await pods.evict('a', { namespace })).toBe(false);
    await allow(1);
    expect(await pods.evict('a', { namespace, uid: metadata.uid })).toBe(true);
    expect(await client.get(Pod, 'a')).toBeUndefined();
    expect(await pods.evict('a', { namespace })).toBe(true);
  }),
);
