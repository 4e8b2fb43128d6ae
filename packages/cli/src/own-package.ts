import { readFileSync } from 'node:fs';
import { extname, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

// The build keeps each entry point's place, and puts this code as deep in dist/ as it is in packages/.
// `kubewright/nest` is left to the project's copy, since the running one may have no Nest beside it, or another.
const ENTRY_POINTS: ReadonlyMap<string, string> = new Map([
  ['kubewright', 'core/src/index'],
  ['kubewright/kinds', 'core/src/kinds/index'],
  ['kubewright/schemas', 'core/src/schemas/index'],
  ['kubewright/testing', 'testing/src/index'],
]);

export interface PackageManifest {
  readonly version: string;
  readonly engines: { readonly node: string };
  readonly devDependencies: Readonly<Record<string, string>>;
}

/** Where the running copy of kubewright lies, with links followed. */
export function ownFolder(): string {
  return resolve(fileURLToPath(import.meta.url), '../../../..');
}

export function manifestIn(folder: string): PackageManifest {
  return JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8')) as PackageManifest;
}

export function ownVersion(): string {
  return manifestIn(ownFolder()).version;
}

/** The URL of an entry point in the copy of kubewright that is running. Undefined for any other specifier. */
export function ownEntryPoint(specifier: string): string | undefined {
  const path = ENTRY_POINTS.get(specifier);
  return path && ownModule(path).href;
}

/** One of the build's entry points, as source or as built. `path` is below packages/, with no extension. */
export function ownModule(path: string): URL {
  return new URL(`../../${path}${extname(import.meta.url)}`, import.meta.url);
}
