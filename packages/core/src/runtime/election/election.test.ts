import { createServer } from 'node:http';
import { describe, expect, it } from '@jest/globals';
import { createLogger } from 'winston';
import { ClientBench } from '../../../../../test/support/benches/client-bench.js';
import { eventually } from '../../../../../test/support/eventually.js';
import { VirtualClock } from '../../../../../test/support/virtual-clock.js';
import { connect } from '../../app/connect.js';
import { Faults } from '../../app/faults.js';
import { resolveOptions, type OperatorOptions } from '../../app/options/options.js';
import type { Clock } from '../../base/clock.js';
import { createApi } from '../../cluster/client/rest-api.js';
import type { Transport, TransportRequest, TransportResponse } from '../../cluster/client/transport.js';
import type { AppDescription } from '../../description/description.js';
import { Election, type WonTerm } from './election.js';
import { fencedTransport } from './fenced-transport.js';
import type { Lease, LeaseSpec } from './lease.js';

type Fault = (request: TransportRequest, serve: () => TransportResponse) => Promise<TransportResponse>;

const TIMINGS = { leaseDuration: 15_000, renewDeadline: 10_000, retryPeriod: 2000 };
const healthy: Fault = async (_request, serve) => serve();
const hang: Fault = ({ signal }) =>
  new Promise((_, reject) => signal!.addEventListener('abort', () => reject(signal!.reason)));

/** One Lease, kept as the server keeps it, and candidates for it. */
class LeaseFixture {
  readonly clock = new VirtualClock();
  lease: Lease | undefined;
  private version = 0;

  put(spec: LeaseSpec | undefined): void {
    const metadata = { name: 'lock', uid: 'uid', resourceVersion: String(++this.version) };
    this.lease = { apiVersion: 'coordination.k8s.io/v1', kind: 'Lease', metadata, spec };
  }

  async join(identity: string, timings = TIMINGS) {
    const own = { fault: healthy, frozenFor: 0, terms: [] as WonTerm[] };
    const clock: Clock = {
      now: () => this.clock.now() + own.frozenFor,
      date: () => this.clock.date(),
      random: () => this.clock.random(),
      after: (milliseconds, callback) => this.clock.after(milliseconds, callback),
    };
    const defaultNamespace = async () => 'home';
    const send = (request: TransportRequest) => own.fault(request, () => this.serve(request));
    const api = createApi({ transport: { send, defaultNamespace } as Transport, clock });
    const settings = { name: 'lock', identity, ...timings };
    const election = new Election({ settings, api, clock, logger: createLogger({ silent: true }), defaultNamespace });
    await election.prepare(new AbortController().signal);
    await election.start((term) => own.terms.push(term));
    return Object.assign(own, { election, clock });
  }

  private serve({ method, path, body }: TransportRequest): TransportResponse {
    if (method !== 'GET') {
      const { metadata, spec } = body as Lease;
      if (metadata.resourceVersion !== this.lease?.metadata.resourceVersion) return { status: 409, body: {} };
      if (!path.includes('dryRun')) this.put(spec);
    }
    const missing = { kind: 'Status', reason: 'NotFound', details: { name: 'lock' } };
    return { status: this.lease ? 200 : 404, body: this.lease ?? missing };
  }
}

describe('a leader', () => {
  it('renews a Lease in whole seconds, rounded up, and frees it when it resigns', async () => {
    const fixture = new LeaseFixture();
    const { election, terms } = await fixture.join('a', { ...TIMINGS, leaseDuration: 14_200 });
    await fixture.clock.advance(60_000);
    expect(fixture.lease!.spec).toEqual({
      holderIdentity: 'a',
      leaseDurationSeconds: 15,
      acquireTime: '2030-01-01T00:00:00.000500Z',
      renewTime: '2030-01-01T00:01:00.000500Z',
      leaseTransitions: 0,
    });
    expect(terms).toMatchObject([{ uncontested: true }]);

    await election.resign();
    expect([fixture.lease!.spec!.holderIdentity, election.leading, fixture.clock.pending]).toEqual(['', false, []]);
  });

  const faults: Record<string, Fault> = {
    hang,
    'meet 500': async () => ({ status: 500, body: '' }),
    'meet 403': async () => ({ status: 403, body: {} }),
    'are told to wait an hour': async () => ({ status: 429, body: {}, retryAfter: 3_600_000 }),
    'get a login page': async () => ({ status: 200, body: '<html>' }),
    'lose their answers': async (_request, serve) => (serve(), Promise.reject(new Error('reset'))),
  };
  it.each(Object.keys(faults))('gives up at its deadline when its requests %s, and leads again later', async (name) => {
    const fixture = new LeaseFixture();
    const a = await fixture.join('a');
    a.fault = faults[name]!;
    await fixture.clock.advance(9999);
    expect(a.terms[0]!.signal.aborted).toBe(false);
    await fixture.clock.advance(1);
    expect(a.terms[0]!.signal.aborted).toBe(true);
    await fixture.clock.advance(60_000);
    expect(a.election.problem).toContain('Lease home/lock');

    a.fault = healthy;
    await fixture.clock.advance(15_000);
    expect([a.election.leading, a.election.problem]).toEqual([true, undefined]);
    expect(a.terms.map(({ uncontested }) => uncontested)).toEqual([true, false]);
  });

  it('keeps its term through one request that hangs, and through an edit of the Lease that leaves the holder', async () => {
    const fixture = new LeaseFixture();
    const a = await fixture.join('a');
    a.fault = (request, serve) => ((a.fault = healthy), hang(request, serve));
    await fixture.clock.advance(20_000);
    fixture.put(fixture.lease!.spec);
    await fixture.clock.advance(20_000);
    expect([a.election.leading, a.terms.length]).toEqual([true, 1]);
  });

  it('counts its time from the sending of a renewal, not from the answer', async () => {
    const fixture = new LeaseFixture();
    const a = await fixture.join('a');
    a.fault = (_request, serve) => {
      a.fault = hang;
      const response = serve();
      return new Promise((resolve) => fixture.clock.after(4000, () => resolve(response)));
    };
    await fixture.clock.advance(11_999);
    expect(a.election.leading).toBe(true);
    await fixture.clock.advance(1);
    expect(a.election.leading).toBe(false);
  });

  it('says that it no longer leads once the clock has passed its deadline, and the question changes nothing', async () => {
    const a = await new LeaseFixture().join('a');
    a.frozenFor = 10_000;
    expect([a.election.leading, a.terms[0]!.signal.aborted]).toEqual([false, false]);
  });

  it('does not repeat a write after a 429 once the clock has passed its deadline, though no timer has fired', async () => {
    const fixture = new LeaseFixture();
    const a = await fixture.join('a');
    let sent = 0;
    const send = async () => ({ status: 429, body: { sent: ++sent }, retryAfter: 1000 });
    const transport = fencedTransport({ send } as unknown as Transport, () => a.election.permit());
    const outcome = createApi({ transport, clock: a.clock }).request({ method: 'POST', path: '/api/v1/namespaces' });
    const refused = expect(outcome).rejects.toMatchObject({ name: 'NotLeaderError' });
    await fixture.clock.advance(500);
    a.frozenFor = 10_000;
    await fixture.clock.advance(500);
    await refused;
    expect([sent, a.terms[0]!.signal.aborted]).toEqual([1, true]);
  });
});

describe('the requests for a Lease', () => {
  const bench = new ClientBench();

  it('get through while hung requests hold every other connection', async () => {
    let hung = 0;
    const server = createServer(({ url }, response) => (url === '/hang' ? hung++ : response.end('{"metadata":{}}')));
    const env = bench.kubeconfig({ server: `http://127.0.0.1:${(await bench.listen(server)).port}` });
    const clock = new VirtualClock();
    const { cluster, election } = connect({
      description: { controllers: [], leaderElection: { name: 'lock', ...TIMINGS } } as unknown as AppDescription,
      transport: bench.connect({ env, clock }).transport,
      clock,
      logger: createLogger({ silent: true }),
      server: async () => undefined,
    });
    void Promise.allSettled(Array.from({ length: 130 }, () => cluster.api.request({ method: 'GET', path: '/hang' })));
    await eventually(() => expect(hung).toBe(128));
    await election!.start(() => undefined);
    expect(election!.leading).toBe(true);
    await election!.resign();
  });
});

describe('a standby', () => {
  it.each(['1999-01-01T00:00:00.000000Z', '2999-01-01T00:00:00.000000Z'])(
    "waits for the holder's duration by its own clock, when the holder's clock says %s",
    async (renewTime) => {
      const fixture = new LeaseFixture();
      fixture.put({ holderIdentity: 'other', leaseDurationSeconds: 40, renewTime, leaseTransitions: 6 });
      const { election } = await fixture.join('a');
      await fixture.clock.advance(39_999);
      expect(election.leading).toBe(false);
      await fixture.clock.advance(2400);
      expect(fixture.lease!.spec).toMatchObject({ holderIdentity: 'a', leaseTransitions: 7 });
    },
  );

  it('does not lead beside another process of the same identity', async () => {
    const fixture = new LeaseFixture();
    await fixture.join('a');
    const twin = await fixture.join('a');
    await fixture.clock.advance(60_000);
    await twin.election.resign();
    expect([twin.terms, fixture.lease!.spec!.holderIdentity]).toEqual([[], 'a']);
  });

  it('lets a deleted Lease run out, since its holder may not know', async () => {
    const fixture = new LeaseFixture();
    const [a, b] = [await fixture.join('a'), await fixture.join('b')];
    a.fault = hang;
    fixture.lease = undefined;
    await fixture.clock.advance(15_000);
    expect(b.election.leading).toBe(false);
    await fixture.clock.advance(5000);
    expect([a.election.leading, b.election.leading]).toEqual([false, true]);
  });

  it('takes no Lease once it has withdrawn', async () => {
    const fixture = new LeaseFixture();
    const [a, b] = [await fixture.join('a'), await fixture.join('b')];
    b.election.withdraw();
    await a.election.resign();
    await fixture.clock.advance(60_000);
    expect([b.terms, fixture.lease!.spec!.holderIdentity]).toEqual([[], '']);
  });
});

describe('the settings', () => {
  function resolve(options: OperatorOptions) {
    const faults = new Faults();
    const { settings } = resolveOptions({ env: {}, ...options }, faults);
    faults.throwIfAny();
    return settings;
  }

  it('come from the environment, unless an option gives them', () => {
    const env = { KUBEWRIGHT_LEASE: 'system/lock', KUBEWRIGHT_HTTP_PORT: '8080' };
    expect(resolve({ env })).toMatchObject({
      leaderElection: { name: 'lock', namespace: 'system', ...TIMINGS },
      http: { port: 8080 },
    });
    expect(resolve({ env, leaderElection: { name: 'mine' } }).leaderElection).toEqual({ name: 'mine', ...TIMINGS });
  });

  it.each<[OperatorOptions, RegExp]>([
    [{ leaderElection: { name: 'a', leaseDuration: '10s' } }, /renewDeadline` .10 s. is not shorter[^]*two thirds/],
    [{ leaderElection: { name: 'a', retryPeriod: '9s' } }, /retryPeriod` .9 s. is too long[^]*a fifth/],
    [{ leaderElection: { name: 'My Lease' } }, /leaderElection.name` is 'My Lease'/],
    [{ env: { KUBEWRIGHT_LEASE: 'a/b/c' } }, /namespace\/name/],
    [{ env: { KUBEWRIGHT_HTTP_PORT: '80x' } }, /KUBEWRIGHT_HTTP_PORT is '80x'.\nUse a whole number/],
    [{ http: { port: 70_000 } }, /up to 65535/],
  ])('refuse %j with the fix', (options, message) => {
    expect(() => resolve(options)).toThrow(message);
  });
});
