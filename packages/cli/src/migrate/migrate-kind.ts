import { ApiError, type KubeObject } from '../../../core/src/index.js';
import { hasCode, apiVersionOf, nameOf, storageVersionOf, type ServedKind } from '../../../core/src/internal.js';
import {
  awaitStorageVersion,
  servedKindsOf,
  trimStoredVersions,
  type Access,
  type InstalledCrd,
} from './installed-crd.js';
import { rewriteObject, type Rewrite } from './rewrite.js';

export interface Migration extends Access {
  readonly concurrency: number;
  /** Takes a line of progress, or one about an object that failed. */
  readonly tell: (line: string) => void;
}

const PROGRESS_EVERY = 100;

export async function migrateKind(
  crd: InstalledCrd,
  migration: Migration,
): Promise<{ isDone: boolean; summary: string }> {
  const { name } = crd.metadata;
  const storage = storageVersionOf(crd);
  const stored = crd.status?.storedVersions ?? [];
  const kinds = servedKindsOf(crd);
  const rewrite: Rewrite = {
    kind: kinds[0]!,
    apiVersions: kinds.map(apiVersionOf),
    isMixed: stored.some((version) => version !== storage),
  };
  await awaitStorageVersion(crd, rewrite.kind, migration);
  const objects = await listInAnyVersion(kinds, migration);
  const failed = await rewriteAll(objects, rewrite, migration);
  const count = `${objects.length} ${objects.length === 1 ? 'object' : 'objects'}`;
  if (failed > 0) {
    const summary = `${name}: ${failed} of ${count} failed, so storedVersions stays ${stored.join(', ')}.`;
    return { isDone: false, summary: `${summary} Mend the cause and run the command again.` };
  }
  if (!rewrite.isMixed) return { isDone: true, summary: `${name}: ${count} already stored as ${storage}.` };
  await trimStoredVersions(crd, migration);
  return {
    isDone: true,
    summary: `${name}: ${count} now stored as ${storage}, which is all that storedVersions lists.`,
  };
}

/**
 * All names are read first, page by page, so that slow writes cannot outlive a continue token. One object that cannot
 * be converted fails a whole list, but not the list in the version in which it is stored.
 */
async function listInAnyVersion(kinds: readonly ServedKind[], { api, signal }: Access): Promise<KubeObject[]> {
  let failure: unknown;
  for (const kind of kinds) {
    try {
      return (await api.list({ kind, metadataOnly: true, signal })).items;
    } catch (error) {
      if (!hasCode(error, 429, 500)) throw error;
      failure ??= error;
    }
  }
  throw failure;
}

/** Resolves to the number of objects that failed. */
async function rewriteAll(objects: readonly KubeObject[], rewrite: Rewrite, migration: Migration): Promise<number> {
  const { concurrency, signal, tell } = migration;
  const waiting = objects.values();
  const fatal: unknown[] = [];
  let [handled, failed] = [0, 0];
  const work = async (): Promise<void> => {
    for (const object of waiting) {
      if (fatal.length > 0 || signal.aborted) return;
      try {
        await rewriteObject(object, rewrite, migration);
      } catch (error) {
        if (!concernsOneObject(error)) return void fatal.push(error);
        failed++;
        tell(`${nameOf(object)} failed: ${error.message}`);
      }
      if (++handled % PROGRESS_EVERY === 0 || handled === objects.length) {
        tell(`${rewrite.kind.plural}.${rewrite.kind.group}: ${handled} of ${objects.length}`);
      }
    }
  };
  await Promise.all(Array.from({ length: concurrency }, work));
  signal.throwIfAborted();
  if (fatal.length > 0) throw fatal[0];
  return failed;
}

/** Missing rights, or a webhook that cannot be reached, would fail every other object too. */
function concernsOneObject(error: unknown): error is ApiError {
  if (!(error instanceof ApiError) || error.code === 401) return false;
  return !/cannot (?:patch|get) resource|conversion webhook for .* failed: Post /.test(error.message);
}
