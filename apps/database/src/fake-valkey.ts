import type { Pod } from 'kubewright/kinds';
import type { PodAnswers, PodOutcome } from 'kubewright/testing';

/** For tests: how the containers fare, and what they answer. */
export class FakeValkey {
  /** The uids of the Pods that are not ready. */
  readonly broken = new Set<string>();
  /** By member. */
  readonly offsets = new Map<string, number>();
  /** As 'shop-1 replicaof no one'. */
  readonly commands: string[] = [];
  /** The uids of the Jobs that have had a Pod. */
  readonly jobs = new Set<string>();
  jobOutcome: PodOutcome = 'succeeded';
  /** From `holdRestarts` on: the containers that may be ready. */
  private started: Set<string> | undefined;

  readonly workloads = (pod: Pod): PodOutcome => {
    const [owner] = pod.metadata.ownerReferences ?? [];
    if (owner?.kind === 'Job') {
      this.jobs.add(owner.uid);
      return this.jobOutcome;
    }
    return this.broken.has(pod.metadata.uid) || this.started?.has(containerOf(pod)) === false ? 'pending' : 'ready';
  };

  readonly answers: PodAnswers = {
    exec: ({ pod: { metadata }, command: [, , ...words] }) => {
      if (this.broken.has(metadata.uid)) return { exitCode: 1, stderr: 'Connection refused' };
      if (words[0] === 'info') return { stdout: `master_repl_offset:${this.offsets.get(metadata.name) ?? 0}\r\n` };
      this.commands.push([metadata.name, ...words].join(' '));
      return { stdout: 'OK\n' };
    },
  };

  /** Lets these Pods be ready as they are now. Any other, or one of these with a new image, waits for the next call. */
  holdRestarts(pods: readonly Pod[]): void {
    this.started = new Set(pods.map(containerOf));
  }
}

function containerOf({ metadata, spec }: Pod): string {
  return `${metadata.uid} ${spec?.containers[0]?.image}`;
}
