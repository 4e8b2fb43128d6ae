import { describe, expect, it } from '@jest/globals';
import { Counter, type Registry } from 'prom-client';
import { z } from 'zod';
import { METRICS, defineResource } from 'kubewright';
import { Event, Role } from 'kubewright/kinds';
import { onBench } from '../../../../test/support/benches/bench.js';
import { unique } from '../../../../test/support/cluster.js';
import { controller, gate } from '../../../../test/support/fixtures/declare.js';
import { eventually } from '../../../../test/support/eventually.js';
import { VirtualClock } from '../../../../test/support/virtual-clock.js';
import { replyTo } from './probes/http-server.js';

const http = { port: 0, host: '127.0.0.1' };

async function ask(port: unknown, path: string, method = 'GET'): Promise<[number, string]> {
  const response = await fetch(`http://127.0.0.1:${port}${path}`, { method });
  return [response.status, await response.text()];
}

describe('probes', () => {
  it.concurrent(
    'are answered from before the caches fill until the operator has stopped',
    onBench(async (bench) => {
      const list = bench.proxy.hold({ path: '/widgets' });
      const env = { KUBEWRIGHT_HTTP_PORT: '0', KUBEWRIGHT_HTTP_HOST: '127.0.0.1' };
      const starting = bench.start([controller()], { env });
      await list.reached();
      const { port } = bench.logs.find(({ message }) => message.startsWith('Serving'))!;
      expect(await ask(port, '/healthz')).toEqual([200, 'ok\n']);
      expect(await ask(port, '/readyz')).toEqual([503, expect.stringContaining('Widget.bench.example.com has not')]);

      list.release();
      const { operator } = await starting;
      expect(await ask(port, '/readyz?verbose')).toEqual([200, 'ok\n']);
      expect([(await ask(port, '//'))[0], (await ask(port, '/readyz', 'POST'))[0]]).toEqual([404, 405]);

      await operator.stop();
      await expect(ask(port, '/healthz')).rejects.toThrow('fetch failed');
    }),
  );

  it.concurrent(
    'name a kind that is not served, and a second operator on the port fails with the fix',
    onBench(async (bench) => {
      const group = `${unique('absent')}.example.com`;
      const resource = defineResource({ group, version: 'v1', kind: 'Absent', spec: z.object({}) });
      const port = (await bench.start([controller({ resource })], { http })).runtime.http!.port!;
      expect(await ask(port, '/readyz')).toEqual([503, expect.stringContaining('does not serve Absent')]);
      expect((await ask(port, '/metrics'))[1]).toContain(
        `kubewright_watches_failing{group="${group}",kind="Absent"} 1`,
      );

      await expect(bench.start([controller()], { http: { ...http, port } })).rejects.toThrow(
        /it is in use.\n.*KUBEWRIGHT_HTTP_PORT to a free port/,
      );
    }),
  );

  it.concurrent('keep a loopback-only route from every other address', async () => {
    const routes = new Map([['/inner', { loopbackOnly: true, answer: () => ({ status: 200, body: '' }) }]]);
    const addresses = ['127.0.0.1', '::1', '::ffff:127.0.0.1', '127.0.0.6', '192.0.2.1', undefined];
    const replies = addresses.map((remoteAddress) => replyTo({ method: 'GET', url: '/inner', remoteAddress }, routes));
    expect((await Promise.all(replies)).map(({ status }) => status)).toEqual([200, 200, 200, 403, 403, 403]);
  });
});

describe('metrics', () => {
  it.concurrent(
    "are each operator's own, include the app's, and name no object",
    onBench(async (bench) => {
      const useFactory = (registry: Registry) =>
        new Counter({ name: 'mine_total', help: 'Mine.', registers: [registry] });
      const app = { controllers: [controller()], providers: [{ provide: 'mine', useFactory, inject: [METRICS] }] };
      const leaderElection = { name: 'lock', namespace: bench.namespace, leaseDuration: '60s', renewDeadline: '40s' };
      const leader = await bench.start(app, { http, leaderElection });
      const standby = await bench.start(app, { http, leaderElection });
      leader.operator.get<Counter>('mine').inc(3);
      await bench.create('zanzibar');
      await bench.ready('zanzibar');
      await bench.idle();

      const [, first] = await ask(leader.runtime.http!.port, '/metrics');
      const [, second] = await ask(standby.runtime.http!.port, '/metrics');
      const widgets = 'group="bench.example.com",kind="Widget"';
      expect(first.split('\n')).toEqual(
        expect.arrayContaining([
          'mine_total 3',
          'leader_election_master_status{name="lock"} 1',
          `rest_client_requests_total{code="200",method="PATCH",host="${new URL(bench.proxy.server).host}"} 1`,
          `kubewright_cache_lists_total{${widgets},result="success"} 1`,
          `kubewright_watch_events_total{type="ADDED",${widgets}} 1`,
          expect.stringMatching(/^process_resident_memory_bytes \d+/),
        ]),
      );
      expect(second.split('\n')).toEqual(
        expect.arrayContaining([
          'mine_total 0',
          'leader_election_master_status{name="lock"} 0',
          `kubewright_cache_objects{${widgets}} 1`,
        ]),
      );
      expect(first).not.toMatch(new RegExp(`zanzibar|${bench.namespace}`));
      expect(await ask(standby.runtime.http!.port, '/readyz')).toEqual([200, 'ok\n']);
    }),
  );
});

describe('Events', () => {
  it.concurrent(
    'are counted in one object, which is made again after it has expired, whatever the name of their subject',
    onBench(async (bench) => {
      const name = `System:Üser ${'x.'.repeat(120)}`;
      await bench.start([
        controller<Role>({ resource: Role }, { reconcile: (_role, ctx) => ctx.events.warning('Odd', 'It is odd.') }),
      ]);
      const counted = (count: number): Promise<Event> =>
        eventually(async () => {
          const events = await bench.client.list(Event);
          expect(events).toMatchObject([{ count, reason: 'Odd', involvedObject: { kind: 'Role', name } }]);
          return events[0]!;
        });
      await bench.client.create(Role, { metadata: { name } });
      await counted(1);
      await bench.poke(name, Role);
      await bench.client.delete(Event, (await counted(2)).metadata.name);
      await bench.poke(name, Role);
      await counted(3);
    }),
  );
});

describe('stop', () => {
  it.concurrent(
    'goes past hooks that hang, calls the others, and leaves no timer',
    onBench(async (bench) => {
      const calls: string[] = [];
      class Pool {
        onModuleDestroy = () => void calls.push('pool');
      }
      class Stuck {
        onModuleDestroy = () => (calls.push('stuck'), gate());
      }
      const clock = new VirtualClock();
      const { operator } = await bench.start({ controllers: [controller()], providers: [Pool, Stuck] }, { clock });

      const stopped = operator.stop();
      await eventually(() => expect(calls).toEqual(['stuck']));
      expect(operator.health()).toMatchObject({ live: true, ready: false });
      await clock.advance(2000);
      await stopped;

      expect([calls, clock.pending]).toEqual([['stuck', 'pool'], []]);
      expect(bench.logged('error')).toEqual([expect.stringMatching(/^Stuck.onModuleDestroy.. failed: .*in time/)]);
    }),
  );

  it.concurrent(
    'ends a start whose onModuleInit hangs',
    onBench(async (bench) => {
      const reached = gate();
      class Stuck {
        onModuleInit = () => (reached.open(), gate());
      }
      const starting = bench.start({ controllers: [controller()], providers: [Stuck] });
      await reached;
      await bench.stop();
      expect((await starting).operator.health().live).toBe(false);
    }),
  );
});
