import { delimiter, resolve } from 'node:path';
import type { KubeConfig } from '@kubernetes/client-node';
import type { Env } from '../../../api/resource.js';
import { SetupError } from '../../../base/errors.js';
import type { Access } from './access.js';
import { currentContextOf, unknownEntry } from './current-context.js';
import { readKubeconfigFile, UnreadableKubeconfigError } from './kubeconfig-file.js';
import type { Section } from './section.js';
import { serviceAccountAccess } from './service-account.js';

export interface AccessOptions {
  /** With it, nothing is looked for. */
  readonly access?: Access;
  readonly kubeConfig?: KubeConfig;
  /** Where KUBECONFIG, HOME, the pod's variables and the proxy variables are looked up. */
  readonly env: Env;
  readonly overrides?: AccessOverrides;
}

/** kubectl's flags. `file` is `--kubeconfig`. */
export interface AccessOverrides {
  readonly file?: string;
  readonly context?: string;
  readonly namespace?: string;
  readonly as?: string;
}

export async function loadAccess(options: AccessOptions): Promise<Access> {
  const access = options.access ?? (await findAccess(options));
  const { namespace = access.namespace, as } = options.overrides ?? {};
  const nobody = { impersonateUid: undefined, impersonateGroups: undefined, impersonateExtra: undefined };
  return { ...access, namespace, user: as ? { ...access.user, ...nobody, impersonateUser: as } : access.user };
}

/** client-node's loader is not used: it drops `tokenFile` and `as-groups`, and merges files unlike kubectl. */
async function findAccess({ kubeConfig, env, overrides = {} }: AccessOptions): Promise<Access> {
  if (kubeConfig) return givenAccess(kubeConfig);
  const { context } = overrides;
  if (overrides.file !== undefined) return currentContextOf([await readChosenKubeconfig(overrides.file)], context);
  if (env.KUBECONFIG) return currentContextOf(await readListedFiles(env.KUBECONFIG), context);
  return defaultAccess(env, context);
}

/** The home folder's kubeconfig, or else the pod's service account, which has no contexts to choose from. */
async function defaultAccess(env: Env, context: string | undefined): Promise<Access> {
  const home = env.HOME || env.USERPROFILE;
  const path = home && resolve(home, '.kube', 'config');
  let file: Section | undefined;
  let unreadable: Error | undefined;
  try {
    file = path ? await readKubeconfigFile(path) : undefined;
  } catch (error) {
    // A pod often runs as another user than the owner of its image's HOME.
    if (!(error instanceof UnreadableKubeconfigError)) throw error;
    unreadable = error;
  }
  if (file && (context || file.text('current-context'))) return currentContextOf([file], context);
  const pod = context ? undefined : await serviceAccountAccess(env);
  if (pod) return pod;
  if (unreadable) throw unreadable;
  if (file) return currentContextOf([file]);
  throw new SetupError(
    `No kubeconfig was found: KUBECONFIG is not set, ${path ? `${path} does not exist` : 'nor is HOME'}, ` +
      "and this is not a pod. Point KUBECONFIG at your cluster's kubeconfig, or pass the kubeConfig option.",
  );
}

async function readChosenKubeconfig(path: string): Promise<Section> {
  const file = await readKubeconfigFile(path);
  if (file) return file;
  throw new SetupError(`The kubeconfig ${path} does not exist. Correct the path after --kubeconfig.`);
}

async function readListedFiles(list: string): Promise<Section[]> {
  const paths = [...new Set(list.split(delimiter).filter(Boolean))];
  const contents = /\n|^\s*\{/.test(list) || paths.some((path) => path.length > 1024 || /^YXBpVmVyc2lvbj/.test(path));
  if (contents) {
    throw new SetupError(
      "KUBECONFIG holds a kubeconfig's contents. Save them in a file, and set it to that file's path.",
    );
  }
  const files = await Promise.all(paths.map((path) => readKubeconfigFile(resolve(path))));
  const found = files.filter((file) => file !== undefined);
  if (found.length > 0) return found;
  // Going on to another source could reach another cluster than the one that was meant.
  throw new SetupError(
    `No kubeconfig was found: KUBECONFIG names ${list}, which does not exist. Correct the path, or unset KUBECONFIG.` +
      (list.includes('~') ? ' Only a shell expands ~, so write the home folder out.' : ''),
  );
}

function givenAccess(kubeConfig: KubeConfig): Access {
  const source = 'the kubeConfig option';
  const entry = <T extends { name: string }>(type: 'context' | 'cluster' | 'user', entries: T[], name: string): T => {
    const found = entries.find((each) => each.name === name);
    if (!found) throw unknownEntry({ source, type, name, known: entries.map((each) => each.name) });
    return found;
  };
  const context = entry('context', kubeConfig.contexts ?? [], kubeConfig.currentContext);
  return {
    origin: `context ${JSON.stringify(context.name)} of ${source}`,
    context: context.name,
    namespace: context.namespace?.trim() || undefined,
    cluster: entry('cluster', kubeConfig.clusters ?? [], context.cluster),
    user: context.user ? entry('user', kubeConfig.users ?? [], context.user) : {},
    kubeConfig,
  };
}
