// The work, as plain data. It imports nothing, since every contender loads it.

export const WIDGET = { group: 'benchmark.example.com', version: 'v1', kind: 'Widget', plural: 'widgets' } as const;
export const API_VERSION = `${WIDGET.group}/${WIDGET.version}`;

export const READ_SECRET = { metadata: { name: 'read' }, data: { key: 'c21hbGw=' } } as const;

export interface Metadata {
  name: string;
  namespace: string;
  uid: string;
  resourceVersion: string;
  generation?: number;
  finalizers?: string[];
  ownerReferences?: { apiVersion: string; kind: string; name: string; uid: string; controller?: boolean }[];
}

export interface WidgetStatus {
  text?: string;
  observedGeneration?: number;
  conditions?: { type: string; status: string; [field: string]: unknown }[];
}

export interface Widget {
  metadata: Metadata;
  spec: { text: string };
  status?: WidgetStatus;
}

export interface ConfigMap {
  metadata: Metadata;
  data?: Record<string, string>;
}

export const widgetsPath = (namespace: string): string => `/apis/${API_VERSION}/namespaces/${namespace}/widgets`;
export const configMapsPath = (namespace: string): string => `/api/v1/namespaces/${namespace}/configmaps`;

export function hasCurrentStatus({ metadata, spec, status }: Widget): boolean {
  return (
    status?.text === spec.text &&
    status.observedGeneration === metadata.generation &&
    status.conditions?.find(({ type }) => type === 'Ready')?.status === 'True'
  );
}

export function hasCurrentData(configMap: ConfigMap, widget: Widget): boolean {
  return configMap.data?.text === widget.spec.text && Object.keys(configMap.data).length === 1;
}

export function isOwnedBy({ metadata }: { metadata: Metadata }, widget: Widget): boolean {
  const owner = metadata.ownerReferences?.find(({ controller }) => controller);
  return (
    owner?.uid === widget.metadata.uid &&
    owner.name === widget.metadata.name &&
    owner.kind === WIDGET.kind &&
    owner.apiVersion === API_VERSION
  );
}
