import { basename, join, resolve } from 'node:path';
import { type Command, InvalidArgumentError, Option } from 'commander';
import { planApp, SetupError, isDnsLabel, isDnsSubdomain, type AppDescription } from '../../../core/src/internal.js';
import { parseLabel } from '../connection.js';
import { crdChangeWarnings } from '../generate/crd-change-warnings.js';
import { crdManifests } from '../generate/crds.js';
import {
  DEFAULT_CHOICES,
  deploymentManifest,
  environmentOf,
  OPENSHIFT_SECURITY_CONTEXT,
} from '../generate/deployment.js';
import { inCluster } from '../generate/in-cluster.js';
import type { Install } from '../generate/install.js';
import { keepRolesManifests, mayHoldUpNamespaces } from '../generate/keep-roles.js';
import {
  addOutputFlags,
  CHECK_HELP,
  emitText,
  saveFiles,
  stampOf,
  type GeneratedFile,
  type OutputFlags,
} from '../generate/output.js';
import { cleanupManifests, rbacManifests, selectedBindingManifests } from '../generate/rbac.js';
import { withSelfManaged } from '../generate/self-managed.js';
import { valuesInEffect, variableUses } from '../generate/variables.js';
import { crdWarnings, installWarnings, rbacWarnings } from '../generate/warnings.js';
import { configurationManifests, servingManifests } from '../generate/webhooks.js';
import { toDocuments } from '../generate/yaml.js';
import { chartOf } from '../helm/chart.js';
import { ownValuesIn } from '../helm/own-values.js';
import type { Invocation } from '../io.js';
import {
  addInstallFlags,
  addSelfManagedFlag,
  loadInstall,
  parseNamespaces,
  type InstallFlags,
} from '../module/install-flags.js';
import { addModuleArgument, type LoadedModule } from '../module/load.js';
import { warn } from '../warn.js';
import { addMonitoringGenerators } from './generate-monitoring.js';

interface GenerateFlags extends InstallFlags, OutputFlags {}

interface RoleFlags extends GenerateFlags, Install {
  readonly name: string;
  readonly keepRoles?: boolean;
  readonly bindNamespaces?: string[];
}

interface RbacFlags extends RoleFlags {
  readonly forCleanup?: boolean;
  readonly bindingsOnly?: boolean;
}

interface DeployFlags extends RoleFlags {
  readonly openshift?: boolean;
  readonly image: string;
  readonly envFromSecret?: string;
}

interface HelmFlags extends GenerateFlags {
  readonly out: string;
  readonly name?: string;
  readonly image?: string;
  readonly chartVersion: string;
}

interface Generated {
  readonly manifests: readonly object[];
  readonly warnings: readonly string[];
}

const MAY_HANG =
  "Deleting a watched namespace can remove the operator's rights there before its cleanup is done, and then hangs. " +
  '--keep-roles prevents that, with an admission policy that takes Kubernetes 1.30. --no-keep-roles ends this warning.';

export function addGenerate(program: Command, io: Invocation): void {
  const generate = program.command('generate').description('write the manifests that deploy the operator');
  const generator = (name: string, description: string): Command =>
    addModuleArgument(generate.command(name).description(description));
  const ofInstall = (command: Command): Command =>
    addInstallFlags(command)
      .requiredOption('--name <name>', 'the name of the ServiceAccount, the Lease and the Deployment', parseLabel)
      .requiredOption('-n, --namespace <name>', 'the namespace that the operator runs in', parseLabel)
      .option('--bind-namespaces <a,b>', 'with a selector: the namespaces that get a RoleBinding', parseNamespaces)
      .option('--keep-roles', 'add what keeps the roles in a deleted namespace until the cleanup is done');
  const emits = <F extends GenerateFlags>(
    command: Command,
    make: (app: LoadedModule, flags: F) => Generated,
  ): Command => addOutputFlags(command).action((file: string, flags: F) => emit(command.name(), file, flags, make, io));

  emits(
    addSelfManagedFlag(generator('crds', 'the CRDs of the defineResource kinds'))
      .option('--name <name>', 'for a kind with several versions: the install that converts it', parseLabel)
      .option('-n, --namespace <name>', 'the namespace of that install', parseLabel),
    crds,
  );
  emits(
    ofInstall(generator('rbac', 'the ServiceAccount and its least rights'))
      .addOption(
        new Option('--bindings-only', 'only the RoleBindings of --bind-namespaces').conflicts([
          'keepRoles',
          'forCleanup',
        ]),
      )
      .addOption(
        new Option('--for-cleanup', 'only a ClusterRole that frees a deleted namespace whose Role has gone').conflicts(
          'keepRoles',
        ),
      ),
    rbac,
  );
  emits(
    ofInstall(generator('deploy', 'the CRDs, the ServiceAccount, its roles, a Deployment and its webhooks'))
      .requiredOption('--image <image>', "the operator's image", parseImage)
      .option('--env-from-secret <name>', 'a Secret whose keys become environment variables', parseSecretName)
      .option('--openshift', 'state no runAsUser, so that OpenShift can choose one')
      .option('--no-keep-roles', 'do not warn that the roles are not kept'),
    deploy,
  );
  addInstallFlags(generator('helm', 'a chart in which the placeholders are values'))
    .requiredOption('--out <folder>', "the chart's folder")
    .option('--check', CHECK_HELP)
    .option('--name <name>', "the chart's name (default: the folder's)", parseLabel)
    .option('--image <image>', 'the default of the value `image`', parseImage)
    .option('--chart-version <version>', "the chart's version", parseVersion, '0.1.0')
    .action((file: string, flags: HelmFlags) => helm(file, flags, io));
  addMonitoringGenerators(generate, io);
}

function describeInstall({ root, options }: LoadedModule, flags: InstallFlags & Partial<Install>): AppDescription {
  const { description } = planApp(root, options);
  const { selfManagedWebhooks, name, namespace } = flags;
  return selfManagedWebhooks && name && namespace ? withSelfManaged(description, { name, namespace }) : description;
}

function crds(app: LoadedModule, install: GenerateFlags & Partial<Install>): Generated {
  const description = describeInstall(app, install);
  const manifests = crdManifests(description, install);
  const none = manifests.length === 0 ? ['The app uses no kind from defineResource, so it has no CRD.'] : [];
  return { manifests, warnings: [...none, ...crdWarnings(description)] };
}

function rbac(app: LoadedModule, flags: RbacFlags): Generated {
  const description = describeInstall(app, flags);
  if (flags.bindingsOnly) {
    if (!flags.bindNamespaces) throw new SetupError('--bindings-only has no namespace.\nAdd --bind-namespaces.');
    return { manifests: selectedBindingManifests(description, flags, flags.bindNamespaces), warnings: [] };
  }
  const manifests = flags.forCleanup ? cleanupManifests(description, flags) : rolesOf(description, flags);
  return { manifests, warnings: rbacWarnings(description) };
}

function rolesOf(description: AppDescription, flags: RoleFlags): object[] {
  return [
    ...rbacManifests(description, flags),
    ...selectedBindingManifests(description, flags, flags.bindNamespaces ?? []),
    ...(flags.keepRoles ? keepRolesManifests(description, flags) : []),
  ];
}

function deploy(given: LoadedModule, flags: DeployFlags): Generated {
  const { app, warnings } = inCluster(given);
  const description = describeInstall(app, flags);
  const deployment = deploymentManifest(description, flags, {
    ...DEFAULT_CHOICES,
    ...(flags.openshift && { podSecurityContext: OPENSHIFT_SECURITY_CONTEXT }),
    image: flags.image,
    env: environmentOf(description, flags, valuesInEffect(variableUses(app), app.options.env ?? {})),
    envFrom: flags.envFromSecret && [{ secretRef: { name: flags.envFromSecret } }],
  });
  return {
    manifests: [
      ...crdManifests(description, flags),
      ...rolesOf(description, flags),
      ...servingManifests(description, flags),
      deployment,
      ...configurationManifests(description, flags),
    ],
    warnings: [
      ...warnings,
      ...installWarnings(description),
      ...(flags.keepRoles === undefined && mayHoldUpNamespaces(description) ? [MAY_HANG] : []),
    ],
  };
}

async function emit<F extends GenerateFlags>(
  generator: string,
  file: string,
  flags: F,
  make: (app: LoadedModule, flags: F) => Generated,
  io: Invocation,
): Promise<void> {
  const { manifests, warnings } = make(await loadInstall(file, flags, io), flags);
  warnOnce(warnings, io);
  const onDifference = (existing: GeneratedFile): void => warnOnce(crdChangeWarnings(existing, manifests), io);
  await emitText(generator, `# ${stampOf(generator)}\n${toDocuments(manifests)}`, { ...flags, onDifference }, io);
}

async function helm(file: string, flags: HelmFlags, io: Invocation): Promise<void> {
  const { out, check, image, chartVersion: version, name = basename(resolve(io.cwd, out)) } = flags;
  if (!isDnsLabel(name)) throw new SetupError(`A chart cannot be called '${name}'.\nGive it a name with --name.`);
  const { app, warnings: ignored } = inCluster(await loadInstall(file, flags, io));
  const ownValues = await ownValuesIn(resolve(io.cwd, out));
  const { files, warnings } = chartOf(app, { name, version, image, ownValues, selfManaged: flags.selfManagedWebhooks });
  warnOnce([...ignored, ...warnings], io);
  const placed = files.map(({ path, text }) => ({ path: join(out, path), text }));
  await saveFiles(placed, { stamp: stampOf('helm'), check }, io);
}

function warnOnce(warnings: readonly string[], io: Invocation): void {
  for (const warning of new Set(warnings)) warn(warning, io);
}

function parseImage(value: string): string {
  if (/^\S+$/.test(value)) return value;
  throw new InvalidArgumentError('Use a reference such as example.com/operator:1.2.3.');
}

function parseSecretName(value: string): string {
  if (isDnsSubdomain(value)) return value;
  throw new InvalidArgumentError("Use lower-case letters, digits, '-' or '.'.");
}

function parseVersion(value: string): string {
  if (/^\d+\.\d+\.\d+(-[\w.-]+)?(\+[\w.-]+)?$/.test(value)) return value;
  throw new InvalidArgumentError('Use a version such as 1.2.3.');
}
