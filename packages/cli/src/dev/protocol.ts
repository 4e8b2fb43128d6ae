import type { Credential, CredentialOptions, ExecCredentials } from '../../../core/src/internal.js';
import type { ModuleFlags } from '../module/load.js';

/** Present when the cluster is dev's own, and nothing on it is worth protecting. */
export interface Throwaway {
  /** The same for every restart, since a CRD keeps the address of its conversion webhook. */
  readonly webhookUrl: string;
}

/** What the operator's process is told, as JSON in its one argument. */
export interface LaunchOptions {
  /** MODULE as the user wrote it. */
  readonly file: string;
  readonly flags: ModuleFlags;
  readonly bundle: string;
  readonly throwaway?: Throwaway;
}

/** What the operator's process sends once it has started. */
export interface Started {
  readonly crds: readonly string[];
}

/** The operator's process has no terminal, so it asks dev to run an exec plugin. It asks one question at a time. */
export interface LoginRequest extends Pick<CredentialOptions, 'access' | 'ca' | 'env'> {
  readonly plugin: Parameters<ExecCredentials>[0];
  /** This process has had a credential already, which has expired or was refused. */
  readonly isRenewal: boolean;
}

export type LoginAnswer = { readonly credential: Credential } | { readonly error: string };

/** How long running work may hold up a restart, in milliseconds. */
export const SHUTDOWN_TIMEOUT = 2000;
/** How long the whole of a stop may take, `onModuleDestroy` included. */
export const KILL_AFTER = 6000;
