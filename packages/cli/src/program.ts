import { Command, CommanderError } from 'commander';
import { messageOf } from '../../core/src/internal.js';
import { addBuildCommand } from './build/command.js';
import { addDoctor } from './commands/doctor.js';
import { addGenerate } from './commands/generate.js';
import { addDevCommand } from './dev/command.js';
import { addExplainCommand } from './explain/command.js';
import { addGraphCommand } from './graph/command.js';
import { addImportCommand } from './import/command.js';
import { addInitCommand } from './init/command.js';
import type { Invocation, Io } from './io.js';
import { addMigrateCommand } from './migrate/command.js';
import { ownVersion } from './own-package.js';
import { addPlanCommand } from './plan/command.js';
import { hasColour, safeText } from './terminal.js';
import { showError } from './warn.js';

/** 0: nothing to report. 1: changes, problems or stale files. 2: an error. */
export type ExitCode = 0 | 1 | 2;

/** Each adds itself with `program.command(…)`, which passes on the program's streams and its way to exit. */
const COMMANDS: readonly ((program: Command, invocation: Invocation) => void)[] = [
  addInitCommand,
  addDevCommand,
  addBuildCommand,
  addGenerate,
  addDoctor,
  addPlanCommand,
  addExplainCommand,
  addGraphCommand,
  addImportCommand,
  addMigrateCommand,
];

/** Runs the command line `argv`, which starts after the program's name. It never throws, and never ends the process. */
export async function main(argv: readonly string[], io: Io): Promise<ExitCode> {
  let code: ExitCode = 0;
  try {
    await createProgram({ ...io, reportFindings: () => void (code = 1) }).parseAsync(argv, { from: 'user' });
    return code;
  } catch (error) {
    // Commander has printed its own message, or the help.
    if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : 2;
    showError(messageOf(error), io);
    return 2;
  }
}

function createProgram(invocation: Invocation): Command {
  const { stdout, stderr, env } = invocation;
  const program = new Command('kubewright')
    .description('Creates, runs and builds a Kubewright operator, and generates, previews and checks its deployment.')
    .version(ownVersion())
    .exitOverride()
    .showHelpAfterError('Add --help for the usage.')
    .configureOutput({
      writeOut: (text) => stdout.write(text),
      writeErr: (text) => stderr.write(safeText(text)),
      getOutHasColors: () => hasColour(stdout, env),
      getErrHasColors: () => false,
    });
  for (const add of COMMANDS) add(program, invocation);
  return program;
}
