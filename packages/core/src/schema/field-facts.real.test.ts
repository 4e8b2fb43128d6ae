import { readFile } from 'node:fs/promises';
import { expect, it } from '@jest/globals';
import { fieldFactsTable, TABLE_URL } from '../../../../scripts/field-facts-table.js';
import { sharedCluster } from '../../../../test/support/cluster.js';
import { describeOnModelledVersion } from '../../../../test/support/server-version.js';

describeOnModelledVersion('the generated file', () => {
  it('has an up-to-date table (if not, run: npx tsx scripts/generate-field-facts.ts)', async () => {
    expect(await readFile(TABLE_URL, 'utf8')).toBe(await fieldFactsTable(sharedCluster()));
  });
});
