import type { Class } from '../../api/class.js';
import { CIRCULAR_IMPORT, shown, type Faults } from '../faults.js';
import { decoratorsOf, type DecoratorName } from '../metadata.js';
import { aClass } from '../options/option-rules.js';
import { tokenName } from '../tokens.js';

const HOMES: Readonly<Record<DecoratorName, string>> = {
  Module: '`imports`',
  ControllerConfiguration: '`controllers`',
  Finalizer: '`finalizers`',
  Dependent: "a controller's `dependents`",
  Admission: '`webhooks`',
  Conversion: '`webhooks`',
  Injectable: '`providers`',
};

/** Whether a list's entry is a class with a decorator that the list calls for. If not, that is a fault. */
export function hasRole(
  entry: unknown,
  role: DecoratorName | DecoratorName[],
  place: string,
  faults: Faults,
): entry is Class {
  const wanted = [role].flat();
  const decorator = wanted.join(' or @');
  if (!aClass.safeParse(entry).success) {
    const fix = entry === undefined ? CIRCULAR_IMPORT : `Use a class with @${decorator}.`;
    faults.add(`${place} is ${shown(entry)}.`, fix);
    return false;
  }
  const name = tokenName(entry as Class);
  const decorators = decoratorsOf(entry as Class);
  if (wanted.some((one) => decorators.includes(one))) return true;
  const [other] = decorators;
  const add = `@${wanted.join('(...) or @')}(...) to ${name}`;
  faults.add(
    `${place} is ${name}, which has ${other ? `@${other} and ` : ''}no @${decorator}.`,
    other ? `Move it to ${HOMES[other]}, or add ${add}.` : `Add ${add}, from 'kubewright'.`,
  );
  return false;
}

/** Whether a list's entry is a class, as an interceptor must be. If not, that is a fault. */
export function isInterceptorClass(entry: unknown, place: string, faults: Faults): entry is Class {
  if (aClass.safeParse(entry).success) return true;
  const fix = 'Use a class with an `intercept` method. To configure it, give it a provider in `providers`.';
  faults.add(`${place} is ${shown(entry)}.`, entry === undefined ? CIRCULAR_IMPORT : fix);
  return false;
}

/** A module, controller, finalizer or webhook that is only in `providers` would silently do nothing. */
export function checkNotMisplaced(provider: Class, moduleName: string, faults: Faults): void {
  const role = decoratorsOf(provider).find((decorator) => decorator !== 'Injectable' && decorator !== 'Dependent');
  if (!role) return;
  faults.add(
    `${tokenName(provider)} has @${role}, but is listed in \`providers\` of ${moduleName}.`,
    `Move it to ${HOMES[role]}.`,
  );
}
