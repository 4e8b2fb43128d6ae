import { describe, expect, it } from '@jest/globals';
import { z } from 'zod';
import type { Class } from '../api/class.js';
import type { ControllerOptions } from '../api/controller.js';
import { resourceType } from '../api/resource.js';
import type { AppDescription, ControllerDescription } from '../description/description.js';
import { createTypeResolver } from '../description/type-resolver.js';
import { ConfigMap, Secret } from '../kinds/index.js';
import { defineResource } from '../schema/define-resource.js';
import { ControllerConfiguration, Dependent, Finalizer } from './decorators.js';
import type { ModuleMetadata } from './module.js';
import type { OperatorOptions } from './options/options.js';
import { planApp } from './plan.js';

const spec = z.object({ size: z.int() });
const Widget = defineResource({ group: '${GROUP:example.com}', version: 'v1', kind: 'Widget', spec });

function controller(options: Partial<ControllerOptions> = {}): Class {
  @ControllerConfiguration({
    name: 'widget',
    ...(!(options.version && options.kind) && { resource: Widget }),
    ...options,
  })
  class WidgetController {
    reconcile() {}
  }
  return WidgetController;
}

function finalizer(options: Partial<Parameters<typeof Finalizer>[0]> = {}): Class {
  @Finalizer({ name: 'example.com/backup', ...(!options.kind && { resource: Widget }), ...options })
  class Backup {
    finalize() {}
  }
  return Backup;
}

function describeApp(metadata: ModuleMetadata, options: OperatorOptions = {}): AppDescription {
  return planApp({ module: class App {}, ...metadata }, { env: {}, ...options }).description;
}

function describeOne(own: Partial<ControllerOptions>, options?: OperatorOptions): ControllerDescription {
  return describeApp({ controllers: [controller(own)] }, options).controllers[0]!;
}

describe('the description', () => {
  it('fills in every default', () => {
    const target = controller();
    expect(describeApp({ controllers: [target] })).toStrictEqual({
      installCrds: false,
      shutdownTimeout: 25_000,
      finalizers: [],
      controllers: [
        {
          name: 'widget',
          identity: 'widget',
          cache: 'objects',
          target,
          type: Widget,
          names: { group: 'example.com', version: 'v1', kind: 'Widget', plural: 'widgets', scope: 'Namespaced' },
          finalizerName: 'kubewright.io/widget',
          formerFinalizerNames: [],
          formerFieldManagers: [],
          fieldManager: 'widget',
          hasCleanup: false,
          hasTriggers: false,
          triggerReconcilerOnAllEvent: false,
          generationAware: true,
          exclusive: false,
          observer: false,
          continueOnError: false,
          onRelease: 'keep',
          conditions: true,
          concurrency: 16,
          retry: { initialDelay: 250, maxDelay: 300_000 },
          resyncEvery: 36_000_000,
          timeout: 600_000,
          dependents: [],
          reads: [],
          rbac: [],
        },
      ],
    });
  });

  it("is frozen all the way down, and freezes nothing of the user's", () => {
    const type = { group: 'a.io', version: 'v1', kind: 'Thing' };
    const namespaces = ['a'];
    const described = describeOne({ resource: type, namespaces, rateLimit: { limit: 2, per: '1s' } });
    expect(described.type).toBe(type);
    expect(described.rateLimit).toEqual({ limit: 2, per: 1000 });
    const { names, retry, rateLimit, target } = described;
    expect([described, names, retry, rateLimit, described.namespaces].every(Object.isFrozen)).toBe(true);
    expect([type, namespaces, target, spec].some(Object.isFrozen)).toBe(false);
  });

  it('lists controllers imports first, depth first, and each once', () => {
    const [a, b, c, d] = ['a', 'b', 'c', 'd'].map((name) => controller({ name })) as [Class, Class, Class, Class];
    const shared = { module: class {}, controllers: [a] };
    const imports = [
      { module: class {}, imports: [shared], controllers: [b] },
      { module: class {}, imports: [shared], controllers: [c, a] },
    ];
    const { controllers } = describeApp({ controllers: [d, d], imports, providers: [d] });
    expect(controllers.map(({ name }) => name)).toEqual(['a', 'b', 'c', 'd']);
  });

  it('lets an override win, field by field in retry, and never by undefined', () => {
    const override = { concurrency: 2, timeout: undefined, retry: { maxDelay: '2s', initialDelay: undefined } };
    expect(
      describeOne(
        { concurrency: 8, timeout: '1m', retry: { initialDelay: '1s', maxAttempts: 3 } },
        { controllers: { widget: override } },
      ),
    ).toMatchObject({ concurrency: 2, timeout: 60_000, retry: { initialDelay: 1000, maxDelay: 2000, maxAttempts: 3 } });
  });

  it("moves a retry delay's default out of the way of a stated one", () => {
    expect(describeOne({ retry: { initialDelay: '1h' } }).retry.maxDelay).toBe(3_600_000);
    expect(describeOne({ retry: { maxDelay: 10, maxAttempts: Infinity } }).retry).toStrictEqual({
      initialDelay: 10,
      maxDelay: 10,
    });
  });

  it('sees inherited hooks, and puts each dependent after what it depends on', () => {
    @Dependent({ name: 'role', external: true, pollEvery: '1m' })
    class Role {
      desired() {}
      fetch() {}
      apply() {}
      delete() {}
      shouldRetain() {
        return true;
      }
    }
    @Dependent({ name: 'login', resource: Secret, dependsOn: [Role], match: { ignorePaths: ['/data/a'] } })
    class Login {
      desired = () => null;
    }
    class Base {
      cleanup() {}
    }
    @ControllerConfiguration({ name: 'db', resource: Widget, dependents: [Login, Role, Login] })
    class Db extends Base {
      reconcile() {}
    }
    const [described] = describeApp({ controllers: [Db] }).controllers;
    expect(described?.hasCleanup).toBe(true);
    expect(described?.dependents).toStrictEqual([
      {
        name: 'role',
        target: Role,
        external: true,
        pollEvery: 60_000,
        dependsOn: [],
        hasShouldRetain: true,
        continueOnError: false,
      },
      {
        name: 'login',
        target: Login,
        external: false,
        anyKind: false,
        type: Secret,
        names: { group: '', version: 'v1', kind: 'Secret', plural: 'secrets', scope: 'Namespaced' },
        dependsOn: ['role'],
        hasShouldRetain: false,
        match: { ignorePaths: ['/data/a'] },
        garbageCollected: true,
        write: 'always',
        adopt: false,
        onImmutableChange: 'fail',
        optional: false,
        continueOnError: false,
        runOnce: false,
      },
    ]);
  });
});

describe('names', () => {
  it('come from the override, then the decorator, then the resource, and a losing placeholder needs no value', () => {
    const { names } = describeOne(
      { group: '${UNSET}', version: (env) => `v${env.MAJOR}` },
      { env: { MAJOR: '2', TENANT: 'acme' }, controllers: { widget: { group: '${TENANT}.example.com' } } },
    );
    expect(names).toMatchObject({ group: 'acme.example.com', version: 'v2', kind: 'Widget' });
  });

  it('derive the plural from the resolved kind', () => {
    const resource = defineResource({ group: 'a.io', version: 'v1', kind: 'Gadget', plural: 'gadgetry', spec });
    expect(describeOne({ resource }).names.plural).toBe('gadgetry');
    expect(describeOne({ resource, kind: '${KIND}' }, { env: { KIND: 'ModelFamily' } }).names.plural).toBe(
      'modelfamilies',
    );
  });

  it("leave plural and scope of somebody else's kind to discovery, and write no conditions on it", () => {
    const names = { group: 'a.io', version: 'v1', kind: 'Thing' };
    for (const own of [{ resource: resourceType(names) }, names]) {
      const described = describeOne(own);
      expect(described.names).toStrictEqual(names);
      expect(described.conditions).toBe(false);
    }
  });

  it("hold in a controller's reads and rbac, and in another's reads", () => {
    const { controllers } = describeApp(
      {
        controllers: [
          controller({ name: 'reader', resource: ConfigMap, reads: [{ resource: Widget, cache: 'metadata' }] }),
          controller({ group: '${G}', rbac: [{ apiGroups: ['${G}'], resources: ['widgets/scale'], verbs: ['get'] }] }),
        ],
      },
      { env: { G: 'a.io' } },
    );
    expect(controllers[0]?.reads).toStrictEqual([{ type: Widget, names: controllers[1]?.names, cache: 'metadata' }]);
    expect(controllers[1]?.rbac).toEqual([{ apiGroups: ['a.io'], resources: ['widgets/scale'], verbs: ['get'] }]);
  });

  describe('of one type under two groups', () => {
    const controllers = ['a', 'b'].map((name) => controller({ name, group: `${name}.io`, reads: [Widget] }));

    it("are each controller's own inside it, and ambiguous outside", () => {
      const description = describeApp({ controllers });
      expect(description.controllers.map(({ reads }) => reads[0]?.names.group)).toEqual(['a.io', 'b.io']);
      expect(createTypeResolver(description, {}, description.controllers[1])(Widget).group).toBe('b.io');
      expect(() => createTypeResolver(description, {})(Widget)).toThrow(
        'The type Widget is ambiguous outside its controllers: it is a.io/v1/Widget in WidgetController, and b.io/v1/Widget',
      );
    });

    it('are chosen by a finalizer that states the group', () => {
      const description = describeApp({ controllers, finalizers: [finalizer({ group: 'b.io' })] });
      expect(description.finalizers[0]?.names).toEqual(description.controllers[1]?.names);
      expect(createTypeResolver(description, {}, description.finalizers[0])(Widget).group).toBe('b.io');
    });
  });

  it('of a type with no controller come from its own placeholders, resolved once', () => {
    let calls = 0;
    const Gadget = defineResource({ group: 'a.io', version: 'v1', kind: 'Gadget', spec });
    const Thing = resourceType({ group: (env) => (calls++, env.G!), version: 'v1', kind: 'Thing' });
    const resolve = createTypeResolver(describeApp({ controllers: [controller({ reads: [Gadget] })] }), { G: 'b.io' });
    expect([resolve(Thing).group, resolve(Thing).group, calls]).toEqual(['b.io', 'b.io', 1]);
    expect(resolve(Gadget).plural).toBe('gadgets');
    expect(() => resolve({ ...Thing, group: '${NONE}' })).toThrow('The type Thing: `group` needs NONE');
    expect(() => resolve(undefined as never)).toThrow('undefined is not a resource type.');
  });
});

describe('instance', () => {
  it('is part of the label, the default finalizer and field manager, and every @Finalizer', () => {
    const { controllers, finalizers } = describeApp(
      { controllers: [controller()], finalizers: [finalizer()] },
      { env: { KUBEWRIGHT_INSTANCE: ' blue\n' } },
    );
    expect(controllers[0]).toMatchObject({
      name: 'widget',
      identity: 'widget.blue',
      finalizerName: 'kubewright.io/widget.blue',
      fieldManager: 'widget.blue',
    });
    expect(finalizers[0]).toMatchObject({
      name: 'example.com/backup',
      finalizerName: 'example.com/backup.blue',
      fieldManager: 'example.com/backup.blue',
    });
  });

  it('leaves a stated finalizerName and fieldManager alone', () => {
    const own = { finalizerName: 'a.io/mine', fieldManager: 'mine' };
    expect(describeOne(own, { instance: 'blue' })).toMatchObject(own);
  });

  it('comes from the option before the variable, and is absent when empty', () => {
    expect(describeOne({}, { instance: 'green', env: { KUBEWRIGHT_INSTANCE: 'blue' } }).identity).toBe('widget.green');
    expect(describeOne({}, { env: { KUBEWRIGHT_INSTANCE: ' ' } }).identity).toBe('widget');
  });
});

describe('namespaces', () => {
  it.each([
    ['a,b', ['a', 'b']],
    [' a , b,a, ', ['a', 'b']],
    ['a b', ['a', 'b']],
    [' , ', undefined],
    ['', undefined],
  ])('are read from KUBEWRIGHT_NAMESPACES=%p', (KUBEWRIGHT_NAMESPACES, expected) => {
    expect(describeOne({}, { env: { KUBEWRIGHT_NAMESPACES } }).namespaces).toEqual(expected);
  });

  it("of a controller are those it shares with the operator, while its reads have the operator's", () => {
    const described = describeOne(
      { namespaces: ['b', 'c'], reads: [Secret, { resource: ConfigMap, namespaces: ['system'] }] },
      { namespaces: ['a', 'b'] },
    );
    expect([described.namespaces, described.dependentNamespaces]).toEqual([['b'], ['a', 'b']]);
    expect(described.reads.map(({ namespaces }) => namespaces)).toEqual([['a', 'b'], ['system']]);
  });
});

describe('a finalizer', () => {
  it('takes names, type, retry and timeout from the first controller of its kind, and the reads of all', () => {
    const { controllers, finalizers } = describeApp({
      controllers: [
        controller({ name: 'a', plural: 'widgets', timeout: '5s', retry: { maxAttempts: 2 }, reads: [Secret] }),
        controller({ name: 'b', reads: [ConfigMap] }),
      ],
      finalizers: [finalizer({ group: 'example.com', version: 'v1', kind: 'Widget' })],
    });
    expect(finalizers[0]).toMatchObject({
      names: controllers[0]?.names,
      type: Widget,
      timeout: 5000,
      retry: { maxAttempts: 2 },
    });
    expect(finalizers[0]?.reads.map(({ names }) => names.kind)).toEqual(['Secret', 'ConfigMap']);
  });
});
