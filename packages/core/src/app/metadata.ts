import 'reflect-metadata';
import { SetupError } from '../base/errors.js';

// Standard decorators of members are not given their class. They are given an object that the compiler then stores on
// the class under `Symbol.metadata`, but TypeScript makes none while that symbol is missing, as it is from Node.js.
// esbuild, swc and Babel fall back on this same registered symbol.
(Symbol as { metadata?: symbol }).metadata ??= Symbol.for('Symbol.metadata');

/** One `@Inject` or `@Optional`, as written. `at` is a constructor parameter's index or a property's key. */
export type InjectionMark = { at: number | string | symbol; misplaced: boolean; privateField?: PrivateField } & (
  { decorator: 'Inject'; token: unknown } | { decorator: 'Optional' }
);

/** A `#field`, which only a standard decorator can reach. */
export interface PrivateField {
  readonly name: string;
  set(instance: unknown, value: unknown): void;
}

/** One `@UseInterceptors`, as written. On a class it has no `member`. */
export interface InterceptorMark {
  readonly member?: string | symbol;
  readonly isStatic?: boolean;
  readonly interceptors: readonly unknown[];
}

const CLASS_DECORATORS = [
  'Module',
  'ControllerConfiguration',
  'Finalizer',
  'Dependent',
  'Admission',
  'Conversion',
  'Injectable',
] as const;
export type DecoratorName = (typeof CLASS_DECORATORS)[number];

const MARKS = 'kubewright:injections';
const INTERCEPTORS = 'kubewright:interceptors';

export function recordOptions(decorator: DecoratorName, options: unknown): (target: object) => void {
  // This cannot wait for `create`: the function that is returned here would take the place of the class.
  if (typeof options === 'function') {
    const fix = decorator === 'Injectable' ? '@Injectable()' : `@${decorator}({ ... })`;
    throw new SetupError(
      `@${decorator} was given ${options.name || 'a class'} in place of its options.\nWrite ${fix}.`,
    );
  }
  return (target) => Reflect.defineMetadata(`kubewright:${decorator}`, options, target);
}

/** The unchecked options of the class itself. They are not inherited: a subclass is not a second controller. */
export function recordedOptions(decorator: DecoratorName, target: object): unknown {
  return Reflect.getOwnMetadata(`kubewright:${decorator}`, target);
}

export function decoratorsOf(target: object): DecoratorName[] {
  return CLASS_DECORATORS.filter((decorator) => Reflect.hasOwnMetadata(`kubewright:${decorator}`, target));
}

/** `holder` is a class, or what `holderOf` gives. */
export function recordMark(holder: object, mark: InjectionMark): void {
  Reflect.defineMetadata(MARKS, [...listOn(holder, MARKS), mark], holder);
}

export function recordedMarks(target: object): readonly InjectionMark[] {
  return recorded(target, MARKS);
}

export function recordInterceptors(holder: object, mark: InterceptorMark): void {
  Reflect.defineMetadata(INTERCEPTORS, [...listOn(holder, INTERCEPTORS), mark], holder);
}

export function recordedInterceptors(target: object): readonly InterceptorMark[] {
  return recorded(target, INTERCEPTORS);
}

/** Whether a decorator's second argument is that of a standard decorator, and not a key. */
export function isDecoratorContext(value: unknown): value is DecoratorContext {
  return typeof value === 'object' && value !== null && 'kind' in value;
}

/** Where a standard decorator of a member records for its class. */
export function holderOf(decorator: string, { name, metadata }: DecoratorContext): object {
  if (metadata) return metadata;
  throw new SetupError(
    `@${decorator} on \`${String(name)}\` cannot find its class, since the compiler gave it no decorator metadata.\n` +
      'Use TypeScript 5.2 or later, or set "experimentalDecorators": true in tsconfig.json.',
  );
}

/** What both styles of decorator have recorded on the class itself. */
function recorded<T>(target: object, key: string): T[] {
  const symbol = (Symbol as { metadata?: symbol }).metadata!;
  const standard = Object.getOwnPropertyDescriptor(target, symbol)?.value as object | null | undefined;
  return [...listOn<T>(target, key), ...(standard ? listOn<T>(standard, key) : [])];
}

function listOn<T>(holder: object, key: string): T[] {
  return (Reflect.getOwnMetadata(key, holder) as T[] | undefined) ?? [];
}
