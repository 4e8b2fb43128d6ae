import { type Command, InvalidArgumentError } from 'commander';
import type { Io } from '../io.js';
import { safeLine } from '../terminal.js';
import { warn } from '../warn.js';

interface BuildFlags {
  readonly out: string;
  readonly external?: string[];
  readonly withClientNode?: boolean;
}

export function addBuildCommand(program: Command, io: Io): void {
  program
    .command('build')
    .description('bundle the operator into one file that runs without node_modules')
    .argument('<entry>', 'the .ts or .js file that starts the operator, such as src/main.ts')
    .requiredOption('--out <file>', 'the ES module to write, such as dist/main.mjs', parseOut)
    .option('--external <package>', 'leave a package out, to be loaded from node_modules (repeatable)', addPackage)
    .option('--with-client-node', "include @kubernetes/client-node, for a kubeconfig's auth-provider")
    .action(async (entry: string, { out, external = [], withClientNode = false }: BuildFlags) => {
      const { buildProgram } = await import('./build.js');
      const built = await buildProgram({ entry, out, external, withClientNode, cwd: io.cwd });
      for (const warning of built.warnings) warn(warning, io);
      const needs = built.external.length > 0 ? `${built.external.join(', ')} in node_modules` : 'no node_modules';
      const size = `${(built.bytes / 1e6).toFixed(1)} MB`;
      io.stderr.write(`${safeLine(`Wrote ${out} (${size}) and its source map. It needs ${needs}.`)}\n`);
    });
}

function parseOut(value: string): string {
  if (/[^/\\]\.m?js$/.test(value)) return value;
  throw new InvalidArgumentError('Name a file that ends in .mjs or .js, such as dist/main.mjs.');
}

function addPackage(value: string, earlier: string[] = []): string[] {
  if (/^(@[\w.-]+\/(\*|[\w.-]+)|\w[\w.-]*)$/.test(value)) return [...earlier, value];
  throw new InvalidArgumentError('Name one package, such as pg, or a whole scope, such as @img/*.');
}
