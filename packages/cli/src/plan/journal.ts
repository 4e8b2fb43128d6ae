import type { KubeObject } from '../../../core/src/index.js';
import {
  isTerminating,
  nameOf,
  refOf,
  type Awaitable,
  type DependentObserver,
  type Write,
  type PassListener,
  type RunEnd,
  type RunStart,
  type State,
} from '../../../core/src/internal.js';
import type { CopyWrite } from './cluster-copy.js';
import { formerStatusNotes } from './former-status.js';
import type { PrimaryReport, Problem, Step } from './report.js';
import { externalStepOf, identityOf, postponedStepOf, stepOf, type Account } from './steps.js';

type Entry = { readonly write: CopyWrite; account?: Account } | { readonly write?: undefined; account: Account };

/** All that the passes over one primary do. It pairs each write to the copy with the runtime's account of it. */
export class Journal implements PassListener {
  readonly unknown = new Set<string>();
  readonly problems: Problem[] = [];
  private readonly entries: Entry[] = [];
  /** Each controller's last run. */
  private readonly ends = new Map<string, RunEnd>();

  /** The primary before any write to it. */
  private readonly first: KubeObject;

  constructor(readonly primary: State) {
    this.first = primary.object;
  }

  record(write: CopyWrite): void {
    this.entries.push({ write });
    if (write.method === 'DELETE' && write.after) {
      this.unknown.add(`${nameOf(write.after)} would not go at once. What waits for that is not planned.`);
    }
  }

  wrote(account: Account): void {
    const { object } = account;
    if (!object) return void this.entries.push({ account });
    const entry = this.entries.findLast(({ write, account: taken }) => {
      const written = write?.before ?? write?.after;
      if (taken || written?.kind !== object.kind) return false;
      const { name, namespace = object.namespace } = refOf(written);
      return name === object.name && namespace === (object.namespace ?? namespace);
    });
    if (entry) entry.account = account;
  }

  async run({ controller }: RunStart, work: (observer: DependentObserver) => Awaitable<RunEnd>): Promise<RunEnd> {
    const wrote = (write: Write): void => this.wrote({ ...write, controller });
    const end = await work({ wrote, turn: (_dependent, _task, turn) => turn() });
    this.ends.set(controller, end);
    return end;
  }

  report(): PrimaryReport {
    const { object, skip } = this.primary;
    const problems = [...this.problems];
    const unknown = [...this.unknown, ...formerStatusNotes(this.first, this.primary)];
    const steps = this.steps();
    if (skip && skip.reason !== 'Paused') problems.push({ reason: skip.reason, message: skip.message });
    for (const [controller, end] of this.ends) {
      if (end.state === 'failed') problems.push({ controller, reason: end.reason, message: end.message });
      if (end.state !== 'succeeded') continue;
      if (end.tolerated) problems.push({ controller, reason: end.tolerated.reason, message: end.tolerated.message });
      steps.push(...(end.postponed ?? []).map((write) => postponedStepOf(write, controller)));
      if (!end.heldBack) continue;
      unknown.push(...(end.waiting ?? []).map((sentence) => `${sentence} What depends on it is not planned.`));
    }
    return { object: identityOf(object), state: this.state(), steps, problems, unknown };
  }

  private state(): PrimaryReport['state'] {
    const { object, skip, controllers } = this.primary;
    if (isTerminating(object)) return 'terminating';
    if (skip) return skip.reason === 'Paused' ? 'paused' : 'live';
    const unclaimed = controllers.every(({ claim }) => claim === 'unclaimed');
    return unclaimed ? 'unclaimed' : 'live';
  }

  /** `reconcile` has a say in every status write, so none of them can be predicted. */
  private steps(): Step[] {
    return this.entries
      .filter(({ account }) => account?.action !== 'status')
      .map((entry) => (entry.write ? stepOf(entry.write, entry.account) : externalStepOf(entry.account)));
  }
}
