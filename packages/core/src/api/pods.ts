import type { Duplex } from 'node:stream';

/** What every method of `Pods` takes. */
export interface PodOptions {
  /** Default: the kubeconfig's or the pod's. In a run, pass the primary's. */
  namespace?: string;
  /** Ends the call, or the forwarded connection. In a run, pass `ctx.signal`. */
  signal?: AbortSignal;
}

/** The options of `Pods.logs`. */
export interface LogOptions extends PodOptions {
  /** Needed if the Pod has several containers. */
  container?: string;
  /** Only this many lines from the end. Default: all. */
  tailLines?: number;
  /** The log of the container's run before its last restart. Default false. */
  previous?: boolean;
}

/** The options of `Pods.exec`. */
export interface ExecOptions extends PodOptions {
  /** Needed if the Pod has several containers. */
  container?: string;
  /** The command's whole input. Pass passwords here: the command itself shows in the cluster's audit log. */
  stdin?: string;
}

/** How a command ended. */
export interface ExecResult {
  /** All of its standard output, read as UTF-8. */
  stdout: string;
  /** All of its standard error, read as UTF-8. */
  stderr: string;
  /** 0 for success. */
  exitCode: number;
}

/** The options of `Pods.evict`. */
export interface EvictOptions extends PodOptions {
  /** Spares a newer Pod of the same name. */
  uid?: string;
}

/**
 * What can be done with a Pod beyond reading and writing it. Inject it. All but `logs` count as writes, which only a
 * leader may send. Later versions may add members.
 */
export abstract class Pods {
  /** What a container has logged so far. */
  abstract logs(name: string, options?: LogOptions): Promise<string>;
  /** Runs a program, with no shell, and waits for its end. An exit code other than 0 is a result, not an error. */
  abstract exec(name: string, command: readonly string[], options?: ExecOptions): Promise<ExecResult>;
  /** True when the Pod is being deleted, or was gone already. False, at once, when a disruption budget forbids it. */
  abstract evict(name: string, options?: EvictOptions): Promise<boolean>;
  /** One TCP connection to a port of the Pod. `end()` closes both directions, so read the answer first. */
  abstract portForward(name: string, port: number, options?: PodOptions): Promise<Duplex>;
}
