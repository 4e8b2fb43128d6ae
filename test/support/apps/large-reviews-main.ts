// Answers the heaviest reviews, and prints the start of each answer. A test runs it with a small heap.
import { setImmediate as nextTurn } from 'node:timers/promises';
import { admissionText, Box, BoxConverter, boxText, conversionText, listOf } from './free-form-app.js';
import { reviewerOf } from '../benches/text-reviews.js';
import { admission } from '../fixtures/webhooks.js';

const policy = admission(
  { resource: Box, operations: ['CREATE', 'UPDATE', 'DELETE'] },
  { mutate: ({ spec }) => void (spec.free.list as unknown[]).unshift(1), validate: () => nextTurn([]) },
);
const review = await reviewerOf(policy, BoxConverter);
const box = (item: string, count: number, version = 'v2'): string =>
  boxText('a', `{"list":${listOf(item, count)}}`, { version });
const ask = async (path: string, text: string): Promise<void> => console.log((await review(path, text)).slice(0, 300));

await ask('/mutate/policy', admissionText(box('{}', 1_000_000)));
await ask('/validate/policy', admissionText(box('{}', 1_300_000), box('[]', 1_300_000)));
await ask('/convert', conversionText(box('{}', 1_000_000, 'v1')));
await ask('/validate/policy', admissionText(null, box('{}', 1_000_000)));
await ask('/mutate/policy', admissionText(box('[]', 249_000), box('{}', 249_000)));
await ask('/validate/policy', admissionText(box('{}', 249_000), box('{}', 248_000)));
await ask('/convert', conversionText(box('{}', 799_000, 'v1')));
await ask('/convert', conversionText(...Array.from({ length: 50 }, () => box('{}', 100_000, 'v1'))));

const heavy = admissionText(box('{}', 249_000), box('{}', 248_000));
const answers = await Promise.all(Array.from({ length: 8 }, () => review('/validate/policy', heavy)));
console.log(`${answers.filter((answer) => answer.includes('"allowed":true')).length} allowed at once`);
