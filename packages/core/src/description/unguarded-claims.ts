import { groupKindOf } from '../base/kinds.js';
import type { AppDescription } from './description.js';
import { kubeDependentsOf } from './uses.js';

/** A warning for each claim that the null of an ancestor would delete, with nobody asked. */
export function unguardedClaims({ controllers }: AppDescription): { problem: string; fix: string }[] {
  return controllers.flatMap((controller) =>
    kubeDependentsOf(controller)
      .filter(({ names }) => groupKindOf(names) === 'PersistentVolumeClaim')
      .filter(({ dependsOn, hasShouldRetain }) => dependsOn.length > 0 && !hasShouldRetain)
      .map(({ name, target, dependsOn }) => ({
        problem:
          `The claims of dependent '${name}' of controller '${controller.name}' are deleted, with their data, ` +
          `if ${dependsOn.map((parent) => `'${parent}'`).join(', ')} or anything further up returns null.`,
        fix: `Give ${target.name} a shouldRetain(), or remove its \`dependsOn\`. For "not yet", return hold() and not null.`,
      })),
  );
}
