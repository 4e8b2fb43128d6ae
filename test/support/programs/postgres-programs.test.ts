import { mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterEach, beforeEach, describe, expect, it } from '@jest/globals';
import { downloadPostgres } from './postgres-programs.js';

let folder: string;

beforeEach(() => void (folder = mkdtempSync(join(tmpdir(), 'kubewright-postgres-programs-'))));
afterEach(() => rmSync(folder, { recursive: true }));

const download = (): Promise<unknown> =>
  downloadPostgres({ env: { PATH: folder, XDG_CACHE_HOME: folder }, onProgress: () => undefined });

describe('downloading PostgreSQL', () => {
  it('says what to do when there is no installer', async () => {
    await expect(download()).rejects.toThrow(/Neither micromamba nor conda.*KUBEWRIGHT_POSTGRES_BIN/s);
  });

  it("shows a failed installer's log, and leaves nothing in the cache", async () => {
    writeFileSync(join(folder, 'micromamba'), '#!/bin/sh\necho "cannot get $*"\nexit 1\n', { mode: 0o755 });

    await expect(download()).rejects.toThrow(/cannot get .* --override-channels --channel conda-forge postgresql=18/);

    expect(readdirSync(join(folder, 'kubewright'))).toEqual([]);
  });
});
