import { randomUUID } from 'node:crypto';
import type { JsonObject } from '../base/json.js';
import { MAX_DEPTH, MAX_VALUES } from '../base/limits.js';
import { findFlaw, sentenceOf } from '../base/writable.js';
import { notJson, tooManyValues, type Answer } from './answer.js';
import {
  answerOf,
  convertObject,
  isTyped,
  labelOf,
  notObjects,
  readConversion,
  refusalOf,
  type Converters,
} from './conversion.js';
import { isList, itemsOf, memberOf, parseSpan, replaced, spanAt, type Span } from './json-spans.js';
import { LargeIntegers } from './large-integers.js';

/**
 * A stored object must be converted whatever its size, or its kind could not be listed, nor the object deleted. The
 * 1.5 MiB that etcd allows by default cannot hold more values than this.
 */
const MAX_CONVERTED_VALUES = 800_000;

/** As `reviewConversion`, from text to text. Only one object at a time is held in parsed form. */
export function reviewConversionText(text: Buffer, converters: Converters): Answer {
  try {
    const whole = spanAt(text);
    const objects = memberOf(text, memberOf(text, whole, 'request'), 'objects');
    const list = objects && isList(text, objects) ? objects : undefined;
    if (whole.values - (list?.values ?? 0) > MAX_VALUES) {
      return tooManyValues();
    }
    const request = readConversion(JSON.parse(replaced(text, list ? [list] : [], () => '[]')));
    if ('status' in request) return request;
    return list ? convertAll(text, list, request, converters) : notObjects();
  } catch (error) {
    if ((error as Error).name === 'SyntaxError') return notJson();
    throw error;
  }
}

function convertAll(
  text: Buffer,
  list: Span,
  { uid, desired }: { uid: string; desired: string },
  converters: Converters,
): Answer {
  const converted: Buffer[] = [];
  for (const span of itemsOf(text, list)) {
    if (span.values > MAX_CONVERTED_VALUES) {
      const why = `It has ${span.values} values, and the limit for a conversion is ${MAX_CONVERTED_VALUES}.`;
      return refusalOf(uid, `${labelOf(identityOf(text, span))} cannot be converted: ${why}`);
    }
    const { object, toText } = parseObject(text.subarray(span.start, span.end), span.depth);
    if (!isTyped(object)) return notObjects();
    try {
      const json = toText(convertObject(object, desired, converters));
      converted.push(Buffer.from(converted.length > 0 ? `,${json}` : json));
    } catch (error) {
      return refusalOf(uid, error);
    }
  }
  const empty = JSON.stringify(answerOf(uid, []).body);
  const at = empty.lastIndexOf('[]') + 1;
  return {
    status: 200,
    body: Buffer.concat([Buffer.from(empty.slice(0, at)), ...converted, Buffer.from(empty.slice(at))]),
  };
}

/** What lies too deep is set aside as text, and `toText` puts it back wherever the converter has moved its marker. */
function parseObject(text: Buffer, depth: number): { object: unknown; toText(converted: object): string } {
  const deep: { start: number; end: number }[] = [];
  if (depth > MAX_DEPTH) spanAt(text, 0, MAX_DEPTH, (start, end) => deep.push({ start, end }));
  const marker = deep.length > 0 ? randomUUID() : undefined;
  const integers = new LargeIntegers(replaced(text, deep, (index) => `{"${marker}":${index}}`));
  const object: unknown = JSON.parse(integers.text);
  const refusal = (why: string): Error => new Error(`${labelOf(object as JsonObject)} cannot be converted: ${why}`);

  function toText(converted: object): string {
    const flaw = findFlaw(converted, integers.isExact);
    if (flaw) throw refusal(`in the converter's result, ${sentenceOf(flaw)}`);
    const json = integers.restore(JSON.stringify(converted));
    if (!marker) return json;
    // The quotes are escaped where a converter has kept the value as JSON in an annotation.
    const whole = json.replace(new RegExp(`\\{(\\\\?)"${marker}\\1":(\\d+)\\}`, 'g'), (found, escaped, index) => {
      const part = deep[Number(index)];
      const original = part ? text.toString('utf8', part.start, part.end) : found;
      return escaped ? JSON.stringify(original).slice(1, -1) : original;
    });
    if (!whole.includes(marker)) return whole;
    throw refusal(`the converter changed a value that is nested deeper than the limit of ${MAX_DEPTH} levels.`);
  }
  return { object, toText };
}

function identityOf(text: Buffer, object: Span): JsonObject {
  const scalar = (parent: Span | undefined, key: string): unknown => {
    const span = memberOf(text, parent, key);
    return span?.values === 1 ? parseSpan(text, span) : undefined;
  };
  const metadata = memberOf(text, object, 'metadata');
  const names = ['name', 'generateName', 'namespace'].map((key) => [key, scalar(metadata, key)] as const);
  return { kind: scalar(object, 'kind'), metadata: Object.fromEntries(names) };
}
