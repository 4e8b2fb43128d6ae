import { isJsonObject } from '../../base/json.js';
import type { WatchDescription } from '../../description/description.js';
import type { ModuleNode } from '../di/module-scan.js';
import type { Faults } from '../faults.js';
import { checkOptions } from '../options/option-check.js';
import { namespaces, resource } from '../options/option-rules.js';
import type { Install } from '../options/options.js';
import type { KindUses } from './kind-uses.js';

/** The `watches` of all modules. Undefined if there are none. */
export function describeWatches(
  modules: readonly ModuleNode[],
  { settings }: Install,
  kinds: KindUses,
  faults: Faults,
): WatchDescription[] | undefined {
  const watches = modules.flatMap((module) =>
    module.watches.flatMap(({ entry, place: subject }): WatchDescription[] => {
      const given = isJsonObject(entry) && !('kind' in entry) ? entry : { resource: entry };
      const options = checkOptions({ resource, namespaces }, given, { subject, faults, required: ['resource'] });
      const use = options.resource && kinds.use(options.resource, undefined, subject);
      return use ? [{ ...use, namespaces: options.namespaces ?? settings.namespaces }] : [];
    }),
  );
  return watches.length > 0 ? watches : undefined;
}
