import type { Class } from '../../api/class.js';
import { field } from '../../base/json.js';
import type { InjectionMark } from '../metadata.js';

// The keys of `@nestjs/common/constants`, which is an optional peer and so cannot be imported. Tests pin them.
const PARAMETERS = 'self:paramtypes';
const PROPERTIES = 'self:properties_metadata';
const OPTIONAL_PARAMETERS = 'optional:paramtypes';
const OPTIONAL_PROPERTIES = 'optional:properties_metadata';
const INTERCEPTORS = '__interceptors__';
const CONTROLLER = '__controller__';

/** What Nest's `@Inject` and `@Optional` say of one class, in our terms. `others` are its marks by other decorators. */
export function nestMarks(target: Class, others: readonly InjectionMark[]): InjectionMark[] {
  const injected = [
    ...added<{ index: number; param: unknown }>(PARAMETERS, target).map(({ index, param }) => [index, param] as const),
    ...added<{ key: string | symbol; type: unknown }>(PROPERTIES, target).map(({ key, type }) => [key, type] as const),
  ].map(([at, token]): InjectionMark => ({ decorator: 'Inject', token: unwrapped(token), at, misplaced: false }));
  const optional = [OPTIONAL_PARAMETERS, OPTIONAL_PROPERTIES]
    .flatMap((key) => (Reflect.getOwnMetadata(key, target) ?? []) as InjectionMark['at'][])
    .filter((at) => [...others, ...injected].some((mark) => mark.at === at));
  return [...injected, ...optional.map((at): InjectionMark => ({ decorator: 'Optional', at, misplaced: false }))];
}

/** Whether Nest's `@UseInterceptors` is on the class or on one of these methods, though it is no controller of Nest's. */
export function hasNestInterceptors(target: Class, methods: readonly string[]): boolean {
  const places: unknown[] = [target, ...methods.map((method): unknown => Reflect.get(target.prototype, method))];
  return (
    !Reflect.hasMetadata(CONTROLLER, target) &&
    places.some((place) => typeof place === 'function' && Reflect.hasMetadata(INTERCEPTORS, place))
  );
}

/** Nest begins a class's list with the entries of its parent. */
function added<T>(key: string, target: Class): T[] {
  const own = (Reflect.getOwnMetadata(key, target) ?? []) as T[];
  const inherited = (Reflect.getMetadata(key, Object.getPrototypeOf(target) as object) ?? []) as T[];
  return own.filter((entry) => !inherited.includes(entry));
}

function unwrapped(token: unknown): unknown {
  const forwardRef = field(token, 'forwardRef');
  return typeof forwardRef === 'function' ? forwardRef() : token;
}
