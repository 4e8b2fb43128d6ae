import { resolve } from 'node:path';
import { type Command, InvalidArgumentError } from 'commander';
import {
  systemClock,
  isDnsLabel,
  createHttpTransport,
  createApi,
  logWarnings,
  type Api,
  type AccessOptions,
  type Transport,
} from '../../core/src/internal.js';
import type { Io } from './io.js';
import { warn } from './warn.js';

export interface ConnectionFlags {
  readonly kubeconfig?: string;
  readonly context?: string;
  readonly namespace?: string;
  readonly as?: string;
}

export interface Connection {
  /** The transport's default namespace is that of `-n`, if given. */
  readonly transport: Transport;
  readonly api: Api;
  readonly access: AccessOptions;
}

export function addConnectionFlags(command: Command): Command {
  return command
    .option('--kubeconfig <file>', 'the kubeconfig (default: KUBECONFIG, then ~/.kube/config)')
    .option('--context <name>', "the kubeconfig's context (default: its current one)")
    .option('-n, --namespace <name>', 'the namespace', parseLabel)
    .option('--as <user>', 'act as this user, such as system:serviceaccount:NAMESPACE:NAME');
}

export function parseLabel(value: string): string {
  if (isDnsLabel(value)) return value;
  throw new InvalidArgumentError("Use at most 63 lower-case letters, digits or '-', with no '-' at either end.");
}

/**
 * Nothing is read or sent until the first request. Each warning is shown once. The connection closes when `work` ends.
 */
export async function withConnection<T>(
  flags: ConnectionFlags,
  io: Io,
  work: (connection: Connection) => Promise<T>,
): Promise<T> {
  const file = flags.kubeconfig === undefined ? undefined : resolve(io.cwd, flags.kubeconfig);
  const access = { env: io.env, overrides: { file, context: flags.context, namespace: flags.namespace, as: flags.as } };
  const transport = logWarnings(createHttpTransport(access), (message) => warn(message, io));
  try {
    return await work({ transport, api: createApi({ transport, clock: systemClock }), access });
  } finally {
    transport.close();
  }
}
