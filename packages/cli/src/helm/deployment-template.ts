import type { AppDescription, LabelRequirement } from '../../../core/src/internal.js';
import { DEFAULT_SPREAD, deploymentManifest, environmentOf } from '../generate/deployment.js';
import { labelsOf } from '../generate/install.js';
import { configurationManifests, servingManifests } from '../generate/webhooks.js';
import { Verbatim } from '../generate/yaml.js';
import { byScope } from './scope-template.js';
import { itemsOf, unlessEmpty } from './splices.js';
import { labelsWith, literalOf, RELEASE, rendered, SELECTOR, WATCHED, type StandIns } from './stand-ins.js';
import { byCertificate, type TemplateInput } from './template-input.js';

/** The webhooks have no file of their own, which would be left over once the app has none. */
export function deploymentTemplate(input: TemplateInput): string {
  const { description } = input;
  const configurations = (app: AppDescription): string => byCertificate(input, app, configurationsOf);
  return (
    byCertificate(input, description, (app) => servingManifests(app, RELEASE)) +
    byCertificate(input, description, (app) => [deploymentOf(app, input)]) +
    byScope(input, { general: configurations, confined: configurations })
  );
}

function deploymentOf(description: AppDescription, input: TemplateInput): object {
  const { standIns } = input;
  const choice = (name: string): Verbatim => rendered(`$.Values.${name}`);
  const optional = (name: string): Verbatim => unlessEmpty(`$.Values.${name}`);
  return deploymentManifest(description, RELEASE, {
    env: envOf(description, input),
    image: rendered('include "kubewright.image" $'),
    imagePullPolicy: unlessEmpty('(ternary $.Values.image dict (kindIs "map" $.Values.image)).pullPolicy'),
    replicas: choice('replicas'),
    resources: choice('resources'),
    podSecurityContext: new Verbatim('{{ include "kubewright.podSecurityContext" $ }}'),
    envFrom: choice('envFrom'),
    imagePullSecrets: choice('imagePullSecrets'),
    nodeSelector: choice('nodeSelector'),
    tolerations: choice('tolerations'),
    podLabels: labelsWith('podLabels', standIns),
    podAnnotations: optional('podAnnotations'),
    affinity: optional('affinity'),
    priorityClassName: optional('priorityClassName'),
    topologySpreadConstraints: spreadOf(standIns),
    volumes: [itemsOf('$.Values.volumes')],
    volumeMounts: [itemsOf('$.Values.volumeMounts')],
  });
}

function envOf(description: AppDescription, { confined, variables, standIns }: TemplateInput): unknown[] {
  const ofValues = {
    KUBEWRIGHT_INSTANCE: '$.Values.instance',
    ...(confined && {
      KUBEWRIGHT_NAMESPACES: 'join "," $.Values.watchNamespaces',
      KUBEWRIGHT_NAMESPACE_SELECTOR: 'include "kubewright.selector" $',
    }),
    KUBEWRIGHT_SHARDS: '$.Values.shards | default "" | toString',
  };
  const own = [
    ...environmentOf(description, RELEASE, variables).filter(({ name }) => !(name in ofValues)),
    ...Object.entries(ofValues).map(([name, expression]) => ({ name, value: rendered(expression) })),
  ];
  const taken = literalOf(
    own.map(({ name }) => name),
    standIns,
  );
  return [...own, itemsOf(`include "kubewright.env" (dict "env" $.Values.env "taken" ${taken}) | fromJsonArray`)];
}

function spreadOf(standIns: StandIns): Verbatim {
  const given = '$.Values.topologySpreadConstraints';
  const constraints = `(ternary ${literalOf([DEFAULT_SPREAD], standIns)} ${given} (kindIs "invalid" ${given}))`;
  const selector = literalOf({ matchLabels: labelsOf(RELEASE) }, standIns);
  return new Verbatim(`{{ include "kubewright.spread" (dict "constraints" ${constraints} "selector" ${selector}) }}`);
}

function configurationsOf(description: AppDescription): object[] {
  const followingValues = (requirement: LabelRequirement): unknown => {
    if (requirement.key === SELECTOR) return itemsOf('include "kubewright.selectorTerms" $ | fromJsonArray');
    if (!requirement.values?.includes(WATCHED)) return requirement;
    return { ...requirement, values: rendered('$.Values.watchNamespaces') };
  };
  return configurationManifests(description, RELEASE).map((configuration) => ({
    ...configuration,
    webhooks: configuration.webhooks.map(({ namespaceSelector, ...webhook }) => ({
      ...webhook,
      namespaceSelector: namespaceSelector && {
        matchExpressions: namespaceSelector.matchExpressions.map(followingValues),
      },
    })),
  }));
}
