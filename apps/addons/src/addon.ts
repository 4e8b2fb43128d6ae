import { defineResource, type ResourceOf } from 'kubewright';
import * as z from 'zod';

export const Addon = defineResource({
  group: 'addons.example.com',
  version: 'v1',
  kind: 'Addon',
  spec: z.object({
    kubeconfigSecret: z.string().min(1).describe("A Secret in this namespace, with the target cluster's kubeconfig."),
    manifests: z
      .array(z.looseObject({ apiVersion: z.string(), kind: z.string() }))
      .describe('Whole objects of any kind, to install in that cluster.'),
  }),
});
export type Addon = ResourceOf<typeof Addon>;
