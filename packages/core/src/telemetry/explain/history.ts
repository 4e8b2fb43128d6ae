import { extended } from '../../base/json.js';
import { truncate } from '../../base/text.js';
import type { Write } from '../../controller/dependents/observer.js';
import type { State } from '../../controller/state/object-state.js';
import type { RunRecord } from './explanation.js';

/** A `RunRecord` while it can still change. Its time is put into words only when somebody asks. */
export type Entry = Omit<{ -readonly [Key in keyof RunRecord]: RunRecord[Key] }, 'startedAt'> & { startedAt: number };

export type Beginning = Omit<Entry, 'outcome' | 'writes'>;
export type Ending = Pick<Entry, 'outcome' | 'milliseconds' | 'reason' | 'message'>;

const RUNS = 12;
const TRIGGERS = 8;
const WRITES = 16;
const PATHS = 8;
const PATH_BYTES = 256;
const MESSAGE_BYTES = 1024;
/** For all objects together, in bytes of heap as `weightOf` reckons them. */
const BUDGET = 8 * 2 ** 20;

interface Page {
  readonly entries: Entry[];
  weight: number;
}

/** The latest runs of each object. Past the budget, the objects that ran longest ago lose theirs. */
export class History {
  private readonly pages = new Map<State, Page>();
  private weight = 0;

  constructor(private readonly budget: number = BUDGET) {}

  /** How many objects have a history. */
  get size(): number {
    return this.pages.size;
  }

  of(primary: State): RunRecord[] {
    const entries = this.pages.get(primary)?.entries ?? [];
    return entries.map((entry) => ({ ...entry, startedAt: new Date(entry.startedAt).toISOString() }));
  }

  begin(primary: State, beginning: Beginning): Entry {
    const { triggers } = beginning;
    const entry: Entry = extended(beginning, { triggers: triggers.slice(0, TRIGGERS), outcome: 'running', writes: [] });
    if (triggers.length > TRIGGERS) entry.moreTriggers = triggers.length - TRIGGERS;
    if (primary.presence.is === 'evicted') return entry;
    const page = this.pages.get(primary) ?? { entries: [], weight: 0 };
    if (page.entries.push(entry) > RUNS) page.entries.shift();
    this.pages.delete(primary);
    this.pages.set(primary, page);
    return entry;
  }

  addWrite(entry: Entry, { paths = [], ...write }: Write): void {
    if (entry.writes.length === WRITES) return void (entry.moreWrites = (entry.moreWrites ?? 0) + 1);
    // A dependent's own `match` may give anything for a path.
    const kept = paths.slice(0, PATHS).map((path) => (typeof path === 'string' ? cut(path, PATH_BYTES) : ''));
    const more = paths.length > PATHS && { morePaths: paths.length - PATHS };
    entry.writes = [...entry.writes, extended(write, kept.length > 0 ? { paths: kept, ...more } : {})];
  }

  end(primary: State, entry: Entry, { outcome, milliseconds, reason, message }: Ending): void {
    entry.outcome = outcome;
    entry.milliseconds = milliseconds;
    if (reason) entry.reason = cut(reason, PATH_BYTES);
    if (message) entry.message = cut(message, MESSAGE_BYTES);
    const page = this.pages.get(primary);
    if (!page) return;
    this.weight -= page.weight;
    page.weight = page.entries.reduce((sum, one) => sum + weightOf(one), 0);
    this.weight += page.weight;
    if (this.weight <= this.budget) return;
    // A tenth at a time, since each new iterator steps over the deleted entries again.
    for (const oldest of this.pages.keys()) {
      if (this.weight <= this.budget * 0.9) return;
      this.forget(oldest);
    }
  }

  forget(primary: State): void {
    this.weight -= this.pages.get(primary)?.weight ?? 0;
    this.pages.delete(primary);
  }
}

function cut(text: string, bytes: number): string {
  // A slice would keep the whole text alive.
  return text.length * 3 <= bytes ? text : Buffer.from(truncate(text, bytes)).toString();
}

function weightOf({ triggers, writes, message = '' }: Entry): number {
  let weight = 400 + 100 * triggers.length + message.length;
  for (const { paths = [] } of writes) weight += paths.reduce((sum, path) => sum + 40 + path.length, 250);
  return weight;
}
