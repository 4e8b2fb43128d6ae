import type { Class } from '../../api/class.js';
import { field, isJsonObject, type JsonObject } from '../../base/json.js';
import type { KindUse } from '../../description/description.js';
import { hasRole } from '../di/roles.js';
import { suggestion, type Faults } from '../faults.js';
import { recordedOptions } from '../metadata.js';
import { anyRefused, checkOptions, type Checked } from '../options/option-check.js';
import { CONTROLLER_RULES, OVERRIDE_RULES } from '../options/option-rules.js';
import { tokenName } from '../tokens.js';
import { DistinctNames } from './distinct-names.js';
import { checkClass, CONTRACTS } from './handler-methods.js';
import type { KindUses } from './kind-uses.js';

const FIXED = ['name', 'resource', 'dependents'];

/** A controller's valid options, with its override on top. */
export interface DeclaredController {
  readonly target: Class;
  readonly options: Checked<typeof CONTROLLER_RULES>;
  readonly dependents: readonly Class[];
  /** Absent when the names of the kind are faulty. */
  readonly use?: KindUse;
}

export function declareControllers(
  targets: readonly Class[],
  overrides: JsonObject,
  kinds: KindUses,
  faults: Faults,
): DeclaredController[] {
  const declared = targets.map((target) => declare(target, overrides, kinds, faults));
  const names = new DistinctNames('controller', faults);
  for (const { target, options } of declared) names.claim(options.name, target);
  for (const name of Object.keys(overrides).filter((name) => !names.taken.includes(name))) {
    const byClass = declared.find(({ target }) => target.name === name)?.options.name;
    faults.add(
      `OperatorOptions: \`controllers\` overrides '${name}', but no controller has that name.`,
      byClass ? `Use its \`name\`, '${byClass}', in place of the class name.` : suggestion(name, names.taken),
    );
  }
  return declared;
}

function declare(target: Class, overrides: JsonObject, kinds: KindUses, faults: Faults): DeclaredController {
  const className = tokenName(target);
  const subject = `@ControllerConfiguration of ${className}`;
  const raw = recordedOptions('ControllerConfiguration', target);
  const own = checkOptions(CONTROLLER_RULES, raw, { subject, faults, required: ['name'] });
  const override = readOverride(own.name, overrides, className, faults);
  checkClass(target, CONTRACTS.controller, faults);

  const refused = anyRefused(['resource', 'group', 'version', 'kind'], raw, own);
  const names = refused ? undefined : kinds.named([override, own], own.resource, className);
  kinds.addController({ target, type: own.resource }, own.name === undefined ? undefined : names);

  const dependents = (own.dependents ?? []).filter((entry, index) =>
    hasRole(entry, 'Dependent', `\`dependents[${index}]\` of ${className}`, faults),
  );
  const retryOverride = Object.entries(override.retry ?? {}).filter(([, value]) => value !== undefined);
  return {
    target,
    options: { ...own, ...override, retry: { ...own.retry, ...Object.fromEntries(retryOverride) } },
    dependents,
    use: names && { names, type: own.resource },
  };
}

function readOverride(
  name: string | undefined,
  overrides: JsonObject,
  className: string,
  faults: Faults,
): Checked<typeof OVERRIDE_RULES> {
  const given = name === undefined ? undefined : field(overrides, name);
  if (given === undefined) return {};
  const subject = `The override of '${name}' (${className})`;
  if (!isJsonObject(given)) return checkOptions(OVERRIDE_RULES, given, { subject, faults });
  for (const key of FIXED.filter((key) => given[key] !== undefined)) {
    faults.add(`${subject}: \`${key}\` cannot be overridden.`, 'Set it on @ControllerConfiguration.');
  }
  const rest = Object.fromEntries(Object.entries(given).filter(([key]) => !FIXED.includes(key)));
  return checkOptions(OVERRIDE_RULES, rest, { subject, faults });
}
