import { copyJson, type JsonObject } from '../base/json.js';
import type { KindNames, ServedKind } from '../base/kinds.js';
import { clientConfigOf, CONVERSION_PATH, type WebhookAddress } from '../description/webhook-address.js';
import type { CrdMetadata, PrinterColumn } from './crd-options.js';
import type { KindSchema } from './kind-schema.js';

export const CRD_KIND: ServedKind = Object.freeze({
  group: 'apiextensions.k8s.io',
  version: 'v1',
  kind: 'CustomResourceDefinition',
  plural: 'customresourcedefinitions',
  scope: 'Cluster',
});

export type CrdVersion = JsonObject & { name: string; served: boolean; schema?: { openAPIV3Schema?: JsonObject } };
export type CrdConversion = {
  strategy: string;
  webhook?: { clientConfig?: JsonObject; conversionReviewVersions?: string[] };
};
type CrdNames = { kind: string; plural: string; [other: string]: unknown };

/** A CustomResourceDefinition, as far as Kubewright reads one. */
export type Crd = {
  apiVersion: string;
  kind: string;
  metadata: Pick<CrdMetadata, 'labels' | 'annotations'> & { name: string; deletionTimestamp?: string };
  spec: { group: string; scope: string; names: CrdNames; versions: CrdVersion[]; conversion?: CrdConversion };
  status?: {
    acceptedNames?: CrdNames;
    conditions?: { type: string; status: string; message?: string }[];
    storedVersions?: string[];
  };
};

/** The result names objects that are stored in clusters, so this rule must never change. */
export function derivePlural(kind: string): string {
  const singular = kind.toLowerCase();
  if (/(?:[sxz]|[cs]h)$/.test(singular)) return `${singular}es`;
  if (/[^aeiou]y$/.test(singular)) return `${singular.slice(0, -1)}ies`;
  return `${singular}s`;
}

/** It spells out the names that the server would default, so that it can be compared with an installed CRD. */
export function buildCrd(names: KindNames, schema: KindSchema): Crd {
  const { group, kind, plural = derivePlural(kind), shortNames = [], scope = 'Namespaced' } = names;
  return copyJson({
    apiVersion: `${CRD_KIND.group}/${CRD_KIND.version}`,
    kind: CRD_KIND.kind,
    metadata: { name: `${plural}.${group}`, ...schema.metadata },
    spec: {
      group,
      scope,
      names: {
        kind,
        listKind: `${kind}List`,
        plural,
        singular: kind.toLowerCase(),
        ...(shortNames.length > 0 && { shortNames }),
        ...(schema.categories.length > 0 && { categories: schema.categories }),
      },
      versions: [{ ...buildVersion(names.version, schema), storage: true }],
    },
  });
}

/** The CRD with these labels and annotations too. They win over its own. */
export function withMetadata(crd: Crd, { labels, annotations }: CrdMetadata): Crd {
  const metadata = {
    ...crd.metadata,
    ...(labels && { labels: { ...crd.metadata.labels, ...labels } }),
    ...(annotations && { annotations: { ...crd.metadata.annotations, ...annotations } }),
  };
  return { ...crd, metadata };
}

export function conversionStanza(address: WebhookAddress): CrdConversion {
  const clientConfig = clientConfigOf(address, CONVERSION_PATH);
  return { strategy: 'Webhook', webhook: { clientConfig, conversionReviewVersions: ['v1'] } };
}

export function storageVersionOf({ spec }: Crd): string | undefined {
  return spec.versions.find(({ storage }) => storage === true)?.name;
}

export function buildVersion(name: string, schema: KindSchema): CrdVersion {
  const { openApi, scale, printerColumns, selectableFields } = schema;
  const unlessGiven = (column: PrinterColumn): PrinterColumn[] =>
    printerColumns.some((given) => given.name.toLowerCase() === column.name.toLowerCase()) ? [] : [column];
  return {
    name,
    served: true,
    schema: { openAPIV3Schema: openApi },
    subresources: { status: {}, ...(scale && { scale }) },
    additionalPrinterColumns: [
      ...unlessGiven({ name: 'Ready', jsonPath: '.status.conditions[?(@.type=="Ready")].status', type: 'string' }),
      ...printerColumns,
      ...unlessGiven({ name: 'Age', jsonPath: '.metadata.creationTimestamp', type: 'date' }),
    ],
    ...(selectableFields.length > 0 && { selectableFields: selectableFields.map((jsonPath) => ({ jsonPath })) }),
  };
}
