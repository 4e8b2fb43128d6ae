import { once } from 'node:events';
import type { IncomingMessage } from 'node:http';
import { get } from 'node:https';
import { createInterface } from 'node:readline';
import { afterEach, beforeEach, describe, expect, it } from '@jest/globals';
import { Cluster, sharedCluster } from '../cluster.js';
import { eventually } from '../eventually.js';
import { errorEvent, startProxy, type ApiProxy } from './proxy.js';

interface Watch {
  status: number | undefined;
  /** Such as 'ADDED a' or 'ERROR 410'. */
  events: string[];
  ending?: 'ended' | 'broken';
}

describe('the proxy', () => {
  const cluster = sharedCluster();
  let proxy: ApiProxy;
  let client: Cluster;
  let path: string;

  beforeEach(async () => {
    proxy = await startProxy(cluster);
    client = new Cluster({ ...cluster, kubeconfigPath: proxy.kubeconfigPath });
    path = `/api/v1/namespaces/${await cluster.createNamespace()}/configmaps`;
  });
  afterEach(() => proxy.stop());

  const create = (through: Cluster, name: string) => through.request('POST', path, { metadata: { name } });
  const exists = async (name: string) => (await cluster.request('GET', `${path}/${name}`)).status === 200;

  async function watch(token = cluster.token): Promise<Watch> {
    const options = { ca: cluster.ca, agent: false, headers: { authorization: `Bearer ${token}` } };
    const outgoing = get(`${proxy.server}${path}?watch=true&resourceVersion=0`, options);
    const [response] = (await once(outgoing, 'response')) as [IncomingMessage];
    const state: Watch = { status: response.statusCode, events: [] };
    outgoing.on('error', () => undefined);
    response.on('close', () => (state.ending = response.complete ? 'ended' : 'broken'));
    createInterface(response)
      .on('error', () => undefined)
      .on('line', (line) => {
        const { type, object } = JSON.parse(line);
        state.events.push(`${type} ${object?.metadata.name ?? object?.code}`);
      });
    return state;
  }

  it('records every request, and the writes apart', async () => {
    await client.request('POST', `${path}?fieldManager=me`, { metadata: { name: 'a' } });
    await client.request('GET', `${path}/b`);
    expect(proxy.requests.map(({ method, status }) => `${method} ${status}`)).toEqual(['POST 201', 'GET 404']);
    expect(proxy.writes).toMatchObject([{ path, query: { fieldManager: 'me' }, body: { metadata: { name: 'a' } } }]);
  });

  it("passes the caller's own credentials on", async () => {
    expect((await watch('wrong')).status).toBe(401);
  });

  it('keeps a held request from the server until it is released, and lets the next one by', async () => {
    const rule = proxy.hold({ method: 'POST' });
    const held = create(client, 'a');
    await rule.reached();
    expect((await create(client, 'a')).status).toBe(201);
    rule.release();
    expect((await held).status).toBe(409);
  });

  it('holds a response after the server has acted', async () => {
    const rule = proxy.holdResponse({ write: true });
    const held = create(client, 'a');
    await rule.reached();
    expect(await Promise.race([held, exists('a')])).toBe(true);
    rule.release();
    expect((await held).body.metadata.name).toBe('a');
  });

  it('loses a response after the server has acted', async () => {
    proxy.loseResponse({ path: '/configmaps' });
    await expect(create(client, 'a')).rejects.toThrow('socket hang up');
    expect(await exists('a')).toBe(true);
  });

  it("answers in the server's place as many times as told", async () => {
    proxy.answer({ path: /configmaps$/ }, { status: 429 }, { times: 2 });
    expect((await create(client, 'a')).body).toMatchObject({ kind: 'Status', reason: 'TooManyRequests' });
    await create(client, 'a');
    await create(client, 'a');
    expect(proxy.writes.map(({ status }) => status)).toEqual([429, 429, 201]);
  });

  it('refuses new watches until released, and nothing else', async () => {
    const rule = proxy.refuse({ watch: true });
    await expect(watch()).rejects.toThrow('socket hang up');
    await expect(watch()).rejects.toThrow('socket hang up');
    expect((await client.request('GET', path)).status).toBe(200);
    rule.release();
    expect((await watch()).status).toBe(200);
  });

  it('delays the events of a watch that is already open, in order', async () => {
    const { events } = await watch();
    const rule = proxy.delayEvents(300);
    const start = performance.now();
    await create(cluster, 'a');
    await rule.reached();
    rule.release();
    await create(cluster, 'b');
    await eventually(() => expect(events).toEqual(['ADDED a', 'ADDED b']));
    expect(performance.now() - start).toBeGreaterThanOrEqual(299);
  });

  it('freezes an open watch while a new one works', async () => {
    const frozen = await watch();
    const freeze = proxy.freezeWatches();
    const fresh = await watch();
    await create(cluster, 'a');
    await eventually(() => expect(fresh.events).toEqual(['ADDED a']));
    expect(frozen).toEqual({ status: 200, events: [] });
    freeze.release();
    await eventually(() => expect(frozen.events).toEqual(['ADDED a']));
  });

  it.each([
    ['cutWatches', 'broken'],
    ['endWatches', 'ended'],
  ] as const)('leaves a watch, after %s, %s', async (method, ending) => {
    const open = await watch();
    expect(proxy[method]({ path: '/secrets' })).toBe(0);
    expect(proxy[method]({ path: '/configmaps' })).toBe(1);
    await eventually(() => expect(open.ending).toBe(ending));
    expect(proxy.openWatches()).toEqual([]);
  });

  it('makes a gap in a watch, and answers the reconnection with an ERROR event', async () => {
    const first = await watch();
    let second!: Promise<Watch>;
    const meanwhile = async (): Promise<void> => {
      second = watch();
      await eventually(() => expect(proxy.matching({ watch: true })).toHaveLength(2));
      await create(cluster, 'a');
    };
    await proxy.interruptWatches({ path: '/configmaps' }, meanwhile, errorEvent(410));
    await eventually(async () => expect(await second).toEqual({ status: 200, events: ['ERROR 410'], ending: 'ended' }));
    expect(first).toEqual({ status: 200, events: [], ending: 'broken' });
  });
});
