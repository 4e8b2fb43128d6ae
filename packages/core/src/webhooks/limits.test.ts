import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { describe, expect, it } from '@jest/globals';
import fc from 'fast-check';
import { Conversion, type AdmissionHandler } from 'kubewright';
import {
  admissionText,
  Box,
  BoxConverter,
  boxText,
  conversionText,
  deepLists,
  deepMaps,
  listOf,
  OldBox,
} from '../../../../test/support/apps/free-form-app.js';
import { reviewerOf } from '../../../../test/support/benches/text-reviews.js';
import { admission } from '../../../../test/support/fixtures/webhooks.js';
import { spanAt } from './json-spans.js';

interface Response {
  allowed: boolean;
  patch?: string;
  warnings?: string[];
  status?: { message: string };
}

async function admit(methods: AdmissionHandler<Box, Box>, object: string | null, old?: string): Promise<Response> {
  const operations = methods.mutate ? undefined : (['CREATE', 'UPDATE', 'DELETE'] as const);
  const review = await reviewerOf(admission({ resource: Box, operations: operations && [...operations] }, methods));
  const answer = await review(methods.mutate ? '/mutate/policy' : '/validate/policy', admissionText(object, old));
  return (JSON.parse(answer) as { response: Response }).response;
}

async function convert(toHub: BoxConverter['toHub'], ...objects: string[]): Promise<string> {
  @Conversion({ from: OldBox, to: Box })
  class Converter extends BoxConverter {
    override toHub = toHub;
  }
  return (await reviewerOf(Converter))('/convert', conversionText(...objects));
}

const patchOf = ({ patch = '' }: Response): string => Buffer.from(patch, 'base64').toString();
const oldBox = (free: string, metadata = {}): string => boxText('a', free, { version: 'v1', metadata });
const rename: BoxConverter['toHub'] = ({ spec }) => ({ spec: { free: spec.old } });
const refuse = { validate: () => [{ message: 'is refused' }] };

describe.each([
  ['too deep', deepLists(9000), /spec\.free\.bulk\[0\]\[0\]\[0\]… is nested deeper than the limit of 200 levels/],
  ['too large', listOf('{}', 260_000), /\d+ values, most of them in spec\.free\.bulk, and the limit is 250000/],
])('the admission of an object that is %s', (_, bulk, why) => {
  const box = (metadata = {}, keep = false): string => boxText('a', `{"bulk":${bulk},"keep":${keep}}`, { metadata });

  it('is refused by name, without a call of the handler', async () => {
    let calls = 0;
    for (const methods of [{ mutate: () => void calls++ }, { validate: () => void calls++ }]) {
      const { allowed, status } = await admit(methods, box());
      expect([allowed, status?.message]).toEqual([false, expect.stringMatching(why)]);
      expect(status?.message).toMatch(/^Box a is refused: /);
    }
    expect(calls).toBe(0);
  });

  it('lets it lose its finalizer, but not along with another change', async () => {
    const held = box({ finalizers: ['example.com/a'] });
    expect((await admit(refuse, box(), held)).allowed).toBe(true);
    expect((await admit(refuse, box({}, true), held)).allowed).toBe(false);
    expect((await admit(refuse, box().replace(/\[\]|\{\}/, '17'), held)).allowed).toBe(false);
  });

  it('asks the handler about its deletion, and allows that if the handler needs what was cut', async () => {
    const guard: AdmissionHandler<Box, Box> = { validate: ({ spec }) => (spec.free.keep ? [{ message: 'kept' }] : []) };
    expect((await admit(guard, null, box({}, true))).status?.message).toBe('kept');
    expect(await admit(guard, null, box())).toEqual({ uid: 'u', allowed: true });
    expect(await admit({ validate: (object) => void JSON.stringify(object) }, null, box())).toMatchObject({
      allowed: true,
      warnings: [expect.stringMatching(why)],
    });
  });

  it('lets it be mended, unless the handler needs what was cut', async () => {
    const mended = boxText('a', '{}');
    expect((await admit({ validate: () => [] }, mended, box())).allowed).toBe(true);
    const { status } = await admit({ validate: (_box, { previous }) => void JSON.stringify(previous) }, mended, box());
    expect(status?.message).toMatch(why);
  });
});

describe('a mutator', () => {
  it('is called for an object at the limit of depth, and not for one a level deeper', async () => {
    const mutate: AdmissionHandler<Box, Box>['mutate'] = ({ spec }) => {
      let list = spec.free.a as unknown[];
      while (list.length > 0) list = list[0] as unknown[];
      list.push(1);
    };
    expect(JSON.parse(patchOf(await admit({ mutate }, boxText('a', `{"a":${deepLists(197)}}`))))).toEqual([
      { op: 'add', path: `/spec/free/a${'/0'.repeat(197)}`, value: 1 },
    ]);
    expect((await admit({ mutate }, boxText('a', `{"a":${deepLists(198)}}`))).allowed).toBe(false);
  });

  it('keeps the digits of the large integers that it moves, however near each other', async () => {
    const response = await admit(
      { mutate: ({ spec }) => void (spec.free.copy = (spec.free.ids as number[]).toReversed()) },
      boxText('a', '{"ids":[9007199254740992,9007199254740993,-9223372036854775807]}'),
    );
    expect(patchOf(response)).toContain('"value":[-9223372036854775807,9007199254740993,9007199254740992]');
  });

  it.each([
    [2 ** 60, 'spec.free.made.a: as mutated, it is an integer of 2^53 or more'],
    ['😀'.slice(0, 1), 'spec.free.made.a: as mutated, it holds half a surrogate pair'],
    [JSON.parse(deepMaps(300)), 'spec.free.made.a.a.a… is nested deeper'],
  ])('is refused, with the path, for unwritable value %#', async (a, message) => {
    const { status } = await admit({ mutate: ({ spec }) => void (spec.free.made = { a }) }, boxText('a', '{}'));
    expect(status?.message).toContain(message);
  });
});

describe('a conversion', () => {
  it.each([
    ['lists that are too deep', `{"a":${deepLists(9000)},"b":${deepMaps(300)}}`],
    ['too many values', `{"a":${listOf('0', 260_000)}}`],
    ['large integers', '{"a":[9007199254740993,9007199254740992,-9223372036854775807],"b":"9007199254740994"}'],
    ['the key __proto__', '{"__proto__":{"__proto__":1}}'],
  ])('passes on %s unchanged', async (_, free) => {
    const answer = await convert(rename, oldBox('{}'), oldBox(free));
    expect(answer).toContain(`"spec":{"free":${free}}`);
    expect(JSON.parse(answer).response.convertedObjects.length).toBe(2);
  });

  it('keeps the digits of any large integers, in whatever order the converter returns them', async () => {
    const near = fc.oneof(fc.bigInt(2n ** 53n - 3n, 2n ** 53n + 9n), fc.bigInt(-(2n ** 63n), 2n ** 63n - 1n));
    const reverse: BoxConverter['toHub'] = ({ spec }) => ({ spec: { free: { a: (spec.old.a as []).toReversed() } } });
    const property = fc.asyncProperty(fc.array(near), fc.array(near), async (integers, quoted) => {
      const items = [...integers.map(String), ...quoted.map((integer) => `"${integer}"`)];
      const answer = await convert(reverse, oldBox(`{"a":[${items.join()}]}`));
      expect(answer).toContain(`{"a":[${items.toReversed().join()}]}`);
    });
    await fc.assert(property, { seed: 1, numRuns: 100 });
  });

  it('keeps what a converter moves into an annotation as JSON, and out of one', async () => {
    const free = `{"a":${deepMaps(300)},"id":9007199254740993}`;
    const into = await convert(
      ({ spec }) => ({ metadata: { annotations: { kept: JSON.stringify(spec.old) } }, spec: { free: {} } }),
      oldBox(free),
    );
    expect(JSON.parse(into).response.convertedObjects[0].metadata.annotations.kept).toBe(free);
    const outOf = await convert(
      ({ metadata }) => ({ spec: { free: JSON.parse(metadata.annotations!.kept!) } }),
      oldBox('{}', { annotations: { kept: '{"id":9007199254740993}' } }),
    );
    expect(outOf).toContain('"free":{"id":9007199254740993}');
  });

  it('fails, by name and path, for a large integer that the converter has computed', async () => {
    const answer = await convert(
      ({ spec }) => ({ spec: { free: { n: Number(spec.old.n) * 2 ** 30 } } }),
      oldBox('{"n":1e8}'),
    );
    expect(answer).toContain("Box a cannot be converted: in the converter's result, spec.free.n is an integer of 2^53");
  });

  it('fails, by name, if the converter alters what is too deep', async () => {
    const alter: BoxConverter['toHub'] = ({ spec }) => ({ spec: { free: { a: JSON.stringify(spec.old, null, 1) } } });
    expect(await convert(alter, oldBox(deepMaps(300)))).toContain('Box a cannot be converted: the converter changed');
  });

  it.each(['', '{', '[1,', '"a', conversionText('{"a" 1}'), conversionText('{}', ''), `${conversionText()}]`])(
    'answers 400 to malformed text %#',
    async (text) => expect(await (await reviewerOf(BoxConverter))('/convert', text)).toContain('"code":400'),
  );
});

it('measures JSON text as it would measure the parsed value', () => {
  const childrenOf = (value: unknown): unknown[] | undefined =>
    typeof value === 'object' && value !== null ? Object.values(value) : undefined;
  const count = (value: unknown): number => (childrenOf(value) ?? []).reduce<number>((sum, one) => sum + count(one), 1);
  const depth = (value: unknown): number => (childrenOf(value) ? 1 + Math.max(0, ...childrenOf(value)!.map(depth)) : 0);
  const property = fc.property(fc.jsonValue(), fc.nat(1), (value, indent) => {
    const text = Buffer.from(JSON.stringify(value, null, indent));
    expect(spanAt(text)).toEqual({ start: 0, end: text.length, values: count(value), depth: depth(value) });
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

it('answers the largest reviews within a heap of 256 MiB', async () => {
  const args = ['--max-old-space-size=256', '--import=tsx', 'test/support/apps/large-reviews-main.ts'];
  const { stdout } = await promisify(execFile)(process.execPath, args);
  expect(stdout.trim().split('\n')).toEqual(
    [
      'Box a is refused: It has 1000008 values',
      'Box a is refused: It has 1300008 values',
      'Box a cannot be converted: It has 1000008 values',
      '"allowed":true',
      '"allowed":true,"patchType"',
      '"allowed":true',
      '"Success"',
      '"Success"',
      '8 allowed at once',
    ].map((part) => expect.stringContaining(part)),
  );
}, 180_000);
