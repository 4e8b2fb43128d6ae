import { Conversion, defineResource, type Converted, type Converter, type ResourceOf } from 'kubewright';
import * as z from 'zod';
import { WebPage } from './web-page.js';

/** The first version: `html` was `content`, and the port was always 80. */
export const WebPageV1alpha1 = defineResource({
  group: '${WEBPAGE_GROUP:example.com}',
  version: 'v1alpha1',
  kind: 'WebPage',
  spec: z.object({ content: z.string(), replicas: z.int().min(0).default(1) }),
  status: z.object({ url: z.string(), replicas: z.int() }),
});
export type WebPageV1alpha1 = ResourceOf<typeof WebPageV1alpha1>;

/** Holds what v1alpha1 has no field for, so that an old client can edit a page without resetting its port. */
const PORT = 'webpage.example.com/port';
const OLD_PORT = 80;

@Conversion({ from: WebPageV1alpha1, to: WebPage, deprecationWarning: 'WebPage v1alpha1 is deprecated: use v1.' })
export class WebPageConverter implements Converter<WebPageV1alpha1, WebPage> {
  toHub({ metadata, spec, status }: WebPageV1alpha1): Converted<WebPage> {
    // Anybody can edit an annotation, and a converter that throws fails every list.
    const port = z.int().min(1).max(65_535).catch(OLD_PORT).parse(Number(metadata.annotations?.[PORT]));
    return {
      metadata: { annotations: { [PORT]: undefined } },
      spec: { html: spec.content, replicas: spec.replicas, port },
      status,
    };
  }

  fromHub({ spec, status }: WebPage): Converted<WebPageV1alpha1> {
    return {
      metadata: { annotations: spec.port === OLD_PORT ? {} : { [PORT]: String(spec.port) } },
      spec: { content: spec.html, replicas: spec.replicas },
      status,
    };
  }
}
