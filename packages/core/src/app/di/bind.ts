import {
  decorate,
  inject,
  unmanaged,
  type BindInWhenOnFluentSyntax,
  type Container,
  type Newable,
  type ServiceIdentifier,
} from 'inversify';
import type { Awaitable, Class } from '../../api/class.js';
import { SetupError } from '../../base/errors.js';
import { isPromise } from '../../base/steps.js';
import type { Token } from '../module.js';
import { bindingName, type Binding, type BuiltIns } from './bindings.js';
import { userError } from './user-error.js';

/**
 * Every value travels through inversify in a box. inversify awaits anything that has a `then`, but a promise given as
 * `useValue`, or a proxy mock, must reach its consumer unchanged.
 */
export interface Box {
  readonly value: unknown;
}

/** A token as inversify's types want it. What it resolves to is a box, not an instance of the token's class. */
export function identifierOf(token: Token): ServiceIdentifier<Box> {
  return token as ServiceIdentifier<Box>;
}

/** Tells inversify how to make the value of `binding`, under `id`. Only a singleton's value is kept. */
export function bindProvider(container: Container, id: Token, binding: Binding, builtIns: BuiltIns): void {
  const { definition, injections, scope } = binding;
  const bind = container.bind<Box>(identifierOf(id));
  const setScope = (bound: BindInWhenOnFluentSyntax<Box>): ReturnType<typeof bound.inSingletonScope> =>
    scope === 'singleton' ? bound.inSingletonScope() : bound.inTransientScope();

  switch (definition.form) {
    case 'class':
      setScope(bind.to(boxClassFor(definition.target, binding))).onActivation((_, box) =>
        unboxProperties(box, binding),
      );
      return;
    case 'factory': {
      const call = (...boxes: Box[]): Awaitable<Box> =>
        callFactory(binding, () => definition.factory(...boxes.map(({ value }) => value)));
      setScope(bind.toResolvedValue(call, injections.map(({ token }) => token) as never[]));
      return;
    }
    case 'value':
      bind.toConstantValue({ value: definition.value });
      return;
    case 'alias':
      bind.toService(identifierOf(definition.of));
      return;
    default:
      bind.toDynamicValue(builtInFactory(binding, builtIns.get(binding.token)));
  }
}

/**
 * The class that inversify constructs and injects, with an instance of `target` inside. inversify's decorators cannot
 * go on `target` itself: they hold for the whole process, while each app decides which optional tokens a class sees.
 */
function boxClassFor(target: Class, binding: Binding): Newable<Box> {
  class InstanceBox implements Box {
    readonly value: unknown;

    constructor(...boxes: (Box | undefined)[]) {
      try {
        this.value = new target(...(boxes.map((box) => box?.value) as never[]));
      } catch (error) {
        throw buildError(binding, error);
      }
    }
  }

  const parameters: ParameterDecorator[] = [];
  for (const [index, { token, at }] of binding.injections.entries()) {
    if (typeof at === 'number') parameters[at] = inject(token);
    else decorate(inject(token) as PropertyDecorator, InstanceBox, propertyKey(index));
  }
  // A parameter with no injection receives undefined, and so keeps its default.
  for (const [at, decorator] of parameters.entries()) decorate(decorator ?? unmanaged(), InstanceBox, at);
  return InstanceBox;
}

/** Moves the properties that inversify injected into the box to the instance. */
function unboxProperties(box: Box, binding: Binding): Box {
  try {
    for (const [index, { at, privateField }] of binding.injections.entries()) {
      if (typeof at === 'number') continue;
      const { value } = Reflect.get(box, propertyKey(index)) as Box;
      if (privateField) privateField.set(box.value, value);
      else (box.value as Record<PropertyKey, unknown>)[at] = value;
    }
  } catch (error) {
    throw buildError(binding, error);
  }
  return box;
}

/** The user's own key will not do on a box, since it may be `value` or `then`. */
function propertyKey(index: number): string {
  return `injection${index}`;
}

function callFactory(binding: Binding, factory: () => unknown): Awaitable<Box> {
  const fail = (error: unknown): never => {
    throw buildError(binding, error);
  };
  try {
    const value = factory();
    if (!isPromise(value)) return { value };
    const box = Promise.resolve(value).then((settled) => ({ value: settled }), fail);
    // A synchronous `get` drops this promise, and an unhandled rejection would end the process.
    box.catch(() => undefined);
    return box;
  } catch (error) {
    return fail(error);
  }
}

/**
 * Keeps the first success. inversify's singleton scope would keep a rejection too, but a built-in value that is first
 * asked for at run time may succeed later.
 */
function builtInFactory(binding: Binding, factory: (() => unknown) | undefined): () => Awaitable<Box> {
  let kept: Awaitable<Box> | undefined;
  return () => {
    if (kept) return kept;
    if (!factory) throw new SetupError(`${bindingName(binding)} is not available here. Override it.`);
    kept = callFactory(binding, factory);
    if (kept instanceof Promise) {
      kept.then(
        (box) => (kept = box),
        () => (kept = undefined),
      );
    }
    return kept;
  };
}

function buildError(binding: Binding, thrown: unknown): Error {
  const { form } = binding.definition;
  if (form === 'built-in' && thrown instanceof SetupError) return thrown;
  const part = form === 'class' ? 'constructor' : 'factory';
  return userError(`${bindingName(binding)} cannot be built: its ${part} threw`, thrown);
}
