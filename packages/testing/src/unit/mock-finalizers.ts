import type { KubeObject } from '../../../core/src/index.js';
import {
  copyJson,
  isTerminating,
  refOf,
  type Api,
  type FinalizerPort,
  type KindNames,
} from '../../../core/src/internal.js';

export interface MockFinalizerOptions {
  readonly entity: KubeObject;
  readonly kind: KindNames;
  readonly api: Api;
  readonly finalizerName: string;
}

/** Edits the primary's finalizers on the mock's server. Either way of adding a finalizer is recorded as a patch. */
export function mockFinalizers({ entity, kind, api, finalizerName }: MockFinalizerOptions): FinalizerPort {
  const target = { kind, ...refOf(entity) };
  const write = (finalizers: string[]): Promise<KubeObject> => {
    const body = [{ op: 'add', path: '/metadata/finalizers', value: finalizers }];
    return api.write({ ...target, verb: 'patch', fieldManager: 'test', body });
  };

  return {
    defaultName: finalizerName,

    async add(name) {
      const live = await api.get(target);
      const finalizers = live?.metadata.finalizers ?? [];
      return !live || finalizers.includes(name) || isTerminating(live) ? live : write([...finalizers, name]);
    },

    async remove(name = finalizerName) {
      const live = await api.get(target);
      const finalizers = live?.metadata.finalizers ?? [];
      const latest = finalizers.includes(name) ? await write(finalizers.filter((one) => one !== name)) : live;
      return { entity: latest ?? copyJson(entity), removed: [name] };
    },
  };
}
