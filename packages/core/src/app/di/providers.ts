import type { Class } from '../../api/class.js';
import { isJsonObject } from '../../base/json.js';
import { CIRCULAR_IMPORT, shown, type Faults } from '../faults.js';
import type { ProviderScope, Token } from '../module.js';
import { checkOptions, listOf, rule } from '../options/option-check.js';
import { aClass, providerScope } from '../options/option-rules.js';
import { isToken, tokenName } from '../tokens.js';

type Factory = (...args: unknown[]) => unknown;

/** How the value of a token is made. */
export type ProviderDefinition =
  | { readonly form: 'class'; readonly target: Class; readonly scope?: ProviderScope }
  | { readonly form: 'factory'; readonly factory: Factory; readonly inject: Token[]; readonly scope?: ProviderScope }
  | { readonly form: 'value'; readonly value: unknown }
  | { readonly form: 'alias'; readonly of: Token }
  | { readonly form: 'built-in' }
  /** A provider whose fault is already reported. It stays registered, so that its consumers report no second fault. */
  | { readonly form: 'faulty' };

export interface Registration {
  readonly token: Token;
  readonly definition: ProviderDefinition;
}

const token = rule<Token>(isToken, 'Use a class, a string or a symbol.');
const factory = rule<Factory>((value) => typeof value === 'function', 'Use a function.');
const FORMS = ['useValue', 'useExisting', 'useClass', 'useFactory'] as const;

export function classRegistration(target: Class): Registration {
  return { token: target, definition: { form: 'class', target } };
}

/** `place` names the entry: '`providers[2]` of AppModule'. */
export function readProvider(entry: unknown, place: string, faults: Faults): Registration | undefined {
  if (aClass.safeParse(entry).success) return classRegistration(entry as Class);
  if (!isJsonObject(entry) || 'module' in entry) {
    const fix = isJsonObject(entry)
      ? 'It is a dynamic module: move it to `imports`.'
      : 'Use a class, or an object with `provide`.';
    faults.add(`${place} is ${shown(entry)}.`, entry === undefined ? CIRCULAR_IMPORT : fix);
    return undefined;
  }
  const subject = isToken(entry.provide) ? `${place} (${tokenName(entry.provide)})` : place;
  const definition = readDefinition(entry, { subject, faults }) ?? { form: 'faulty' };
  return isToken(entry.provide) ? { token: entry.provide, definition } : undefined;
}

function readDefinition(entry: object, report: { subject: string; faults: Faults }): ProviderDefinition | undefined {
  const forms = FORMS.filter((form) => form in entry);
  switch (forms.length === 1 ? forms[0] : undefined) {
    case 'useValue': {
      const shape = { provide: token, useValue: rule(() => true, '') };
      return { form: 'value', value: checkOptions(shape, entry, { ...report, required: ['provide'] }).useValue };
    }
    case 'useExisting': {
      const shape = { provide: token, useExisting: token };
      const { useExisting } = checkOptions(shape, entry, { ...report, required: ['provide', 'useExisting'] });
      return useExisting === undefined ? undefined : { form: 'alias', of: useExisting };
    }
    case 'useClass': {
      const shape = { provide: token, useClass: aClass, scope: providerScope };
      const { useClass, scope } = checkOptions(shape, entry, { ...report, required: ['provide', 'useClass'] });
      return useClass && { form: 'class', target: useClass, scope };
    }
    case 'useFactory': {
      const shape = { provide: token, useFactory: factory, inject: listOf(token), scope: providerScope };
      const given = checkOptions(shape, entry, { ...report, required: ['provide', 'useFactory'] });
      if (given.useFactory) checkFactory(given.useFactory, (entry as { inject?: unknown }).inject ?? [], report);
      return (
        given.useFactory && {
          form: 'factory',
          factory: given.useFactory,
          inject: given.inject ?? [],
          scope: given.scope,
        }
      );
    }
    default:
      report.faults.add(
        `${report.subject} has ${Object.keys(entry).join(', ') || 'no keys'}.`,
        `Give \`provide\` and exactly one of ${FORMS.join(', ')}.`,
      );
      return undefined;
  }
}

function checkFactory(
  factory: Factory,
  inject: unknown,
  { subject, faults }: { subject: string; faults: Faults },
): void {
  if (/^class[\s{]/.test(Function.prototype.toString.call(factory))) {
    faults.add(`${subject}: \`useFactory\` is a class.`, 'Give it as `useClass`.');
  } else if (Array.isArray(inject) && inject.length < factory.length) {
    faults.add(
      `${subject}: parameter ${inject.length} of \`useFactory\` has no token in \`inject\`.`,
      'List one for each parameter, or give the parameter a default value.',
    );
  }
}

/** Whether two definitions of a token are the same, and so count as one. */
export function sameDefinition(a: ProviderDefinition, b: ProviderDefinition): boolean {
  const parts = (definition: ProviderDefinition): unknown[] =>
    definition.form === 'factory'
      ? [definition.form, definition.factory, definition.scope, ...definition.inject]
      : Object.values(definition.form === 'class' ? { ...definition, scope: definition.scope } : definition);
  const [left, right] = [parts(a), parts(b)];
  return left.length === right.length && left.every((part, index) => Object.is(part, right[index]));
}
