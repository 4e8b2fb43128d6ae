import { type Command, InvalidArgumentError, Option } from 'commander';
import type { OperatorOptions } from '../../../core/src/index.js';
import { isShardCount, messageOf, requirementsOf, SHARDS_RULE, type Env } from '../../../core/src/internal.js';
import type { Io } from '../io.js';
import { parseLabel } from '../connection.js';
import { type LoadedModule, loadModule, type ModuleFlags } from './load.js';

/** The options that decide an install's rights, for an app that passes them in its `main`. */
export interface InstallFlags extends ModuleFlags {
  readonly watchNamespaces?: string[];
  readonly namespaceSelector?: string;
  readonly shards?: number;
  /** The install's, and so its Lease's unless the app names another. */
  readonly name?: string;
  readonly installCrds?: boolean;
  readonly selfManagedWebhooks?: boolean;
}

export function addSelfManagedFlag(command: Command): Command {
  return command.option(
    '--self-managed-webhooks',
    "the operator keeps its webhooks' certificate, with no cert-manager",
  );
}

export function addInstallFlags(command: Command): Command {
  return addSelfManagedFlag(command)
    .option(
      '--watch-namespaces <a,b>',
      'the namespaces to work in (default: KUBEWRIGHT_NAMESPACES, else all)',
      parseNamespaces,
    )
    .addOption(
      new Option('--namespace-selector <selector>', 'work in the namespaces whose labels match, as they come and go')
        .argParser(parseSelector)
        .conflicts('watchNamespaces'),
    )
    .option('--shards <count>', 'divide the work among the replicas (default: KUBEWRIGHT_SHARDS)', parseShards)
    .option('--install-crds', 'the operator is started with `installCrds`, and needs the rights for that');
}

export async function loadInstall(file: string, flags: InstallFlags, io: Io): Promise<LoadedModule> {
  const { root, options } = await loadModule(file, flags, io);
  const overruled = overruledFlag(flags, options);
  if (overruled) {
    const { option, flag } = overruled;
    throw new Error(`${file} sets \`${option}\` in operatorOptions, which wins at run time.\nLeave out ${flag}.`);
  }
  const { installCrds = options.installCrds } = flags;
  return { root, options: { ...options, env: envUnder(flags, options.env), installCrds } };
}

export function parseNamespaces(list: string): string[] {
  return list.split(',').map((name) => parseLabel(name.trim()));
}

function overruledFlag(flags: InstallFlags, options: OperatorOptions): { option: string; flag: string } | undefined {
  const option = (['namespaces', 'namespaceSelector'] as const).find((key) => options[key]);
  if (option && flags.watchNamespaces) return { option, flag: '--watch-namespaces' };
  if (option && flags.namespaceSelector) return { option, flag: '--namespace-selector' };
  if (flags.shards && options.leaderElection?.shards) return { option: 'leaderElection.shards', flag: '--shards' };
  return undefined;
}

function envUnder({ watchNamespaces, namespaceSelector, shards, name }: InstallFlags, given: Env | undefined): Env {
  const env: Env = {
    ...given,
    ...((watchNamespaces ?? namespaceSelector) && {
      KUBEWRIGHT_NAMESPACES: watchNamespaces?.join(','),
      KUBEWRIGHT_NAMESPACE_SELECTOR: namespaceSelector,
    }),
    ...(shards && { KUBEWRIGHT_SHARDS: String(shards) }),
  };
  // Shards need a Lease, which the install's Deployment would name.
  return env.KUBEWRIGHT_SHARDS && !env.KUBEWRIGHT_LEASE ? { ...env, KUBEWRIGHT_LEASE: name } : env;
}

function parseSelector(value: string): string {
  try {
    if (requirementsOf(value).length > 0) return value.trim();
  } catch (error) {
    throw new InvalidArgumentError(messageOf(error));
  }
  throw new InvalidArgumentError("Use a label selector, such as 'team=blue'.");
}

function parseShards(value: string): number {
  if (/^\d+$/.test(value) && isShardCount(Number(value))) return Number(value);
  throw new InvalidArgumentError(SHARDS_RULE);
}
