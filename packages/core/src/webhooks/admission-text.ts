import crypto from 'node:crypto';
import type { KubeObject } from '../api/object.js';
import type { JsonObject } from '../base/json.js';
import { cutValue, markExcess, MAX_DEPTH, MAX_VALUES, refusalFor, tooLarge } from '../base/limits.js';
import { notJson, tooManyValues, type Answer } from './answer.js';
import { isMap, memberOf, membersOf, parseSpan, replaced, spanAt, type Span } from './json-spans.js';
import { LargeIntegers } from './large-integers.js';

export interface ParsedReview {
  readonly review: unknown;
  readonly integers: LargeIntegers;
}

/** What is parsed of an object with too many values: small values, in the first few levels of small maps. */
const KEPT = Object.freeze({ valuesEach: 1000, valuesInAll: 50_000, levels: 6, members: 200 });

/** Parses an AdmissionReview, but never the bulk of an object with too many values, which could exhaust the heap. */
export function parseAdmission(text: Buffer): ParsedReview | Answer {
  try {
    // A value takes two bytes at least.
    return text.length <= 2 * MAX_VALUES ? parseWhole(text) : parseMeasured(text);
  } catch (error) {
    if ((error as Error).name === 'SyntaxError') return notJson();
    throw error;
  }
}

function parseWhole(text: Buffer): ParsedReview {
  const integers = new LargeIntegers(text.toString());
  return { review: JSON.parse(integers.text), integers };
}

function parseMeasured(text: Buffer): ParsedReview | Answer {
  const whole = spanAt(text);
  const request = memberOf(text, whole, 'request');
  const objects = ['object', 'oldObject'].flatMap((key) => {
    const span = memberOf(text, request, key);
    return span && isMap(text, span) ? [{ key, ...span }] : [];
  });
  if (objects.reduce((rest, { values }) => rest - values, whole.values) > MAX_VALUES) {
    return tooManyValues();
  }
  const large = objects.filter(({ values }) => values > MAX_VALUES).sort((a, b) => a.start - b.start);
  if (large.length === 0) return parseWhole(text);

  const review = JSON.parse(replaced(text, large, () => 'null')) as { request: JsonObject };
  const cuts = new Map<string, unknown>();
  for (const span of large) review.request[span.key] = outlineOf(text, span, cuts);
  return { review, integers: new LargeIntegers() };
}

/** The object without its bulk. Equal text gives the same cut value, so that two outlines can be compared. */
function outlineOf(text: Buffer, whole: Span, cuts: Map<string, unknown>): unknown {
  const pathOfMost: string[] = [];
  const cut = ({ start, end }: Span): unknown => {
    const hash = crypto.hash('sha256', text.subarray(start, end));
    if (!cuts.has(hash)) cuts.set(hash, cutValue(refuse));
    return cuts.get(hash);
  };

  function outline(span: Span, level: number, budget: { values: number }): unknown {
    const isSmall = span.values <= KEPT.valuesEach && span.depth + level <= MAX_DEPTH;
    if (span.values === 1 || (isSmall && budget.values > 0)) {
      budget.values -= span.values;
      return parseSpan(text, span);
    }
    const members = budget.values-- > 0 && level < KEPT.levels && fewMembersOf(text, span);
    if (!members) return cut(span);
    return Object.fromEntries(
      members.map(([key, member]) => {
        if (member.values > whole.values / 2) pathOfMost.push(key);
        // The metadata has a budget of its own, so that it is always there, and a change in it moves no other cut.
        const isMetadata = level === 0 && key === 'metadata';
        return [key, outline(member, level + 1, isMetadata ? { values: KEPT.valuesInAll } : budget)];
      }),
    );
  }

  const refuse = (): never => refusalFor(object as KubeObject, excess)();
  const object = outline(whole, 0, { values: KEPT.valuesInAll });
  const excess = tooLarge(whole.values, pathOfMost);
  return typeof object === 'object' ? markExcess(object!, excess) : undefined;
}

function fewMembersOf(text: Buffer, span: Span): [string, Span][] | undefined {
  if (!isMap(text, span)) return undefined;
  const members: [string, Span][] = [];
  for (const member of membersOf(text, span)) if (members.push(member) > KEPT.members) return undefined;
  return members;
}
