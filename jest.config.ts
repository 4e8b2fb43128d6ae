import { availableParallelism } from 'node:os';
import type { Config } from 'jest';

const common: Config = {
  testEnvironment: 'node',
  modulePathIgnorePatterns: ['<rootDir>/dist/'],
  extensionsToTreatAsEsm: ['.ts'],
  transform: { '\\.ts$': ['ts-jest', { useESM: true }] },
  moduleNameMapper: {
    '^kubewright$': '<rootDir>/packages/core/src/index.ts',
    '^kubewright/kinds$': '<rootDir>/packages/core/src/kinds/index.ts',
    '^kubewright/nest$': '<rootDir>/packages/nest/src/index.ts',
    '^kubewright/schemas$': '<rootDir>/packages/core/src/schemas/index.ts',
    '^kubewright/testing$': '<rootDir>/packages/testing/src/index.ts',
    '^(\\.{1,2}/.*)\\.js$': '$1',
  },
};

const real: Config = {
  globalSetup: '<rootDir>/test/support/jest/global-setup.js',
  globalTeardown: '<rootDir>/test/support/jest/global-teardown.js',
};

// The schema code reads zod's internals, so its tests also run on the lowest version in the range of peers.
const lowestZod: Config = {
  ...common,
  moduleNameMapper: {
    '^zod$': 'zod-lowest/v4',
    '^zod/mini$': 'zod-lowest/v4-mini',
    '^zod/(.*)$': 'zod-lowest/$1',
    ...common.moduleNameMapper,
  },
};

const config: Config = {
  // It only ends a test that hangs. An exploration can take over a minute while other files use both cores.
  testTimeout: 180_000,
  // Real tests mostly wait, so even a small machine runs three. More than four would only queue at the one API server.
  maxWorkers: Math.min(4, Math.max(3, availableParallelism() - 1)),
  // Node never frees the ES modules of a finished test file, and a worker slows down as they pile up.
  workerIdleMemoryLimit: '700MB',
  testSequencer: '<rootDir>/test/support/jest/sequencer.js',
  // Only `npm run coverage` measures. What runs in a child process is not counted.
  collectCoverageFrom: ['packages/core/src/**/*.ts', '!**/*.test.ts'],
  coverageReporters: ['text-summary', 'html', 'json-summary'],
  coverageThreshold: { global: { lines: 90 } },
  projects: [
    { ...common, displayName: 'unit', testRegex: '(?<!\\.real)\\.test\\.ts$' },
    { ...common, ...real, displayName: 'real', testRegex: '\\.real\\.test\\.ts$' },
    { ...lowestZod, displayName: 'lowest-zod', testRegex: '/core/src/schemas?/[\\w-]+\\.test\\.ts$' },
    { ...lowestZod, ...real, displayName: 'real-lowest-zod', testRegex: '/from-zod\\.real\\.test\\.ts$' },
  ],
};

export default config;
