import { setImmediate as nextTurn } from 'node:timers/promises';
import { describe, expect, it } from '@jest/globals';
import * as kinds from 'kubewright/kinds';
import { CRDS, crdOf, FIXTURE_CRDS, kindOf, noteSchema, version } from '../../../test/conformance/fixtures.js';
import { realisticObjects } from '../../../test/support/fixtures/realistic-objects.js';
import { VirtualClock } from '../../../test/support/virtual-clock.js';
import type { ServedKind } from '../../core/src/base/kinds.js';
import { checkConnection } from '../../core/src/cluster/client/check-connection.js';
import { createApi } from '../../core/src/cluster/client/rest-api.js';
import type { Transport, TransportRequest } from '../../core/src/cluster/client/transport.js';
import type { ApiObject } from './object.js';
import { InMemoryServer } from './server.js';

const MAPS = '/api/v1/namespaces/default/configmaps';
const CRD_PATH = `/apis/${CRDS.apiVersion}/${CRDS.plural}`;
const APPLY = 'application/apply-patch+yaml';

function start() {
  const clock = new VirtualClock();
  const server = new InMemoryServer({ clock });
  const transport = server.connect();
  const post = async (path: string, body: object): Promise<ApiObject> =>
    (await transport.send({ method: 'POST', path, body })).body as ApiObject;
  const names = (): string[] => server.objects().map(({ metadata }) => metadata.name);
  return { clock, server, transport, post, names, api: createApi({ transport, clock }) };
}

function watch(transport: Transport, path: string, signal?: AbortSignal) {
  const events: { type: string; object: ApiObject }[] = [];
  const ended = transport.stream({ method: 'GET', path, signal }, (line) => events.push(line as (typeof events)[0]));
  return { events, ended, seen: () => events.map(({ type, object }) => `${type} ${object.metadata.name}`) };
}

describe('a new server', () => {
  it('has two namespaces and no timer, and passes the connection check', async () => {
    const { names, clock, api } = start();
    expect(names()).toEqual(['default', 'kube-system']);
    expect(await checkConnection(api)).toEqual({ version: 'v1.34.0+in-memory' });
    expect(clock.pending).toEqual([]);
  });

  it('has every built-in kind in discovery', async () => {
    const { api } = start();
    for (const { group, version, kind, plural, scope } of Object.values(kinds) as ServedKind[]) {
      expect(await api.serve({ group, version, kind })).toEqual({ group, version, kind, plural, scope });
    }
  });

  it('takes a realistic object of every kind, and ends in the same state each time', async () => {
    const run = async (): Promise<unknown> => {
      const { transport, server, post } = start();
      for (const { url, object: body } of realisticObjects({ namespace: 'default', name: 'x' })) {
        // The two kinds of Event share their names.
        await transport.send({ method: 'DELETE', path: url });
        const answer = await transport.send({
          method: 'PATCH',
          path: `${url}?fieldManager=a`,
          body,
          contentType: APPLY,
        });
        expect(answer).toMatchObject({ status: 201 });
      }
      expect((await post(MAPS, { metadata: { generateName: 'a-' } })).metadata.name).toMatch(/^a-[a-z0-9]{5}$/);
      return server.objects();
    };
    expect(await run()).toEqual(await run());
  });
});

describe('a connection', () => {
  it('shares nothing with the store', async () => {
    const { post, server, transport } = start();
    const { events } = watch(transport, `${MAPS}?watch=true`);
    const sent = { metadata: { name: 'a', labels: { v: 'kept' } } };
    const answer = await post(MAPS, sent);
    await nextTurn();
    for (const { metadata } of [sent, answer, events[0]!.object, server.objects()[0]!])
      metadata.labels!['v'] = 'spoilt';
    expect(server.objects()[0]!.metadata.labels).toEqual({ v: 'kept' });
  });

  it('keeps keys such as __proto__ as data', async () => {
    const data = JSON.parse('{"__proto__":"a","constructor":"b"}') as object;
    const answer = await start().post(MAPS, { metadata: { name: 'a' }, data });
    expect(JSON.stringify(answer['data'])).toBe('{"__proto__":"a","constructor":"b"}');
  });

  it('lends its user agent to a write that names no field manager', async () => {
    const transport = start().server.connect({ userAgent: 'tool/1.0' });
    const answer = await transport.send({
      method: 'POST',
      path: MAPS,
      body: { metadata: { name: 'a' }, data: { a: '' } },
    });
    expect(answer.body).toMatchObject({
      metadata: { managedFields: [{ manager: 'tool', time: '2030-01-01T00:00:00Z' }] },
    });
  });

  it('ends only its own watches when it closes, and then refuses requests', async () => {
    const { server, transport, post, clock } = start();
    const other = server.connect();
    const closed = watch(other, `${MAPS}?watch=true&timeoutSeconds=5`);
    const open = watch(transport, `${MAPS}?watch=true`);
    other.close();
    await expect(closed.ended).rejects.toThrow('has been closed');
    await expect(other.send({ method: 'GET', path: MAPS })).rejects.toThrow('has been closed');
    await post(MAPS, { metadata: { name: 'a' } });
    await nextTurn();
    expect([closed.seen(), open.seen(), clock.pending]).toEqual([[], ['ADDED a'], []]);
  });
});

describe('a watch', () => {
  it('rejects with the reason of its signal, or with what its listener throws', async () => {
    const { transport } = start();
    const stop = new AbortController();
    const { ended } = watch(transport, `${MAPS}?watch=true`, stop.signal);
    stop.abort(new Error('enough'));
    await expect(ended).rejects.toThrow('enough');
    const failing = transport.stream({ method: 'GET', path: '/api/v1/namespaces?watch=true' }, () => {
      throw new Error('cannot listen');
    });
    await expect(failing).rejects.toThrow('cannot listen');
  });

  it('ends with a bookmark after its timeout, on the clock', async () => {
    const { transport, clock } = start();
    const { events, ended } = watch(transport, `${MAPS}?watch=true&timeoutSeconds=5&allowWatchBookmarks=true`);
    await clock.advance(5000);
    expect(await ended).toMatchObject({ status: 200 });
    expect(events).toMatchObject([{ type: 'BOOKMARK', object: { metadata: { resourceVersion: '3' } } }]);
  });

  it('replays what it missed, and gets 410 after a compaction, as a further page does', async () => {
    const { transport, post, server } = start();
    const from = `${MAPS}?watch=true&resourceVersion=${(await post(MAPS, { metadata: { name: 'a' } })).metadata.resourceVersion}`;
    await post(MAPS, { metadata: { name: 'b' } });
    const page = (await transport.send({ method: 'GET', path: `${MAPS}?limit=1` })).body as {
      metadata: { continue: string };
    };
    const early = watch(transport, from);
    await post(MAPS, { metadata: { name: 'c' } });
    server.compact();
    const late = watch(transport, from);
    expect(await late.ended).toMatchObject({ status: 200 });
    expect(late.events).toMatchObject([{ type: 'ERROR', object: { code: 410, reason: 'Expired' } }]);
    expect(early.seen()).toEqual(['ADDED b', 'ADDED c']);
    expect(await transport.send({ method: 'GET', path: `${MAPS}?continue=${page.metadata.continue}` })).toMatchObject({
      status: 410,
    });
  });

  it('ends when its CRD has gone, after the deletions', async () => {
    const { transport, post } = start();
    const notes = '/apis/conformance.example.com/v1/namespaces/default/notes';
    const { metadata } = await post(CRD_PATH, FIXTURE_CRDS[1]!);
    await post(notes, { apiVersion: 'conformance.example.com/v1', kind: 'Note', metadata: { name: 'a' } });
    const { ended, seen } = watch(transport, `${notes}?watch=true`);
    await transport.send({ method: 'DELETE', path: `${CRD_PATH}/${metadata.name}` });
    await ended;
    expect(seen()).toEqual(['ADDED a', 'DELETED a']);
    expect(await transport.send({ method: 'GET', path: notes })).toMatchObject({ status: 404 });
  });
});

describe('the control plane', () => {
  it('collects a long chain of dependents within one turn', async () => {
    const { transport, post, names } = start();
    let owner = await post(MAPS, { metadata: { name: 'm0' } });
    for (let index = 1; index < 300; index++) {
      const ownerReferences = [{ apiVersion: 'v1', kind: 'ConfigMap', ...owner.metadata, blockOwnerDeletion: true }];
      owner = await post(MAPS, { metadata: { name: `m${index}`, ownerReferences } });
    }
    const { seen } = watch(transport, `${MAPS}?watch=true`);
    void transport.send({ method: 'DELETE', path: `${MAPS}/m0`, body: { propagationPolicy: 'Foreground' } });
    await nextTurn();
    expect(seen().slice(-2)).toEqual(['DELETED m1', 'DELETED m0']);
    expect(names()).toEqual(['default', 'kube-system']);
  });

  it('lets a namespace with a volume claim go', async () => {
    const { transport, post, names } = start();
    await post('/api/v1/namespaces', { metadata: { name: 'team' } });
    const spec = { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } };
    await post('/api/v1/namespaces/team/persistentvolumeclaims', { metadata: { name: 'data' }, spec });
    expect(names()).toContain('data');
    await transport.send({ method: 'DELETE', path: '/api/v1/namespaces/team' });
    expect(names()).toEqual(['default', 'kube-system']);
  });

  it('serves a CRD whose kind is taken only once the other has gone', async () => {
    const { transport, post } = start();
    for (const plural of ['firsts', 'seconds']) {
      await post(CRD_PATH, crdOf(kindOf('example.com/v1', 'Same', plural), [version('v1', noteSchema())]));
    }
    const list = { method: 'GET', path: '/apis/example.com/v1/seconds' } as const;
    expect(await transport.send(list)).toMatchObject({ status: 404 });
    await transport.send({ method: 'DELETE', path: `${CRD_PATH}/firsts.example.com` });
    expect(await transport.send(list)).toMatchObject({ status: 200 });
  });
});

describe('what is not modelled', () => {
  it.each([
    ['isSemver(self)', "found no matching overload for 'isSemver(dyn)'"],
    ['!format.dns1123Label().validate(self).hasValue()', 'there is no function format.dns1123Label'],
    ["self.reverse() == 'a'", "found no matching overload for 'dyn.reverse()'"],
  ])('is skipped with a warning, beside rules that still hold: %s', async (rule, why) => {
    const { transport, post } = start();
    const a = { type: 'string', 'x-kubernetes-validations': [{ rule }, { rule: "self != 'bad'" }] };
    await post(CRD_PATH, crdOf(kindOf('example.com/v1', 'A'), [version('v1', noteSchema({ a }))]));
    const warnings: string[] = [];
    const create = (value: string) =>
      transport.send({
        method: 'POST',
        path: '/apis/example.com/v1/namespaces/default/as',
        body: { apiVersion: 'example.com/v1', kind: 'A', metadata: { name: value }, spec: { a: value } },
        onWarning: (text) => warnings.push(text),
      });

    expect(await create('good')).toMatchObject({ status: 201 });
    expect(warnings).toEqual([
      `The CEL rule "${rule}" on spec.a of A.example.com is skipped: it cannot be evaluated in memory (${why}).`,
    ]);
    expect(await create('bad')).toMatchObject({ status: 422 });
  });

  it.each<[string, TransportRequest]>([
    [
      'strategic merge patches',
      { method: 'PATCH', path: `${MAPS}/a`, body: {}, contentType: 'application/strategic-merge-patch+json' },
    ],
    ['the subresource pods/proxy', { method: 'GET', path: '/api/v1/namespaces/default/pods/a/proxy' }],
    ['the kind TokenReview', { method: 'POST', path: '/apis/authentication.k8s.io/v1/tokenreviews', body: {} }],
    ['the path /openapi/v3', { method: 'GET', path: '/openapi/v3' }],
    ['answers in the form of a Table', { method: 'GET', path: MAPS, accept: 'application/json;as=Table' }],
  ])('is refused by name: %s', async (what, request) => {
    expect(await start().transport.send(request)).toMatchObject({
      status: 501,
      body: { message: expect.stringContaining(`does not model ${what}`) },
    });
  });
});
