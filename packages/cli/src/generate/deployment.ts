import { SetupError, type JsonObject, type AppDescription } from '../../../core/src/internal.js';
import { labelsOf, leaseOf, servingNameOf, type Install, type Manifest } from './install.js';
import { certificatePlaceOf, isSelfManaged } from './self-managed.js';
import { WEBHOOK_PORT_NAME } from './webhooks.js';

/** What an installer may choose. In a chart, each choice is a template expression. */
export interface Choices {
  readonly image: unknown;
  readonly replicas: unknown;
  readonly resources: unknown;
  readonly podSecurityContext: unknown;
  readonly envFrom?: unknown;
  readonly imagePullSecrets?: unknown;
  readonly nodeSelector?: unknown;
  readonly tolerations?: unknown;
  readonly imagePullPolicy?: unknown;
  /** With the install's own. */
  readonly podLabels?: unknown;
  readonly podAnnotations?: unknown;
  readonly affinity?: unknown;
  readonly priorityClassName?: unknown;
  readonly topologySpreadConstraints?: unknown;
  /** Beside the install's own. */
  readonly volumes?: readonly unknown[];
  readonly volumeMounts?: readonly unknown[];
}

/** The kubelet cannot tell that a named user is not root. This is `node` in Node's images. */
export const DEFAULT_USER = 1000;
export const HTTP_PORT_NAME = 'http';

export const DEFAULT_SPREAD = Object.freeze({
  maxSkew: 1,
  topologyKey: 'kubernetes.io/hostname',
  whenUnsatisfiable: 'ScheduleAnyway',
});

/** OpenShift gives each namespace a range of uids, refuses any other, and chooses one for a pod that states none. */
export const OPENSHIFT_SECURITY_CONTEXT = Object.freeze({
  runAsNonRoot: true,
  seccompProfile: { type: 'RuntimeDefault' },
});

export const DEFAULT_CHOICES: Omit<Choices, 'image'> = Object.freeze({
  replicas: 2,
  // No limit, since the caches grow with the cluster.
  resources: { requests: { cpu: '100m', memory: '128Mi' } },
  podSecurityContext: { runAsNonRoot: true, runAsUser: DEFAULT_USER, seccompProfile: { type: 'RuntimeDefault' } },
});

const DEFAULT_PORT = 8080;
/** For the steps of `stop()` that follow `shutdownTimeout`. */
const SHUTDOWN_MARGIN = 10;
const CERT_DIR = '/etc/kubewright/certs';
/** The API server goes on calling a terminating pod until it has seen it leave the Service. */
const DRAIN_SECONDS = 5;

/** The variables under which the operator runs as `description` says. */
export function environmentOf(
  description: AppDescription,
  install: Install,
  variables: Readonly<Record<string, string>>,
): { name: string; value: string }[] {
  const lease = leaseOf(description, install);
  const { namespaces, namespaceSelector, instance } = description;
  const certificate = certificatePlaceOf(description, install);
  const certDir = certDirOf(description);
  const all = {
    ...variables,
    KUBEWRIGHT_LEASE: `${lease.namespace}/${lease.name}`,
    KUBEWRIGHT_HTTP_PORT: String(portOf(description)),
    ...(namespaces && { KUBEWRIGHT_NAMESPACES: namespaces.join(',') }),
    ...(namespaceSelector && { KUBEWRIGHT_NAMESPACE_SELECTOR: namespaceSelector }),
    ...(lease.shards && { KUBEWRIGHT_SHARDS: String(lease.shards) }),
    ...(instance && { KUBEWRIGHT_INSTANCE: instance }),
    ...(certDir && { KUBEWRIGHT_CERT_DIR: certDir }),
    ...(certificate && {
      KUBEWRIGHT_WEBHOOK_SECRET: `${certificate.namespace}/${certificate.secret}`,
      KUBEWRIGHT_WEBHOOK_SERVICE: certificate.service,
    }),
  };
  // The kubelet expands `$(NAME)`, and turns `$$` into `$`.
  return Object.entries(all).map(([name, value]) => ({ name, value: value.replaceAll('$', () => '$$') }));
}

export function deploymentManifest(
  description: AppDescription,
  install: Install,
  choices: Choices & { readonly env: unknown },
): Manifest {
  const { name, namespace } = install;
  const labels = labelsOf(install);
  const spread = [{ ...DEFAULT_SPREAD, labelSelector: { matchLabels: labels } }];
  const drain = description.webhooks ? DRAIN_SECONDS : 0;
  const certificate = { name: 'certificate', secret: { secretName: servingNameOf(install) } };
  const pod = {
    serviceAccountName: name,
    terminationGracePeriodSeconds: drain + Math.ceil(description.shutdownTimeout / 1000) + SHUTDOWN_MARGIN,
    securityContext: choices.podSecurityContext,
    imagePullSecrets: choices.imagePullSecrets,
    nodeSelector: choices.nodeSelector,
    tolerations: choices.tolerations,
    affinity: choices.affinity,
    priorityClassName: choices.priorityClassName,
    topologySpreadConstraints: choices.topologySpreadConstraints ?? spread,
    containers: [containerOf(description, choices)],
    volumes: [
      { name: 'tmp', emptyDir: {} },
      ...(certDirOf(description) ? [certificate] : []),
      ...(choices.volumes ?? []),
    ],
  };
  return {
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata: { name, namespace, labels },
    spec: {
      replicas: choices.replicas,
      selector: { matchLabels: labels },
      template: { metadata: { labels: choices.podLabels ?? labels, annotations: choices.podAnnotations }, spec: pod },
    },
  };
}

function containerOf(description: AppDescription, choices: Choices & { readonly env: unknown }): JsonObject {
  const probe = (path: string): JsonObject => ({ httpGet: { path, port: HTTP_PORT_NAME }, timeoutSeconds: 5 });
  const server = description.webhooks?.server;
  const container = {
    name: 'operator',
    image: choices.image,
    imagePullPolicy: choices.imagePullPolicy,
    env: choices.env,
    envFrom: choices.envFrom,
    ports: [{ name: HTTP_PORT_NAME, containerPort: portOf(description) }],
    // Async providers are awaited before the port opens.
    startupProbe: { ...probe('/healthz'), periodSeconds: 2, failureThreshold: 60 },
    livenessProbe: probe('/healthz'),
    readinessProbe: probe('/readyz'),
    resources: choices.resources,
    securityContext: { allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: { drop: ['ALL'] } },
    volumeMounts: [{ name: 'tmp', mountPath: '/tmp' }, ...(choices.volumeMounts ?? [])],
  };
  if (!server) return container;
  if (server.port === portOf(description)) {
    throw new SetupError(`The webhooks and the probes both use port ${server.port}.\nGive \`webhooks.port\` another.`);
  }
  const mountPath = certDirOf(description);
  return {
    ...container,
    ports: [...container.ports, { name: WEBHOOK_PORT_NAME, containerPort: server.port }],
    // Mount the whole volume, since the kubelet never updates a `subPath`.
    volumeMounts: [
      ...container.volumeMounts,
      ...(mountPath ? [{ name: 'certificate', mountPath, readOnly: true }] : []),
    ],
    lifecycle: { preStop: { sleep: { seconds: DRAIN_SECONDS } } },
  };
}

/** Undefined when no certificate is mounted. */
function certDirOf(description: AppDescription): string | undefined {
  const stated = description.webhooks?.server?.certDir;
  if (!isSelfManaged(description)) return description.webhooks && (stated ?? CERT_DIR);
  if (stated === undefined) return undefined;
  throw new SetupError(
    'operatorOptions sets `webhooks.certDir`, which wins at run time.\nLeave out that or --self-managed-webhooks.',
  );
}

function portOf({ http }: AppDescription): number {
  return http?.port || DEFAULT_PORT;
}
