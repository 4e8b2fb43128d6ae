import { EventEmitter } from 'node:events';
import { describe, expect, it, jest } from '@jest/globals';
import * as inversify from 'inversify';
import { Informers } from '../../api/informers.js';
import { KubeClient } from '../../api/kube-client.js';
import { SetupError } from '../../base/errors.js';
import { ConfigMap } from '../../kinds/index.js';
import { ControllerConfiguration, Dependent, Inject, Injectable, Module, Optional } from '../decorators.js';
import type { DynamicModule, ModuleMetadata, Provider, Token } from '../module.js';
import { planApp, type Wiring } from '../plan.js';
import { KUBE_CONFIG, LOGGER } from '../tokens.js';
import { buildContainer, type AppContainer } from './container.js';

function build(
  metadata: ModuleMetadata,
  { builtIns = [], ...wiring }: Wiring & { builtIns?: [Token, () => unknown][] } = {},
): Promise<AppContainer> {
  const plan = planApp({ module: class Root {}, ...metadata }, { env: {} }, { requireController: false, ...wiring });
  return buildContainer(plan, new Map(builtIns));
}

function gate(): { opened: Promise<void>; open: () => void } {
  let open = (): void => undefined;
  return { opened: new Promise<void>((resolve) => (open = resolve)), open: () => open() };
}

@Injectable()
class Dns {}

@Injectable()
class Site {
  constructor(@Inject(Dns) readonly dns: Dns) {}
}

describe('providers', () => {
  it('builds every form, under class, string and symbol tokens', async () => {
    const PORT = Symbol('PORT');
    const container = await build({
      providers: [
        { provide: 'url', useFactory: async (host: string, port: number) => `${host}:${port}`, inject: ['host', PORT] },
        { provide: 'host', useValue: 'db' },
        { provide: PORT, useFactory: async () => 5432 },
        { provide: 'site', useClass: Site },
        { provide: 'resolver', useExisting: Dns },
        Dns,
      ],
    });
    expect(container.get('url')).toBe('db:5432');
    expect(container.get<Site>('site').dns).toBeInstanceOf(Dns);
    expect(container.get('resolver')).toBe(container.get(Dns));
  });

  it.each([0, '', false, null, undefined])('keeps the value %p, and calls its factory once', async (value) => {
    const factory = jest.fn(() => value);
    const container = await build({
      providers: [
        { provide: 'a', useValue: value },
        { provide: 'b', useFactory: factory },
      ],
    });
    await container.init();
    expect([container.get('a'), container.get('b')]).toEqual([value, value]);
    expect(factory).toHaveBeenCalledTimes(1);
  });

  it('builds singletons in buildContainer, not in planApp, and anew for each container', async () => {
    let built = 0;
    const providers = [{ provide: 'n', useFactory: () => ++built }];
    const plan = planApp({ module: class {}, providers }, { env: {} }, { requireController: false });
    expect(built).toBe(0);
    const containers = [await buildContainer(plan, new Map()), await buildContainer(plan, new Map())];
    expect(built).toBe(2);
    expect(containers.map((container) => container.get('n'))).toEqual([1, 2]);
  });

  it('leaves the default of an optional parameter or property that it cannot see', async () => {
    @Module({ providers: [{ provide: 'ttl', useValue: 1 }] })
    class Private {}
    class Cache {
      @Optional() @Inject('size') size = 10;
      constructor(
        @Inject('ttl') @Optional() readonly ttl = 60,
        @Optional() @Inject(Dns) readonly dns?: Dns,
      ) {}
    }
    const container = await build({ imports: [Private], providers: [Cache, Dns] });
    expect({ ...container.get(Cache) }).toEqual({ size: 10, ttl: 60, dns: container.get(Dns) });
  });

  it("gives a subclass its parent's constructor and properties, and leaves the parent as it was", async () => {
    class Parent extends Site {
      @Inject('a') first?: string;
      @Inject('a') second?: string;
    }
    class Child extends Parent {
      @Inject('b') override second?: string = undefined;
    }
    const values = ['a', 'b'].map((name) => ({ provide: name, useValue: name }));
    const container = await build({ providers: [Child, Parent, Dns, ...values] });
    expect({ ...container.get(Child) }).toEqual({ dns: container.get(Dns), first: 'a', second: 'b' });
    expect(container.get(Parent).second).toBe('a');
  });

  it("prefers a subclass's own constructor, and does not fill that of an undecorated base class", async () => {
    class Named extends Site {
      constructor(@Inject('name') readonly name: string) {
        super(new Dns());
      }
    }
    class Bus extends EventEmitter {}
    const container = await build({ providers: [Named, Bus, { provide: 'name', useValue: 'blog' }] });
    expect(container.get(Named).name).toBe('blog');
    expect(container.get(Bus)).toBeInstanceOf(EventEmitter);
  });

  it("reads inversify's own decorators", async () => {
    @inversify.injectable()
    class Legacy {
      @inversify.inject(new inversify.LazyServiceIdentifier(() => Site)) site?: Site;
      constructor(
        @inversify.inject(Dns) readonly dns: Dns,
        @inversify.unmanaged() readonly manual: unknown,
        @inversify.inject('absent') @inversify.optional() readonly absent = 'default',
      ) {}
    }
    class Heir extends Legacy {}
    @inversify.injectable('Request')
    class PerRun {}
    const container = await build({ providers: [Heir, Dns, Site, PerRun] });
    expect({ ...container.get(Heir) }).toEqual({
      dns: container.get(Dns),
      site: container.get(Site),
      absent: 'default',
    });
    expect(container.get(PerRun)).not.toBe(container.get(PerRun));
  });

  it('injects a value or an instance that has a `then` unchanged, and calls a setter once', async () => {
    const promise = Promise.resolve(1);
    class Query {
      then() {}
    }
    class User {
      seen: unknown[] = [];
      @Inject(Query) value?: Query;
      constructor(@Inject('promise') readonly given: unknown) {}
      @Inject('promise') set promised(value: unknown) {
        this.seen.push(value);
      }
    }
    const container = await build({ providers: [User, Query, { provide: 'promise', useValue: promise }] });
    const { given, seen, value } = container.get(User);
    expect([given === promise, seen.length, seen[0] === promise]).toEqual([true, 1, true]);
    expect(value).toBeInstanceOf(Query);
  });

  it('names the class whose constructor throws, and not its consumer', async () => {
    const cause = new Error('timed out');
    class Broken {
      constructor() {
        throw new Error('no zone', { cause });
      }
    }
    await expect(build({ providers: [Site, { provide: Dns, useClass: Broken }] })).rejects.toMatchObject({
      message: 'Broken (as Dns) cannot be built: its constructor threw: no zone',
      stack: expect.stringMatching(/^Error: Broken .* no zone\n +at new Broken /),
      cause,
    });
  });

  it('names the token whose factory rejects', async () => {
    await expect(
      build({ providers: [{ provide: 'db', useFactory: () => Promise.reject('refused') }] }),
    ).rejects.toThrow("'db' cannot be built: its factory threw: refused");
  });

  it('says so when asked for a token that nothing provides', async () => {
    const container = await build({});
    expect(() => container.get(Dns)).toThrow('Nothing provides Dns.');
  });
});

describe('modules', () => {
  @Injectable()
  class Db {
    constructor(@Inject('url') readonly url: string) {}
  }
  @Module({ providers: [Db], exports: [Db] })
  class DbModule {
    static forRoot(url: string): DynamicModule {
      return { module: DbModule, providers: [{ provide: 'url', useValue: url }] };
    }
  }
  class Repo {
    constructor(@Inject(Db) readonly db: Db) {}
  }
  const configured = DbModule.forRoot('pg://a');

  it.each<[string, ModuleMetadata['imports']]>([
    ['a dynamic module, with the lists of its class', [configured]],
    ['two equal configurations', [configured, DbModule.forRoot('pg://a')]],
    ['a module re-exported by class', [{ module: class {}, imports: [configured], exports: [DbModule] }]],
    ['a module re-exported by object', [{ module: class {}, imports: [configured], exports: [configured] }]],
    ['a re-exported token', [{ module: class {}, imports: [configured], exports: [Db] }]],
    ['the plain class of a module configured elsewhere', [DbModule, { module: class {}, imports: [configured] }]],
  ])('injects from %s', async (_, imports) => {
    const container = await build({ imports, providers: [Repo] });
    expect(container.get(Repo).db.url).toBe('pg://a');
  });

  it('builds a class once, however many modules list it', async () => {
    const container = await build({
      imports: [{ module: class {}, providers: [Dns, Site] }],
      providers: [Dns, { provide: Dns, useClass: Dns }],
    });
    expect(container.get(Site).dns).toBe(container.get(Dns));
  });

  it("builds an unlisted dependent with what its controller's module sees", async () => {
    @Dependent({ name: 'html', resource: ConfigMap })
    class Html {
      constructor(@Inject(Dns) readonly dns: Dns) {}
      desired = () => null;
    }
    @ControllerConfiguration({ name: 'page', resource: ConfigMap, dependents: [Html] })
    class Page {
      reconcile = () => undefined;
    }
    const container = await build({ imports: [{ module: class {}, controllers: [Page], providers: [Dns] }] });
    expect((await container.openScope().get(Html)).dns).toBe(container.get(Dns));
  });
});

describe('hooks as instance properties', () => {
  it('refuses cleanup, triggers and shouldRetain, all in one error', async () => {
    @Dependent({ name: 'html', resource: ConfigMap })
    class Html {
      desired = () => null;
      shouldRetain = () => true;
    }
    @ControllerConfiguration({ name: 'page', resource: ConfigMap, dependents: [Html] })
    class Page {
      reconcile() {}
      cleanup = () => undefined;
      triggers = () => undefined as never;
    }
    const building = build({ controllers: [Page] });
    await expect(building).rejects.toThrow(SetupError);
    await expect(building).rejects.toThrow(
      /3 wiring faults[^]*Html has `shouldRetain`[^]*Page has `cleanup` as an instance property[^]*Declare it as a method[^]*`triggers`/,
    );
  });

  it('refuses them in the run, for a class that is built for each run', async () => {
    @Injectable({ scope: 'reconcile' })
    @ControllerConfiguration({ name: 'page', resource: ConfigMap })
    class Page {
      reconcile() {}
      cleanup = () => undefined;
    }
    const container = await build({ controllers: [Page] });
    await expect(container.openScope().get(Page)).rejects.toThrow('Page has `cleanup` as an instance property');
  });

  it('finds that a required one is not a function', async () => {
    @ControllerConfiguration({ name: 'page', resource: ConfigMap })
    class Page {
      reconcile = undefined as never;
    }
    await expect(build({ controllers: [Page] })).rejects.toThrow('Page has no `reconcile` method.');
  });
});

describe('built-in tokens', () => {
  class Reporter {
    constructor(@Inject(KUBE_CONFIG) readonly config: unknown) {}
  }

  it('calls a factory once, and only when its token is injected or got', async () => {
    const config = jest.fn(async () => 'config');
    const client = jest.fn(() => 'client');
    const container = await build(
      { imports: [{ module: class {}, providers: [{ provide: Reporter, useClass: Reporter, scope: 'reconcile' }] }] },
      {
        builtIns: [
          [KUBE_CONFIG, config],
          [KubeClient, client],
        ],
      },
    );
    expect(container.get(Reporter).config).toBe('config');
    expect(client).not.toHaveBeenCalled();
    expect([container.get(KubeClient), container.get(KubeClient)]).toEqual(['client', 'client']);
    expect([config.mock.calls.length, client.mock.calls.length]).toEqual([1, 1]);
  });

  it('gives an async one that nothing injects to resolve, and only then to get', async () => {
    const container = await build({}, { builtIns: [[KUBE_CONFIG, async () => 'config']] });
    expect(() => container.get(KUBE_CONFIG)).toThrow('KUBE_CONFIG is made asynchronously');
    expect(await container.resolve(KUBE_CONFIG)).toBe('config');
    expect(container.get(KUBE_CONFIG)).toBe('config');
  });

  it('calls an async factory again after it has failed', async () => {
    let calls = 0;
    const config = async (): Promise<string> => (++calls === 1 ? Promise.reject(new Error('not yet')) : 'config');
    const container = await build({}, { builtIns: [[KUBE_CONFIG, config]] });
    await expect(container.resolve(KUBE_CONFIG)).rejects.toThrow('not yet');
    expect(await container.resolve(KUBE_CONFIG)).toBe('config');
  });

  it("passes on a factory's SetupError unchanged", async () => {
    const error = new SetupError('No kubeconfig.');
    await expect(
      build({ providers: [Reporter] }, { builtIns: [[KUBE_CONFIG, () => Promise.reject(error)]] }),
    ).rejects.toBe(error);
  });
});

describe('overrides and the mocker', () => {
  it('replaces a provider, whose own needs then no longer count, and the last override wins', async () => {
    const overrides = ['first', 'last'].map((useValue) => ({ provide: Site, useValue }));
    expect((await build({ providers: [Site] }, { overrides })).get(Site)).toBe('last');
  });

  it('supplies a missing provider, and replaces a built-in one', async () => {
    const overrides: Provider[] = [
      { provide: Dns, useFactory: async (logger: string) => `dns with ${logger}`, inject: [LOGGER] },
      { provide: LOGGER, useValue: 'quiet' },
      { provide: Informers, useValue: 'unused' },
    ];
    const container = await build({ providers: [Site] }, { overrides });
    expect(container.get(Site).dns).toBe('dns with quiet');
  });

  it('asks the mocker once for each missing token, and does not take a proxy for a promise', async () => {
    const anything = new Proxy({}, { get: () => () => undefined });
    const asked: Token[] = [];
    const mocker = (token: Token): unknown => (asked.push(token), anything);
    const container = await build({ providers: [Site, { provide: 'other', useClass: Site }] }, { mocker });
    expect(container.get(Site).dns === anything).toBe(true);
    expect(asked).toEqual([Dns]);
  });
});

describe("the 'reconcile' scope", () => {
  class First {
    constructor(
      @Inject('tx') readonly tx: number,
      @Inject(Dns) readonly dns: Dns,
    ) {}
  }
  class Second {
    @Inject('alias') tx?: number;
  }
  const withTransaction = (useFactory: () => unknown): Promise<AppContainer> =>
    build({
      providers: [
        First,
        Second,
        Dns,
        { provide: 'alias', useExisting: 'tx' },
        { provide: 'tx', useFactory, scope: 'reconcile' },
      ],
    });

  it('shares one async value among concurrent gets of a run, and none between concurrent runs', async () => {
    const { opened, open } = gate();
    let begun = 0;
    const container = await withTransaction(async () => {
      const id = ++begun;
      await opened;
      return id;
    });
    expect(begun).toBe(0);
    const [a, b] = [container.openScope(), container.openScope()];
    const all = Promise.all([a.get(First), b.get(Second), a.get(Second), b.get(First), a.get(First)]);
    open();
    const instances = await all;
    expect(instances.map(({ tx }) => tx)).toEqual([1, 2, 1, 2, 1]);
    expect(instances[0]).toBe(instances[4]);
    expect(instances[0].dns).toBe(instances[3].dns);
  });

  it("gives a property its own run's value, after the constructor has waited for another", async () => {
    const { opened, open } = gate();
    class Late {
      @Inject('id') id?: number;
      constructor(@Inject('slow') readonly slow: unknown) {}
    }
    class Early {
      constructor(@Inject('id') readonly id: number) {}
    }
    let ids = 0;
    const container = await build({
      providers: [
        Late,
        Early,
        { provide: 'slow', useFactory: () => opened, scope: 'reconcile' },
        { provide: 'id', useFactory: () => ++ids, scope: 'reconcile' },
      ],
    });
    const [a, b] = [container.openScope(), container.openScope()];
    const late = Promise.all([a.get(Late), b.get(Late)]);
    const early = await Promise.all([b.get(Early), a.get(Early)]);
    open();
    expect((await late).map(({ id }) => id)).toEqual([early[1].id, early[0].id]);
    expect(ids).toBe(2);
  });

  it('gives a run a singleton without a promise', async () => {
    const container = await withTransaction(() => 1);
    expect(container.openScope().get(Dns)).toBe(container.get(Dns));
    expect(container.singleton(Dns)).toBe(container.get(Dns));
    expect(container.singleton(First)).toBeUndefined();
  });

  it('fails the run whose factory rejects, and not the next', async () => {
    let begun = 0;
    const container = await withTransaction(async () => (++begun === 1 ? Promise.reject(new Error('busy')) : begun));
    await expect(container.openScope().get(First)).rejects.toThrow("'tx' cannot be built: its factory threw: busy");
    expect((await container.openScope().get(First)).tx).toBe(2);
  });

  it('gives get a new instance each time, unless that takes an async factory', async () => {
    let begun = 0;
    const container = await withTransaction(() => ++begun);
    expect([container.get(First).tx, container.get(First).tx]).toEqual([1, 2]);
    const waiting = await withTransaction(() => Promise.reject(new Error('busy')));
    expect(() => waiting.get(First)).toThrow('First is made asynchronously, so `get` cannot return it.');
  });
});

describe('lifecycle hooks', () => {
  function hooked(log: string[], name: string, hooks: { init?: () => unknown; destroy?: () => unknown } = {}): object {
    return {
      onModuleInit: async () => (await hooks.init?.(), log.push(`init ${name}`)),
      onModuleDestroy: async () => (await hooks.destroy?.(), log.push(`destroy ${name}`)),
    };
  }
  const values = (...instances: object[]): ModuleMetadata => ({
    providers: instances.map((useValue, index) => ({ provide: `p${index}`, useValue })),
  });
  const fail = (): never => {
    throw new Error('boom');
  };

  it('initialises dependencies first, each instance once, and destroys in reverse', async () => {
    const log: string[] = [];
    const container = await build({
      providers: [
        { provide: 'app', useFactory: () => hooked(log, 'app'), inject: ['alias'] },
        { provide: 'alias', useExisting: 'db' },
        { provide: 'db', useValue: hooked(log, 'db') },
      ],
    });
    expect(log).toEqual([]);
    await Promise.all([container.init(), container.init()]);
    await Promise.all([container.destroy(fail), container.destroy(fail)]);
    expect(log).toEqual(['init db', 'init app', 'destroy app', 'destroy db']);
  });

  it('destroys only what was initialised', async () => {
    const log: string[] = [];
    const metadata = values(hooked(log, 'a'), hooked(log, 'b', { init: fail }), hooked(log, 'c'));
    await (await build(metadata)).destroy(fail);
    const container = await build(metadata);
    await expect(container.init()).rejects.toThrow("'p1' failed in onModuleInit: boom");
    await container.destroy(fail);
    expect(log).toEqual(['init a', 'destroy a']);
  });

  it('goes on destroying after a failure, and reports it by name', async () => {
    const log: string[] = [];
    const container = await build(values(hooked(log, 'a'), hooked(log, 'b', { destroy: fail })));
    await container.init();
    await container.destroy((error, name) => log.push(`${name}: ${(error as Error).message}`));
    expect(log.slice(2)).toEqual(["'p1': boom", 'destroy a']);
  });

  it('lets a running onModuleInit finish when destroyed meanwhile, and starts no other', async () => {
    const log: string[] = [];
    const { opened, open } = gate();
    const container = await build(values(hooked(log, 'a', { init: () => opened }), hooked(log, 'b')));
    const both = Promise.all([container.init(), container.destroy(fail)]);
    open();
    await both;
    expect(log).toEqual(['init a', 'destroy a']);
  });

  it('calls the hooks of a controller', async () => {
    @ControllerConfiguration({ name: 'page', resource: ConfigMap })
    class Page {
      ready = false;
      reconcile() {}
      onModuleInit() {
        this.ready = true;
      }
    }
    const container = await build({ controllers: [Page] });
    await container.init();
    expect(container.get(Page).ready).toBe(true);
  });
});
