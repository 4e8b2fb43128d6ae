import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { field } from '../../../core/src/internal.js';

/** A package in a node_modules folder. */
export interface InstalledPackage {
  readonly name: string;
  /** The packages that it can do without: its optional dependencies and optional peers. */
  readonly optional: readonly string[];
  readonly hasAddon: boolean;
}

/** The package that an import such as `@scope/name/part` asks for. */
export function packageNameOf(specifier: string): string {
  return specifier.split('/', specifier.startsWith('@') ? 2 : 1).join('/');
}

/** Gives a function that finds the package of a file, or undefined for the project's own. It reads each package once. */
export function packageFinder(): (path: string) => InstalledPackage | undefined {
  const known = new Map<string, InstalledPackage>();
  return (path) => {
    const [folder, name] = /^.*[/\\]node_modules[/\\]((?:@[^/\\]+[/\\])?[^/\\]+)(?=[/\\])/.exec(path) ?? [];
    if (!folder || !name) return undefined;
    if (!known.has(folder)) {
      known.set(folder, { name: name.replace('\\', '/'), optional: optionalOf(folder), hasAddon: holdsAddon(folder) });
    }
    return known.get(folder);
  };
}

function optionalOf(folder: string): string[] {
  const file = join(folder, 'package.json');
  const manifest: unknown = existsSync(file) ? JSON.parse(new TextDecoder().decode(readFileSync(file))) : {};
  const peers = Object.entries(field(manifest, 'peerDependenciesMeta') ?? {});
  return [
    ...Object.keys(field(manifest, 'optionalDependencies') ?? {}),
    ...peers.filter(([, meta]) => field(meta, 'optional')).map(([name]) => name),
  ];
}

/** Most packages compute the path of their addon at run time, so no import leads a bundler to it. */
function holdsAddon(folder: string): boolean {
  return readdirSync(folder, { withFileTypes: true }).some((entry) =>
    entry.isDirectory()
      ? entry.name !== 'node_modules' && holdsAddon(join(folder, entry.name))
      : entry.name === 'binding.gyp' || entry.name.endsWith('.node'),
  );
}
