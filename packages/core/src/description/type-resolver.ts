import type { Class } from '../api/class.js';
import type { AnyResourceType, Env } from '../api/resource.js';
import { SetupError } from '../base/errors.js';
import { resolveNames, typeNameOf } from '../base/kind-names.js';
import type { KindNames } from '../base/kinds.js';
import type { AppDescription, HandlerDescription, KindUse, TypeResolver } from './description.js';
import { kubeDependentsOf } from './uses.js';

/** A controller, as far as names go. */
export interface NameOwner extends KindUse {
  readonly target: Class;
}

/**
 * The names that `type` takes from a controller: from `inside` when that is one of its own, else from its only one.
 * Undefined when it has none. Throws when its controllers name it differently.
 */
export function controllerNamesOf(
  type: AnyResourceType,
  controllers: readonly NameOwner[],
  inside?: KindUse,
): KindNames | undefined {
  if (inside?.type === type) return inside.names;
  const candidates = controllers.filter((controller) => controller.type === type);
  if (new Set(candidates.map(({ names }) => typeNameOf(names))).size <= 1) return candidates[0]?.names;
  const uses = candidates.map(({ names, target }) => `${typeNameOf(names)} in ${target.name}`);
  throw new SetupError(
    `The type ${labelOf(type)} is ambiguous outside its controllers: it is ${uses.join(', and ')}.\n` +
      'Say which is meant with a type of its own, as in resourceType({ group, version, kind }).',
  );
}

/** Resolves types as `controller` sees them, or, without one, as the rest of the app does. */
export function createTypeResolver(
  description: AppDescription,
  env: Env,
  controller?: HandlerDescription,
): TypeResolver {
  const { controllers, watches, webhooks } = description;
  const declared: KindUse[] = [
    ...(webhooks?.conversions ?? []).flatMap(({ from, to }) => [from, to]),
    ...controllers.flatMap((each) => [...each.reads, ...kubeDependentsOf(each)]),
    ...(watches ?? []),
    ...(webhooks?.admissions ?? []),
  ];
  const resolved = new WeakMap<AnyResourceType, KindNames>();
  return (type) => {
    const known = resolved.get(type);
    if (known) return known;
    if (typeof type !== 'object' || type === null) {
      throw new SetupError(
        `${String(type)} is not a resource type.\n` +
          "Use what `defineResource` or `resourceType` returns, or a kind from 'kubewright/kinds'.",
      );
    }
    const names =
      controllerNamesOf(type, controllers, controller) ??
      declared.find((use) => use.type === type)?.names ??
      ownNames(type, env);
    resolved.set(type, names);
    return names;
  };
}

function ownNames(type: AnyResourceType, env: Env): KindNames {
  const { names, problems } = resolveNames([type], env);
  if (names) return names;
  throw new SetupError(problems.map((problem) => `The type ${labelOf(type)}: ${problem}`).join('\n'));
}

function labelOf({ kind }: AnyResourceType): string {
  return typeof kind === 'string' ? kind : 'with a computed kind';
}
