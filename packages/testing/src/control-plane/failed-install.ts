import { readFile, writeFile } from 'node:fs/promises';
import { field } from '../../../core/src/internal.js';

/** An install from conda-forge that failed, noted so that it does not hold up every start. */
export interface FailedInstall {
  /** conda-forge was reached, and has no such packages for this platform. */
  readonly isUnpublished: boolean;
  /** The time of day until which it is not tried again, in milliseconds. */
  readonly until: number;
}

const DAY = 86_400_000;
/** As micromamba and conda say it. */
const NO_SUCH_PACKAGE = /does not exist \(perhaps a typo|nothing provides requested|PackagesNotFound/;
/** micromamba calls every package missing when it could not load the channel's index. */
const NO_INDEX = /not loaded|Download error|Unable to retrieve repodata/i;

export async function noteFailedInstall(file: string, errors: readonly string[]): Promise<FailedInstall> {
  const isUnpublished = errors.some((error) => NO_SUCH_PACKAGE.test(error) && !NO_INDEX.test(error));
  const failure = { isUnpublished, until: Date.now() + (isUnpublished ? 30 : 1) * DAY };
  await writeFile(file, JSON.stringify({ ...failure, errors }, undefined, 2));
  return failure;
}

/** Undefined if no failure is noted, or if it is time to try again. */
export async function recallFailedInstall(file: string): Promise<FailedInstall | undefined> {
  const noted: unknown = await readFile(file, 'utf8')
    .then(JSON.parse)
    .catch(() => undefined);
  const until = Number(field(noted, 'until'));
  return until > Date.now() ? { isUnpublished: field(noted, 'isUnpublished') === true, until } : undefined;
}
