import type { AnyKindDependent, AnyKindDependentOptions, KubeObject, Manifest } from 'kubewright';
import type { Class } from '../../packages/core/src/api/class.js';
import { anyKind } from './declare.js';
import type { Widget } from './widgets.js';

// What the tests of dependents of any kind have in common.

/** `type` is as in `apps/v1/Deployment`. */
export function manifest(type: string, name: string, content: object = {}): Manifest {
  const slash = type.lastIndexOf('/');
  return { apiVersion: type.slice(0, slash), kind: type.slice(slash + 1), metadata: { name }, ...content };
}

export function crdOf(group: string, kind: string, scope = 'Namespaced'): Manifest {
  const plural = `${kind.toLowerCase()}s`;
  const schema = { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } };
  const versions = [{ name: 'v1', served: true, storage: true, schema }];
  return manifest('apiextensions.k8s.io/v1/CustomResourceDefinition', `${plural}.${group}`, {
    spec: { group, scope, names: { kind, plural }, versions },
  });
}

/** It desires what the Widget has in `spec.free.manifests`. */
export function widgetBundle(
  options: Partial<Omit<AnyKindDependentOptions, 'anyKind'>> = {},
  methods: Partial<AnyKindDependent<Widget>> = {},
): Class<AnyKindDependent<Widget>> {
  const desired = ({ spec }: Widget): Manifest[] | null => (spec.free?.manifests as Manifest[] | undefined) ?? null;
  return anyKind({ name: 'bundle', ...options }, { desired, ...methods });
}

/** The kinds that a controller has recorded on a primary. */
export function inventoryOf({ metadata }: KubeObject, identity = 'widget'): Record<string, unknown> | undefined {
  const notes = JSON.parse(metadata.annotations?.['kubewright.io/inventory'] ?? '{}') as Record<
    string,
    { kinds: never }
  >;
  return notes[identity]?.kinds;
}
