import type { JsonObject } from '../base/json.js';

/** Where the API server finds an operator's webhooks. `caBundle` is base64; cert-manager injects it when absent. */
export type WebhookAddress = { readonly caBundle?: string } & (
  | { readonly url: string }
  | { readonly service: { readonly namespace: string; readonly name: string; readonly port: number } }
);

/** One path serves every kind, since a review names its own. It stands in CRDs, so it must never change. */
export const CONVERSION_PATH = '/convert';

/** It stands in webhook configurations, so it must never change. */
export function admissionPath(phase: 'mutate' | 'validate', name: string): string {
  return `/${phase}/${name}`;
}

/** The `clientConfig` of a webhook, or of a CRD's conversion. */
export function clientConfigOf(address: WebhookAddress, path: string): JsonObject {
  const target =
    'url' in address ? { url: address.url.replace(/\/*$/, '') + path } : { service: { ...address.service, path } };
  return { ...target, ...(address.caBundle && { caBundle: address.caBundle }) };
}
