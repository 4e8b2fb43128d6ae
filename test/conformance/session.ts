import { expect } from '@jest/globals';
import { systemClock } from '../../packages/core/src/base/clock.js';
import type { JsonObject } from '../../packages/core/src/base/json.js';
import { createHttpTransport } from '../../packages/core/src/cluster/client/http-transport.js';
import type { Transport, TransportRequest } from '../../packages/core/src/cluster/client/transport.js';
import type { ApiObject } from '../../packages/simulator/src/object.js';
import { InMemoryServer } from '../../packages/simulator/src/server.js';
import { sharedCluster, unique } from '../support/cluster.js';
import { eventually } from '../support/eventually.js';
import { CRDS, FIXTURE_CRDS, type Kind } from './fixtures.js';
import { Normaliser, withoutAllocations } from './normalise.js';

export interface Exchange {
  readonly request: string;
  readonly status: number;
  readonly body: unknown;
}

export interface Options {
  /** The field manager. Default 'a'. */
  readonly as?: string;
  /** Default 'x'. */
  readonly name?: string;
  readonly subresource?: string;
  readonly query?: string;
  readonly force?: boolean;
}

type Body = JsonObject & { metadata?: JsonObject };

/** One test's requests to one server, in a namespace of its own, and a record of the answers. */
export class Session {
  readonly exchanges: Exchange[] = [];
  private readonly normaliser = new Normaliser();

  constructor(
    private readonly transport: Transport,
    readonly namespace: string,
  ) {}

  async send(request: TransportRequest): Promise<ApiObject> {
    const { status, body } = await this.transport.send(request);
    const sent = JSON.stringify(new Normaliser().answer(request.body))?.slice(0, 700) ?? '';
    const path = request.path.replace(/continue=[^&]+/, 'continue');
    // A real dry run makes its addresses up, and they may equal others by chance.
    const recorded = path.includes('dryRun') ? withoutAllocations(body) : body;
    this.record(`${request.method} ${path} ${sent}`, status, recorded);
    return body as ApiObject;
  }

  /** For a step that is no part of the comparison. */
  async unrecorded(request: TransportRequest): Promise<ApiObject> {
    return (await this.transport.send(request)).body as ApiObject;
  }

  record(request: string, status: number, body: unknown): void {
    this.exchanges.push({ request, status, body: this.normaliser.answer(body) });
  }

  collection({ apiVersion, plural, cluster }: Kind): string {
    return `/${apiVersion === 'v1' ? 'api' : 'apis'}/${apiVersion}${cluster ? '' : `/namespaces/${this.namespace}`}/${plural}`;
  }

  path(kind: Kind, { name = 'x', subresource }: Options = {}): string {
    return `${this.collection(kind)}/${name}${subresource ? `/${subresource}` : ''}`;
  }

  get(kind: Kind, options?: Options): Promise<ApiObject> {
    return this.send({ method: 'GET', path: this.path(kind, options) });
  }

  list(kind: Kind, query = '', accept?: string): Promise<ApiObject> {
    return this.send({ method: 'GET', path: `${this.collection(kind)}?${query}`, accept });
  }

  create(kind: Kind, body: Body = {}, options: Options = {}): Promise<ApiObject> {
    return this.send({
      method: 'POST',
      path: this.collection(kind) + queryOf(options),
      body: whole(kind, body, options),
    });
  }

  update(kind: Kind, body: Body, options: Options = {}): Promise<ApiObject> {
    return this.send({
      method: 'PUT',
      path: this.path(kind, options) + queryOf(options),
      body: whole(kind, body, options),
    });
  }

  /** A list is a JSON patch, and anything else a merge patch. */
  patch(kind: Kind, body: unknown, options: Options = {}): Promise<ApiObject> {
    const contentType = `application/${Array.isArray(body) ? 'json' : 'merge'}-patch+json`;
    return this.send({ method: 'PATCH', path: this.path(kind, options) + queryOf(options), body, contentType });
  }

  apply(kind: Kind, body: Body = {}, options: Options = {}): Promise<ApiObject> {
    const path = this.path(kind, options) + queryOf(options);
    return this.send({
      method: 'PATCH',
      path,
      body: whole(kind, body, options),
      contentType: 'application/apply-patch+yaml',
    });
  }

  delete(kind: Kind, body: JsonObject = {}, options?: Options): Promise<ApiObject> {
    return this.send({ method: 'DELETE', path: this.path(kind, options), body });
  }

  /** Waits for the control plane's own work, and records only the answer that ends the wait. */
  async until(kind: Kind, name: string, holds: (object: ApiObject) => unknown): Promise<void> {
    const request = { method: 'GET', path: this.path(kind, { name }) } as const;
    const { status, body } = await eventually(async () => {
      const answer = await this.transport.send(request);
      if (!holds(answer.body as ApiObject)) throw new Error(`Still ${JSON.stringify(answer.body)}`);
      return answer;
    });
    this.record(`until ${request.path}`, status, body);
  }

  gone(kind: Kind, name: string): Promise<void> {
    return this.until(kind, name, (answer) => answer['code'] === 404);
  }

  /** Runs `writes`, and records the first `count` events that follow the present version. */
  async watch(
    kind: Kind,
    options: { count: number; query?: string; accept?: string },
    writes: () => Promise<unknown>,
  ): Promise<void> {
    const { resourceVersion } = (await this.unrecorded({ method: 'GET', path: this.collection(kind) })).metadata;
    const path = `${this.collection(kind)}?watch=true&resourceVersion=${resourceVersion}&${options.query ?? ''}`;
    const events: unknown[] = [];
    const stop = new AbortController();
    const ended = this.transport
      .stream({ method: 'GET', path, accept: options.accept, signal: stop.signal }, (event) => events.push(event))
      .catch(() => undefined);
    try {
      await writes();
      await eventually(() => expect(events.length).toBeGreaterThanOrEqual(options.count));
    } finally {
      stop.abort();
      await ended;
    }
    this.record(`watch ${kind.plural}`, 200, events);
  }
}

function queryOf({ as = 'a', force, query }: Options): string {
  return `?fieldManager=${as}${force ? '&force=true' : ''}${query ? `&${query}` : ''}`;
}

function whole({ apiVersion, kind }: Kind, body: Body, { name = 'x' }: Options): Body {
  return { apiVersion, kind, ...body, metadata: { name, ...body.metadata } };
}

/** The shared control plane, against a new in-memory server for each script. */
export class BothServers {
  private readonly real = createHttpTransport({ kubeConfig: sharedCluster().kubeConfig, env: {} });

  async installFixtures(): Promise<void> {
    await Promise.all(FIXTURE_CRDS.map(sharedCluster().installCrd));
  }

  close(): void {
    this.real.close();
  }

  /** Fails at the first answer that differs. Resolves with the answers. */
  async compare(script: (session: Session) => Promise<unknown>): Promise<Exchange[]> {
    const namespace = unique('same');
    const inMemory = new InMemoryServer({ clock: systemClock }).connect();
    for (const body of FIXTURE_CRDS)
      await inMemory.send({ method: 'POST', path: `/apis/${CRDS.apiVersion}/${CRDS.plural}`, body });
    const run = async (transport: Transport): Promise<Exchange[]> => {
      await transport.send({
        method: 'POST',
        path: '/api/v1/namespaces?fieldManager=a',
        body: { metadata: { name: namespace } },
      });
      const session = new Session(transport, namespace);
      await script(session);
      return session.exchanges;
    };
    const expected = await run(this.real);
    const actual = await run(inMemory);
    expected.forEach((exchange, index) => {
      try {
        expect(actual[index]).toEqual(exchange);
      } catch (error) {
        const steps = expected.slice(0, index + 1).map(({ request, status }) => `${request} -> ${status}`);
        throw new Error(
          `The in-memory server (received) differs after:\n${steps.join('\n')}\n${(error as Error).message}`,
          { cause: error },
        );
      }
    });
    expect(actual).toHaveLength(expected.length);
    return expected;
  }
}

/** A sentence, the status codes of all its answers, and its requests. */
export type Case = [title: string, codes: number[], script: (session: Session) => Promise<unknown>];
