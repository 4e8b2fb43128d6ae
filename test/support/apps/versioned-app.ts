import { z } from 'zod';
import { ControllerConfiguration, Conversion, defineResource, Module } from 'kubewright';
import type { Converted, Converter, ResourceOf } from 'kubewright';

// The releases of one operator as its API evolves. The converters are naive on purpose: they expect whole objects.

const names = { group: '${SITE_GROUP:example.com}', kind: 'Site' };
export const NOTE = 'example.com/note';

export const SiteAlpha = defineResource({
  ...names,
  version: 'v1alpha1',
  spec: z.object({ address: z.string(), size: z.object({ count: z.int() }) }),
  status: z.object({ link: z.string() }),
});
export type SiteAlpha = ResourceOf<typeof SiteAlpha>;

export const SiteBeta = defineResource({
  ...names,
  version: 'v1beta1',
  spec: z.object({ endpoint: z.object({ host: z.string(), port: z.int() }), replicas: z.int() }),
});
export type SiteBeta = ResourceOf<typeof SiteBeta>;

export const Site = defineResource({
  ...names,
  version: 'v1',
  spec: z.object({ host: z.string(), port: z.int(), replicas: z.int(), note: z.string().optional() }),
  status: z.object({ url: z.string() }),
});
export type Site = ResourceOf<typeof Site>;

export class AlphaConverter implements Converter<SiteAlpha, Site> {
  toHub({ metadata, spec, status }: SiteAlpha): Converted<Site> {
    const [host = '', port] = spec.address.split(':');
    if (host === 'broken') throw new Error('no such host');
    return {
      metadata: { annotations: { [NOTE]: undefined } },
      spec: { host, port: Number(port), replicas: spec.size.count, note: metadata.annotations?.[NOTE] },
      status: { url: status?.link },
    };
  }

  fromHub({ spec, status }: Site): Converted<SiteAlpha> {
    return {
      metadata: { annotations: { [NOTE]: spec.note } },
      spec: { address: `${spec.host}:${spec.port}`, size: { count: spec.replicas } },
      status: { link: status?.url },
    };
  }
}

@Conversion({ from: SiteBeta, to: Site })
export class BetaConverter implements Converter<SiteBeta, Site> {
  toHub({ spec }: SiteBeta): Converted<Site> {
    return { spec: { host: spec.endpoint.host, port: spec.endpoint.port, replicas: spec.replicas } };
  }

  fromHub({ spec: { host, port, replicas } }: Site): Converted<SiteBeta> {
    return { spec: { endpoint: { host, port }, replicas } };
  }
}

@ControllerConfiguration({ name: 'site', resource: SiteAlpha })
class AlphaController {
  reconcile({ spec }: SiteAlpha): { status: { link: string } } {
    return { status: { link: `http://${spec.address}` } };
  }

  cleanup(): void {}
}

@ControllerConfiguration({ name: 'site', resource: Site })
class SiteController {
  reconcile({ spec }: Site): { status: { url: string } } {
    return { status: { url: `http://${spec.host}:${spec.port}` } };
  }

  cleanup(): void {}
}

@Conversion({ from: SiteAlpha, to: Site, storage: true })
class StoredAlpha extends AlphaConverter {}

@Conversion({ from: SiteAlpha, to: Site, deprecationWarning: 'Use v1.' })
class DeprecatedAlpha extends AlphaConverter {}

@Conversion({ from: SiteAlpha, to: Site, served: false })
class UnservedAlpha extends AlphaConverter {}

@Module({ controllers: [AlphaController] })
export class AlphaOnly {}

@Module({ controllers: [SiteController], webhooks: [StoredAlpha] })
export class StoringAlpha {}

@Module({ controllers: [SiteController], webhooks: [DeprecatedAlpha] })
export class StoringV1 {}

@Module({ controllers: [SiteController], webhooks: [StoredAlpha, BetaConverter] })
export class ThreeVersions {}

@Module({ controllers: [SiteController], webhooks: [UnservedAlpha] })
export class AlphaUnserved {}

@Module({ controllers: [SiteController] })
export class V1Only {}
