import type { KubeObject } from '../../../api/object.js';
import { changedPaths, field, fromPointer, toPointer } from '../../../base/json.js';
import { nameOf } from '../../../base/objects.js';
import type { DesiredObject } from '../decide/prepare.js';
import { DESIRED_HASH } from '../ownership/marks.js';

const REWRITES = 5;
const WINDOW = 60_000;
const FIRST_PAUSE = 15_000;
const LONGEST_PAUSE = 300_000;
const HASH_PATH = toPointer(['metadata', 'annotations', DESIRED_HASH]);
/** Stands for a path where the whole object was deleted. It is no JSON pointer. */
const DELETION = 'deletion';

export interface Rewrite {
  readonly desired: DesiredObject;
  /** As it was before the write. */
  readonly actual: KubeObject;
  readonly paths: readonly string[];
  readonly fieldManager: string;
  readonly now: number;
}

export interface Fight {
  readonly path: string;
  readonly message: string;
  /** No write to the object before this time. */
  readonly until: number;
  readonly pause: number;
}

/** Notices one object being rewritten or deleted over and over, and imposes growing pauses for as long as that goes on. */
export class FightGuard {
  private fight: Fight | undefined;
  private deletedByUs = false;
  private times = new Map<string, number[]>();
  private previous: DesiredObject | undefined;

  /** The fight that forbids a write now. Only a fight over deletions keeps an absent object from being created. */
  pause(actual: KubeObject | undefined, now: number): Fight | undefined {
    const { fight } = this;
    return fight && fight.until > now && (actual === undefined) === (fight.path === DELETION) ? fight : undefined;
  }

  /** Returns the fight if this rewrite starts or prolongs one. */
  record(rewrite: Rewrite): Fight | undefined {
    const fight = this.count(rewrite.paths, rewrite.now, (path) => this.explain(path, rewrite));
    this.previous = rewrite.desired;
    return fight;
  }

  /** We deleted the object to create it anew, so its next return is nobody else's doing. */
  recordOwnDeletion(): void {
    this.deletedByUs = true;
  }

  /** As `record`, for the creation of an object that had existed before. */
  recordReturn(desired: DesiredObject, now: number): Fight | undefined {
    const { deletedByUs } = this;
    this.deletedByUs = false;
    if (deletedByUs) return undefined;
    const fix = 'Stop whatever deletes it, or leave it out of desired().';
    const message = `${nameOf(desired.body)} keeps being created again, because somebody keeps deleting it. ${fix}`;
    return this.count([DELETION], now, () => message);
  }

  private count(paths: readonly string[], now: number, explain: (path: string) => string): Fight | undefined {
    const recent = [...this.times].map(([path, times]) => [path, times.filter((time) => now - time < WINDOW)] as const);
    this.times = new Map(recent.filter(([, times]) => times.length > 0));
    for (const path of paths) this.times.set(path, [...(this.times.get(path) ?? []), now]);

    const ongoing = this.fight && now - this.fight.until < WINDOW ? this.fight : undefined;
    const path = paths.find((one) => one === ongoing?.path || this.times.get(one)!.length >= REWRITES);
    if (path !== undefined) {
      const pause = ongoing ? Math.min(ongoing.pause * 2, LONGEST_PAUSE) : FIRST_PAUSE;
      this.fight = { path, pause, until: now + pause, message: explain(path) };
    }
    return path === undefined ? undefined : this.fight;
  }

  private explain(path: string, { desired, actual, fieldManager }: Rewrite): string {
    const changes = changedPaths(this.previous?.body ?? desired.body, desired.body);
    const unstable = changes.filter((change) => toPointer(change) !== HASH_PATH);
    const rival = rivalAt(path, actual, fieldManager);
    if (unstable.length > 0 && rival === undefined) {
      const where = toPointer(sharedStart(unstable) ?? unstable[0]!);
      return `${nameOf(actual)} keeps being rewritten, because desired() is not stable: ${where} differs from run to run.`;
    }
    const who = rival === undefined ? 'somebody' : `field manager '${rival}'`;
    const fix = 'Leave it out of desired(), add it to `ignorePaths`, or stop the other party.';
    return `${nameOf(actual)} keeps being rewritten, because ${who} keeps changing ${path || 'it'}. ${fix}`;
  }
}

/** Of a shuffled list, this is the list. */
function sharedStart([first, ...rest]: readonly (readonly string[])[]): readonly string[] | undefined {
  const fork = first!.findIndex((segment, index) => rest.some((path) => path[index] !== segment));
  return fork > 1 ? first!.slice(0, fork) : undefined;
}

/** The latest other manager to own the path. Within a list, owning that field of any item counts. */
function rivalAt(path: string, actual: KubeObject, fieldManager: string): string | undefined {
  const owns = (fields: unknown, [segment, ...rest]: readonly string[]): boolean => {
    if (fields === undefined) return false;
    const children = Object.entries(fields as object);
    if (segment === undefined || children.length === 0) return true;
    const items = children.filter(([key]) => /^[kv]:/.test(key));
    return owns(field(fields, `f:${segment}`), rest) || items.some(([, item]) => owns(item, rest));
  };
  return (actual.metadata.managedFields ?? [])
    .filter((entry) => entry.manager !== fieldManager && entry.subresource !== 'status')
    .filter((entry) => owns(entry.fieldsV1, fromPointer(path)))
    .sort((a, b) => (a.time ?? '').localeCompare(b.time ?? ''))
    .at(-1)?.manager;
}
