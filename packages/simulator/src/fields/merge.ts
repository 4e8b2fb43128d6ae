import { field, isJsonObject, factsOfField, isAtomic, type FieldFacts } from '../../../core/src/internal.js';
import { below, itemMember, membersOf, partsOf, type Part, type Paths } from './paths.js';

/** Lays an applied value over the live one. The result shares parts with both. */
export function mergeApplied(live: unknown, applied: unknown, facts: FieldFacts | undefined): unknown {
  if (applied === undefined) return live;
  if (applied === null && partsOf(live, facts).length > 0) return live;
  if (isAtomic(applied, facts)) return applied;
  if (Array.isArray(applied)) return mergeItems(Array.isArray(live) ? live : [], applied, facts!);
  const keys = new Set([...Object.keys(isJsonObject(live) ? live : {}), ...Object.keys(applied as object)]);
  return Object.fromEntries(
    [...keys].map((key) => [key, mergeApplied(field(live, key), field(applied, key), factsOfField(facts, key))]),
  );
}

/** The applied items come in their own order, and the others stay between them where they can. */
function mergeItems(live: readonly unknown[], applied: readonly unknown[], list: FieldFacts): unknown[] {
  const liveItems = new Map(live.map((item) => [itemMember(item, list), item]));
  const waiting = applied.map((item) => {
    const member = itemMember(item, list);
    return { member, value: mergeApplied(liveItems.get(member), item, list.items) };
  });
  const appliedMembers = new Set(waiting.map(({ member }) => member));
  const merged: unknown[] = [];
  for (const item of live) {
    const member = itemMember(item, list);
    const next = waiting.findIndex((candidate) => liveItems.has(candidate.member));
    if (!appliedMembers.has(member)) merged.push(item);
    else if (waiting[next]?.member === member) merged.push(...waiting.splice(0, next + 1).map(({ value }) => value));
  }
  return [...merged, ...waiting.map(({ value }) => value)];
}

interface Claims {
  readonly paths: Paths;
  /** Every path that has one of `paths` below it. */
  readonly ancestors: Paths;
}

/** Removes the fields that the applier owned before and that nobody owns now. */
export function dropAbandoned(merged: unknown, facts: FieldFacts, sets: { before: Paths; owned: Paths }): unknown {
  const before = claimsOf(sets.before);
  const owned = claimsOf(sets.owned);

  function visit(value: unknown, here: FieldFacts | undefined, path: string): unknown {
    const parts = before.ancestors.has(path) ? partsOf(value, here) : [];
    if (parts.length === 0) return value;
    const kept = parts.flatMap((part) => {
      const at = below(path, part.member);
      // Owning something inside a declared field holds that field. An item or a map's key must be owned itself.
      const holds = ({ paths, ancestors }: Claims): boolean => paths.has(at) || (part.declared && ancestors.has(at));
      // The server overlooks a struct of which only an empty keyed list would remain, even if it is owned itself.
      const isOverlooked =
        part.declared && before.ancestors.has(at) && !owned.ancestors.has(at) && hasEmptyKeyedList(part);
      return isOverlooked || (holds(before) && !holds(owned))
        ? []
        : [{ ...part, value: visit(part.value, part.facts, at) }];
    });
    // The server leaves a null where it has emptied a list or an object.
    if (kept.length === 0) return null;
    if (Array.isArray(value)) return kept.map((part) => part.value);
    return Object.fromEntries(kept.map((part) => [part.member.slice(2), part.value]));
  }
  return visit(merged, facts, '');
}

function hasEmptyKeyedList(struct: Part): boolean {
  return partsOf(struct.value, struct.facts).some(
    ({ value, facts }) => Array.isArray(value) && value.length === 0 && !isAtomic(value, facts),
  );
}

function claimsOf(paths: Paths): Claims {
  const ancestors: Paths = new Set();
  for (const path of paths) {
    let here = '';
    for (const member of membersOf(path)) {
      ancestors.add(here);
      here = below(here, member);
    }
  }
  return { paths, ancestors };
}
