import { defineResource, type ResourceOf } from 'kubewright';
import * as z from 'zod';

export const WebPage = defineResource({
  group: '${WEBPAGE_GROUP:example.com}',
  version: 'v1',
  kind: 'WebPage',
  shortNames: ['wp'],
  spec: z.object({
    html: z.string().describe('The page, served as index.html.'),
    replicas: z.int().min(0).default(1),
    port: z.int().min(1).max(65_535).default(80),
  }),
  status: z.object({ url: z.string(), replicas: z.int() }),
  printerColumns: [{ name: 'URL', jsonPath: '.status.url' }],
  scale: { specReplicasPath: '.spec.replicas', statusReplicasPath: '.status.replicas' },
});
export type WebPage = ResourceOf<typeof WebPage>;
