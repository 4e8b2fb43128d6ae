import { parseArgs } from 'node:util';
import { isShardCount, SHARDS_RULE } from '../../packages/core/src/app/options/operating-options.js';
import { messageOf } from '../../packages/core/src/base/errors.js';
import { reportOf } from './report.js';
import { soak } from './soak.js';

const USAGE = 'Usage: npm run soak -- [--seed 1] [--minutes 10] [--objects 500] [--shards N]';

function readOptions(): { seed: number; minutes: number; objects: number; shards?: number } {
  const text = (fallback: string) => ({ type: 'string', default: fallback }) as const;
  const { values } = parseArgs({
    options: { seed: text('1'), minutes: text('10'), objects: text('500'), shards: { type: 'string' } },
  });
  const [seed, minutes, objects] = [Number(values.seed), Number(values.minutes), Number(values.objects)];
  if (!Number.isSafeInteger(seed)) throw new Error('--seed must be a whole number.');
  if (!(minutes > 0 && minutes <= 600)) throw new Error('--minutes must be above 0, and at most 600.');
  if (!Number.isInteger(objects) || objects < 5 || objects > 5000) throw new Error('--objects must be from 5 to 5000.');
  const shards = values.shards === undefined ? undefined : Number(values.shards);
  if (shards !== undefined && !isShardCount(shards)) throw new Error(`--shards is ${values.shards}. ${SHARDS_RULE}`);
  return { seed, minutes, objects, shards };
}

function fail(message: string, code: number): never {
  console.error(message);
  // The replicas end with their input, and the control plane with its watchdog's.
  process.exit(code);
}

let options: ReturnType<typeof readOptions>;
try {
  options = readOptions();
} catch (error) {
  fail(`${messageOf(error)}\n${USAGE}`, 2);
}

const limit = Math.ceil(10 + options.minutes * 3 + options.objects / 25);
setTimeout(() => fail(`The soak has not ended in ${limit} minutes.`, 1), limit * 60_000).unref();
const onProgress = (line: string): void => console.error(`${process.uptime().toFixed(0).padStart(5)} s  ${line}`);
try {
  console.log(reportOf(options, await soak({ ...options, onProgress })));
} catch (error) {
  fail(`The soak failed with --seed ${options.seed}. ${messageOf(error)}`, 1);
}
