import { randomUUID } from 'node:crypto';
import { copyJson, field } from '../../../core/src/internal.js';
import type { CustomResourceDefinition } from '../../../core/src/kinds/index.js';
import { valueAt, type ApiObject } from '../object.js';
import { Refusal } from '../refusal.js';
import type { Convert } from '../resources/resource.js';
import { pathAt, type WebhookEndpoint } from './endpoint.js';

/** Undefined unless the CRD's conversion leads to the endpoint. */
export function converterOf(crd: CustomResourceDefinition, endpoint: WebhookEndpoint | undefined): Convert | undefined {
  if (!endpoint || !pathAt(endpoint, crd.spec.conversion?.webhook?.clientConfig)) return undefined;
  return (object, desiredAPIVersion) => {
    const request = { uid: randomUUID(), desiredAPIVersion, objects: [copyJson(object)] };
    const { body } = endpoint.convert({ apiVersion: 'apiextensions.k8s.io/v1', kind: 'ConversionReview', request });
    const [converted] = (valueAt(body, 'response.convertedObjects') ?? []) as ApiObject[];
    if (!converted) {
      const why = String(valueAt(body, 'response.result.message') ?? field(body, 'message') ?? body);
      throw new Refusal(
        500,
        undefined,
        `conversion webhook for ${object.apiVersion}, Kind=${object.kind} failed: ${why}`,
      );
    }
    const { labels, annotations } = converted.metadata;
    return copyJson({ ...converted, metadata: { ...object.metadata, labels, annotations } });
  };
}
