import { type Command, InvalidArgumentError } from 'commander';
import { groupKindOf, crdsOf, type AppDescription, type Crd } from '../../../core/src/internal.js';
import { addConnectionFlags, withConnection, type ConnectionFlags } from '../connection.js';
import type { Invocation } from '../io.js';
import { addModuleArgument, loadApp, type ModuleFlags } from '../module/load.js';
import { safeLine } from '../terminal.js';
import { readAgreeingCrd } from './installed-crd.js';
import { migrateKind, type Migration } from './migrate-kind.js';

interface MigrateFlags extends ConnectionFlags, ModuleFlags {
  readonly concurrency: number;
}

export function addMigrateCommand(program: Command, io: Invocation): void {
  const command = program
    .command('migrate')
    .description('rewrite the stored objects of every namespace into the storage version of their CRD');
  addConnectionFlags(addModuleArgument(command))
    .option('--concurrency <n>', 'how many objects to rewrite at once', parseConcurrency, 4)
    .action((file: string, flags: MigrateFlags) => migrate(file, flags, io));
  command.options.find(({ long }) => long === '--namespace')?.hideHelp();
}

async function migrate(file: string, flags: MigrateFlags, io: Invocation): Promise<void> {
  if (flags.namespace !== undefined) {
    throw new Error('A CRD has one storage version for all namespaces, so migrate covers them all.\nLeave out -n.');
  }
  const wanted = ownCrdsOf((await loadApp(file, flags, io)).description);
  if (wanted.length === 0) {
    throw new Error(`${file} reconciles and converts no kind from defineResource, so there is nothing to migrate.`);
  }
  await withConnection(flags, io, ({ api }) =>
    untilInterrupted(async (signal) => {
      const tell = (line: string): void => void io.stderr.write(`${safeLine(line)}\n`);
      const migration: Migration = { api, signal, concurrency: flags.concurrency, tell };
      const installed = await Promise.all(wanted.map((crd) => readAgreeingCrd(crd, migration)));
      for (const crd of installed) {
        const { isDone, summary } = await migrateKind(crd, migration);
        io.stdout.write(`${safeLine(summary)}\n`);
        if (!isDone) io.reportFindings();
      }
    }),
  );
}

/** A kind that the app only reads, admits or writes as a dependent is some other operator's to migrate. */
function ownCrdsOf(description: AppDescription): Crd[] {
  const uses = [...description.controllers, ...(description.webhooks?.conversions ?? []).map(({ to }) => to)];
  const own = new Set(uses.map(({ names }) => groupKindOf(names)));
  return crdsOf(description).filter(({ spec }) => own.has(groupKindOf({ group: spec.group, kind: spec.names.kind })));
}

async function untilInterrupted(work: (signal: AbortSignal) => Promise<void>): Promise<void> {
  const interruption = new AbortController();
  const interrupt = (): void =>
    interruption.abort(new Error('Interrupted. No object is harmed: run the command again to finish.'));
  process.on('SIGINT', interrupt).on('SIGTERM', interrupt);
  try {
    await work(interruption.signal);
  } catch (error) {
    interruption.signal.throwIfAborted();
    throw error;
  } finally {
    process.off('SIGINT', interrupt).off('SIGTERM', interrupt);
  }
}

function parseConcurrency(value: string): number {
  if (/^[1-9]\d?$/.test(value)) return Number(value);
  throw new InvalidArgumentError('Use a whole number from 1 to 99.');
}
