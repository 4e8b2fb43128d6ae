import { AsyncLocalStorage } from 'node:async_hooks';
import { afterEach, describe, expect, it } from '@jest/globals';
import * as nest from '@nestjs/common';
import { EMPTY, NEVER, Subject, catchError, lastValueFrom, map, of, retry, tap, throwError, timeout } from 'rxjs';
import { mergeMap, raceWith, type Observable } from 'rxjs';
import { ControllerConfiguration, Finalizer, Inject, Injectable, TerminalError, UseInterceptors } from 'kubewright';
import type { CallHandler, Context, Interceptor, ModuleMetadata, Reconciler } from 'kubewright';
import { Test, type TestCluster, type TestingModule, type TestingModuleBuilder } from 'kubewright/testing';
import { controller, finalizer, gate, moduleOf } from '../../../../../test/support/fixtures/declare.js';
import { eventually } from '../../../../../test/support/eventually.js';
import { Widget } from '../../../../../test/support/fixtures/widgets.js';
import type { Class } from '../../api/class.js';
import { planApp } from '../../app/plan.js';

let module: TestingModule | undefined;
let cluster: TestCluster;
afterEach(() => module?.close());

function interceptor(intercept: Interceptor['intercept']): Class<Interceptor> {
  return class Around {
    intercept = intercept;
  };
}

/** Notes its way in and its way out. */
function noting(name: string, calls: string[]): Class<Interceptor> {
  return interceptor(({ method }, next) => {
    calls.push(`${name} ${method}`);
    return next.handle().pipe(tap(() => calls.push(`/${name}`)));
  });
}

async function start(builder: TestingModuleBuilder): Promise<void> {
  module = await builder.compile();
  cluster = await module.start({ settleTimeout: '30s' });
  await cluster.apply(Widget, { metadata: { name: 'a' }, spec: {} });
}

async function run(metadata: ModuleMetadata): Promise<void> {
  await start(Test.createTestingModule(metadata));
  await cluster.settle();
}

function around(methods: Partial<Reconciler<Widget>>, ...intercepts: Interceptor['intercept'][]): ModuleMetadata {
  return { controllers: [controller({}, methods)], interceptors: intercepts.map(interceptor) };
}

async function remove(): Promise<void> {
  await cluster.delete(Widget, 'a');
  await cluster.settle();
}

const conditions = async () => (await cluster.get(Widget, 'a'))?.status?.conditions;
const ready = async () => (await conditions())?.find(({ type }) => type === 'Ready');
const errors = () => module!.logs.filter(({ level }) => level === 'error').map(({ message }) => message);

describe('the order of interceptors', () => {
  it("is Nest's: the root module's, its imports', the parent class's, the class's and the method's", async () => {
    const calls: string[] = [];
    const [root, imported, parent, first, second, method] = ['root', 'import', 'parent', '1', '2', 'method'].map(
      (name) => noting(name, calls),
    );
    @UseInterceptors(parent!)
    class Base {
      @UseInterceptors(noting('overridden', calls))
      cleanup(): void {}
    }
    @ControllerConfiguration({ name: 'widget', resource: Widget })
    @UseInterceptors(first!, second!)
    class Widgets extends Base {
      @UseInterceptors(method!)
      reconcile(): void {
        calls.push('reconcile()');
      }

      override cleanup(): void {
        calls.push('cleanup()');
      }
    }
    const imports = [moduleOf({ controllers: [Widgets] }), moduleOf({ interceptors: [imported!, root!] })];
    await run({ imports, interceptors: [root!] });
    expect(calls.splice(0)).toEqual([
      ...['root', 'import', 'parent', '1', '2', 'method'].map((name) => `${name} reconcile`),
      ...['reconcile()', '/method', '/2', '/1', '/parent', '/import', '/root'],
    ]);

    await remove();
    expect(calls).toEqual([
      ...['root', 'import', 'parent', '1', '2'].map((name) => `${name} cleanup`),
      ...['cleanup()', '/2', '/1', '/parent', '/import', '/root'],
    ]);
  });

  it('reaches a finalizer, and no `cleanup` that a controller lacks', async () => {
    const calls: string[] = [];
    @Finalizer({ name: 'example.com/backup', resource: Widget })
    class Backup {
      @UseInterceptors(noting('own', calls))
      finalize = (): void => void calls.push('finalize()');
    }
    const named = interceptor((call, next) => (calls.push(`${call.controller} ${call.method}`), next.handle()));
    await run({ controllers: [controller()], finalizers: [Backup], interceptors: [named] });
    await remove();
    expect(calls).toEqual(['widget reconcile', 'example.com/backup finalize', 'own finalize', 'finalize()', '/own']);
  });
});

describe('an interceptor', () => {
  const synced = { type: 'Synced', status: true, reason: 'Intercepted' };

  it("is given the method's own arguments, and can change its result", async () => {
    const seen: unknown[] = [];
    await run(
      around({ reconcile: (...args) => (seen.push(...args), { requeueAfter: '1m' }) }, ({ entity, ctx }, next) => {
        seen.push(entity, ctx);
        return next.handle().pipe(map((result) => ({ ...(result as object), conditions: [synced] })));
      }),
    );
    expect([seen[0] === seen[2], seen[1] === seen[3]]).toEqual([true, true]);
    expect(await conditions()).toContainEqual(expect.objectContaining({ reason: 'Intercepted' }));
    await cluster.clock.advance('1m');
    expect(seen).toHaveLength(8);
  });

  it('can map an error, so that it is not retried', async () => {
    const toTerminal = catchError((error: Error) =>
      throwError(() => new TerminalError(error.message, { reason: 'No' })),
    );
    await run(
      around({ reconcile: () => Promise.reject(new Error('Denied.')) }, (_, next) => next.handle().pipe(toTerminal)),
    );
    await cluster.clock.advance('1m');
    expect(await ready()).toMatchObject({ status: 'False', reason: 'No' });
    expect(errors()).toEqual(['Denied.']);
  });

  it('can call again after an error that is thrown synchronously', async () => {
    let calls = 0;
    const reconcile = (): void => {
      if (++calls < 3) throw new Error('Not yet.');
    };
    await run(around({ reconcile }, async (_, next) => next.handle().pipe(retry(2))));
    expect([calls, errors(), (await ready())?.status]).toEqual([3, [], 'True']);
  });

  it('can put off a cleanup, and the object stays meanwhile', async () => {
    let [frozen, cleanups] = [true, 0];
    await run(
      around({ cleanup: () => void cleanups++ }, ({ method }, next) =>
        method === 'cleanup' && frozen ? of({ requeueAfter: '1m' }) : next.handle(),
      ),
    );
    await remove();
    expect([cleanups, await cluster.get(Widget, 'a')]).toEqual([0, expect.anything()]);
    frozen = false;
    await cluster.clock.advance('1m');
    expect([cleanups, await cluster.get(Widget, 'a')]).toEqual([1, undefined]);
  });

  it.each<[string, () => unknown, RegExp]>([
    ['completes without a value', () => EMPTY, /interceptors of cleanup\(\) \(Around\) completed without a value/],
    ['returns nothing', () => undefined, /Around.intercept\(\) returned no Observable/],
    ['resolves to a plain result', async () => ({}), /Around.intercept\(\) returned no Observable/],
    ['rejects', () => Promise.reject(new Error('Broken.')), /Broken/],
  ])('fails a cleanup, which keeps the object, when it %s', async (_, returned, message) => {
    await run(
      around({ cleanup: () => undefined }, ({ method }, next) =>
        method === 'cleanup' ? (returned() as never) : next.handle(),
      ),
    );
    await remove();
    expect([errors(), await cluster.get(Widget, 'a')]).toEqual([[expect.stringMatching(message)], expect.anything()]);
  });

  it('hands an AsyncLocalStorage store to the method', async () => {
    const storage = new AsyncLocalStorage<string>();
    const seen: unknown[] = [];
    await run(
      around(
        { reconcile: () => void seen.push(storage.getStore()) },
        (_, next) => storage.run('transaction', () => next.handle()),
        async (_, next) => next.handle(),
      ),
    );
    expect(seen).toEqual(['transaction']);
  });

  it('cannot call the method once the call has ended', async () => {
    let [kept, calls] = [undefined as CallHandler | undefined, 0];
    await run(around({ reconcile: () => void calls++ }, (_, next) => ((kept = next), of(undefined))));
    await expect(lastValueFrom(kept!.handle())).rejects.toThrow('after the call had ended');
    expect(calls).toBe(0);
  });

  it("shares the run's scope with the controller, and can be overridden", async () => {
    const seen: unknown[] = [];
    @Injectable({ scope: 'reconcile' })
    class Transaction {}
    class Opens implements Interceptor {
      constructor(@Inject(Transaction) private readonly transaction: Transaction) {}

      intercept(_: unknown, next: CallHandler): Observable<unknown> {
        seen.push(this.transaction);
        return next.handle();
      }
    }
    const Refuses = interceptor(() => throwError(() => new Error('Refused.')));
    @ControllerConfiguration({ name: 'widget', resource: Widget })
    @UseInterceptors(Opens, Refuses)
    class Widgets {
      constructor(@Inject(Transaction) private readonly transaction: Transaction) {}

      reconcile(): void {
        seen.push(this.transaction);
      }
    }
    await start(
      Test.createTestingModule({ controllers: [Widgets], providers: [Transaction] })
        .overrideInterceptor(Refuses)
        .useValue({ intercept: (_, next) => next.handle() }),
    );
    await cluster.settle();
    expect([seen.length, new Set(seen).size, errors()]).toEqual([2, 1, []]);
  });
});

describe('a call that is cut short', () => {
  /** Its first call returns only when `finish` opens, whatever its signal says. */
  function hanging() {
    const state = { finish: gate(), signals: [] as AbortSignal[] };
    const reconcile = (_: Widget, ctx: Context<Widget>) =>
      state.signals.push(ctx.signal) === 1 ? state.finish : undefined;
    return { ...state, reconcile };
  }

  it('passes a timeout through every interceptor, inner first, and none can retry or swallow it', async () => {
    const { reconcile, signals, finish } = hanging();
    const seen: string[] = [];
    const note = (name: string) => tap({ error: (error: Error) => seen.push(`${name}: ${error.message}`) });
    const interceptors = [
      interceptor((_, next) => next.handle().pipe(note('outer'))),
      interceptor((_, next) =>
        next.handle().pipe(
          note('middle'),
          catchError(() => of(undefined)),
        ),
      ),
      interceptor((_, next) => next.handle().pipe(note('inner'), retry())),
    ];
    module = await Test.createTestingModule({
      controllers: [controller({ timeout: '5s' }, { reconcile })],
      interceptors,
    }).compile();
    cluster = await module.start({ settleTimeout: '500ms' });
    await cluster.apply(Widget, { metadata: { name: 'a' }, spec: {} });
    await eventually(() => expect(signals).toHaveLength(1));
    await cluster.clock.advance('5s').catch(() => undefined);

    expect(seen).toEqual(['inner', 'middle', 'outer'].map((name) => `${name}: The run timed out after 5 s.`));
    expect([signals.length, errors()]).toEqual([1, ['The run timed out after 5 s.']]);
    finish.open();
  });

  it("fails at once on RxJS's timeout, aborts the signal, and starts no run until the method has returned", async () => {
    const { reconcile, signals, finish } = hanging();
    await start(
      Test.createTestingModule(
        around({ reconcile }, (_, next) => next.handle().pipe(timeout(signals.length ? 30_000 : 1))),
      ),
    );
    await eventually(async () =>
      expect(await ready()).toMatchObject({ status: 'False', message: expect.stringMatching(/Timeout/) }),
    );
    expect(signals[0]!.reason).toMatchObject({ name: 'TimeoutError' });

    await cluster.patch(Widget, 'a', { metadata: { labels: { changed: 'yes' } } });
    await cluster.list(Widget);
    expect(signals).toHaveLength(1);
    finish.open();
    await cluster.clock.advance('1s');
    expect([signals.length, (await ready())?.status]).toEqual([2, 'True']);
  });

  it('makes a second call, and removes the finalizer, only after the first call has returned', async () => {
    const calls: string[] = [];
    const [finish, impatience] = [gate(), new Subject<void>()];
    const finalize = async (): Promise<void> => {
      if (calls.push('call') === 1) await finish;
      calls.push('return');
    };
    const giveUp = impatience.pipe(mergeMap(() => throwError(() => new Error('Too slow.'))));
    const Impatient = interceptor(({ method }, next) =>
      method === 'finalize' ? next.handle().pipe(raceWith(giveUp), retry(1)) : next.handle(),
    );
    await run({
      controllers: [controller()],
      finalizers: [finalizer('example.com/backup', { finalize })],
      interceptors: [Impatient],
    });
    await cluster.delete(Widget, 'a');
    await eventually(() => expect(calls).toEqual(['call']));
    impatience.next();
    expect([await cluster.get(Widget, 'a'), calls]).toEqual([expect.anything(), ['call']]);
    finish.open();
    await cluster.settle();
    expect([await cluster.get(Widget, 'a'), calls]).toEqual([undefined, ['call', 'return', 'call', 'return']]);
  });

  it('passes the abort of a shutdown to an interceptor whose inner one never answers', async () => {
    const seen: unknown[] = [];
    const outer: Interceptor['intercept'] = (_, next) =>
      next.handle().pipe(tap({ error: (error) => seen.push(error) }));
    await start(Test.createTestingModule(around({}, outer, () => (seen.push('called'), NEVER))));
    await eventually(() => expect(seen).toEqual(['called']));
    await module!.close();
    expect(seen).toEqual(['called', expect.any(Error)]);
  });
});

describe('the wiring of interceptors', () => {
  const Passes = interceptor((_, next) => next.handle());
  const plan = (metadata: ModuleMetadata) =>
    planApp(moduleOf({ controllers: [controller()], ...metadata }), { env: {} });
  function controllerWith(decorate: (target: Class) => unknown): ModuleMetadata {
    const target = controller({}, { shouldHandle: () => true });
    decorate(target);
    return { controllers: [target] };
  }
  @UseInterceptors(Passes)
  class Service {}
  class Needy {
    constructor(@Inject('zone') readonly zone: string) {}
    intercept = (): never => undefined as never;
  }

  it('leaves nothing in the description of an app that has none', () => {
    expect(plan({}).description.controllers[0]).not.toHaveProperty('interceptors');
  });

  it.each<[string, ModuleMetadata, RegExp]>([
    ['an instance', { interceptors: [new Passes() as never] }, /`interceptors\[0\]` of TestModule is an object/],
    ['a class without the method', { interceptors: [class Empty {} as never] }, /Empty has no `intercept` method/],
    ['a missing provider', { interceptors: [Needy] }, /Needy cannot be built: nothing provides 'zone'/],
    ['an import cycle', controllerWith(UseInterceptors(undefined as never)), /Argument 0 .* import each other/s],
    ['a provider', { providers: [Service] }, /no effect on Service, which is not a controller/],
    [
      'another method',
      controllerWith((target) => UseInterceptors(Passes)(target.prototype, 'shouldHandle')),
      /no effect on `shouldHandle` of widgetController.\nMove it to the class, or to `reconcile` or `cleanup`/,
    ],
    ["Nest's decorator", controllerWith(nest.UseInterceptors(Passes)), /has Nest's @UseInterceptors/],
  ])('refuses %s', (_, metadata, message) => {
    expect(() => plan(metadata)).toThrow(message);
  });
});
