import { readFile } from 'node:fs/promises';
import { context, type Plugin } from 'esbuild';
import { buildOptionsFor, type Bundling, describeErrors } from '../module/compile.js';

export type Build = { readonly code: string } | { readonly errors: string };

/** Milliseconds between noticing a change and building, in which an editor or a formatter can finish. */
const QUIET = 100;

/**
 * Builds `entry` now, and again whenever a file that it imports changes. Resolves with a function that stops watching.
 */
export async function watchModule(
  entry: string,
  bundling: Bundling,
  onBuild: (build: Build) => void,
): Promise<() => Promise<void>> {
  const sources = new Map<string, string>();
  const options = await buildOptionsFor(entry, { ...bundling, onRead: (path, source) => sources.set(path, source) });
  const report: Plugin = {
    name: 'report',
    setup(bundler) {
      bundler.onStart(() => sources.clear());
      bundler.onEnd(async ({ errors, outputFiles: [output] = [] }) => {
        // esbuild notes a file's state after a plugin has read it, so it would never notice a save in between.
        if (await hasChanged(sources)) setTimeout(() => void builder.rebuild().catch(() => undefined), QUIET);
        else onBuild(output && errors.length === 0 ? { code: output.text } : { errors: describeErrors(errors) });
      });
    },
  };
  const builder = await context({
    ...options,
    write: false,
    sourcemap: 'inline',
    plugins: [...options.plugins, report],
  });
  await builder.watch({ delay: QUIET });
  return () => builder.dispose();
}

async function hasChanged(sources: ReadonlyMap<string, string>): Promise<boolean> {
  const differs = async ([path, source]: [string, string]): Promise<boolean> =>
    source !== (await readFile(path, 'utf8').catch(() => undefined));
  return (await Promise.all([...sources].map(differs))).includes(true);
}
