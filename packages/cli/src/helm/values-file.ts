import { requirementsOf, type AppDescription } from '../../../core/src/internal.js';
import { DEFAULT_CHOICES, DEFAULT_SPREAD } from '../generate/deployment.js';
import { toYaml } from '../generate/yaml.js';
import type { ChartValues, FixedVariable } from './values.js';

export function whyFixed({ variable, reason }: FixedVariable): string {
  return `${variable} cannot be a value: ${reason}. To change it, set it in the environment and generate again.`;
}

/** `today` is the app as the command's flags and environment have it, which gives the defaults. */
export function valuesText(chart: ChartValues, today: AppDescription, image: string): string {
  return [
    section(['`repository` is required. A digest wins over a tag. `image` may also be one whole reference.'], {
      image: { ...partsOf(image), pullPolicy: '' },
    }),
    ...operatorSections(chart, today),
    ...podSections(),
    ...optionalSections(),
  ].join('');
}

function operatorSections(chart: ChartValues, today: AppDescription): string[] {
  const { values, fixed, confinable, webhooks, shards } = chart;
  const placeholders = Object.fromEntries(values.map(({ variable, initial }) => [variable, initial]));
  const namespaceSelector = { matchLabels: {}, matchExpressions: requirementsOf(today.namespaceSelector) };
  return [
    section(['They name the CRDs and the rights, and are passed to the operator.', ...fixed.map(whyFixed)], {
      placeholders,
    }),
    confinable
      ? section(['Confines the operator, and gives it Roles in place of a ClusterRole. Empty means all.'], {
          watchNamespaces: today.namespaces ?? [],
        }) +
        section(['Or confines it to the namespaces whose labels match, as they come and go.'], { namespaceSelector })
      : '',
    confinable || today.namespaceSelector
      ? section(['With a selector: the namespaces in which the chart binds the ClusterRole NAMESPACE:NAME:selected.'], {
          bindNamespaces: [],
        })
      : '',
    section(
      [shards.isChoice ? 'Divides the work among the replicas. 0 means one leader.' : 'The app states this number.'],
      { shards: shards.count },
    ),
    section(['Tells apart releases that share a kind.'], { instance: today.instance ?? '' }),
    section(['`skip` lists, by name, the CRDs that another release owns. Uninstalling keeps them all.'], {
      crds: { create: true, skip: [] },
    }),
    section(
      [
        "Keeps a confined operator's roles in a deleted namespace until its cleanup is done.",
        'It takes Kubernetes 1.30, and an installer who may create admission policies and ClusterRoles.',
      ],
      { keepRoles: false },
    ),
    webhooks
      ? section(
          ["With `selfManaged`, the operator keeps its webhooks' certificate itself. Otherwise cert-manager does."],
          { webhooks: { selfManaged: webhooks.selfManaged } },
        )
      : '',
  ];
}

function podSections(): string[] {
  return [
    section(["The operator's own settings, as in a container."], { env: [], envFrom: [] }),
    section([], DEFAULT_CHOICES),
    section(['Leaves the default `runAsUser` out, for OpenShift to choose one. null asks the cluster.'], {
      openshift: null,
    }),
    section([], { serviceAccount: { annotations: {} }, podAnnotations: {}, podLabels: {}, imagePullSecrets: [] }),
    section(["Beside the chart's own, which are called tmp and certificate."], { volumes: [], volumeMounts: [] }),
    section([], { nodeSelector: {}, tolerations: [], affinity: {}, priorityClassName: '' }),
    section(["One with no `labelSelector` counts this release's pods."], {
      topologySpreadConstraints: [DEFAULT_SPREAD],
    }),
  ];
}

function optionalSections(): string[] {
  return [
    section(['`minAvailable`, if it is set, takes the place of `maxUnavailable`.'], {
      podDisruptionBudget: { enabled: false, maxUnavailable: 1, minAvailable: null },
    }),
    section(
      [
        "Closes every port but the metrics' and the webhooks'. An empty list limits nothing further.",
        '`webhooksFrom` must take in the API server, and `egress` the API server and DNS.',
      ],
      { networkPolicy: { enabled: false, metricsFrom: [], webhooksFrom: [], egress: [] } },
    ),
    section(
      [
        '`serviceMonitor` and `prometheusRule` need the Prometheus operator. The first brings the Service with it.',
        "`dashboard` is a ConfigMap for Grafana's sidecar.",
      ],
      {
        metrics: {
          service: { enabled: false, annotations: {} },
          serviceMonitor: { enabled: false, labels: {}, interval: '' },
          prometheusRule: { enabled: false, labels: {} },
          dashboard: { enabled: false, labels: { grafana_dashboard: '1' } },
        },
      },
    ),
  ];
}

/** A colon before the last slash is a registry's port. */
function partsOf(image: string): { repository: string; tag: string; digest: string } {
  const [, repository = '', tag = '', digest = ''] = /^(.*?)(?::([^:/@]+))?(?:@(.+))?$/.exec(image)!;
  return { repository, tag, digest };
}

function section(comments: readonly string[], content: object): string {
  return `\n${comments.map((comment) => `# ${comment.replace(/[^ -~]/g, '?')}\n`).join('')}${toYaml(content)}`;
}
