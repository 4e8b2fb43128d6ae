import type { JsonObject, AppDescription, LeasePlace } from '../../../core/src/internal.js';

/** The name of an install's Deployment and ServiceAccount, and where they lie. */
export interface Install {
  readonly name: string;
  readonly namespace: string;
}

export interface Manifest extends JsonObject {
  readonly apiVersion: string;
  readonly kind: string;
  readonly metadata: { readonly name: string; readonly namespace?: string } & JsonObject;
}

export function labelsOf({ name }: Install): Record<string, string> {
  return { 'app.kubernetes.io/instance': name, 'app.kubernetes.io/component': 'operator' };
}

/** The name of the webhooks' Service, of its Certificate, and of the Secret that holds it. */
export function servingNameOf({ name }: Install): string {
  return `${name}-webhooks`;
}

export function leaseOf({ leaderElection }: AppDescription, install: Install): LeasePlace {
  const { name = install.name, namespace = install.namespace, shards } = leaderElection ?? {};
  return { name, namespace, shards };
}

export function annotated<T extends Manifest>(manifest: T, added: Readonly<Record<string, string>>): T {
  const { metadata } = manifest;
  return { ...manifest, metadata: { ...metadata, annotations: { ...(metadata.annotations as object), ...added } } };
}
