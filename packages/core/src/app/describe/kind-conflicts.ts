import { sameJson } from '../../base/json.js';
import { groupKindOf, type KindNames } from '../../base/kinds.js';
import type { ControllerDescription, FinalizerDescription, HandlerDescription } from '../../description/description.js';
import { schemaOf } from '../../schema/define-resource.js';
import type { Faults } from '../faults.js';
import { tokenName } from '../tokens.js';

/** Reports settings on which handlers must agree and do not, and names that they must not share and do. */
export function checkKindConflicts(
  controllers: readonly ControllerDescription[],
  finalizers: readonly FinalizerDescription[],
  faults: Faults,
): void {
  for (const controller of controllers) checkFormerManagers(controller, controllers, faults);
  const handlers = [...controllers, ...finalizers];
  handlers.forEach((second, index) => {
    for (const first of handlers.slice(0, index)) {
      const both = `${tokenName(first.target)} and ${tokenName(second.target)}`;
      if (groupKindOf(first.names) !== groupKindOf(second.names)) {
        checkResourceNames(first.names, second.names, both, faults);
        continue;
      }
      checkAgreement(first, second, both, faults);
      if (index < controllers.length) checkCache(first as ControllerDescription, controllers[index]!, both, faults);
      // Two controllers with the same name also have the same defaults. Their name has already been reported.
      if (first.name !== second.name || index >= controllers.length) checkIdentities(first, second, both, faults);
    }
  });
}

function checkFormerManagers(heir: ControllerDescription, all: readonly ControllerDescription[], faults: Faults): void {
  for (const other of all) {
    if (other === heir || groupKindOf(other.names) !== groupKindOf(heir.names)) continue;
    if (!heir.formerFieldManagers.includes(other.fieldManager)) continue;
    faults.add(
      `${tokenName(heir.target)} lists '${other.fieldManager}' in \`formerFieldManagers\`, but ` +
        `${tokenName(other.target)} still writes as that, so its status would be erased.`,
      'Remove the name from the list, or give that controller another `fieldManager`.',
    );
  }
}

function checkResourceNames(a: KindNames, b: KindNames, both: string, faults: Faults): void {
  if (a.group !== b.group || a.plural === undefined || a.plural !== b.plural) return;
  faults.add(
    `${both} give the plural '${a.plural}' to two kinds of one group, ${groupKindOf(a)} and ${groupKindOf(b)}.`,
    'Give each kind a `plural` of its own.',
  );
}

function checkAgreement(a: HandlerDescription, b: HandlerDescription, both: string, faults: Faults): void {
  const kind = groupKindOf(a.names);
  if (a.names.version !== b.names.version) {
    faults.add(
      `${both} use two versions of ${kind}, ${a.names.version} and ${b.names.version}, which are the same objects.`,
      'Use one version in both.',
    );
    return;
  }
  const facts = { plural: [a.names.plural, b.names.plural], scope: [scopeOf(a.names), scopeOf(b.names)] };
  for (const [fact, [left, right]] of Object.entries(facts)) {
    if (left === undefined || right === undefined || left === right) continue;
    faults.add(
      `${both} disagree on the ${fact} of ${kind}: '${left}' and '${right}'.`,
      `Give both the same \`${fact}\`.`,
    );
  }
  const [left, right] = faults.attempt(both, () => [schemaOf(a.type), schemaOf(b.type)]) ?? [];
  if (left && right && !sameJson(left.openApi, right.openApi)) {
    faults.add(
      `${both} have different schemas for ${kind}.`,
      'Call `defineResource` once, and use its result in both.',
    );
  }
}

function checkCache(a: ControllerDescription, b: ControllerDescription, both: string, faults: Faults): void {
  if (a.cache === b.cache) return;
  faults.add(
    `${both} share one watch of ${groupKindOf(a.names)}, and only one of them has \`cache: 'metadata'\`.`,
    'Set it on both, or on neither.',
  );
}

/** Returns undefined when only discovery can tell. */
function scopeOf({ scope, plural }: KindNames): string | undefined {
  return scope ?? (plural === undefined ? undefined : 'Namespaced');
}

function checkIdentities(a: HandlerDescription, b: HandlerDescription, both: string, faults: Faults): void {
  const kind = groupKindOf(a.names);
  const finalizersOf = (handler: HandlerDescription): string[] => [
    handler.finalizerName,
    ...handler.formerFinalizerNames,
  ];
  const shared = finalizersOf(a).find((name) => finalizersOf(b).includes(name));
  if (shared !== undefined) {
    faults.add(
      `${both} both use the finalizer '${shared}' on ${kind}, so one would remove it before the other is done.`,
      'Give each a finalizer name of its own.',
    );
  }
  if (a.fieldManager === b.fieldManager && a.fieldManager !== shared) {
    faults.add(
      `${both} both write ${kind} as the field manager '${a.fieldManager}', so each would erase the other's fields.`,
      'Give each a `fieldManager` of its own.',
    );
  }
}
