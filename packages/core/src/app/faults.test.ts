import { describe, expect, it } from '@jest/globals';
import * as inversify from 'inversify';
import { z } from 'zod';
import * as kinds from '../kinds/index.js';
import type { Class } from '../api/class.js';
import { SetupError } from '../base/errors.js';
import { defineResource } from '../schema/define-resource.js';
import { ControllerConfiguration, Dependent, Finalizer, Inject, Injectable, Module, Optional } from './decorators.js';
import { planApp, type Wiring } from './plan.js';
import { LOGGER } from './tokens.js';

const { ConfigMap } = kinds;
const names = { group: 'example.com', version: 'v1', kind: 'Widget' };
const Widget = defineResource({ ...names, spec: z.object({}) });
const CIRCULAR = 'two files import each other';

/** Options are untyped here, as they are for a user of plain JavaScript or of a settings file. */
function decorated(name: string, decorator: (options: never) => unknown, options: object, methods: string[]): Class {
  const target = { [name]: class {} }[name]!;
  for (const method of methods) Object.assign(target.prototype, { [method]() {} });
  (decorator(options as never) as (target: Class) => void)(target);
  return target;
}
const controller = (options: object = {}, name = 'Main'): Class =>
  decorated(name, ControllerConfiguration, { name: name.toLowerCase(), resource: Widget, ...options }, ['reconcile']);
const dependent = (options: object = {}, name = 'Html'): Class =>
  decorated(name, Dependent, { name: name.toLowerCase(), resource: ConfigMap, ...options }, ['desired']);
const finalizer = (options: object = {}, name = 'Backup'): Class =>
  decorated(name, Finalizer, { name: 'example.com/backup', resource: Widget, ...options }, ['finalize']);
const moduleOf = (name: string, metadata: object): Class => decorated(name, Module, metadata, []);

function faultsOf(metadata: object, options: object = {}, wiring?: Wiring): string {
  try {
    planApp(moduleOf('App', { controllers: [controller()], ...metadata }), { env: {}, ...options }, wiring);
  } catch (error) {
    if (error instanceof SetupError) return error.message;
    throw error;
  }
  return 'no fault';
}

/** One mistake must give one fault. */
function expectFault(message: string, ...parts: string[]): void {
  for (const part of parts) expect(message).toContain(part);
  expect(message).not.toContain('wiring faults');
}

@Injectable()
class Dns {}
class Site {
  constructor(@Inject(Dns) readonly dns: Dns) {}
}

it('reports every fault in one error', () => {
  expect(faultsOf({ controllers: [controller({ timout: 1, group: '${GROUP}' })], providers: [Site] })).toBe(
    [
      'The app has 3 wiring faults.',
      '',
      '- @ControllerConfiguration of Main: `timout` is not an option.',
      '  Did you mean `timeout`?',
      '',
      '- Main: `group` needs GROUP, which is unset or empty.',
      '  Set it in the environment, or give a default, as in ${GROUP:value}.',
      '',
      '- Site cannot be built: nothing provides Dns (constructor parameter 0).',
      '  Add Dns to `providers` in App.',
    ].join('\n'),
  );
});

it('refuses a decorator without parentheses where it stands', () => {
  expect(() => Injectable(Dns as never)).toThrow('was given Dns in place of its options.\nWrite @Injectable().');
  expect(() => Reflect.apply(Inject, undefined, [Site, undefined, 0])).toThrow('Write @Inject(token).');
  expect(() => Reflect.apply(Optional, undefined, [Site, undefined, 0])).toThrow('Write @Optional().');
});

describe('in modules', () => {
  const forRoot = (module: Class, useValue: string): object => ({ module, providers: [{ provide: 'url', useValue }] });
  const Db = moduleOf('Db', {});
  const missing = (provider: object): object => ({ providers: [{ provide: 'a', ...provider }] });

  it.each<[string, object, ...string[]]>([
    ['no controller', { controllers: [] }, 'App has no controller', 'to `controllers` in App'],
    ['an unknown list', { provider: [] }, '@Module of App: `provider` is not an option', 'mean `providers`?'],
    ['a list that is none', { providers: Dns }, '`providers` is Dns.\nUse a list.'],
    ['an unknown key of a dynamic module', { imports: [{ module: Db, global: true }] }, 'dynamic module Db: `global`'],
    ['an undefined dynamic module', { imports: [{ module: undefined }] }, '`module` is undefined', CIRCULAR],
    ['a promised module', { imports: [Promise.resolve(Db)] }, '`imports[0]` of App is a promise'],
    ...['imports', 'finalizers', 'providers', 'exports'].map((list): [string, object, ...string[]] => [
      `undefined in ${list}`,
      { [list]: [undefined] },
      `\`${list}[0]\` of App is undefined`,
      CIRCULAR,
    ]),
    ['an undecorated module', { imports: [Site] }, 'is Site, which has no @Module', 'Add @Module(...) to Site'],
    ['an undecorated controller', { controllers: [controller(), Site] }, 'has no @ControllerConfiguration'],
    ['a provider in imports', { imports: [Dns] }, 'Dns, which has @Injectable', 'Move it to `providers`'],
    ['a finalizer in controllers', { controllers: [controller(), finalizer()] }, 'Move it to `finalizers`'],
    ['a dependent in finalizers', { finalizers: [dependent()] }, "Move it to a controller's `dependents`"],
    ['a controller in providers', { providers: [controller({}, 'Other')] }, 'Other has', 'Move it to `controllers`'],
    ['a module in providers', { providers: [Db] }, 'Db has @Module', 'Move it to `imports`'],
    ['a dynamic module in providers', { providers: [{ module: Db }] }, 'move it to `imports`'],
    ['an export of nothing', { exports: [Dns] }, 'App exports Dns, which it neither provides nor imports'],
    ['a provider of no form', missing({ usevalue: 1 }), "('a') has provide, usevalue", 'exactly one of useValue'],
    ['a factory without inject', missing({ useFactory: (url: string) => url }), 'parameter 0 of `useFactory` has no'],
    ['a class as a factory', missing({ useFactory: Dns }), 'Give it as `useClass`'],
    ['a forRoot that is not called', { imports: [forRoot] }, 'is the function forRoot'],
    ['a hook on a module', { imports: [decorated('Db', Module, {}, ['onModuleInit'])] }, 'Db has `onModuleInit`'],
    [
      'a hook that only Nest calls',
      { providers: [decorated('Pool', Injectable, {}, ['onApplicationShutdown'])] },
      'Pool has `onApplicationShutdown`, which only Nest calls.\nUse `onModuleDestroy`.',
    ],
    [
      'a hook in the wrong case',
      {
        controllers: [
          decorated('Main', ControllerConfiguration, { name: 'a', resource: Widget }, ['reconcile', 'cleanUp']),
        ],
      },
      'Main has `cleanUp`, which is not the hook `cleanup`',
    ],
    ['a provider of two forms', missing({ useValue: 1, useClass: Dns }), 'exactly one of'],
    ['an undefined provide', missing({ provide: undefined, useValue: 1 }), '`provide` is undefined', CIRCULAR],
    ['an undefined useClass', missing({ useClass: undefined }), '`useClass` is undefined', CIRCULAR],
    [
      'an undefined inject',
      missing({ useFactory: () => 1, inject: [undefined] }),
      '`inject[0]` is undefined',
      CIRCULAR,
    ],
    ['a bad scope', missing({ useClass: Dns, scope: 'request' }), "Use 'singleton' or 'reconcile'."],
    ['a missing inject', missing({ useFactory: () => 1, inject: ['b'] }), "nothing provides 'b' (`inject[0]`)"],
    ['an alias of nothing', missing({ useExisting: Dns }), 'nothing provides Dns (`useExisting`)'],
    ['a provider of a built-in', { providers: [{ provide: LOGGER, useValue: 1 }] }, 'LOGGER, which is built in'],
    [
      'an unexported provider',
      { imports: [moduleOf('Net', { providers: [Dns] })], providers: [Site] },
      'Site cannot be built: App cannot see Dns (constructor parameter 0), which Net provides.\nAdd Dns to `exports` in Net.',
    ],
    [
      'an export of a module that is not imported',
      { imports: [moduleOf('Net', { providers: [Dns], exports: [Dns] }), moduleOf('Web', { providers: [Site] })] },
      'Add Net to `imports` in Web.',
    ],
    [
      'a provider of the importing module',
      { imports: [moduleOf('Web', { providers: [Site] })], providers: [Dns] },
      'Move Dns to a module that exports it, and import that in Web.',
    ],
    [
      'two providers for one token',
      { imports: [moduleOf('Net', { providers: [Dns] })], providers: [{ provide: Dns, useValue: 1 }] },
      'Dns has two different providers, in Net and in App.',
    ],
    ['a module configured twice', { imports: [forRoot(Db, 'a'), forRoot(Db, 'b')] }, 'Db is configured twice'],
    [
      'a cycle',
      { providers: [Site, { provide: Dns, useFactory: () => 1, inject: [Site] }] },
      'Site cannot be built: it depends on itself (Site -> Dns -> Site).',
    ],
  ])('%s', (_, metadata, ...parts) => expectFault(faultsOf(metadata), ...parts));

  it('a root that is no module', () => {
    expect(() => planApp(Site, { env: {} })).toThrow('The root module is Site, which has no @Module.');
  });

  it('a provider that only one of the modules of a shared dependent sees', () => {
    const Shared = dependent();
    Inject(Dns)(Shared.prototype as object, 'dns');
    const Web = moduleOf('Web', { controllers: [controller({ dependents: [Shared] }, 'Other')], providers: [Dns] });
    const message = faultsOf({ imports: [Web], controllers: [controller({ dependents: [Shared] })] });
    expectFault(message, 'Html cannot be built: App cannot see Dns (property `dns`)');
  });

  it('an override that nothing uses', () => {
    const message = faultsOf({}, {}, { overrides: [{ provide: Dns, useValue: 1 }] });
    expectFault(message, 'Dns is overridden, but nothing provides or injects it.');
  });

  it('a token that the mocker declines, or that is only unexported', () => {
    expectFault(faultsOf({ providers: [Site] }, {}, { mocker: () => undefined }), 'nothing provides Dns');
    const metadata = { imports: [moduleOf('Net', { providers: [Dns] })], providers: [Site] };
    expectFault(faultsOf(metadata, {}, { mocker: () => ({}) }), 'App cannot see Dns');
  });
});

describe('in classes', () => {
  class Bare {
    constructor(readonly dns: Dns) {}
  }
  class OnlyOptional {
    @Optional() dns?: Dns;
  }
  class Circular {
    constructor(@Inject(undefined as never) readonly dns: Dns) {}
  }
  class OnMethod {
    run(@Inject(Dns) _dns: Dns) {}
  }
  @Injectable({ scop: 'reconcile' } as never)
  class Misspelt {}
  class Emitted extends Bare {
    constructor(dns: Dns) {
      super(dns);
    }
  }
  Reflect.defineMetadata('design:paramtypes', [Dns], Emitted);
  inversify.injectable()(Emitted);
  class Many {
    constructor(@inversify.multiInject(Dns) readonly all: Dns[]) {}
  }
  class Named {
    constructor(@inversify.inject(Dns) @inversify.named('a') readonly dns: Dns) {}
  }
  class Started {
    @inversify.postConstruct() start() {}
  }
  @inversify.injectable('Transient')
  class Fleeting {}

  it.each<[Class, ...string[]]>([
    [Bare, 'Bare cannot be built: constructor parameter 0 has no @Inject.\nAdd @Inject(token)'],
    [OnlyOptional, 'property `dns` has no @Inject'],
    [Circular, 'the token in @Inject is undefined (constructor parameter 0)', CIRCULAR],
    [OnMethod, '@Inject has no effect on `run`'],
    [Misspelt, '@Injectable of Misspelt: `scop` is not an option.\nDid you mean `scope`?'],
    [Emitted, 'constructor parameter 0 has no @Inject'],
    [Many, "inversify's @multiInject is not supported"],
    [Named, "inversify's @named or @tagged is not supported"],
    [Started, '@postConstruct', 'Use `onModuleInit`'],
    [Fleeting, "'Transient' scope is not supported"],
  ])('%p', (provider, ...parts) => expectFault(faultsOf({ providers: [provider, Dns] }), ...parts));

  it('a lifecycle hook on a class that is built for each run', () => {
    class Pool extends Site {
      onModuleInit() {}
    }
    const message = faultsOf({ providers: [Pool, { provide: Dns, useClass: Dns, scope: 'reconcile' }] });
    expectFault(message, 'Pool has `onModuleInit`, which would never be called', 'because it injects Dns');
  });

  it('missing methods', () => {
    const dependents = [
      decorated('Html', Dependent, { name: 'html', resource: ConfigMap }, []),
      decorated('Role', Dependent, { name: 'role', external: true }, ['desired']),
    ];
    const message = faultsOf({
      controllers: [decorated('Main', ControllerConfiguration, { name: 'main', resource: Widget, dependents }, [])],
      finalizers: [decorated('Backup', Finalizer, { name: 'a.io/b', resource: Widget }, [])],
    });
    expect(
      [...message.matchAll(/(\w+) has no `(\w+)` method/g)].map(([, owner, method]) => `${owner}.${method}`),
    ).toEqual(['Main.reconcile', 'Html.desired', 'Role.fetch', 'Role.apply', 'Role.delete', 'Backup.finalize']);
  });
});

describe("in a controller's options", () => {
  const overridable: [object, ...string[]][] = [
    [{ concurency: 1 }, '`concurency` is not an option.\nDid you mean `concurrency`?'],
    [{ resync: '1h' }, 'Did you mean `resyncEvery`?'],
    [{ colour: 1 }, '`colour` is not an option.\nUse one of: '],
    [{ concurrency: 0 }, '`concurrency` is 0.\nUse a whole number of at least 1.'],
    [{ exclusive: 'true' }, "`exclusive` is 'true'.\nUse true or false."],
    [{ onRelease: 'delete' }, "Use 'keep' or 'cleanup'."],
    [{ timeout: '5 min' }, "`timeout` is '5 min'.\nThat is not a duration."],
    [{ resyncEvery: 0 }, 'Use a duration above zero.'],
    [{ retry: 3 }, '`retry` is 3.\nUse an object with initialDelay'],
    [{ retry: { maxAttempt: 3 } }, '`retry.maxAttempt` is not an option.\nDid you mean `maxAttempts`?'],
    [{ retry: { initialDelay: '2s', maxDelay: '1s' } }, "`retry.initialDelay` is '2s'", 'longer than `maxDelay`'],
    [{ rateLimit: { limit: 1 } }, '`rateLimit.per` is missing'],
    [{ namespaces: [] }, '`namespaces` is an empty list', 'leave the option out'],
    [{ namespaces: ['Prod'] }, "`namespaces[0]` is 'Prod'"],
    [{ labelSelector: 'a in b' }, "'a in b' is not a label selector"],
    [{ fieldSelector: 'a' }, "'a' is not a field selector"],
    [{ reads: [undefined] }, '`reads[0]` is undefined', CIRCULAR],
    [{ reads: ['Secret'] }, "`reads[0]` is 'Secret'", "'kubewright/kinds'"],
    [{ reads: [{ resource: ConfigMap, namespace: 'a' }] }, '`reads[0].namespace` is not', 'mean `namespaces`?'],
    [{ reads: [{ cache: 'metadata' }] }, '`reads[0].resource` is missing'],
    [{ reads: [{ resource: ConfigMap, labelSelector: '=' }] }, '`reads[0].labelSelector`'],
    [{ reads: [{ ...names, group: '${G}', kind: 'Thing' }] }, '`reads[0]` of Main: `group` needs G'],
    [{ rbac: [{ apiGroups: [''], resources: ['pods'], verbs: [] }] }, '`rbac[0].verbs` is an empty list'],
    [{ rbac: [{ apiGroups: ['${G}'], resources: ['a'], verbs: ['get'] }] }, 'Main: `rbac[0].apiGroups` needs G'],
    [{ finalizerName: 'cleanup' }, "`finalizerName` is 'cleanup'.\nKubernetes would refuse that finalizer."],
    [{ formerFinalizerNames: ['a b'] }, "`formerFinalizerNames[0]` is 'a b'"],
    [{ fieldManager: 'a\nb' }, 'printable characters'],
    [{ observer: true, exclusive: true }, 'Main is both `observer` and `exclusive`'],
    [{ group: 'Example.com' }, "Main: `group` is 'Example.com', which Kubernetes would refuse."],
    [{ group: 'example' }, 'the group of a CRD must hold a dot'],
    [{ kind: 'K'.repeat(60) }, 'are too long'],
    [{ scope: 'cluster' }, "Use 'Namespaced' or 'Cluster'."],
  ];

  it.each(overridable)('%j', (options, ...parts) => {
    expectFault(faultsOf({ controllers: [controller(options)] }), 'Main', ...parts);
    expectFault(faultsOf({}, { controllers: { main: options } }), 'Main', ...parts);
  });

  it.each<[object, ...string[]]>([
    [{ name: undefined }, '`name` is undefined'],
    [{ name: 'web page' }, "`name` is 'web page'", 'part of a label'],
    [{ resource: undefined }, '`resource` is undefined', CIRCULAR],
    [{ resource: z.object({}) }, 'Use what `defineResource`'],
    [{ dependents: [undefined] }, '`dependents[0]` is undefined', CIRCULAR],
    [{ dependents: [Site] }, '`dependents[0]` of Main is Site, which has no @Dependent.'],
  ])('on the decorator alone, case %#', (options, ...parts) => {
    expectFault(faultsOf({ controllers: [controller(options)], finalizers: [finalizer()] }), ...parts);
  });

  it("a schema's own problem, once for all of its controllers", () => {
    const resource = defineResource({ ...names, spec: z.object({ at: z.date() }) });
    const controllers = [controller({ resource }), controller({ resource }, 'Other')];
    expectFault(faultsOf({ controllers }), 'Main: spec.at: a CRD cannot hold z.date().');
  });

  it('neither a resource nor all of its names', () => {
    const Main = decorated('Main', ControllerConfiguration, { name: 'a', group: '', kind: 'Pod' }, ['reconcile']);
    expectFault(faultsOf({ controllers: [Main] }), 'Main: `version` is missing.\nGive `resource`, or');
  });
});

describe('between handlers', () => {
  const different = defineResource({ ...names, spec: z.object({ size: z.int() }) });

  it.each<[string, object, object, ...string[]]>([
    ['one name', {}, { name: 'main' }, "Main and Other are both named 'main'."],
    ['two versions', {}, { version: 'v2' }, 'Main and Other use two versions of Widget.example.com, v1 and v2'],
    [
      'two plurals',
      {},
      { plural: 'widgetry' },
      "disagree on the plural of Widget.example.com: 'widgets' and 'widgetry'",
    ],
    ['two scopes', {}, { scope: 'Cluster' }, 'disagree on the scope'],
    ['two schemas', {}, { resource: different }, 'have different schemas for Widget.example.com'],
    ['one plural for two kinds', {}, { kind: 'Gadget', plural: 'widgets' }, "give the plural 'widgets' to two kinds"],
    ['one finalizer', {}, { finalizerName: 'kubewright.io/main' }, "both use the finalizer 'kubewright.io/main'"],
    [
      "another's finalizer as a former one",
      { formerFinalizerNames: ['kubewright.io/other'] },
      {},
      'both use the finalizer',
    ],
    ['one field manager', {}, { fieldManager: 'main' }, "as the field manager 'main'"],
  ])('%s', (_, first, second, ...parts) => {
    expectFault(faultsOf({ controllers: [controller(first), controller(second, 'Other')] }), ...parts);
  });

  it('nothing, when two kinds share a finalizer name and a field manager', () => {
    const shared = { finalizerName: 'a.io/ours', fieldManager: 'ours' };
    const controllers = [controller(shared), controller({ ...shared, resource: ConfigMap }, 'Other')];
    expect(faultsOf({ controllers })).toBe('no fault');
  });

  it('a type with two candidates, used outside them', () => {
    const two = [controller({ group: 'a.io' }, 'A'), controller({ group: 'b.io' }, 'B')];
    const third = (options: object): object => ({
      controllers: [...two, controller({ resource: ConfigMap, ...options })],
    });
    const ambiguous =
      'The type Widget is ambiguous outside its controllers: it is a.io/v1/Widget in A, and b.io/v1/Widget in B.';
    expectFault(faultsOf(third({ reads: [Widget] })), '`reads[0]` of Main', ambiguous);
    expectFault(faultsOf(third({ dependents: [dependent({ resource: Widget })] })), '@Dependent of Html', ambiguous);
    expectFault(faultsOf({ controllers: two, finalizers: [finalizer()] }), 'Backup: its `resource` is ambiguous');
  });
});

describe('in finalizers', () => {
  it.each<[object, ...string[]]>([
    [{ name: 'backup' }, "@Finalizer of Backup: `name` is 'backup'.\nKubernetes would refuse that finalizer."],
    [{ resorce: Widget }, 'Did you mean `resource`?'],
    [{ resource: ConfigMap }, 'Backup finalizes ConfigMap, which has no controller.'],
    [{ group: 'other.io' }, 'Backup finalizes Widget.other.io, which has no controller.'],
    [{ version: 'v2' }, 'Main and Backup use two versions'],
    [{ plural: 'widgetry' }, 'Main and Backup disagree on the plural'],
    [{ name: 'kubewright.io/main' }, "Main and Backup both use the finalizer 'kubewright.io/main'"],
  ])('case %#', (options, ...parts) => expectFault(faultsOf({ finalizers: [finalizer(options)] }), ...parts));

  it('two of one name', () => {
    expectFault(
      faultsOf({ finalizers: [finalizer(), finalizer({}, 'Copy')] }),
      'Backup and Copy both use the finalizer',
    );
  });

  it('a name that the instance makes too long', () => {
    const finalizers = [finalizer({ name: `a.io/${'b'.repeat(60)}` })];
    expectFault(faultsOf({ finalizers }, { instance: 'blue' }), "b.blue' is too long");
  });
});

describe('in dependents', () => {
  const faultsWith = (...dependents: Class[]): string => faultsOf({ controllers: [controller({ dependents })] });

  it.each<[object, ...string[]]>([
    [{ name: '' }, "@Dependent of Html: `name` is ''"],
    [{ resource: undefined }, '`resource` is undefined', CIRCULAR],
    [{ write: 'never' }, "Use 'always' or 'once'."],
    [{ pollEvery: '1m' }, '`pollEvery` is not an option'],
    [{ match: { ignorePath: [] } }, '`match.ignorePath` is not an option.\nDid you mean `ignorePaths`?'],
    [{ match: { ignorePaths: ['spec.replicas'] } }, '`match.ignorePaths[0]`', 'is not a JSON pointer'],
    [{ dependsOn: [undefined] }, '`dependsOn[0]` is undefined', CIRCULAR],
    [{ dependsOn: [Site] }, 'Html depends on Site, which is not a dependent of Main.'],
  ])('%j', (options, ...parts) => expectFault(faultsWith(dependent(options)), ...parts));

  it.each(['PersistentVolumeClaim', 'PersistentVolume', 'Namespace', 'CustomResourceDefinition'] as const)(
    "'recreate' on a %s",
    (kind) => {
      const message = faultsWith(dependent({ resource: kinds[kind], onImmutableChange: 'recreate' }));
      expectFault(message, `deleting a ${kind} destroys data`);
    },
  );

  it('two of one name', () => {
    expectFault(
      faultsWith(dependent(), dependent({ name: 'html' }, 'Css')),
      "Main has two dependents named 'html': Html and Css.",
    );
  });

  it('a cycle', () => {
    const dependsOn: Class[] = [];
    const First = dependent({ dependsOn }, 'First');
    dependsOn.push(dependent({ dependsOn: [First] }, 'Second'));
    expectFault(
      faultsWith(First, ...dependsOn),
      'The dependents of Main wait for each other: First -> Second -> First.',
    );
  });
});

describe("in the operator's options", () => {
  it.each<[object, ...string[]]>([
    [{ installCRDs: true }, 'OperatorOptions: `installCRDs` is not an option.\nDid you mean `installCrds`?'],
    [{ shutdownTimeout: '-1s' }, 'not a duration'],
    [{ namespaces: 'a' }, 'Use a list.'],
    [{ logger: console }, '`logger` is an object.\nUse a winston logger.'],
    [{ kubeConfig: '~/.kube/config' }, 'Use a KubeConfig'],
    [{ instance: 'a/b' }, "`instance` is 'a/b'"],
    [{ instance: 'i'.repeat(60) }, 'Main: its name with the instance', 'has 65 characters'],
    [{ env: { KUBEWRIGHT_INSTANCE: '-a' } }, "KUBEWRIGHT_INSTANCE is '-a'"],
    [{ env: { KUBEWRIGHT_NAMESPACES: 'a;b' } }, "KUBEWRIGHT_NAMESPACES holds 'a;b'"],
    [{ namespaces: ['a'], controllers: { main: { namespaces: ['b'] } } }, 'Main would watch nothing'],
    [{ controllers: { mian: {} } }, "overrides 'mian', but no controller has that name.\nDid you mean `main`?"],
    [{ controllers: { Main: {} } }, "Use its `name`, 'main', in place of the class name."],
    [{ controllers: { main: true } }, "The override of 'main' (Main): the options are true."],
    [{ controllers: { main: { name: 'b' } } }, '`name` cannot be overridden'],
  ])('case %#', (options, ...parts) => expectFault(faultsOf({}, options), ...parts));
});
