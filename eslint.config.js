import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import tseslint from 'typescript-eslint';

/** The layers of packages/core. Each may import only those before it. */
const layers = [
  'api',
  'base',
  'description',
  'schema',
  'kinds',
  'match',
  'cluster',
  'controller',
  'webhooks',
  'telemetry',
  'runtime',
  'app',
];
const firstWithIo = layers.indexOf('cluster');

/** What each package may import of the others. */
const packages = {
  core: [],
  simulator: ['core'],
  testing: ['core', 'simulator'],
  cli: ['core', 'simulator', 'testing'],
  nest: ['core'],
};

/** The only files of a package that other packages may import. */
const entries = {
  core: ['index', 'kinds/index', 'internal'],
  simulator: ['index'],
};

const clientNode = {
  group: ['@kubernetes/client-node', '@kubernetes/client-node/*'],
  allowTypeImports: true,
  message: 'Loading client-node costs 400 ms and 70 MB. Import its types, or load it with import() when needed.',
};
const inversify = { group: ['inversify', '@inversifyjs/*'], message: 'Only app/ imports inversify.' };
const nest = { group: ['@nestjs/*'], message: 'NestJS is an optional peer. Only packages/nest imports it.' };
const zod = { regex: '^zod$', message: "In zod 3, that is the old API. Import 'zod/v4' or 'zod/v4/core'." };
const unpublished = {
  regex: '^(\\.\\./){3,}(test|apps|scripts)/',
  message: 'That folder is not in the published package.',
};
const io = {
  regex: '^(node:)?(fs|net|tls|dns|dgram|http|https|http2|child_process)(/|$)',
  message: 'This layer does no I/O.',
};

function restrict(files, patterns) {
  return {
    files: [files],
    ignores: ['**/*.test.ts'],
    rules: {
      '@typescript-eslint/no-restricted-imports': ['error', { patterns }],
      'no-restricted-syntax': ['error', ...patterns.filter(({ regex }) => regex).map(asImportCall)],
    },
  };
}

/** The rule for imports does not see `import()`, whether as a call or as a type. */
function asImportCall({ regex, message }) {
  const pattern = regex.replaceAll('/', '\\x2f');
  return { selector: `:matches(ImportExpression, TSImportType)[source.value=/${pattern}/]`, message };
}

function entryRule(name) {
  const files = entries[name].map((entry) => `${entry}.js`);
  return {
    regex: `^(\\.\\./)+(packages/)?${name}/src/(?!(${files.join('|').replaceAll('.', '\\.')})$)`,
    message: `Import packages/${name} only through its entries: ${files.join(', ')}.`,
  };
}

function packageBounds(name) {
  const allowed = [name, ...packages[name]];
  const others = Object.keys(packages).filter((other) => !allowed.includes(other));
  return [
    {
      regex: `^(\\.\\./)+(packages/)?(${others.join('|')})/src/|^kubewright(/|$)`,
      message: `packages/${name} may import only from: ${allowed.join(', ')}, by relative path.`,
    },
    ...packages[name].filter((other) => other in entries).map(entryRule),
    clientNode,
    zod,
    unpublished,
    ...(name === 'nest' ? [] : [nest]),
  ];
}

function layerRule(layer, index) {
  const below = [...layers.slice(index + 1), 'schemas', 'index\\.js', 'internal\\.js'];
  return restrict(`packages/core/src/${layer}/**/*.ts`, [
    {
      regex: `^(\\.\\./)+(${below.join('|')})(/|$)`,
      message: `${layer}/ may import only from: ${layers.slice(0, index + 1).join(', ')}.`,
    },
    ...packageBounds('core'),
    ...(layer === 'app' ? [] : [inversify]),
    ...(index < firstWithIo ? [io] : []),
  ]);
}

export default defineConfig(
  { ignores: ['dist', 'coverage'] },
  js.configs.recommended,
  tseslint.configs.recommended,
  {
    languageOptions: { globals: { process: 'readonly', console: 'readonly', URL: 'readonly' } },
    rules: {
      eqeqeq: ['error', 'always', { null: 'ignore' }],
      '@typescript-eslint/no-unused-vars': ['error', { argsIgnorePattern: '^_', ignoreRestSiblings: true }],
    },
  },
  {
    files: ['packages/**/*.ts'],
    ignores: ['**/*.test.ts'],
    languageOptions: { parserOptions: { project: './tsconfig.source.json' } },
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/no-floating-promises': 'error',
      '@typescript-eslint/no-misused-promises': 'error',
    },
  },
  Object.keys(packages).map((name) => restrict(`packages/${name}/**/*.ts`, [...packageBounds(name), inversify])),
  layers.map(layerRule),
  restrict('packages/core/src/schemas/**/*.ts', [
    { regex: '^(?!\\./|zod(/|$))', message: 'schemas/ is an entry point of its own, and imports only zod.' },
  ]),
  restrict('apps/**/*.ts', [{ regex: '/packages/', message: "Apps import 'kubewright' by name, as users do." }]),
);
