import {
  ControllerConfiguration,
  Dependent,
  healthOf,
  type AnyKindDependent,
  type KubeObject,
  type Manifest,
  type ObjectHealth,
  type Reconciler,
} from 'kubewright';
import { Addon } from './addon.js';

@Dependent({ name: 'manifests', anyKind: true, cluster: ({ spec }: Addon) => ({ secret: spec.kubeconfigSecret }) })
class Manifests implements AnyKindDependent<Addon> {
  desired({ spec }: Addon): Manifest[] {
    return spec.manifests;
  }

  isReady(actual: KubeObject): ObjectHealth {
    return healthOf(actual);
  }
}

@ControllerConfiguration({
  name: 'addon',
  resource: Addon,
  dependents: [Manifests],
  // The manifests are written with the Secret's credentials, so the operator needs no rights on their kinds.
  rbac: [{ apiGroups: [''], resources: ['secrets'], verbs: ['list', 'watch'] }],
})
export class AddonController implements Reconciler<Addon> {
  reconcile(): void {
    // The dependent does all the work, and `Ready` tells how far it has got.
  }
}
