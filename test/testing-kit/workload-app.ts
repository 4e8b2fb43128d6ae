import {
  ControllerConfiguration,
  defineResource,
  Dependent,
  isAvailable,
  Module,
  type DependentResource,
  type Desired,
  type ResourceOf,
} from 'kubewright';
import { Deployment } from 'kubewright/kinds';
import { z } from 'zod';

export const Site = defineResource({
  group: 'workloads.example.com',
  version: 'v1',
  kind: 'Site',
  spec: z.object({ image: z.string(), replicas: z.int() }),
});
export type Site = ResourceOf<typeof Site>;

export function templateOf(image: string) {
  return { metadata: { labels: { app: 'a' } }, spec: { containers: [{ name: 'main', image }] } };
}

@Dependent({ name: 'server', resource: Deployment })
class Server implements DependentResource<Deployment, Site> {
  desired({ spec: { image, replicas } }: Site): Desired<Deployment> {
    return { spec: { replicas, selector: { matchLabels: { app: 'a' } }, template: templateOf(image) } };
  }

  isReady(deployment: Deployment): boolean {
    return isAvailable(deployment);
  }
}

@ControllerConfiguration({ name: 'site', resource: Site, dependents: [Server] })
class SiteController {
  reconcile(): void {}
}

@Module({ controllers: [SiteController] })
export class SiteModule {}
