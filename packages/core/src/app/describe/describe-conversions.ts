import type { Class } from '../../api/class.js';
import type { AnyResourceType, Env, Setting } from '../../api/resource.js';
import { typeNameOf } from '../../base/kind-names.js';
import { groupKindOf } from '../../base/kinds.js';
import { resolveSetting } from '../../base/placeholders.js';
import type { ConversionDescription, HandlerDescription, KindUse } from '../../description/description.js';
import { schemaOf } from '../../schema/define-resource.js';
import type { Faults } from '../faults.js';
import { recordedOptions } from '../metadata.js';
import { checkOptions } from '../options/option-check.js';
import { CONVERSION_RULES } from '../options/webhook-options.js';
import { tokenName } from '../tokens.js';
import { checkClass, CONTRACTS } from './handler-methods.js';
import type { KindUses } from './kind-uses.js';

/** Call this after the controllers are declared and before any other use of a type: it gives the spokes their names. */
export function describeConversions(
  targets: readonly Class[],
  env: Env,
  kinds: KindUses,
  faults: Faults,
): ConversionDescription[] {
  const conversions = targets.flatMap((target) => describe(target, env, kinds, faults) ?? []);
  conversions.forEach((second, index) => {
    for (const first of conversions.slice(0, index)) checkPair(first, second, faults);
  });
  return conversions;
}

/** All versions of a kind show the same objects, so handlers must use the hub version. */
export function checkHandlersUseHubs(
  handlers: readonly HandlerDescription[],
  conversions: readonly ConversionDescription[],
  faults: Faults,
): void {
  for (const { target, names, type } of handlers) {
    const conversion = conversions.find(
      ({ from, to }) =>
        from.type === type || (groupKindOf(to.names) === groupKindOf(names) && to.names.version !== names.version),
    );
    if (!conversion) continue;
    faults.add(
      `${tokenName(target)} handles ${typeNameOf(names)}, but ${tokenName(conversion.target)} makes ${conversion.to.names.version} the hub of that kind.`,
      'Only the hub may have controllers and finalizers. Use the type that is `to`, or swap `from` and `to`.',
    );
  }
}

function describe(target: Class, env: Env, kinds: KindUses, faults: Faults): ConversionDescription | undefined {
  const className = tokenName(target);
  const subject = `@Conversion of ${className}`;
  const raw = recordedOptions('Conversion', target);
  const { from, to, ...settings } = checkOptions(CONVERSION_RULES, raw, { subject, faults, required: ['from', 'to'] });
  checkClass(target, CONTRACTS.conversion, faults);

  const defined = Object.entries({ from, to }).map(([key, type]) => {
    if (!type) return false;
    if (faults.attempt(subject, () => schemaOf(type) !== undefined) !== false) return true;
    faults.add(
      `${subject}: \`${key}\` has no schema, so it cannot be a version of a CRD.`,
      'Use what `defineResource` returns.',
    );
    return false;
  });
  const hub = to && defined.every(Boolean) ? kinds.use(to, undefined, className) : undefined;
  if (!from || !hub) return undefined;

  const difference = differenceOf(from, hub, env);
  if (difference) {
    faults.add(
      `${subject}: \`from\` and \`to\` are not versions of one kind, since they differ in \`${difference}\`.`,
      'Give both the same `group`, `kind` and `scope`.',
    );
    return undefined;
  }
  const names = kinds.addSpoke(from, hub.names, className);
  if (!names) return undefined;
  if (names.version === hub.names.version) {
    faults.add(`${subject}: \`from\` and \`to\` are both ${names.version}.`, 'Give each a `version` of its own.');
    return undefined;
  }
  return { target, from: { names, type: from }, to: hub, served: true, storage: false, ...settings };
}

/** A spoke may agree with the hub as it was declared, or as its controller renamed it. */
function differenceOf(spoke: AnyResourceType, { type: hub, names }: Required<KindUse>, env: Env): string | undefined {
  const resolved = (setting: Setting): Setting => {
    try {
      return resolveSetting(setting, env, 'It');
    } catch {
      // An overridden placeholder need not have a value.
      return setting;
    }
  };
  const key = (['group', 'kind'] as const).find(
    (one) => ![resolved(hub[one]), names[one]].includes(resolved(spoke[one])),
  );
  return key ?? ([hub.scope, names.scope].includes(spoke.scope) ? undefined : 'scope');
}

function checkPair(a: ConversionDescription, b: ConversionDescription, faults: Faults): void {
  const kind = groupKindOf(a.to.names);
  if (kind !== groupKindOf(b.to.names)) return;
  const both = `${tokenName(a.target)} and ${tokenName(b.target)}`;
  if (a.to.names.version !== b.to.names.version) {
    faults.add(
      `${both} give ${kind} two hubs, ${a.to.names.version} and ${b.to.names.version}.`,
      'Give both the same `to`. One spoke is converted to another through the hub.',
    );
  } else if (a.from.names.version === b.from.names.version) {
    faults.add(`${both} both convert ${a.from.names.version} of ${kind}.`, 'Keep one converter for each version.');
  }
  if (a.storage && b.storage) {
    faults.add(`${both} both have \`storage: true\`, but ${kind} is stored in one version.`, 'Keep it on one of them.');
  }
}
