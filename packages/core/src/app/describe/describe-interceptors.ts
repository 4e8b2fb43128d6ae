import type { Class } from '../../api/class.js';
import type { InterceptedMethod, InterceptorsDescription } from '../../description/description.js';
import type { Binding } from '../di/bindings.js';
import { classAndAncestors } from '../di/injections.js';
import type { ModuleNode } from '../di/module-scan.js';
import { hasNestInterceptors } from '../di/nest-metadata.js';
import { isInterceptorClass } from '../di/roles.js';
import type { Faults } from '../faults.js';
import { recordedInterceptors, type InterceptorMark } from '../metadata.js';
import { tokenName } from '../tokens.js';
import { checkClass, CONTRACTS } from './handler-methods.js';

const METHODS = { controllers: ['reconcile', 'cleanup'], finalizers: ['finalize'] } as const;

/** Reads the interceptors of an app's controllers and finalizers. */
export class AppInterceptors {
  private readonly everywhere: readonly Class[];
  private readonly own = new Map<Class, ReadonlyMap<InterceptedMethod, readonly Class[]>>();

  constructor(
    private readonly modules: readonly ModuleNode[],
    private readonly faults: Faults,
  ) {
    this.everywhere = [...new Set(importersFirst(modules).flatMap(({ interceptors }) => interceptors))];
    for (const list of ['controllers', 'finalizers'] as const) {
      for (const target of modules.flatMap((module) => module[list])) {
        this.own.set(target, this.read(target, METHODS[list]));
      }
    }
    const all = [...this.everywhere, ...[...this.own.keys()].flatMap((target) => this.namedBy(target))];
    for (const interceptor of new Set(all)) checkClass(interceptor, CONTRACTS.interceptor, faults);
  }

  /** Those that `@UseInterceptors` names on a controller or a finalizer, or on its methods. */
  namedBy(handler: Class): Class[] {
    return [...new Set([...(this.own.get(handler)?.values() ?? [])].flat())];
  }

  /** As in Nest: those of modules, then those of the class, then those of the method. Undefined if there are none. */
  describe(handler: Class): InterceptorsDescription | undefined {
    const chains = [...(this.own.get(handler) ?? [])]
      .map(([method, own]) => [method, [...this.everywhere, ...own]] as const)
      .filter(([, chain]) => chain.length > 0);
    return chains.length > 0 ? Object.fromEntries(chains) : undefined;
  }

  /** On any other class than a controller or a finalizer, the decorator would silently do nothing. */
  checkOtherClasses(bindings: readonly Binding[]): void {
    const providers = bindings.flatMap(({ token, definition }) =>
      definition.form === 'class' && !this.own.has(token as Class) ? [definition.target] : [],
    );
    for (const target of [...providers, ...this.modules.map(({ target }) => target)]) {
      if (classAndAncestors(target).every((owner) => recordedInterceptors(owner).length === 0)) continue;
      this.faults.add(
        `@UseInterceptors has no effect on ${tokenName(target)}, which is not a controller or a finalizer.`,
        'Move it to one, or list the interceptors in `interceptors` of a module.',
      );
    }
  }

  private read(target: Class, methods: readonly InterceptedMethod[]): Map<InterceptedMethod, Class[]> {
    const name = tokenName(target);
    if (hasNestInterceptors(target, methods)) {
      this.faults.add(
        `${name} has Nest's @UseInterceptors, which only Nest reads.`,
        "Import UseInterceptors from 'kubewright'.",
      );
    }
    const levels = classAndAncestors(target).map((owner) => ({ owner, marks: recordedInterceptors(owner) }));
    for (const { member, isStatic } of levels.flatMap(({ marks }) => marks)) {
      if (member === undefined || (!isStatic && methods.includes(member as InterceptedMethod))) continue;
      this.faults.add(
        `@UseInterceptors has no effect on ${isStatic ? 'the static ' : ''}\`${String(member)}\` of ${name}.`,
        `Move it to the class, or to ${methods.map((method) => `\`${method}\``).join(' or ')}.`,
      );
    }

    const classesAt = (member: string | undefined, marks: readonly InterceptorMark[]): Class[] =>
      marks
        .filter((mark) => mark.member === member)
        .flatMap(({ interceptors }) =>
          interceptors.filter((entry, index) =>
            isInterceptorClass(entry, `Argument ${index} of @UseInterceptors on ${name}`, this.faults),
          ),
        );
    const onClass = levels.toReversed().flatMap(({ marks }) => classesAt(undefined, marks));
    // A method that overrides another does not inherit its interceptors.
    const onMethod = (method: string): Class[] => {
      const declaring = levels.find(
        ({ owner, marks }) => Object.hasOwn(owner.prototype, method) || marks.some(({ member }) => member === method),
      );
      return classesAt(method, declaring?.marks ?? []);
    };
    return new Map(methods.map((method) => [method, [...onClass, ...onMethod(method)]]));
  }
}

/** The order in which Nest applies the global interceptors of several modules. */
function importersFirst(modules: readonly ModuleNode[]): ModuleNode[] {
  const seen = new Set<ModuleNode>();
  const visit = (module: ModuleNode): void => {
    if (seen.has(module)) return;
    seen.add(module);
    module.imports.forEach(visit);
  };
  modules.slice(-1).forEach(visit);
  return [...seen];
}
