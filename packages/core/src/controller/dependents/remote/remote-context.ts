import type { Context } from '../../../api/context.js';
import type { KubeObject } from '../../../api/object.js';
import type { AnyResourceType } from '../../../api/resource.js';
import { deepFreeze } from '../../../base/json.js';
import type { RemoteDependentDescription } from '../../../description/description.js';
import { idOf } from '../memory.js';
import type { DependentPorts } from '../ports.js';
import { kindIfServed, refToRead } from '../served-kinds.js';
import type { Observed } from '../write/converge-object.js';

/** The context for the `desired` of a dependent in another cluster: `current` reads there, and notes it in `observed`. */
export function remoteContext(
  home: DependentPorts,
  dependent: RemoteDependentDescription,
  observed: Map<string, Observed>,
): Context<KubeObject> {
  async function current(type: AnyResourceType, name: string, options?: { namespace?: string }): Promise<unknown> {
    const api = (await home.clusters.open(dependent.cluster)).onDemand.api;
    const kind = await kindIfServed(api, home.clusters.resolve(type));
    if (!kind) return undefined;
    const ref = refToRead(home.primary, kind, name, options?.namespace);
    const object = deepFreeze(await api.get({ kind, ...ref }));
    observed.set(idOf(kind, ref), { object });
    return object;
  }
  return Object.create(home.context, { current: { value: current, enumerable: true } }) as Context<KubeObject>;
}
