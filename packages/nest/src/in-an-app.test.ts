import { once } from 'node:events';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, it, jest } from '@jest/globals';
import * as nest from '@nestjs/common';
import { Test } from '@nestjs/testing';
import { CachedReader, Inject, KubeClient, LOGGER, UNFENCED_CLIENT, logTo } from 'kubewright';
import type { LoggedLine, Operator } from 'kubewright';
import { KubewrightModule, OPERATOR } from 'kubewright/nest';
import * as testing from 'kubewright/testing';
import { controller, moduleOf } from '../../../test/support/fixtures/declare.js';
import { eventually } from '../../../test/support/eventually.js';
import { Gadget, Widget } from '../../../test/support/fixtures/widgets.js';

// KUBECONFIG leads to this server, which stands for a developer's own cluster, and refuses every request.
let status: number;
let requests: number;
const server = createServer((_, response) => (requests++, response.writeHead(status).end()));
const original = process.env.KUBECONFIG;
let folder: string;
let url: string;

beforeAll(async () => {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  folder = await mkdtemp(join(tmpdir(), 'kubewright-ambient-'));
  const kubeconfig = {
    'current-context': 'live',
    contexts: [{ name: 'live', context: { cluster: 'live' } }],
    clusters: [{ name: 'live', cluster: { server: url } }],
  };
  await writeFile((process.env.KUBECONFIG = join(folder, 'config')), JSON.stringify(kubeconfig));
});

afterAll(async () => {
  if (original === undefined) delete process.env.KUBECONFIG;
  else process.env.KUBECONFIG = original;
  server.close();
  await rm(folder, { recursive: true });
});

let apps: nest.INestApplicationContext[];
let printed: { text: string; requests: number }[];
let lines: LoggedLine[];
const logger = logTo((line) => lines.push(line));

beforeEach(() => {
  [status, requests, apps, printed, lines] = [503, 0, [], [], []];
  jest.spyOn(process.stderr, 'write').mockImplementation((text) => printed.push({ text: String(text), requests }) > 0);
});

afterEach(async () => {
  await Promise.allSettled(apps.map((app) => app.close()));
  jest.restoreAllMocks();
});

function hosted(given: Partial<Parameters<typeof KubewrightModule.forRoot>[0]> = {}): nest.DynamicModule {
  return KubewrightModule.forRoot({ module: moduleOf({ controllers: [controller()] }), options: { logger }, ...given });
}

function feature(metadata: nest.ModuleMetadata): nest.DynamicModule {
  return { module: class Feature {}, ...metadata };
}

const builderOf = (...imports: nest.DynamicModule[]) => Test.createTestingModule({ imports });

async function compile(builder: ReturnType<typeof builderOf>): Promise<nest.INestApplicationContext> {
  apps.push(await builder.compile());
  return apps.at(-1)!;
}

describe("Nest's stock e2e test", () => {
  it('is warned once, before the first request, of the cluster that it falls back on', async () => {
    const app = await compile(builderOf(hosted()));
    expect(printed).toEqual([]);
    await expect(app.init()).rejects.toThrow('503');
    expect(printed).toEqual([
      { text: expect.stringContaining(`fell back on ${url}, from context "live"`), requests: 0 },
    ]);
    expect(printed[0]!.text).toMatch(/REAL cluster.*overrideOperator/s);
  });
});

describe('overrideOperator', () => {
  it("runs the operator in memory with Nest's mocks, and sends nothing to the ambient cluster", async () => {
    class Names {
      @Inject('zone') zone!: string;
    }
    const module = moduleOf({ controllers: [controller()], providers: [Names] });
    const zones = feature({ providers: [{ provide: 'zone', useValue: 'real' }], exports: ['zone'] });
    const options = { leaderElection: { name: 'lease' }, installCrds: true };
    const builder = builderOf(hosted({ module, imports: [zones], provide: ['zone'], options }));
    const operator = testing.overrideOperator(builder.overrideProvider('zone').useValue('mock'));
    const app = await (await compile(builder)).init();

    const create = jest.spyOn(app.get<KubeClient>(UNFENCED_CLIENT), 'create');
    await app.get<KubeClient>(UNFENCED_CLIENT).create(Widget, { metadata: { name: 'a' }, spec: {} });
    await operator.cluster.settle();
    expect(await app.get(CachedReader).list(Widget)).toMatchObject([{ status: { conditions: [{ status: 'True' }] } }]);
    expect([operator.get(Names).zone, create.mock.calls.length, requests, printed]).toEqual(['mock', 1, 0, []]);

    await app.close();
    expect(app.get<Operator>(OPERATOR).health().live).toBe(false);
  });

  it('gives each of two operators a cluster and overrides of its own', async () => {
    const providers = [{ provide: 'zone', useValue: 'real' }];
    const first = moduleOf({ controllers: [controller()], providers });
    const second = moduleOf({ controllers: [controller<Gadget>({ resource: Gadget })], providers });
    const builder = builderOf(...[first, second].map((module) => feature({ imports: [hosted({ module })] })));
    const operators = testing.overrideOperator(builder);
    operators.of(second).overrideProvider('zone').useValue('mock');
    await (await compile(builder)).init();

    expect([first, second].map((module) => operators.of(module).get('zone'))).toEqual(['real', 'mock']);
    expect(operators.of(first).cluster).not.toBe(operators.of(second).cluster);
    expect(() => operators.cluster).toThrow(/has 2 operators.*of\(module\)/);
    expect(requests).toBe(0);
  });

  it('says what is missing or comes too late', async () => {
    const builder = builderOf(hosted({ autoStart: false }));
    const operator = testing.overrideOperator(builder);
    expect(() => operator.cluster).toThrow("The app has no operators. Await Nest's compile()");
    const app = await (await compile(builder)).init();
    expect(() => operator.cluster).toThrow('The operator has not started.');
    expect(() => operator.overrideProvider('zone').useValue(1)).toThrow("Make it before Nest's compile()");
    expect(() => testing.overrideOperator(app as never)).toThrow('before its compile()');
    expect(() => testing.overrideOperator(testing.Test.createTestingModule({}))).toThrow("of '@nestjs/testing'");

    await app.get<Operator>(OPERATOR).start();
    expect(await operator.cluster.list(Widget)).toEqual([]);
  });
});

describe('isGlobal', () => {
  it('serves a module with no import, and still stops the operator before what it borrows', async () => {
    const calls: string[] = [];
    const closing = (name: string) => ({ provide: name, useValue: { onModuleDestroy: () => void calls.push(name) } });
    const builder = builderOf(
      feature({ providers: [{ provide: 'reader', useExisting: CachedReader }] }),
      hosted({
        module: moduleOf({ controllers: [controller()], providers: [closing('own')] }),
        imports: [feature({ providers: [closing('pool')], exports: ['pool'] })],
        provide: ['pool'],
        isGlobal: true,
      }),
    );
    testing.overrideOperator(builder);
    const app = await (await compile(builder)).init();
    expect(await app.get<CachedReader>('reader').list(Widget)).toEqual([]);
    await app.close();
    expect(calls).toEqual(['own', 'pool']);
  });

  it('is refused on two operators', async () => {
    const app = await compile(builderOf(hosted({ isGlobal: true }), hosted({ isGlobal: true })));
    await expect(app.init()).rejects.toThrow('two operators have `isGlobal`');
  });
});

describe('retryStart', () => {
  async function waiting(): Promise<Operator> {
    const app = await (await compile(builderOf(hosted({ retryStart: true })))).init();
    return app.get<Operator>(OPERATOR);
  }

  it('lets the app come up unready, keeps trying, logs the cause once, and ends with the app', async () => {
    const operator = await waiting();
    const problems = expect.arrayContaining([expect.stringMatching(/waiting for the API server.*503/)]);
    expect(operator.health()).toEqual({ live: true, ready: false, leading: false, problems });
    await eventually(() => expect(requests).toBeGreaterThan(2));
    await apps[0]!.close();
    const aboutStart = lines.filter(({ message }) => message.includes('start'));
    expect(aboutStart).toMatchObject([
      { level: 'warn', message: expect.stringContaining('waiting for the API server') },
    ]);
    expect(operator.health().live).toBe(false);
  });

  it('still fails the boot on a fault that waiting cannot mend', async () => {
    status = 401;
    await expect(waiting()).rejects.toThrow('401');
  });

  it('logs such a fault if it comes later, and is then no longer live', async () => {
    const operator = await waiting();
    status = 401;
    await eventually(() =>
      expect(lines.at(-1)).toMatchObject({ level: 'error', message: expect.stringMatching(/failed to start.*401/) }),
    );
    expect(operator.health().live).toBe(false);
  });
});

describe('useNestLogger', () => {
  it("gives Nest's logger each line from info upwards, with its fields and its stack", async () => {
    const calls: unknown[][] = [];
    const note =
      (level: string) =>
      (...args: unknown[]) =>
        calls.push([level, ...args]);
    const theirs = { log: note('log'), warn: note('warn'), error: note('error'), debug: note('debug') };
    const builder = builderOf(hosted({ useNestLogger: true, options: { env: {} } })).setLogger(theirs);
    const ours = (await compile(builder)).get<Operator>(OPERATOR).get(LOGGER).child({ object: 'a b' });
    calls.length = 0;
    ours.debug('Hidden.').info('Ran.').error('Failed.', { stack: 'Error: Failed.\n    at here' });
    expect(calls).toEqual([
      ['log', 'Ran. object="a b"', 'Kubewright'],
      ['error', 'Failed. object="a b"', 'Error: Failed.\n    at here', 'Kubewright'],
    ]);
  });

  it('is refused beside a logger', async () => {
    await expect(compile(builderOf(hosted({ useNestLogger: true })))).rejects.toThrow(/`useNestLogger`.*`logger`/);
  });
});
