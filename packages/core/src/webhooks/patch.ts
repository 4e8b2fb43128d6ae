import { field, isJsonObject, toPointer, type JsonObject } from '../base/json.js';

export type PatchOperation = { op: 'add' | 'replace'; path: string; value: unknown } | { op: 'remove'; path: string };

/**
 * The JSON patch from one parsed value to another. fast-json-patch compares lists by position, so one insertion would
 * rewrite every later item.
 */
export function patchBetween(before: unknown, after: unknown): PatchOperation[] {
  const patch: PatchOperation[] = [];
  const path: (string | number)[] = [];
  const identityOf = identities();
  const pointerTo = (key: string | number): string => toPointer([...path, key]);

  function patchChild(key: string | number, was: unknown, is: unknown): void {
    if (was === is) return;
    path.push(key);
    patchValue(was, is);
    path.pop();
  }

  function patchValue(was: unknown, is: unknown): void {
    if (Array.isArray(was) && Array.isArray(is)) patchList(was, is);
    else if (isJsonObject(was) && isJsonObject(is)) patchMap(was, is);
    else if (was !== is) patch.push({ op: 'replace', path: toPointer(path), value: is });
  }

  function patchMap(was: JsonObject, is: JsonObject): void {
    for (const key of Object.keys(was)) {
      if (Object.hasOwn(is, key)) patchChild(key, was[key], is[key]);
      else patch.push({ op: 'remove', path: pointerTo(key) });
    }
    for (const key of Object.keys(is)) {
      if (!Object.hasOwn(was, key)) patch.push({ op: 'add', path: pointerTo(key), value: is[key] });
    }
  }

  function patchList(oldItems: readonly unknown[], newItems: readonly unknown[]): void {
    const [was, is] = [oldItems.map(identityOf), newItems.map(identityOf)];
    const [lastBefore, lastAfter] = [lastPlaces(was), lastPlaces(is)];
    // All before `to` is in its final place, so `to` is also where the item at `from` stands by now.
    for (let from = 0, to = 0; from < was.length || to < is.length;) {
      const oldComesLater = from < was.length && (lastAfter.get(was[from]!) ?? -1) >= to;
      const newComesLater = to < is.length && (lastBefore.get(is[to]!) ?? -1) >= from;
      const growth = is.length - to - (was.length - from);
      // Where both come later, only the lengths tell an insertion from a removal or a change.
      const ambiguous = oldComesLater && newComesLater && was[from] !== is[to];
      if (from === was.length || (oldComesLater && !newComesLater) || (ambiguous && growth > 0)) {
        patch.push({ op: 'add', path: pointerTo(to), value: newItems[to++] });
      } else if (to === is.length || (newComesLater && !oldComesLater) || (ambiguous && growth < 0)) {
        patch.push({ op: 'remove', path: pointerTo(to) });
        from++;
      } else {
        patchChild(to, oldItems[from++], newItems[to++]);
      }
    }
  }

  patchValue(before, after);
  return patch;
}

/**
 * Gives a function that numbers the items of lists. Equal items get the same number. So do items with the same name,
 * such as a container whose other fields have changed. Each value is looked at once, however many lists are around it.
 */
function identities(): (item: unknown) => number {
  const numbers = new Map<string, number>();
  const known = new Map<object, number>();
  const numberOf = (text: string): number => numbers.get(text) ?? numbers.set(text, numbers.size).size - 1;

  function contentOf(value: unknown): number {
    if (typeof value !== 'object' || value === null) return numberOf(JSON.stringify(value));
    if (!Array.isArray(value)) {
      const members = Object.entries(value).map(([key, child]) => `${contentOf(key)}:${contentOf(child)}`);
      return numberOf(`{${members.join()}`);
    }
    const number = known.get(value) ?? numberOf(`[${value.map(contentOf).join()}`);
    known.set(value, number);
    return number;
  }

  return (item) => {
    const name = field(item, 'name');
    return typeof name === 'string' ? numberOf(`name ${name}`) : contentOf(item);
  };
}

function lastPlaces(numbers: readonly number[]): Map<number, number> {
  const places = new Map<number, number>();
  numbers.forEach((number, index) => places.set(number, index));
  return places;
}
