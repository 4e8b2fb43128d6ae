import type { KubeObject } from '../../../core/src/index.js';
import { nameOf } from '../../../core/src/internal.js';
import type { Service } from '../../../core/src/kinds/index.js';
import { addressOfPod, heldBy, isOnNode } from '../../../simulator/src/index.js';
import type { TrackedObject } from './object-history.js';
import { templateHashesOf } from './workload-objects.js';

/** Rewrites what may rightly differ between runs, wherever in a text it stands. */
export type Alias = (text: string) => string;

const DAY = 86_400_000;
const GENERATED = '*****';
const SUFFIX_LENGTH = 5;
const WRITTEN_TIME =
  /\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(?:\.\d+)?(?:Z|[+-]\d\d:\d\d)?|\w{3}, \d\d \w{3} \d{4} [\d:]{8} GMT|\w{3} \w{3} \d\d \d{4} [\d:]{8} GMT[+-]\d{4}/g;
const UNIX_TIME = /(?<![\dA-Za-z])(?:\d{13}|\d{10})(?:\.\d+)?(?![\dA-Za-z])/g;
const BASE64 = /^[\w+/-]{8,}={0,2}$/;

/**
 * A uid or an address is replaced by whose it is, not by a blank, so that one which belongs to a deleted object still
 * differs from its successor's.
 */
export function aliasOf(run: {
  objects: readonly TrackedObject[];
  allocated: ReadonlySet<string | number>;
  epoch: number;
}): Alias {
  const hashes = templateHashesOf(run.objects);
  const aliases = new Map(hashes.map((hash) => [hash, '<hash>']));
  for (const { object, isDeleted } of run.objects.toSorted((a, b) => Number(b.isDeleted) - Number(a.isDeleted))) {
    const whose = `${isDeleted ? 'a deleted ' : ''}${hashes.reduce((label, hash) => label.replace(hash, '<hash>'), labelOf(object))}`;
    aliases.set(object.metadata.uid, `<uid of ${whose}>`);
    if (isGenerated(object)) {
      aliases.set(object.metadata.name.slice(-SUFFIX_LENGTH), isDeleted ? `${GENERATED}<deleted>` : GENERATED);
    }
    if (isOnNode(object)) aliases.set(addressOfPod(object), `<address of ${whose}>`);
    for (const address of addressesOf(object)) {
      if (run.allocated.has(address)) aliases.set(String(address), `<address of ${whose}>`);
    }
  }
  const forms = [...aliases.keys()].map((key) =>
    /^[\d.]+$/.test(key) ? `(?<![\\da-z])${key.replaceAll('.', '\\.')}(?![\\da-z])` : key,
  );
  const known = new RegExp(forms.join('|') || '(?!)', 'g');
  // An earlier time cannot have been read from a clock, so it is data. A much later number is hardly a time at all.
  const isRecent = (time: number): boolean => time > run.epoch - DAY;
  const isNear = (time: number): boolean => isRecent(time) && time < run.epoch + 400 * DAY;
  const plain: Alias = (text) =>
    text
      .replace(known, (value) => aliases.get(value)!)
      .replace(WRITTEN_TIME, (time) => (isRecent(Date.parse(time)) ? '<time>' : time))
      .replace(UNIX_TIME, (time) => (isNear(Number(time)) || isNear(Number(time) * 1000) ? '<time>' : time));

  return (text) => {
    const decoded = BASE64.test(text) ? Buffer.from(text, 'base64').toString() : '';
    const aliased = plain(decoded);
    return aliased === decoded ? plain(text) : `<base64 of ${aliased}>`;
  };
}

/** Its kind and name. Objects whose names were generated from one prefix share a label. */
export function labelOf(object: KubeObject): string {
  return isGenerated(object) ? nameOf(object).slice(0, -SUFFIX_LENGTH) + GENERATED : nameOf(object);
}

function isGenerated({ metadata: { name, generateName } }: KubeObject): boolean {
  const prefix = name.slice(0, -SUFFIX_LENGTH);
  return prefix !== '' && generateName?.startsWith(prefix) === true && /[b-z2-9]{5}$/.test(name);
}

function addressesOf(object: KubeObject): (string | number)[] {
  return object.kind === 'Service' && object.apiVersion === 'v1' ? heldBy(object as Service) : [];
}
