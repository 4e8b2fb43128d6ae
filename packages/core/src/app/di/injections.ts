import type { Class } from '../../api/class.js';
import { CIRCULAR_IMPORT, shown, type Faults } from '../faults.js';
import { decoratorsOf, recordedMarks, recordedOptions, type InjectionMark, type PrivateField } from '../metadata.js';
import type { ProviderScope, Token } from '../module.js';
import { checkOptions } from '../options/option-check.js';
import { providerScope } from '../options/option-rules.js';
import { isToken, tokenName } from '../tokens.js';
import { inversifyMetadata } from './inversify-metadata.js';
import { nestMarks } from './nest-metadata.js';

/** One thing that a provider needs. `at` is an argument's index or a property's key. */
export interface Injection {
  readonly token: Token;
  readonly at: number | string | symbol;
  readonly optional: boolean;
  readonly privateField?: PrivateField;
  /** For messages: 'constructor parameter 0'. */
  readonly where: string;
}

/** The class and its ancestors, nearest first. */
export function classAndAncestors(target: Class): Class[] {
  const parent: unknown = Object.getPrototypeOf(target);
  return [
    target,
    ...(typeof parent === 'function' && parent !== Function.prototype ? classAndAncestors(parent as Class) : []),
  ];
}

/** Reads what a class asks for, by our decorators, inversify's and Nest's, its ancestors' included. */
export function readInjections(target: Class, faults: Faults): { injections: Injection[]; scope?: ProviderScope } {
  const cannot = `${tokenName(target)} cannot be built:`;
  const levels = classAndAncestors(target).map((owner) => {
    const fromInversify = inversifyMetadata(owner);
    for (const { decorator, fix } of fromInversify.unsupported) {
      faults.add(`${cannot} inversify's ${decorator} is not supported.`, fix);
    }
    const own = [...recordedMarks(owner), ...fromInversify.marks];
    // Where a place has two kinds of @Inject, the first counts.
    const all = [...own, ...nestMarks(owner, own)];
    for (const { decorator, at } of all.filter((mark) => mark.misplaced)) {
      faults.add(
        `${cannot} @${decorator} has no effect on \`${String(at)}\`, a method or a static member.`,
        'Move it to a constructor parameter or an instance property.',
      );
    }
    const marks = all.filter((mark) => !mark.misplaced);
    return { owner, marks, unmanaged: fromInversify.unmanaged, scope: ownScope(owner, faults) ?? fromInversify.scope };
  });

  const places = new Map<Injection['at'], InjectionMark[]>();
  // A class that declares no constructor has length 0, and passes its arguments on to its parent.
  const declaring = levels.find(({ owner, marks }) => owner.length > 0 || marks.some(isParameter));
  // The parameters of an undecorated base class, such as EventEmitter, are not ours to fill.
  if (declaring && (declaring.owner === target || declaring.marks.length || decoratorsOf(declaring.owner).length)) {
    const { owner, marks, unmanaged } = declaring;
    for (const at of [...Array(owner.length).keys(), ...marks.filter(isParameter).map((mark) => mark.at)]) {
      if (!unmanaged.includes(at)) places.set(at, marksAt(marks, at));
    }
  }
  for (const { marks } of levels.toReversed()) {
    for (const { at } of marks.filter((mark) => !isParameter(mark))) places.set(at, marksAt(marks, at));
  }

  const injections = [...places].flatMap(([at, marks]): Injection[] => {
    const privateField = marks[0]?.privateField;
    const where =
      typeof at === 'number' ? `constructor parameter ${at}` : `property \`${privateField?.name ?? String(at)}\``;
    const inject = marks.find((mark) => mark.decorator === 'Inject');
    if (!inject) {
      faults.add(`${cannot} ${where} has no @Inject.`, 'Add @Inject(token) to it: types are never read.');
    } else if (!isToken(inject.token)) {
      const fix = inject.token === undefined ? CIRCULAR_IMPORT : 'Use a class, a string or a symbol.';
      faults.add(`${cannot} the token in @Inject is ${shown(inject.token)} (${where}).`, fix);
    } else {
      const optional = marks.some((mark) => mark.decorator === 'Optional');
      return [{ token: inject.token, at, where, optional, ...(privateField && { privateField }) }];
    }
    return [];
  });
  return { injections, scope: levels.find((level) => level.scope)?.scope };
}

function ownScope(target: Class, faults: Faults): ProviderScope | undefined {
  const options = recordedOptions('Injectable', target) ?? {};
  return checkOptions({ scope: providerScope }, options, { subject: `@Injectable of ${tokenName(target)}`, faults })
    .scope;
}

function isParameter(mark: InjectionMark): boolean {
  return typeof mark.at === 'number';
}

function marksAt(marks: InjectionMark[], at: Injection['at']): InjectionMark[] {
  return marks.filter((mark) => mark.at === at);
}
