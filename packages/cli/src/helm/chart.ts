import { planApp, messageOf, SetupError, usesOf, type Env, type AppDescription } from '../../../core/src/internal.js';
import { stampOf, type GeneratedFile } from '../generate/output.js';
import { isSelfManaged, withSelfManaged } from '../generate/self-managed.js';
import { valuesInEffect, variableUses } from '../generate/variables.js';
import { installWarnings } from '../generate/warnings.js';
import { toYaml } from '../generate/yaml.js';
import type { LoadedModule } from '../module/load.js';
import { crdsTemplate } from './crds-template.js';
import { deploymentTemplate } from './deployment-template.js';
import { NAMED_TEMPLATES } from './named-templates.js';
import { notesTemplate } from './notes-template.js';
import { monitoringTemplate, policiesTemplate } from './optional-template.js';
import { rbacTemplate } from './rbac-template.js';
import { expandSplices } from './splices.js';
import { RELEASE, standInFor, standInsOf, WATCHED } from './stand-ins.js';
import type { TemplateInput } from './template-input.js';
import { valuesText, whyFixed } from './values-file.js';
import { valuesSchema } from './values-schema.js';
import { divideVariables, type ChartValues, type WebhookValues } from './values.js';

export interface ChartOptions {
  readonly name: string;
  readonly version: string;
  readonly image?: string;
  /** The default of `webhooks.selfManaged`. */
  readonly selfManaged?: boolean;
  /** The paths of the values that the user's own templates read. */
  readonly ownValues: readonly (readonly string[])[];
}

/** A fixed name would let only one of a namespace's releases work. */
const OF_ONE_RELEASE: Env = Object.freeze({
  KUBEWRIGHT_LEASE: RELEASE.name,
  KUBEWRIGHT_WEBHOOK_SECRET: undefined,
  KUBEWRIGHT_WEBHOOK_SERVICE: undefined,
});

/**
 * A chart always has the same files, so that no file is left over from an earlier chart. A file that is added takes the
 * prefix `kubewright-`, so that it meets none of the user's.
 */
export function chartOf(app: LoadedModule, options: ChartOptions): { files: GeneratedFile[]; warnings: string[] } {
  const env = app.options.env ?? {};
  const uses = variableUses(app);
  const { values, fixed } = divideVariables(uses, env);
  const madeUp = Object.fromEntries(values.map((value, index) => [value.variable, standInFor(value, index)]));
  const plan = (more: Env): AppDescription =>
    planApp(app.root, { ...app.options, env: { ...env, ...OF_ONE_RELEASE, ...more } }).description;
  const underMadeUpNames = (more: Env): AppDescription =>
    explained(() => plan({ ...madeUp, KUBEWRIGHT_SHARDS: undefined, ...more }));

  const unset = values.filter(({ variable, fallback }) => !env[variable] && fallback === undefined);
  const today = plan(Object.fromEntries(unset.map(({ variable }) => [variable, madeUp[variable]])));
  const unconfined = { KUBEWRIGHT_NAMESPACES: undefined, KUBEWRIGHT_NAMESPACE_SELECTOR: undefined };
  const open = underMadeUpNames(unconfined);
  const confinable = !open.namespaceSelector && open.controllers.every(({ namespaces }) => namespaces === undefined);
  const shards = { count: today.leaderElection?.shards ?? 0, isChoice: open.leaderElection?.shards === undefined };
  const webhooks = webhookValuesOf(today, options);
  const input: TemplateInput = {
    withOwnCertificate: webhooks?.isChoice ? (description) => withSelfManaged(description, RELEASE) : undefined,
    description: confinable ? open : underMadeUpNames({}),
    confined: confinable ? underMadeUpNames({ ...unconfined, KUBEWRIGHT_NAMESPACES: WATCHED }) : undefined,
    variables: { ...valuesInEffect(uses, env), ...madeUp },
    standIns: standInsOf(
      values,
      usesOf(open).map(({ names }) => names.kind),
    ),
  };

  const stamp = stampOf('helm');
  const { name, version, image = '' } = options;
  const yaml = (path: string, text: string): GeneratedFile => ({ path, text: `# ${stamp}\n${text}` });
  const template = (file: string, text: string): GeneratedFile => ({
    path: `templates/${file}`,
    text: `{{- /* ${stamp} */}}\n${expandSplices(text)}`,
  });
  const chart: ChartValues = { values, fixed, confinable, webhooks, shards };
  const schema = { $comment: stamp, ...valuesSchema(chart, options.ownValues) };
  return {
    files: [
      yaml('Chart.yaml', toYaml({ apiVersion: 'v2', name, version, description: `The ${name} operator.` })),
      yaml('values.yaml', valuesText(chart, today, image)),
      { path: 'values.schema.json', text: `${JSON.stringify(schema, undefined, 2)}\n` },
      template('_kubewright.tpl', NAMED_TEMPLATES),
      template('crds.yaml', crdsTemplate(input)),
      template('rbac.yaml', rbacTemplate(input)),
      template('deployment.yaml', deploymentTemplate(input)),
      template('kubewright-policies.yaml', policiesTemplate(input)),
      template('kubewright-monitoring.yaml', monitoringTemplate(input)),
      template('NOTES.txt', notesTemplate(input)),
    ],
    warnings: [...fixed.map(whyFixed), ...leaseWarnings(today), ...installWarnings(today)],
  };
}

function webhookValuesOf(
  description: AppDescription,
  { selfManaged = false }: ChartOptions,
): WebhookValues | undefined {
  if (!description.webhooks) return undefined;
  if (isSelfManaged(description)) {
    throw new SetupError(
      'operatorOptions sets `webhooks.selfManaged`, which wins at run time, but each release has a Service of its own.\n' +
        'Leave the option out and pass --self-managed-webhooks. The chart then sets it for each release.',
    );
  }
  // With the flag beside a `certDir`, the Deployment reports the conflict.
  return { selfManaged, isChoice: selfManaged || description.webhooks.server?.certDir === undefined };
}

function explained(plan: () => AppDescription): AppDescription {
  try {
    return plan();
  } catch (error) {
    throw new SetupError(
      "The app works only with some values of its placeholders, so they cannot be a chart's values. " +
        `Use the same placeholder wherever one name is meant. With made-up values:\n${messageOf(error)}`,
    );
  }
}

function leaseWarnings({ leaderElection }: AppDescription): string[] {
  if (!leaderElection || leaderElection.name === RELEASE.name) return [];
  return [
    `operatorOptions names the Lease ${leaderElection.name}, so of the releases that share it only one works. ` +
      'Leave out `leaderElection`, and each release has its own.',
  ];
}
