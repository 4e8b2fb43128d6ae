import { once } from 'node:events';
import { createServer, type AddressInfo } from 'node:net';
import { describe, expect, it } from '@jest/globals';
import * as nest from '@nestjs/common';
import { NestFactory, REQUEST } from '@nestjs/core';
import winston from 'winston';
import { ControllerConfiguration, Inject, KubeClient, LOGGER, Optional } from 'kubewright';
import type { ModuleMetadata, Operator, OperatorOptions } from 'kubewright';
import { KubewrightModule, OPERATOR } from 'kubewright/nest';
import { onBench, openBench, type Bench } from '../../../test/support/benches/bench.js';
import { controller, gate, moduleOf } from '../../../test/support/fixtures/declare.js';
import { eventually } from '../../../test/support/eventually.js';
import { Widget } from '../../../test/support/fixtures/widgets.js';

const logger = winston.createLogger({ silent: true });
const optionsOn = (bench: Bench): OperatorOptions => ({
  kubeConfig: bench.proxy.kubeConfig,
  namespaces: [bench.namespace],
  env: {},
  logger,
});

function nestModule(metadata: nest.ModuleMetadata, ...decorators: ClassDecorator[]): nest.Type {
  class Feature {}
  for (const decorate of [nest.Module(metadata), ...decorators]) decorate(Feature);
  return Feature;
}

function exporting(...providers: nest.Provider[]): nest.Type {
  return nestModule({ providers, exports: providers });
}

function boot(imports: nest.ModuleMetadata['imports'], options: object = {}): Promise<nest.INestApplicationContext> {
  return NestFactory.createApplicationContext(nestModule({ imports }), {
    logger: false,
    abortOnError: false,
    ...options,
  });
}

/** An operator that is never started, so it needs no server. */
function unstarted(
  metadata: ModuleMetadata,
  given: Partial<Parameters<typeof KubewrightModule.forRoot>[0]>,
): nest.DynamicModule {
  const module = moduleOf({ controllers: [controller({})], ...metadata });
  return KubewrightModule.forRoot({ module, autoStart: false, options: { env: {}, logger }, ...given });
}

/** An object with all of Nest's hooks, which notes each call. */
function hooked(name: string, calls: string[]): object {
  const hooks = ['onModuleInit', 'onApplicationBootstrap', 'onModuleDestroy', 'onApplicationShutdown'];
  return Object.fromEntries(hooks.map((hook) => [hook, () => void calls.push(`${name}.${hook}`)]));
}

async function listenOn(port: number): Promise<number> {
  const server = createServer().listen(port, '127.0.0.1');
  await once(server, 'listening');
  const taken = (server.address() as AddressInfo).port;
  await once(server.close(), 'close');
  return taken;
}

@nest.Injectable()
class Dns {
  readonly names: string[] = [];
}

@ControllerConfiguration({ name: 'dns', resource: Widget })
class DnsController {
  constructor(@Inject(Dns) readonly dns: Dns) {}

  reconcile(widget: Widget): void {
    this.dns.names.push(widget.metadata.name);
  }
}

describe("Nest's providers in an operator", () => {
  it(
    'reconciles with a Nest singleton in a module that does not import it, and exports the operator and its client',
    onBench(async (bench) => {
      @nest.Injectable()
      class Admin {
        constructor(
          @nest.Inject(OPERATOR) readonly operator: Operator,
          @nest.Inject(KubeClient) readonly client: KubeClient,
        ) {}
      }
      const module = moduleOf({ imports: [moduleOf({ controllers: [DnsController] })] });
      const hosted = KubewrightModule.forRoot({
        module,
        imports: [exporting(Dns)],
        provide: [Dns],
        options: optionsOn(bench),
      });
      const app = await boot([nestModule({ imports: [hosted], providers: [Admin] })]);
      const { operator, client } = app.get(Admin);
      try {
        expect(operator.health().ready).toBe(true);
        expect(client).toBe(operator.get(KubeClient));
        await client.create(Widget, { metadata: { name: 'a', namespace: bench.namespace }, spec: {} });
        await bench.ready('a');
        expect(app.get(Dns).names).toContain('a');
      } finally {
        await app.close();
      }
      expect(operator.health().live).toBe(false);
    }),
  );

  it('lets them win over a Kubewright provider, which is then neither checked nor built', async () => {
    const own = { provide: Dns, inject: ['missing'], useFactory: () => Promise.reject(new Error('built')) };
    const metadata = { imports: [moduleOf({ providers: [own] })], controllers: [DnsController], exports: [Dns] };
    const app = await boot([unstarted(metadata, { imports: [exporting(Dns)], provide: [Dns] })]);
    expect(app.get<Operator>(OPERATOR).get(DnsController).dns).toBe(app.get(Dns));
  });

  it('takes strings, symbols, falsy values, transient providers and what a global module exports', async () => {
    const ZERO = Symbol('ZERO');
    class Reader {
      constructor(
        @Inject('url') readonly url: string,
        @Optional() @Inject(ZERO) readonly zero: number,
        @Inject(Dns) readonly dns: Dns,
      ) {}
    }
    const global = nestModule({ providers: [{ provide: 'url', useValue: 'db' }], exports: ['url'] }, nest.Global());
    const imports = [
      exporting({ provide: ZERO, useValue: 0 }, { provide: Dns, useClass: Dns, scope: nest.Scope.TRANSIENT }),
    ];
    const app = await boot([global, unstarted({ providers: [Reader] }, { imports, provide: ['url', ZERO, Dns] })]);
    expect({ ...app.get<Operator>(OPERATOR).get(Reader) }).toEqual({ url: 'db', zero: 0, dns: expect.any(Dns) });
  });

  it(
    "makes the options from Nest's providers with forRootAsync, without lending those",
    onBench(async (bench) => {
      const settings = exporting({ provide: 'bench', useFactory: async () => bench }, Dns);
      const app = await boot([
        KubewrightModule.forRootAsync({
          module: moduleOf({ controllers: [DnsController] }),
          imports: [settings],
          provide: [Dns],
          inject: ['bench'],
          useFactory: async (given: Bench) => optionsOn(given),
        }),
      ]);
      try {
        await bench.create('a');
        await bench.ready('a');
        expect(app.get(Dns).names).toContain('a');
        expect(() => app.get<Operator>(OPERATOR).get('bench')).toThrow("Nothing provides 'bench'");
      } finally {
        await app.close();
      }
    }),
  );
});

describe('wiring faults', () => {
  const perRequest = { provide: 'session', useFactory: () => ({}), scope: nest.Scope.REQUEST };
  const indirect = { provide: 'audit', inject: ['user'], useFactory: () => ({}) };
  const user = { provide: 'user', inject: [REQUEST], useFactory: () => ({}) };

  it('names each provider that is request-scoped, by itself or through another', async () => {
    const imports = [exporting(perRequest, indirect, user, Dns)];
    const error = await boot([unstarted({}, { imports, provide: ['session', Dns, 'audit'] })]).catch(String);
    expect(error).toMatch(/2 wiring faults.*'session' in `provide` is request-scoped.*'audit' in `provide`/s);
  });

  it('refuses a request-scoped provider in `inject`', async () => {
    const module = moduleOf({ controllers: [controller({})] });
    const given = { module, imports: [exporting(perRequest)], inject: ['session'], useFactory: () => ({}) };
    await expect(boot([KubewrightModule.forRootAsync(given)])).rejects.toThrow(
      "'session' in `inject` is request-scoped",
    );
  });

  it('is not misled by a request-scoped provider of the same token elsewhere', async () => {
    const hosted = unstarted({}, { imports: [exporting({ provide: 'session', useValue: 1 })], provide: ['session'] });
    const app = await boot([exporting(perRequest), hosted, exporting(perRequest)]);
    expect(app.get<Operator>(OPERATOR).get('session')).toBe(1);
  });

  it('names a token that no import exports', async () => {
    const hosted = unstarted({ providers: [Dns] }, { imports: [nestModule({ providers: [Dns] })], provide: [Dns] });
    await expect(boot([hosted])).rejects.toThrow('Dns in `provide`, which a module in `imports` must export');
  });

  it('suggests `provide` for a token that nothing provides', async () => {
    const hosted = unstarted({ controllers: [DnsController] }, { imports: [exporting(Dns)] });
    await expect(boot([hosted])).rejects.toThrow(/nothing provides Dns.*or Dns to `provide` of KubewrightModule/s);
  });

  it('refuses a provider that the operator needs and that needs the operator', async () => {
    const circular = exporting({ provide: 'admin', inject: [KubeClient], useFactory: () => ({}) });
    const hosted = unstarted({}, { imports: [circular], provide: ['admin'] });
    await expect(boot([nestModule({ imports: [hosted], exports: [hosted] }, nest.Global())])).rejects.toThrow(
      /circular/,
    );
  });

  it('refuses a factory that returns no options', async () => {
    const given = { module: moduleOf({ controllers: [controller({})] }), useFactory: () => undefined as never };
    await expect(boot([KubewrightModule.forRootAsync(given)])).rejects.toThrow(
      'OperatorOptions: the options are undefined',
    );
  });

  it.each<[object, RegExp]>([
    [{ provide: [undefined] }, /`provide\[0\]` is undefined.*import each other/s],
    [{ provide: [{ provide: Dns, useValue: 1 }] }, /`provide\[0\]` is an object.*Use a class/s],
    [{ provide: [LOGGER] }, /LOGGER.*built in/s],
    [{ provide: [Dns, OPERATOR] }, /`provide\[1\]` is OPERATOR/],
    [{ providers: [Dns] }, /Did you mean `provide`/],
    [{ autoStart: 'no' }, /autoStart/],
    [{ module: undefined }, /`module`/],
  ])('refuses the options %p', (given, message) => {
    expect(() => unstarted({}, given)).toThrow(message);
  });
});

describe('the life of an operator in a Nest app', () => {
  it(
    "starts after Nest's providers and ends its last run before they close, and Nest alone calls their hooks",
    onBench(async (bench) => {
      const calls: string[] = [];
      const finish = gate();
      const slow = controller({}, { reconcile: () => (calls.push('run'), finish.then(() => void calls.push('ran'))) });
      const pool = hooked('pool', calls);
      const providers = [
        { provide: 'same', useValue: pool },
        { provide: 'alias', useExisting: 'bus' },
        { provide: 'own', useValue: hooked('own', calls) },
      ];
      const database = exporting({ provide: 'pool', useValue: pool });
      const bus = nestModule(
        { providers: [{ provide: 'bus', useValue: hooked('bus', calls) }], exports: ['bus'] },
        nest.Global(),
      );
      const hosted = KubewrightModule.forRoot({
        module: moduleOf({ controllers: [slow], providers }),
        imports: [database],
        provide: ['pool', 'bus'],
        options: optionsOn(bench),
      });
      // The root imports the database too, and the operator lies deeper, inside a global module.
      const app = await boot([
        database,
        nestModule({ imports: [nestModule({ imports: [hosted] })] }, nest.Global()),
        bus,
      ]);
      await bench.create('a');
      await eventually(() => expect(calls).toContain('run'));
      const closed = app.close();
      await eventually(() =>
        expect(app.get<Operator>(OPERATOR).health().problems).toEqual(['The operator is stopping.']),
      );
      finish.open();
      await closed;

      expect(calls).toEqual([
        ...['bus.onModuleInit', 'pool.onModuleInit', 'bus.onApplicationBootstrap', 'pool.onApplicationBootstrap'],
        ...['own.onModuleInit', 'run', 'ran', 'own.onModuleDestroy'],
        ...['pool.onModuleDestroy', 'bus.onModuleDestroy', 'pool.onApplicationShutdown', 'bus.onApplicationShutdown'],
      ]);
    }),
  );

  it(
    'sends nothing with autoStart false until it is started, and still stops with the app',
    onBench(async (bench) => {
      const app = await boot([unstarted({}, { options: optionsOn(bench) })]);
      const operator = app.get<Operator>(OPERATOR);
      try {
        await bench.create('a');
        expect(bench.proxy.requests).toEqual([]);
        await operator.start();
        await bench.ready('a');
      } finally {
        await app.close();
      }
      expect(operator.health().live).toBe(false);
    }),
  );

  it.each(['reference', 'deep-hash'])('runs two operators side by side, with module ids by %s', (algorithm) =>
    onBench(async (bench) => {
      const other = await openBench();
      const module = moduleOf({ controllers: [DnsController] });
      const dns = exporting(Dns);
      const features = [bench, other].map((one) =>
        nestModule({
          imports: [KubewrightModule.forRoot({ module, imports: [dns], provide: [Dns], options: optionsOn(one) })],
          providers: [{ provide: one.namespace, useExisting: OPERATOR }],
        }),
      );
      const app = await boot(features, { moduleIdGeneratorAlgorithm: algorithm });
      try {
        await Promise.all([bench.create('a'), other.create('b')]);
        await Promise.all([bench.ready('a'), other.ready('b')]);
        expect(new Set(app.get(Dns).names)).toEqual(new Set(['a', 'b']));

        await app.get<Operator>(bench.namespace).stop();
        expect(app.get<Operator>(other.namespace).health().ready).toBe(true);
      } finally {
        await app.close();
        await other.close();
      }
    })(),
  );

  it(
    'leaves no port, watch or provider open when one of two operators fails to start',
    onBench(async (bench) => {
      const calls: string[] = [];
      const port = await listenOn(0);
      const failing = {
        provide: 'failing',
        useValue: { onModuleInit: () => Promise.reject(new Error('no database')) },
      };
      const operator = (name: string, more: ModuleMetadata['providers'] = [], http?: OperatorOptions['http']) =>
        unstarted(
          { providers: [{ provide: name, useValue: hooked(name, calls) }, ...more] },
          { autoStart: true, options: { ...optionsOn(bench), http } },
        );

      const started = boot([operator('first', [], { port, host: '127.0.0.1' }), operator('second', [failing])]);

      await expect(started).rejects.toThrow(/'failing' failed in onModuleInit.*no database/s);
      expect(calls).toEqual([
        'first.onModuleInit',
        'second.onModuleInit',
        'second.onModuleDestroy',
        'first.onModuleDestroy',
      ]);
      expect(await listenOn(port)).toBe(port);
      expect(bench.proxy.matching({ watch: true })).not.toEqual([]);
      await eventually(() => expect(bench.proxy.openWatches()).toHaveLength(0));
    }),
  );
});
