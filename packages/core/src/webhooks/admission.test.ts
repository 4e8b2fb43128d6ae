import { X509Certificate } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readFileSync, renameSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import type { ClientRequest, IncomingMessage } from 'node:http';
import { request, type RequestOptions } from 'node:https';
import { connect } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Writable } from 'node:stream';
import { json } from 'node:stream/consumers';
import type { TLSSocket } from 'node:tls';
import { afterEach, describe, expect, it } from '@jest/globals';
import fc from 'fast-check';
import winston from 'winston';
import { Admission, Inject, Injectable, METRICS, type ModuleMetadata, type OperatorOptions } from 'kubewright';
import { ConfigMap, Secret } from 'kubewright/kinds';
import { createAuthority, type KeyPair } from '../../../../test/support/fixtures/certificates.js';
import { gate, moduleOf } from '../../../../test/support/fixtures/declare.js';
import { eventually } from '../../../../test/support/eventually.js';
import { VirtualClock } from '../../../../test/support/virtual-clock.js';
import { admission } from '../../../../test/support/fixtures/webhooks.js';
import { Widget } from '../../../../test/support/fixtures/widgets.js';
import { assemble } from '../app/operator.js';
import { planApp } from '../app/plan.js';
import { copyJson, fromPointer, isJsonObject, sameJson, type JsonObject } from '../base/json.js';
import type { Registry } from 'prom-client';

interface Response {
  allowed: boolean;
  patch?: string;
  warnings?: string[];
  status?: { message: string; details?: { causes: object[] } };
}
type Patch = { op: string; path: string; value?: unknown }[];

const cleanups: (() => unknown)[] = [];
afterEach(async () => {
  for (const cleanup of cleanups.splice(0).reverse()) await cleanup();
});

/** An operator that is built and not started, so it has no API server. */
async function build(metadata: ModuleMetadata, webhooks?: OperatorOptions['webhooks']) {
  const logs: JsonObject[] = [];
  const stream = new Writable({ objectMode: true, write: (line: JsonObject, _, done) => done(void logs.push(line)) });
  const logger = winston.createLogger({ transports: [new winston.transports.Stream({ stream })] });
  const clock = new VirtualClock();
  const plan = planApp(moduleOf(metadata), { env: {}, webhooks });
  const { operator, runtime } = await assemble(plan, { logger }, { clock });
  cleanups.push(() => operator.stop());
  const review = (path: string, body: unknown) => runtime.reviews!.review(path, body, new AbortController().signal);
  const respond = async (path: string, body: unknown): Promise<Response> =>
    ((await review(path, body)).body as { response: Response }).response;
  return { operator, runtime, clock, logs, review, respond };
}

const widget = (spec: object = {}, metadata: object = {}): JsonObject => ({
  apiVersion: 'bench.example.com/v1',
  kind: 'Widget',
  metadata: { name: 'a', namespace: 'shop', ...metadata },
  spec,
});
const reviewOf = (object: unknown, oldObject?: unknown): JsonObject => ({
  apiVersion: 'admission.k8s.io/v1',
  kind: 'AdmissionReview',
  request: { uid: 'u', operation: oldObject ? (object ? 'UPDATE' : 'DELETE') : 'CREATE', object, oldObject },
});
const patchOf = ({ patch }: Response): Patch => (patch ? (JSON.parse(atob8(patch)) as Patch) : []);
const atob8 = (text: string): string => Buffer.from(text, 'base64').toString();

describe('a mutator', () => {
  it('sends what it changed, without the defaults of the schema or what is undefined', async () => {
    const mutate = ({ metadata, spec }: { metadata: JsonObject; spec: JsonObject }): void => {
      Object.assign(metadata.labels!, { 'example.com/a~b': 'c' });
      Object.assign(spec, { text: undefined, even: undefined, names: [...(spec.names as string[]), 'z'] });
    };
    const { respond } = await build({ webhooks: [admission({}, { mutate })] });
    const object = widget({ text: 'x', names: ['y'], unknown: 1 }, { labels: {} });
    const before = copyJson(object);
    expect(new Set(patchOf(await respond('/mutate/policy', reviewOf(object))))).toEqual(
      new Set([
        { op: 'add', path: '/metadata/labels/example.com~1a~0b', value: 'c' },
        { op: 'remove', path: '/spec/text' },
        { op: 'add', path: '/spec/names/1', value: 'z' },
      ]),
    );
    expect(object).toEqual(before);
  });

  const [a, b, c] = [{ name: 'a', image: '1' }, { name: 'b', ids: [2 ** 62] }, { name: 'c' }];
  it.each([
    ['an insertion', [a, b], [a, c, b], [{ op: 'add', path: '/1', value: c }]],
    ['a removal', [a, c, b], [a, b], [{ op: 'remove', path: '/1' }]],
    ['a change', [1, 2, 3], [1, 4, 3], [{ op: 'replace', path: '/1', value: 4 }]],
    ['a repeated argument', ['x', '-v', 'y'], ['-v', 'x', '-v', 'y'], [{ op: 'add', path: '/0', value: '-v' }]],
    [
      'an insertion before an item that changes',
      [a, b],
      [c, { ...a, image: '2' }, b],
      [
        { op: 'add', path: '/0', value: c },
        { op: 'replace', path: '/1/image', value: '2' },
      ],
    ],
  ])('leaves the other items of a list out of the patch for %s', async (_, before, after, patch) => {
    const mutate = ({ spec }: { spec: JsonObject }): void => void (spec.list = after);
    const { respond } = await build({ webhooks: [admission({}, { mutate })] });
    expect(patchOf(await respond('/mutate/policy', reviewOf(widget({ list: before }))))).toEqual(
      patch.map((operation) => ({ ...operation, path: `/spec/list${operation.path}` })),
    );
  });

  it('returns a patch that turns the received object into the mutated one, and touches nothing else', async () => {
    const key = fc.constantFrom(
      'a',
      'b',
      '',
      '0',
      '-',
      'a/b',
      '~',
      '~1',
      'é',
      'length',
      'toJSON',
      'constructor',
      '__proto__',
    );
    const { value } = fc.letrec((tie) => ({
      value: fc.oneof(
        { maxDepth: 4 },
        fc.constantFrom(null, true, false, 0, 1.5, '', 'ü'),
        fc.array(tie('value'), { maxLength: 3 }),
        fc.array(fc.tuple(key, tie('value')), { maxLength: 4 }).map((entries) => Object.fromEntries(entries)),
      ),
    }));
    const action = fc.constantFrom('set', 'delete', 'insert');
    const edits = fc.array(fc.record({ at: fc.nat(), action, key, value: fc.option(value, { nil: undefined }) }));
    const containers = (node: unknown): object[] =>
      typeof node === 'object' && node !== null ? [node, ...Object.values(node).flatMap(containers)] : [];

    let change: (spec: object) => void;
    const { respond } = await build({ webhooks: [admission({}, { mutate: ({ spec }) => change(spec) })] });
    let operations = 0;
    const property = fc.asyncProperty(value, value, edits, async (first, second, planned) => {
      const received = copyJson(widget({ first, second }));
      const mutated = copyJson(received);
      change = (spec) => {
        for (const edit of planned) {
          const all = containers(spec);
          const target = all[edit.at % all.length]!;
          const given = edit.action === 'delete' ? [] : [copyJson(edit.value)];
          if (Array.isArray(target)) target.splice(edit.at % 3, edit.action === 'insert' ? 0 : 1, ...given);
          else put(target, edit.key, given);
        }
      };
      change(mutated.spec as object);
      const wanted = copyJson(mutated);
      const patch = patchOf(await respond('/mutate/policy', reviewOf(received)));
      operations += patch.length;
      const current = copyJson(received);
      for (const operation of patch) {
        const { op, path, value: is } = operation;
        const segments = fromPointer(path);
        const [parent, was] = [segments.slice(0, -1), segments].map((at) => at.reduce<unknown>(child, current));
        applyTo(current, operation);
        if (op === 'remove' || (op === 'add' && Array.isArray(parent))) continue;
        expect(sameJson(was, is)).toBe(false);
        // Replacing a whole map or list would touch the entries that stayed.
        expect((isJsonObject(was) && isJsonObject(is)) || (Array.isArray(was) && Array.isArray(is))).toBe(false);
      }
      expect(sameJson(current, wanted)).toBe(true);
    });
    await fc.assert(property, { seed: 9, numRuns: 500 });
    expect(operations).toBeGreaterThan(500);
  });
});

const child = (parent: unknown, key: string): unknown => Object.getOwnPropertyDescriptor(parent ?? {}, key)?.value;

function put(target: object, key: string, given: unknown[]): void {
  if (given.length === 0) Reflect.deleteProperty(target, key);
  else Object.defineProperty(target, key, { value: given[0], enumerable: true, writable: true, configurable: true });
}

/** RFC 6902, strictly, and by other code than made the patch. */
function applyTo(object: JsonObject, { op, path, value }: Patch[number]): void {
  const segments = fromPointer(path);
  const key = segments.pop()!;
  const parent = segments.reduce(child, object) as object;
  const given = op === 'remove' ? [] : [value];
  expect(given).not.toContain(undefined);
  if (op !== 'add') expect(Object.hasOwn(parent, key)).toBe(true);
  if (!Array.isArray(parent)) return put(parent, key, given);
  expect(Number(key)).toBeLessThanOrEqual(parent.length);
  parent.splice(Number(key), op === 'add' ? 0 : 1, ...given);
}

describe('a validator', () => {
  it('is given parsed objects, and on a deletion the stored one', async () => {
    const seen: unknown[] = [];
    const handler = admission(
      { operations: ['UPDATE', 'DELETE'] },
      { validate: ({ spec }, { operation, previous }) => void seen.push([operation, spec, previous?.spec]) },
    );
    const { respond } = await build({ webhooks: [handler] });
    await respond('/validate/policy', reviewOf(widget({ size: 2 }), widget()));
    await respond('/validate/policy', reviewOf(null, widget({ size: 3 })));
    await respond('/validate/policy', reviewOf(widget()));
    expect(seen).toEqual([
      ['UPDATE', { size: 2 }, { size: 1 }],
      ['DELETE', { size: 3 }, { size: 3 }],
    ]);
  });

  it('denies a spec that fails its schema, unless that spec is stored already', async () => {
    const { respond } = await build({ webhooks: [admission({}, { validate() {} })] });
    const odd = widget({ even: 1, names: [7] });
    expect((await respond('/validate/policy', reviewOf(odd))).status!.details!.causes).toMatchObject([
      { field: 'spec.names[0]', message: 'Invalid input: expected string, received number' },
      { field: 'spec.even', message: 'must be even' },
    ]);
    const labelled = widget(odd.spec as object, { labels: { a: 'b' } });
    expect(await respond('/validate/policy', reviewOf(labelled, odd))).toMatchObject({ allowed: true });
  });

  it('is not asked about an update that changes only finalizers', async () => {
    const { respond } = await build({ webhooks: [admission({}, { validate: () => [{ message: 'No.' }] })] });
    const stored = widget({}, { finalizers: ['example.com/a'], managedFields: [{ manager: 'a' }] });
    const updates = [widget(), widget({ size: 2 }), widget({}, { labels: { a: 'b' } }), stored];
    const responses = await Promise.all(updates.map((one) => respond('/validate/policy', reviewOf(one, stored))));
    expect(responses.map(({ allowed }) => allowed)).toEqual([true, false, false, false]);
  });

  it.each([false, null, 'wrong', ['wrong'], { message: 'wrong' }])('fails when it returns %j', async (result) => {
    const { review, logs } = await build({ webhooks: [admission({}, { validate: () => result as never })] });
    expect(await review('/validate/policy', reviewOf(widget()))).toMatchObject({ status: 500 });
    expect(logs).toMatchObject([{ message: expect.stringContaining('must return nothing, or a list') }]);
  });

  it('shares a reconcile-scoped provider within one request, and with no other', async () => {
    @Injectable({ scope: 'reconcile' })
    class Notes {}
    class Helper {
      @Inject(Notes) notes!: Notes;
    }
    const seen: Notes[] = [];
    @Admission({ name: 'policy', resource: Widget })
    class Policy {
      @Inject(Notes) notes!: Notes;
      @Inject(Helper) helper!: Helper;
      validate(): void {
        seen.push(this.notes, this.helper.notes);
      }
    }
    const { respond } = await build({ webhooks: [Policy], providers: [Notes, Helper] });
    await Promise.all([1, 2].map(() => respond('/validate/policy', reviewOf(widget()))));
    expect(seen.map((notes) => seen.indexOf(notes))).toEqual([0, 0, 2, 2]);
  });

  it("logs what it throws, tells the client none of it, and keeps a Secret's values out of both", async () => {
    const validate = ({ data }: { data?: object }): never => {
      throw new Error(`bad\n    at ${JSON.stringify(data)}`);
    };
    const webhooks = [
      admission({ name: 'secret', resource: Secret }, { validate }),
      admission({ name: 'map', resource: ConfigMap }, { validate }),
    ];
    const { review, logs } = await build({ webhooks });
    const objectOf = (kind: string, a: string): object => ({ apiVersion: 'v1', kind, metadata: {}, data: { a } });
    const answers = [
      await review('/validate/secret', reviewOf(objectOf('Secret', 'aHVudGVy'))),
      await review('/validate/map', reviewOf(objectOf('ConfigMap', 'plain'))),
    ];
    expect(answers).toMatchObject([{ status: 500 }, { status: 500 }]);
    expect(JSON.stringify(answers)).not.toMatch(/aHVudGVy|plain/);
    expect(JSON.stringify(logs)).not.toContain('aHVudGVy');
    expect(logs).toMatchObject([
      { webhook: 'secret', stack: expect.stringContaining('admission.test.ts') },
      { webhook: 'map', message: expect.stringContaining('plain') },
    ]);
  });
});

describe('the webhook server', () => {
  const authority = createAuthority();
  const issue = async (name: string): Promise<KeyPair> => (await authority).issue({ name, ip: '127.0.0.1' });

  /** As the kubelet mounts a Secret: the files are links through `..data`, which is swapped. */
  function mount(folder: string, version: string, { cert, key }: KeyPair): void {
    mkdirSync(join(folder, version));
    writeFileSync(join(folder, version, 'tls.crt'), cert);
    writeFileSync(join(folder, version, 'tls.key'), key);
    symlinkSync(version, join(folder, '..next'));
    renameSync(join(folder, '..next'), join(folder, '..data'));
  }

  function temporaryFolder(): string {
    const folder = mkdtempSync(join(tmpdir(), 'kubewright-certs-'));
    cleanups.push(() => rmSync(folder, { recursive: true }));
    return folder;
  }

  /** Its validator hangs on a Widget whose text is 'hang', and throws on 'throw'. */
  async function serve() {
    const certDir = temporaryFolder();
    mount(certDir, '..1', await issue('first'));
    for (const name of ['tls.crt', 'tls.key']) symlinkSync(join('..data', name), join(certDir, name));
    const [signals, release] = [[] as AbortSignal[], gate()];
    const handler = admission(
      { timeout: '5s' },
      {
        async validate({ spec }, { signal }) {
          if (spec.text === 'throw') throw new Error('broken');
          if (spec.text !== 'hang') return;
          signals.push(signal);
          await release;
        },
      },
    );
    const app = await build({ webhooks: [handler] }, { certDir, port: 0, host: '127.0.0.1' });
    await app.runtime.webhooks!.listen();
    const port = app.runtime.webhooks!.server!.port!;
    const target = { host: '127.0.0.1', port, ca: (await authority).cert, agent: false };
    const open = (options: RequestOptions = {}): ClientRequest => {
      const outgoing = request({ ...target, method: 'POST', path: '/validate/policy?timeout=5s', ...options });
      cleanups.push(() => outgoing.destroy());
      return outgoing.on('error', () => undefined);
    };
    const post = (body: unknown = reviewOf(widget()), options?: RequestOptions) =>
      replyTo(open(options).end(typeof body === 'string' ? body : JSON.stringify(body)));
    const metrics = (): Promise<string> => app.operator.get<Registry>(METRICS).metrics();
    return { ...app, certDir, port, signals, release, open, post, metrics };
  }

  async function replyTo(outgoing: ClientRequest) {
    const [response] = (await once(outgoing, 'response')) as [IncomingMessage];
    const { subject } = new X509Certificate((response.socket as TLSSocket).getPeerCertificate().raw);
    return { status: response.statusCode, subject, body: (await json(response)) as { message?: string } };
  }

  const hanging = reviewOf(widget({ text: 'hang' }));

  it('gives new connections a replaced certificate, and keeps the old one while the pair is not whole', async () => {
    const { certDir, post, logs, metrics } = await serve();
    expect(await post()).toMatchObject({ status: 200, subject: 'CN=first' });
    mount(certDir, '..2', await issue('second'));
    expect(await post()).toMatchObject({ status: 200, subject: 'CN=second' });

    const third = await issue('third');
    writeFileSync(join(certDir, 'tls.crt'), third.cert);
    expect([await post(), await post()]).toMatchObject([{ subject: 'CN=second' }, { subject: 'CN=second' }]);
    expect(logs.filter(({ level }) => level === 'warn')).toMatchObject([
      { message: expect.stringContaining('tls.key is not the key of tls.crt') },
    ]);
    rmSync(join(certDir, 'tls.key'));
    expect(await post()).toMatchObject({ subject: 'CN=second' });
    writeFileSync(join(certDir, 'tls.key'), third.key);
    expect(await post()).toMatchObject({ status: 200, subject: 'CN=third' });
    expect(await metrics()).toContain('certwatcher_read_certificate_errors_total 2');
  });

  it('does not start without a certificate or a free port, and says what to set', async () => {
    const { certDir, port } = await serve();
    const start = async (webhooks: OperatorOptions['webhooks']): Promise<void> =>
      (
        await build({ webhooks: [admission({}, { validate() {} })] }, { host: '127.0.0.1', port, ...webhooks })
      ).runtime.webhooks!.listen();
    await expect(start({})).rejects.toThrow('set `webhooks.url`');
    await expect(start({ certDir: temporaryFolder() })).rejects.toThrow('Put tls.crt and tls.key there');
    await expect(start({ certDir })).rejects.toThrow('Set `webhooks.port`');
  });

  it('refuses what is no review, goes on, and counts each answer under a documented name', async () => {
    const { post, metrics } = await serve();
    const { request: asked, ...type } = reviewOf(widget());
    const malformed = [
      '{"password": hunter2',
      'null',
      type,
      { ...type, request: { ...(asked as object), operation: 'toString' } },
      { request: asked, ...type, apiVersion: 'admission.k8s.io/v1beta1' },
      reviewOf({ ...widget(), kind: 'Gadget' }),
      reviewOf({ ...widget(), metadata: 1 }),
    ];
    for (const body of malformed) {
      expect(await post(body)).toMatchObject({ status: 400, body: { message: expect.not.stringContaining('hunter') } });
    }
    expect(await post('', { path: '/mutate/policy' })).toMatchObject({ status: 404 });
    expect(await post('', { method: 'GET' })).toMatchObject({ status: 405 });
    expect(await post(reviewOf(widget({ text: 'throw' })))).toMatchObject({ status: 500 });
    expect(await post()).toMatchObject({ status: 200, body: { response: { uid: 'u', allowed: true } } });

    const text = await metrics();
    expect(text).toContain('controller_runtime_webhook_requests_total{webhook="/validate/policy",code="400"} 7');
    expect(text).toContain('controller_runtime_webhook_latency_seconds_count{webhook="/validate/policy"} 10');
    expect(text).toContain('controller_runtime_webhook_panics_total 1');
    expect(text).not.toContain('/mutate/policy');
    const docs = readFileSync('docs/operations.md', 'utf8');
    const names = text.match(/(?<=^# TYPE )(?!process_|nodejs_)\w+/gm)!;
    expect(names.filter((name) => !docs.includes(`\`${name}\``))).toEqual([]);
  });

  it('answers 413 before a body past the limit has ended, whether or not its length is announced', async () => {
    const { open } = await serve();
    const announced = open({ headers: { 'content-length': 8 * 2 ** 20 + 1 } });
    announced.flushHeaders();
    expect(await replyTo(announced)).toMatchObject({
      status: 413,
      body: { message: expect.stringContaining('8 MiB') },
    });
    const chunked = open();
    chunked.write(Buffer.alloc(8 * 2 ** 20 + 1, ' '));
    expect(await replyTo(chunked)).toMatchObject({ status: 413 });
  });

  it('cuts off a slow client and a hanging handler at the timeout, and holds up no other', async () => {
    const { open, post, clock, signals, metrics } = await serve();
    const slow = open();
    slow.write('{');
    const replies = Promise.all([replyTo(slow), post(hanging)]);
    await eventually(async () => expect(await metrics()).toContain('in_flight{webhook="/validate/policy"} 2'));
    await eventually(() => expect(signals).toHaveLength(1));
    await clock.advance(4999);
    expect(await post()).toMatchObject({ status: 200 });
    expect(signals[0]!.aborted).toBe(false);
    await clock.advance(1);
    expect(await replies).toMatchObject([{ status: 408 }, { status: 504 }]);
    expect(signals[0]!.aborted).toBe(true);
  });

  it('aborts the signal of a handler whose caller has left', async () => {
    const { open, signals } = await serve();
    const outgoing = open().end(JSON.stringify(hanging));
    await eventually(() => expect(signals).toHaveLength(1));
    outgoing.destroy();
    await eventually(() => expect(signals[0]!.aborted).toBe(true));
  });

  it('finishes a review that is under way when it stops, and then closes every connection', async () => {
    const { operator, runtime, post, port, signals, release } = await serve();
    const silent = connect(port, '127.0.0.1').on('error', () => undefined);
    const closed = new Promise((resolve) => silent.on('close', resolve));
    const reply = post(hanging);
    await eventually(() => expect(signals).toHaveLength(1));
    const stopped = operator.stop();
    await eventually(() => expect(runtime.webhooks!.server!.port).toBeUndefined());
    release.open();
    expect(await reply).toMatchObject({ status: 200 });
    await Promise.all([stopped, closed]);
  });
});
