import { type Command, InvalidArgumentError } from 'commander';
import { SetupError } from '../../../core/src/internal.js';
import type { Io } from '../io.js';
import { addModuleArgument, type ModuleFlags } from '../module/load.js';

export interface DevFlags extends ModuleFlags {
  readonly context?: string;
  readonly kubeconfig?: string;
}

export function addDevCommand(program: Command, io: Io): void {
  addModuleArgument(program.command('dev').description('run the operator, and restart it when a file is saved'))
    .option(
      '--context <name>',
      'run on this context of your kubeconfig (default: a throwaway control plane)',
      parseContext,
    )
    .option('--kubeconfig <file>', 'where --context is (default: KUBECONFIG, then ~/.kube/config)')
    .action(async (file: string, flags: DevFlags) => {
      if (flags.kubeconfig !== undefined && flags.context === undefined) {
        throw new SetupError(
          '--kubeconfig needs --context, because dev never assumes the current context.\n' +
            'Name a context, or leave both out for a throwaway control plane.',
        );
      }
      // Loaded late, since it imports the control plane's code, which no other command needs.
      const { develop } = await import('./session.js');
      await develop(file, flags, io);
    });
}

/** An unset shell variable must not come to mean the current context. */
function parseContext(value: string): string {
  if (value.trim() !== '') return value;
  throw new InvalidArgumentError('Name a context, or leave --context out for a throwaway control plane.');
}
