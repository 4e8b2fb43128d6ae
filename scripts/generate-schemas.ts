// Rewrites the schemas of `kubewright/schemas` from a throwaway API server: npx tsx scripts/generate-schemas.ts

import { writeFile } from 'node:fs/promises';
import { fileURLToPath } from 'node:url';
import { startControlPlane } from '../packages/testing/src/index.js';
import { clusterOf } from '../test/support/cluster.js';
import { SCHEMAS_URL, schemasSource } from './schemas-source.js';

const controlPlane = await startControlPlane();
try {
  await writeFile(SCHEMAS_URL, await schemasSource(clusterOf(controlPlane)));
  console.log(`Wrote ${fileURLToPath(SCHEMAS_URL)} from Kubernetes ${controlPlane.version}.`);
} finally {
  await controlPlane.stop();
}
