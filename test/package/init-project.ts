import { existsSync, lstatSync } from 'node:fs';
import { cp, mkdir, mkdtemp, readFile, writeFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { expect } from '@jest/globals';
import { run } from './run.js';

const POLICY = `import { Admission, type Incoming } from 'kubewright';
import { ConfigMapKind } from './config-map.resource.js';

@Admission({ name: 'names', resource: ConfigMapKind })
export class Names {
  validate(object: Incoming<ConfigMapKind>) {
    return object.spec.name === 'nobody' ? [{ path: 'spec.name', message: 'must be somebody' }] : [];
  }
}
`;

/**
 * Makes a project in `folder` with the `kubewright` that the project `from` has installed, and installs its packages.
 * The kind has the name of one that the project imports.
 */
export async function initProject(from: string, folder: string, group: string): Promise<void> {
  const command = join(from, 'node_modules/.bin/kubewright');
  await run(dirname(folder), command, 'init', folder, '--group', group, '--kind', 'ConfigMap');
  await reuseDependencies(from, folder);
  await run(folder, 'npm', 'install', '--prefer-offline', '--no-audit', '--no-fund');
}

/** Spares npm unpacking the same libraries twice. It still installs kubewright, and removes what nothing needs. */
async function reuseDependencies(from: string, folder: string): Promise<void> {
  const { packages } = JSON.parse(await readFile(join(from, 'package-lock.json'), 'utf8')) as { packages: object };
  const paths = Object.keys(packages).filter((path) => /^node_modules\/(?!kubewright$)(@[^/]+\/)?[^/]+$/.test(path));
  const installed = paths.filter(
    (path) => existsSync(join(from, path)) && !lstatSync(join(from, path)).isSymbolicLink(),
  );
  for (const parent of new Set(installed.map(dirname))) {
    await mkdir(join(folder, parent), { recursive: true });
    await run(from, 'cp', '-Rl', ...installed.filter((path) => dirname(path) === parent), join(folder, parent));
  }
}

/** Gives the project a webhook that refuses the name 'nobody', served on this port of loopback. */
export async function addWebhook(folder: string, port: number): Promise<void> {
  const file = join(folder, 'src/app.module.ts');
  const module = (await readFile(file, 'utf8'))
    .replace('providers:', 'webhooks: [Names], providers:')
    .replace('OperatorOptions = {}', `OperatorOptions = { webhooks: { host: '127.0.0.1', port: ${port} } }`);
  await writeFile(file, `import { Names } from './names.js';\n${module}`);
  await writeFile(join(folder, 'src/names.ts'), POLICY);
}

export interface Image {
  /** Holds what the image holds, far from any node_modules. */
  readonly cwd: string;
  /** The arguments of `node`, less the flags that this Node.js does not know. */
  readonly args: string[];
}

/** Does what the project's Dockerfile says, without a container. */
export async function buildImage(folder: string): Promise<Image> {
  const dockerfile = await readFile(join(folder, 'Dockerfile'), 'utf8');
  const copiedBy = (copy: RegExp) => [...dockerfile.matchAll(copy)].flatMap(([, paths]) => paths!.split(' '));
  const sources = copiedBy(/^COPY (?!--from)(.+) \S+$/gm);
  expect(sources).toContain('vendor');
  expect(sources.filter((path) => !existsSync(join(folder, path)))).toEqual([]);

  // `npm test` checks the types.
  const tsconfig = join(folder, 'tsconfig.json');
  await writeFile(tsconfig, (await readFile(tsconfig, 'utf8')).replace('"noEmit"', '"noCheck": true, "noEmit"'));
  await run(folder, 'npm', 'run', 'build');
  const shipped = copiedBy(/^COPY --from=build (.+) \S+$/gm).map((path) => path.replace('/app/', ''));
  expect(shipped).toEqual(['dist/main.mjs', 'dist/main.mjs.map']);
  const cwd = await mkdtemp(join(dirname(folder), 'image-'));
  for (const path of shipped) await cp(join(folder, path), join(cwd, basename(path)));
  const [, ...args] = JSON.parse(/^CMD (.+)$/m.exec(dockerfile)![1]!) as string[];
  return { cwd, args: args.filter((word) => !word.startsWith('--') || process.allowedNodeEnvironmentFlags.has(word)) };
}
