import { tsImport } from 'tsx/esm/api';

// Jest applies no moduleNameMapper to its global set-up, so tsx loads the TypeScript.
export default async function globalSetup() {
  const { shareControlPlane } = await tsImport('./shared-control-plane.ts', import.meta.url);
  globalThis.stopSharedControlPlane = await shareControlPlane();
}
