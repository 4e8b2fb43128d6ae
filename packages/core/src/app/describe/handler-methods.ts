import type { Class } from '../../api/class.js';
import type { AppDescription } from '../../description/description.js';
import { classAndAncestors } from '../di/injections.js';
import type { Faults } from '../faults.js';
import { tokenName } from '../tokens.js';

/** What the runtime calls on a controller, finalizer, dependent, interceptor or webhook. */
export interface Contract {
  readonly required: readonly string[];
  /** Methods that must be on the prototype, because we look for them before any instance exists. */
  readonly onPrototype: readonly string[];
  /** Other optional methods, listed so that a name in the wrong case can be reported. */
  readonly optional?: readonly string[];
}

export const CONTRACTS = {
  controller: { required: ['reconcile'], onPrototype: ['cleanup', 'triggers'], optional: ['shouldHandle'] },
  finalizer: { required: ['finalize'], onPrototype: [], optional: ['shouldHandle'] },
  dependent: { required: ['desired'], onPrototype: ['shouldRetain'] },
  external: { required: ['desired', 'fetch', 'apply', 'delete'], onPrototype: ['shouldRetain'] },
  admission: { required: [], onPrototype: ['mutate', 'validate'] },
  interceptor: { required: ['intercept'], onPrototype: [] },
  conversion: { required: ['toHub', 'fromHub'], onPrototype: [] },
} as const satisfies Record<string, Contract>;

export function hasMethod(target: Class, name: string): boolean {
  return name in target.prototype;
}

/** A method may be an instance property, which shows only in the class's source. `checkInstance` checks it later. */
export function checkClass(target: Class, { required, onPrototype, optional = [] }: Contract, faults: Faults): void {
  const source = classAndAncestors(target).map(String).join();
  for (const name of required) {
    if (!hasMethod(target, name) && !new RegExp(`\\b${name}\\b`).test(source)) reportMissing(target, name, faults);
  }
  // The compiler does not notice a misspelt optional method, so a `cleanUp` would silently never run.
  const methods = classAndAncestors(target).flatMap((one) => Object.getOwnPropertyNames(one.prototype ?? {}));
  for (const name of [...onPrototype, ...optional].filter((name) => !hasMethod(target, name))) {
    const near = methods.find((method) => method.toLowerCase() === name.toLowerCase());
    if (!near) continue;
    faults.add(
      `${tokenName(target)} has \`${near}\`, which is not the hook \`${name}\`.`,
      `Rename it to \`${name}\`, or to something else if it is not meant as that hook.`,
    );
  }
}

export function checkInstance(target: Class, instance: unknown, contract: Contract, faults: Faults): void {
  const has = (name: string): boolean => typeof Reflect.get(Object(instance) as object, name) === 'function';
  for (const name of contract.required.filter((name) => !has(name))) reportMissing(target, name, faults);
  for (const name of contract.onPrototype.filter((name) => has(name) && !hasMethod(target, name))) {
    faults.add(
      `${tokenName(target)} has \`${name}\` as an instance property, which cannot be seen before it is built.`,
      `Declare it as a method: \`${name}(...) { ... }\`.`,
    );
  }
}

export function contractsOf({ controllers, finalizers, webhooks }: AppDescription): Map<Class, Contract> {
  const interceptors = [...controllers, ...finalizers].flatMap((one) => Object.values(one.interceptors ?? {}).flat());
  return new Map<Class, Contract>([
    ...interceptors.map((target) => [target, CONTRACTS.interceptor] as const),
    ...controllers.map(({ target }) => [target, CONTRACTS.controller] as const),
    ...finalizers.map(({ target }) => [target, CONTRACTS.finalizer] as const),
    ...(webhooks?.admissions ?? []).map(({ target }) => [target, CONTRACTS.admission] as const),
    ...(webhooks?.conversions ?? []).map(({ target }) => [target, CONTRACTS.conversion] as const),
    ...controllers
      .flatMap(({ dependents }) => dependents)
      .map(({ target, external }) => [target, external ? CONTRACTS.external : CONTRACTS.dependent] as const),
  ]);
}

function reportMissing(target: Class, name: string, faults: Faults): void {
  faults.add(`${tokenName(target)} has no \`${name}\` method.`, `Add \`${name}(...) { ... }\` to the class.`);
}
