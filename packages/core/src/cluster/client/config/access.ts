import type { KubeConfig } from '@kubernetes/client-node';

/** All that is needed to reach one cluster as one user. Paths are absolute, and `…Data` is base64. */
export interface Access {
  /** Where it came from, for messages: `context "dev" in /home/me/.kube/config`. */
  readonly origin: string;
  readonly context: string;
  readonly namespace?: string;
  readonly cluster: ClusterAccess;
  readonly user: UserAccess;
  /** Present when the app gave one, which may hold authenticators of its own. */
  readonly kubeConfig?: KubeConfig;
}

export interface ClusterAccess {
  readonly server: string;
  readonly caFile?: string;
  readonly caData?: string;
  readonly skipTLSVerify?: boolean;
  readonly tlsServerName?: string;
  readonly proxyUrl?: string;
  /** The cluster's extension for exec plugins. */
  readonly execConfig?: unknown;
}

export interface UserAccess {
  readonly token?: string;
  readonly tokenFile?: string;
  readonly certFile?: string;
  readonly certData?: string;
  readonly keyFile?: string;
  readonly keyData?: string;
  readonly username?: string;
  readonly password?: string;
  readonly exec?: ExecPlugin;
  readonly authProvider?: { readonly name?: string; readonly config?: Record<string, unknown> };
  readonly impersonateUser?: string;
  readonly impersonateUid?: string;
  readonly impersonateGroups?: readonly string[];
  readonly impersonateExtra?: Readonly<Record<string, readonly string[]>>;
}

export interface ExecPlugin {
  readonly apiVersion?: string;
  readonly command: string;
  readonly args?: readonly string[];
  readonly env?: readonly { readonly name: string; readonly value: string }[];
  readonly installHint?: string;
  readonly provideClusterInfo?: boolean;
  readonly interactiveMode?: string;
}
