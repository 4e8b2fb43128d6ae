import { Option, type Command } from 'commander';
import { addConnectionFlags, withConnection, type ConnectionFlags } from '../connection.js';
import type { Invocation, Output } from '../io.js';
import type { Manifest } from '../manifests/parse.js';
import { readManifests } from '../manifests/read.js';
import { addModuleArgument, loadApp, type ModuleFlags } from '../module/load.js';
import { painterFor, safeText } from '../terminal.js';
import { warn } from '../warn.js';
import { renderReport } from './render.js';
import { hasFindings } from './report.js';

interface PlanFlags extends ModuleFlags, ConnectionFlags {
  readonly filename?: readonly string[];
  readonly output: 'text' | 'json';
}

const PROGRESS_EVERY = 2000;

export function addPlanCommand(program: Command, invocation: Invocation): void {
  const command = program.command('plan').description('show what this build would create, change and delete');
  addConnectionFlags(addModuleArgument(command))
    .option(
      '-f, --filename <file>',
      'plan for the primaries in this file, as if it were applied; - is standard input (repeatable)',
      (file, earlier: string[] = []) => [...earlier, file],
    )
    .addOption(new Option('-o, --output <format>', 'the format').choices(['text', 'json']).default('text'))
    .action((module: string, flags: PlanFlags) => plan(module, flags, invocation));
}

async function plan(module: string, flags: PlanFlags, invocation: Invocation): Promise<void> {
  const { stdout, stderr, env } = invocation;
  const manifests: Manifest[] = [];
  for (const file of flags.filename ?? []) manifests.push(...(await readManifests(file, invocation)));
  const app = await loadApp(module, flags, invocation);
  // Loaded late, since it imports the runtime and the in-memory server, which no other command should wait for.
  const { predict } = await import('./predict.js');
  const report = await withConnection(flags, invocation, (connection) =>
    predict(app, connection, {
      manifests: flags.filename && manifests,
      namespace: flags.namespace,
      warn: (message) => warn(message, invocation),
      onProgress: progressOn(stderr),
    }),
  );
  const json = flags.output === 'json';
  stdout.write(json ? `${safeText(JSON.stringify(report, null, 2))}\n` : renderReport(report, painterFor(stdout, env)));
  if (hasFindings(report)) invocation.reportFindings();
}

function progressOn(output: Output): (done: number, all: number) => void {
  let last = performance.now();
  return (done, all) => {
    if (performance.now() - last < PROGRESS_EVERY) return;
    last = performance.now();
    output.write(`Planned ${done} of ${all} primaries.\n`);
  };
}
