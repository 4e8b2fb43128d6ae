import { existsSync } from 'node:fs';
import { stat } from 'node:fs/promises';
import { resolve } from 'node:path';
import type { Command } from 'commander';
import { SetupError, isDnsLabel, sameJson, CRD_KIND } from '../../../core/src/internal.js';
import { addConnectionFlags, withConnection, type ConnectionFlags } from '../connection.js';
import type { Invocation, Io } from '../io.js';
import type { Manifest } from '../manifests/parse.js';
import { readFolder, readManifests } from '../manifests/read.js';
import { warn } from '../warn.js';

interface ImportFlags extends ConnectionFlags {
  readonly zod?: boolean;
}

/** A folder of CRDs often holds a kustomization or a chart's values too. */
const DECLARES_A_CRD = /kind["']?\s*:\s*["']?CustomResourceDefinition\b/;

export function addImportCommand(program: Command, invocation: Invocation): void {
  const command = program
    .command('import')
    .description("write a typed resourceType for somebody else's CRD, or a defineResource for one of your own")
    .argument(
      '<file|folder|crd-name...>',
      'files or folders of CRDs, - for standard input, or names such as certificates.cert-manager.io',
    )
    .option('--zod', 'write a defineResource, from which the CRD can be generated again');
  addConnectionFlags(command).action(async (sources: string[], flags: ImportFlags) => {
    const crds = await crdsIn(sources, flags, invocation);
    // Loaded late, since they import a formatter or all of zod, which no other command should wait for.
    if (flags.zod) {
      const { source, losses } = (await import('./zod/source.js')).zodSourceOf(crds);
      invocation.stdout.write(source);
      for (const loss of losses) warn(loss, invocation);
    } else {
      invocation.stdout.write(await (await import('./source.js')).sourceOf(crds));
    }
  });
}

async function crdsIn(sources: readonly string[], flags: ConnectionFlags, io: Io): Promise<Manifest[]> {
  const crds: Manifest[] = [];
  const empty: string[] = [];
  for (const source of new Set(sources)) {
    const isName = isCrdName(source) && !existsSync(resolve(io.cwd, source));
    const found = await (isName ? fromCluster(source, flags, io) : fromFiles(source, io));
    if (found.length === 0) empty.push(`${source === '-' ? 'stdin' : source} holds no ${CRD_KIND.kind}.`);
    crds.push(...found.filter(({ object }) => !crds.some((known) => sameJson(known.object, object))));
  }
  if (crds.length === 0) throw new SetupError(empty.join('\n'));
  for (const message of empty) warn(message, io);
  return crds;
}

function isCrdName(text: string): boolean {
  const labels = text.split('.');
  return labels.length > 2 && labels.every(isDnsLabel) && !/\.(ya?ml|json)$/.test(text);
}

async function fromCluster(name: string, flags: ConnectionFlags, io: Io): Promise<Manifest[]> {
  const crd = await withConnection(flags, io, ({ api }) => api.get({ kind: CRD_KIND, name }));
  if (crd) return [{ object: { ...crd }, place: name }];
  throw new SetupError(`${name} is neither a file nor a CRD in the cluster. \`kubectl get crds\` lists those.`);
}

async function fromFiles(path: string, io: Io): Promise<Manifest[]> {
  const isFolder = path !== '-' && (await stat(resolve(io.cwd, path)).catch(() => undefined))?.isDirectory();
  const manifests = await (isFolder ? readFolder(path, io, DECLARES_A_CRD) : readManifests(path, io));
  const crds = manifests.filter(({ object }) => object.kind === CRD_KIND.kind);
  const old = crds.find(({ object }) => object.apiVersion !== `${CRD_KIND.group}/${CRD_KIND.version}`);
  if (old)
    throw new SetupError(`${old.place}: this CRD is not in ${CRD_KIND.group}/${CRD_KIND.version}. Use a newer one.`);
  return crds;
}
