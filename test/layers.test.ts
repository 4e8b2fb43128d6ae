import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { describe, expect, it } from '@jest/globals';
import { ESLint } from 'eslint';
import tseslint from 'typescript-eslint';

// The files linted here do not exist, so they belong to no TypeScript project.
const eslint = new ESLint({ overrideConfig: tseslint.configs.disableTypeChecked });

async function refusals(filePath: string, code: string): Promise<string[]> {
  const [result] = await eslint.lintText(code, { filePath });
  return result!.messages.map(({ message }) => message);
}

const core = 'packages/core/src';

describe('the layer rule', () => {
  it.each([
    [`${core}/api/a.ts`, "import '../schema/b.js';", 'api/ may import only from: api.'],
    [`${core}/cluster/deep/a.ts`, "import '../../controller/b.js';", 'cluster/ may import only from'],
    [`${core}/cluster/a.ts`, "export type { B } from '../app/b.js';", 'cluster/ may import only from'],
    [`${core}/base/a.ts`, "import '../index.js';", 'base/ may import only from'],
    [`${core}/base/a.ts`, "import '../internal.js';", 'base/ may import only from'],
    [`${core}/base/a.ts`, "await import('../app/b.js');", 'base/ may import only from'],
    [`${core}/app/a.ts`, "import '../../../testing/src/index.js';", 'packages/core may import only from: core,'],
    [`${core}/index.ts`, "export * from '../../nest/src/index.js';", 'packages/core may import only from: core,'],
    [`${core}/app/a.ts`, "import '../schemas/index.js';", 'app/ may import only from'],
    [`${core}/schemas/a.ts`, "import '../base/json.js';", 'imports only zod'],
    [`${core}/app/a.ts`, "import 'kubewright/kinds';", 'by relative path'],
    [`${core}/app/a.ts`, "export type { Type } from '@nestjs/common';", 'Only packages/nest imports it.'],
    ['packages/cli/src/a.ts', "import '@nestjs/core';", 'Only packages/nest imports it.'],
    ['packages/cli/src/a.ts', "import '../../nest/src/index.js';", 'only from: cli, core, simulator, testing,'],
    ['packages/testing/src/a.ts', "import '../../cli/src/io.js';", 'only from: testing, core,'],
    ['packages/nest/src/a.ts', "import '../../testing/src/index.js';", 'only from: nest, core,'],
    ['packages/testing/src/a.ts', "import '../../../test/support/benches/bench.js';", 'not in the published package'],
    [`${core}/controller/a.ts`, "import 'inversify';", 'Only app/ imports inversify.'],
    ['packages/testing/src/a.ts', "import 'inversify';", 'Only app/ imports inversify.'],
    [`${core}/match/a.ts`, "import 'node:fs/promises';", 'This layer does no I/O.'],
    [`${core}/cluster/a.ts`, "export { KubeConfig } from '@kubernetes/client-node';", 'Import its types'],
    ['apps/webpage/src/a.ts', "import '../../../packages/core/src/index.js';", "Apps import 'kubewright' by name"],
  ])('refuses in %s: %s', async (file, code, message) => {
    expect(await refusals(file, code)).toEqual([expect.stringContaining(message)]);
  });

  it.each([
    [`${core}/controller/a.ts`, "import '../cluster/b.js';"],
    [`${core}/app/a.ts`, "import 'inversify';"],
    [`${core}/cluster/a.ts`, "import 'node:https';"],
    ['packages/nest/src/a.ts', "import '@nestjs/core';"],
    ['packages/cli/src/a.ts', "import '../../testing/src/index.js';"],
    [`${core}/api/a.ts`, "export type { V1Pod } from '@kubernetes/client-node';"],
  ])('allows in %s: %s', async (file, code) => {
    expect(await refusals(file, code)).toEqual([]);
  });
});

describe('the entry rule', () => {
  it.each([
    ['cli', "import '../../core/src/base/json.js';", 'core'],
    ['cli', "import '../../core/src/match/index.js';", 'core'],
    ['cli', "import '../../../packages/core/src/base/json.js';", 'core'],
    ['nest', "export type { Class } from '../../core/src/api/class.js';", 'core'],
    ['simulator', "export * from '../../core/src/kinds/group-version.js';", 'core'],
    ['testing', "await import('../../core/src/app/plan.js');", 'core'],
    ['testing', "export type Plan = import('../../core/src/app/plan.js').AppPlan;", 'core'],
    ['testing', "import '../../simulator/src/server.js';", 'simulator'],
  ])('refuses in %s: %s', async (name, code, target) => {
    expect(await refusals(`packages/${name}/src/a.ts`, code)).toEqual([
      expect.stringContaining(`Import packages/${target} only through its entries`),
    ]);
  });

  it.each(['core/src/index.js', 'core/src/kinds/index.js', 'core/src/internal.js', 'simulator/src/index.js'])(
    'allows %s',
    async (entry) => {
      const code = `import '../../${entry}';\nawait import('../../${entry}');`;
      expect(await refusals('packages/cli/src/a.ts', code)).toEqual([]);
    },
  );
});

describe('the cycle rule', () => {
  /** Lints a.ts, which imports b.ts, which imports c.ts. */
  function lintWith(c: string): { status: number | null; stdout: string } {
    const folder = mkdtempSync(join(tmpdir(), 'kubewright-cycle-'));
    try {
      writeFileSync(join(folder, 'a.ts'), "import './b.js';\nexport class A {}");
      writeFileSync(join(folder, 'b.ts'), "import './c.js';");
      writeFileSync(join(folder, 'c.ts'), c);
      const args = [resolve('node_modules/oxlint/bin/oxlint'), '--config', resolve('.oxlintrc.json')];
      return spawnSync(process.execPath, args, { cwd: folder, encoding: 'utf8' });
    } finally {
      rmSync(folder, { recursive: true });
    }
  }

  it.each([
    "import { A } from './a.js';",
    "import type { A } from './a.js';",
    "import { type A } from './a.js';",
    "export type { A } from './a.js';",
  ])('refuses a cycle that is closed by: %s', (code) => {
    expect(lintWith(code)).toMatchObject({ status: 1, stdout: expect.stringContaining('no-cycle') });
  });

  it('allows a chain', () => {
    expect(lintWith('export {};').status).toBe(0);
  });
});
