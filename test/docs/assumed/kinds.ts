// The made-up kinds that several pages speak of.
import { defineResource, type ResourceOf } from 'kubewright';
import { z } from 'zod';

const names = { group: 'example.com', version: 'v1' };

export const Tenant = defineResource({ ...names, kind: 'Tenant', spec: z.object({ plan: z.enum(['trial', 'paid']) }) });
export type Tenant = ResourceOf<typeof Tenant>;

export const Shop = defineResource({
  ...names,
  kind: 'Shop',
  spec: z.object({ image: z.string(), replicas: z.int(), gibibytes: z.int(), autoscale: z.boolean() }),
});
export type Shop = ResourceOf<typeof Shop>;

export const WebPage = defineResource({
  ...names,
  kind: 'WebPage',
  spec: z.object({ html: z.string(), host: z.string(), enabled: z.boolean() }),
  status: z.object({ url: z.string() }),
});
export type WebPage = ResourceOf<typeof WebPage>;
