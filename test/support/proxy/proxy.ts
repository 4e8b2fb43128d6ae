import { once } from 'node:events';
import { readFile, rm, writeFile } from 'node:fs/promises';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { Agent, createServer, request as httpsRequest, type Server } from 'node:https';
import type { AddressInfo } from 'node:net';
import { dirname, join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { KubeConfig } from '@kubernetes/client-node';
import { kubeconfigText } from '../../../packages/testing/src/control-plane/admin.js';
import { parseBody, unique, type Cluster } from '../cluster.js';
import { failureStatus, matches, Rule } from './proxy-rules.js';
import type { Action, Match, ProxiedRequest, Reply } from './proxy-rules.js';
import { WatchRelay } from './proxy-watch.js';

export { errorEvent } from './proxy-rules.js';
export type { Match, ProxiedRequest, Reply, Rule } from './proxy-rules.js';

/** How many requests a rule acts on. `Infinity` means until it is released. */
interface Times {
  times?: number;
}

/**
 * Stands between a client and the API server, records every request, and disturbs those that a rule matches.
 * Where several rules match, the oldest acts; a request that is let go by `hold` then meets the other rules.
 *
 *     const removal = proxy.hold({ method: 'PATCH', path: '/widgets/a' });
 *     await removal.reached();
 *     await cluster.request('PATCH', path, { metadata: { finalizers: ['ours'] } });
 *     removal.release();
 */
export class ApiProxy {
  readonly kubeConfig = new KubeConfig();
  readonly kubeconfigPath: string;
  readonly server: string;
  /** In order of arrival. */
  readonly requests: ProxiedRequest[] = [];
  private readonly rules: Rule[] = [];
  private readonly relays = new Set<WatchRelay>();
  private readonly agent = new Agent({ keepAlive: true });

  constructor(
    private readonly cluster: Cluster,
    private readonly listener: Server,
  ) {
    this.server = `https://127.0.0.1:${(listener.address() as AddressInfo).port}`;
    this.kubeconfigPath = join(dirname(cluster.kubeconfigPath), unique('proxy-kubeconfig'));
    listener.on('request', (incoming, response) => {
      this.handle(incoming, response).catch(() => response.destroy());
    });
  }

  /** Every request but the GETs, whether or not it reached the server. */
  get writes(): ProxiedRequest[] {
    return this.matching({ write: true });
  }

  /** The watches that the server has accepted and that are still open. */
  openWatches(match: Match = {}): ProxiedRequest[] {
    return this.relaysOf(match).map(({ request }) => request);
  }

  /** Closes its clients' idle sockets, and says how many are left. */
  connections(): Promise<number> {
    this.listener.closeIdleConnections();
    return new Promise((resolve) => this.listener.getConnections((_error, count) => resolve(count)));
  }

  matching(match: Match): ProxiedRequest[] {
    return this.requests.filter((request) => matches(request, match));
  }

  /** Forgets the requests so far. */
  clear(): void {
    this.requests.length = 0;
  }

  /** Keeps the next request from the server until released. It is dropped if its client has given up by then. */
  hold(match: Match, { times = 1 }: Times = {}): Rule {
    return this.add({ type: 'hold' }, match, times);
  }

  /** Lets the server act on the next request, and keeps its response until released. */
  holdResponse(match: Match, { times = 1 }: Times = {}): Rule {
    return this.add({ type: 'hold-response' }, match, times);
  }

  /** Lets the server act on the next request, then breaks the connection. */
  loseResponse(match: Match, { times = 1 }: Times = {}): Rule {
    return this.add({ type: 'lose-response' }, match, times);
  }

  /** Answers the next request in the server's place: with `{ status: 410 }`, say, or `errorEvent(410)`. */
  answer(match: Match, reply: Reply, { times = 1 }: Times = {}): Rule {
    return this.add({ type: 'answer', reply }, match, times);
  }

  /** Breaks the connection of each new request, until released. */
  refuse(match: Match, { times = Infinity }: Times = {}): Rule {
    return this.add({ type: 'refuse' }, match, times);
  }

  /** Makes the events of open and future watches late, until released. */
  delayEvents(milliseconds: number, match: Match = {}): Rule {
    return this.add({ type: 'delay-events', milliseconds }, match, Infinity);
  }

  /** The watches that are open now stay open and deliver nothing, until released. New ones work. */
  freezeWatches(match: Match = {}): Pick<Rule, 'release'> {
    const rule = this.add({ type: 'hold-response' }, match, 0);
    for (const relay of this.relaysOf(match)) relay.freezeUntil(rule.released);
    return rule;
  }

  /** Breaks the connections of the open watches, and says how many there were. */
  cutWatches(match: Match = {}): number {
    return this.closeWatches(match, (relay) => relay.cut());
  }

  /** Ends the open watches cleanly, as the server does at a timeout, and says how many there were. */
  endWatches(match: Match = {}): number {
    return this.closeWatches(match, (relay) => relay.end());
  }

  /** Cuts the watches and holds new ones while `meanwhile` runs. The first to come back gets `reply`, if given. */
  async interruptWatches(match: Match, meanwhile: () => Promise<unknown>, reply?: Reply): Promise<void> {
    const watches = { ...match, watch: true };
    const gap = this.hold(watches, { times: Infinity });
    this.cutWatches(match);
    try {
      await meanwhile();
      if (reply) this.answer(watches, reply);
    } finally {
      gap.release();
    }
  }

  /** Releases every rule. */
  releaseAll(): void {
    for (const rule of this.rules.splice(0)) rule.release();
  }

  async stop(): Promise<void> {
    this.listener.close().closeAllConnections();
    this.agent.destroy();
    await rm(this.kubeconfigPath, { force: true });
  }

  private add(action: Action, match: Match, times: number): Rule {
    const rule = new Rule(action, match, times);
    this.rules.push(rule);
    return rule;
  }

  private take(request: ProxiedRequest, ...types: Action['type'][]): Rule | undefined {
    return this.rules.find((rule) => types.includes(rule.action.type) && rule.take(request));
  }

  private relaysOf(match: Match): WatchRelay[] {
    return [...this.relays].filter(({ request }) => matches(request, match));
  }

  private closeWatches(match: Match, close: (relay: WatchRelay) => void): number {
    const relays = this.relaysOf(match);
    for (const relay of relays) {
      this.relays.delete(relay);
      close(relay);
    }
    return relays.length;
  }

  private async handle(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const payload = await buffer(incoming);
    const request = describe(incoming, payload);
    this.requests.push(request);

    const hold = this.take(request, 'hold');
    hold?.hits.push(request);
    await hold?.released;
    if (response.destroyed) return;

    const rule = this.take(request, 'answer', 'refuse', 'hold-response', 'lose-response');
    if (rule?.action.type === 'answer' || rule?.action.type === 'refuse') {
      rule.hits.push(request);
      if (rule.action.type === 'answer') send(rule.action.reply, request, response);
      else response.destroy();
      return;
    }

    const upstream = await this.forward(incoming, payload);
    request.status = upstream.statusCode!;
    rule?.hits.push(request);
    if (rule?.action.type === 'hold-response') await rule.released;
    if (rule?.action.type === 'lose-response' || response.destroyed || upstream.destroyed) {
      upstream.destroy();
      response.destroy();
      return;
    }
    response.writeHead(request.status, upstream.headers);
    if (request.watch && request.status === 200) this.relay(request, upstream, response);
    else response.end(await buffer(upstream));
  }

  private forward({ url, method, headers }: IncomingMessage, payload: Buffer): Promise<IncomingMessage> {
    const options = { method, headers, ca: this.cluster.ca, agent: this.agent };
    return new Promise((resolve, reject) => {
      httpsRequest(this.cluster.server + url, options, resolve)
        .on('error', reject)
        .end(payload);
    });
  }

  private relay(request: ProxiedRequest, upstream: IncomingMessage, response: ServerResponse): void {
    const relay = new WatchRelay(request, upstream, response, () => {
      const rule = this.take(request, 'delay-events');
      rule?.hits.push(request);
      return rule?.action.type === 'delay-events' ? rule.action.milliseconds : 0;
    });
    this.relays.add(relay);
    response.on('close', () => {
      this.relays.delete(relay);
      upstream.destroy();
    });
  }
}

/** Its kubeconfig holds the administrator's token, but whatever Authorization a client sends is passed on. */
export async function startProxy(cluster: Cluster): Promise<ApiProxy> {
  // The API server's own certificate is good for any port on loopback.
  const key = await readFile(join(dirname(cluster.kubeconfigPath), 'apiserver.key'));
  // Like the API server, it does not close an idle connection under a client that is about to use it.
  const listener = createServer({ key, cert: cluster.ca, keepAliveTimeout: 0 });
  await once(listener.listen(0, '127.0.0.1'), 'listening');
  const proxy = new ApiProxy(cluster, listener);
  await writeFile(proxy.kubeconfigPath, kubeconfigText({ server: proxy.server, ca: cluster.ca, token: cluster.token }));
  proxy.kubeConfig.loadFromFile(proxy.kubeconfigPath);
  return proxy;
}

function describe({ url, method, headers }: IncomingMessage, payload: Buffer): ProxiedRequest {
  const { pathname, searchParams } = new URL(url!, 'https://127.0.0.1');
  const query = Object.fromEntries(searchParams);
  const watch = query.watch === 'true' || query.watch === '1';
  const body = parseBody(payload.toString());
  return { method: method!, path: pathname, query, headers, body, watch, at: performance.now() };
}

function send(reply: Reply, request: ProxiedRequest, response: ServerResponse): void {
  const { status, headers, body = failureStatus(status) } = reply;
  request.status = status;
  response.writeHead(status, { 'content-type': 'application/json', ...headers });
  response.end(typeof body === 'string' ? body : JSON.stringify(body));
}
