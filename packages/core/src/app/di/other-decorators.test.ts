import { describe, expect, it } from '@jest/globals';
import * as nest from '@nestjs/common';
import { transformSync } from 'esbuild';
import ts from 'typescript';
import * as kubewright from 'kubewright';
import { ConfigMap } from 'kubewright/kinds';
import { Test } from 'kubewright/testing';
import { moduleOf } from '../../../../../test/support/fixtures/declare.js';
import type { Class } from '../../api/class.js';
import { planApp } from '../plan.js';

const values = ['zone', 'region'].map((name) => ({ provide: name, useValue: `the ${name}` }));

async function built<T extends object>(target: Class<T>): Promise<T> {
  return (await Test.createTestingModule({ providers: [target, ...values] }).compile()).get(target);
}

describe("Nest's @Inject on a class that Kubewright builds", () => {
  class Parent {
    @nest.Inject('zone') zone?: string;
    @nest.Optional() @nest.Inject('absent') absent = 'default';

    constructor(
      @nest.Inject('zone') readonly first: string,
      @nest.Inject(nest.forwardRef(() => 'region')) readonly second: string,
      @nest.Optional() @nest.Inject('absent') readonly third: string = 'default',
    ) {}
  }
  const ofParent = { zone: 'the zone', absent: 'default', first: 'the zone', second: 'the region', third: 'default' };

  it('is honoured on properties and parameters, with @Optional and forwardRef', async () => {
    expect({ ...(await built(Parent)) }).toEqual(ofParent);
  });

  it("is inherited, but the parent's parameters are not taken for those of a child's own constructor", async () => {
    class Child extends Parent {
      @nest.Inject('region') region?: string;

      constructor(@nest.Inject('region') first: string, second = 'own') {
        super(first, second);
      }
    }
    expect({ ...(await built(Child)) }).toEqual({
      ...ofParent,
      region: 'the region',
      first: 'the region',
      second: 'own',
    });
  });

  it("gives way to Kubewright's on the same property", async () => {
    class Shared {
      @nest.Inject('absent') @kubewright.Inject('zone') value?: string;
    }
    expect((await built(Shared)).value).toBe('the zone');
  });

  it('is a wiring fault when nothing provides the token', async () => {
    class Needy {
      @nest.Inject('absent') value?: string;
    }
    await expect(built(Needy)).rejects.toThrow("Needy cannot be built: nothing provides 'absent' (property `value`)");
  });
});

describe.each<[string, (source: string) => string]>([
  ['tsc', (source) => ts.transpile(source, { target: ts.ScriptTarget.ES2022 })],
  ['esbuild', (source) => transformSync(source, { loader: 'ts', target: 'es2022', keepNames: true }).code],
])('standard decorators, compiled by %s', (_, compile) => {
  const names = { ...kubewright, ConfigMap };
  /** Gives the class `Subject` of the source. */
  const load = (source: string): Class =>
    new Function(...Object.keys(names), `${compile(source)}; return Subject;`)(...Object.values(names));

  it('inject fields, accessors and private fields, of the class and of its parent', async () => {
    const subject = await built(
      load(`
        class Parent {
          @Inject('zone') #own;
          @Inject('zone') inherited;
          get ofParent() { return this.#own; }
        }
        class Subject extends Parent {
          @Optional() @Inject('region') #own;
          @Inject('region') accessor region;
          @Optional() @Inject('absent') absent = 'default';
          get all() { return [this.ofParent, this.#own, this.inherited, this.region, this.absent]; }
        }`),
    );
    expect(subject).toHaveProperty('all', ['the zone', 'the region', 'the zone', 'the region', 'default']);
  });

  it.each([
    [`@Inject('absent') #value;`, "nothing provides 'absent' (property `#value`)"],
    [`@Inject('zone') static value;`, '@Inject has no effect on `value`, a method or a static member'],
    [`@Inject('zone') method() {}`, '@Inject has no effect on `method`'],
    [`@Inject value;`, '@Inject is used without its token'],
  ])('refuse %s', async (member, message) => {
    await expect((async () => built(load(`class Subject { ${member} }`)))()).rejects.toThrow(message);
  });

  it('put interceptors on a class and on a method', () => {
    const subject = load(`
      class Outer { intercept() {} }
      class Inner { intercept() {} }
      @ControllerConfiguration({ name: 'maps', resource: ConfigMap })
      @UseInterceptors(Outer)
      class Subject {
        @UseInterceptors(Inner) reconcile() {}
      }`);
    const { interceptors } = planApp(moduleOf({ controllers: [subject] }), { env: {} }).description.controllers[0]!;
    expect(interceptors?.reconcile?.map(({ name }) => name)).toEqual(['Outer', 'Inner']);
  });
});

it('names the fix when the compiler gives a standard decorator no metadata', () => {
  const context = { kind: 'field', name: 'zone' } as ClassFieldDecoratorContext;
  expect(() => kubewright.Inject('zone')(undefined, context)).toThrow('Use TypeScript 5.2 or later');
});
