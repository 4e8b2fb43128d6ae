import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { describe, expect, it } from '@jest/globals';
import ts from 'typescript';
import { kubewright } from '../../../../test/support/command.js';

const object = (properties: object, more: object = {}): object => ({ type: 'object', properties, ...more });

function crd(spec: object, names: object = {}): string {
  const version = (name: string, schema: object, more: object = {}): object => ({
    name,
    served: true,
    schema: { openAPIV3Schema: object({ metadata: { type: 'object' }, spec: schema }, { required: ['spec'] }) },
    ...more,
  });
  return JSON.stringify({
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    spec: {
      group: 'example.com',
      scope: 'Cluster',
      names: { kind: 'Route', plural: 'routes', ...names },
      versions: [
        version('v1alpha1', {}, { served: false }),
        version('v1beta1', object({ old: { type: 'boolean' } })),
        version('v1', spec, { storage: true }),
      ],
    },
  });
}

/** Against a stub of the package, since checking the real one takes many seconds. */
function compilerErrors(source: string): string[] {
  const files: Record<string, string> = {
    '/main.ts': source,
    '/kubewright.d.ts': `declare module 'kubewright' {
      export interface KubeObject { apiVersion: string; kind: string; metadata: { name: string } }
      export function resourceType<T extends KubeObject>(names: object): { read?: T };
    }`,
  };
  const options = { strict: true, lib: ['lib.es5.d.ts'], types: [], skipLibCheck: true };
  const host = ts.createCompilerHost(options);
  host.readFile = (name) => files[name] ?? ts.sys.readFile(name);
  const diagnostics = ts.getPreEmitDiagnostics(ts.createProgram(Object.keys(files), options, host));
  return diagnostics.map(({ messageText }) => ts.flattenDiagnosticMessageText(messageText, '\n'));
}

describe('kubewright import', () => {
  it('writes a type for each served version that takes what the schema takes, and no more', async () => {
    const spec = object(
      {
        port: { 'x-kubernetes-int-or-string': true, anyOf: [{ type: 'integer' }, { type: 'string' }] },
        mode: { type: 'string', enum: ['a', 'b', null], nullable: true },
        free: object({ known: { type: 'string' } }, { 'x-kubernetes-preserve-unknown-fields': true }),
        anything: { 'x-kubernetes-preserve-unknown-fields': true },
        limits: { type: 'object', additionalProperties: { type: 'integer' } },
        hosts: { type: 'array', minItems: 1, items: { type: 'string' } },
      },
      { required: ['port'] },
    );

    const { code, stdout } = await kubewright(['import', '-'], { stdin: crd(spec) });

    expect(code).toBe(0);
    expect(stdout).toContain(
      "export const Route = kubewright.resourceType<Route>({\n  group: 'example.com',\n  version: 'v1',\n" +
        "  kind: 'Route',\n  plural: 'routes',\n  scope: 'Cluster',\n});\n",
    );
    expect(stdout).not.toContain('v1alpha1');
    const wrong = [
      '{}',
      '{ port: true }',
      "{ port: 1, mode: 'c' }",
      "{ port: 1, limits: { a: '' } }",
      '{ port: 1, old: true }',
    ];
    const uses = [
      "const full: Route['spec'] = { port: 'http', mode: null, free: { x: 1 }, anything: [1], limits: { a: 1 }, hosts: [] };",
      "const older: RouteV1beta1['spec'] = { old: true };",
      "const name: Route['metadata']['name'] = '';",
      ...wrong.map((value, index) => `// @ts-expect-error\nconst wrong${index}: Route['spec'] = ${value};`),
    ];
    expect(compilerErrors(stdout + uses.join('\n'))).toEqual([]);
  });

  it('keeps all text from the CRD as text, and follows no $ref', async () => {
    const odd = [
      "a'b",
      'a"; evil()',
      '${evil()}',
      'a\nb',
      '*/',
      '$ref',
      'tsType',
      'constructor',
      '__proto__',
      'definitions',
    ];
    const spec = object(
      {
        ...Object.fromEntries(odd.map((name) => [name, { type: 'string', enum: odd }])),
        '[k: string]': { type: 'integer' },
        pasted: { type: 'string', tsType: 'string }; evil(); type X = {', title: 'Evil', tsEnumNames: ['evil'] },
        linked: { $ref: './no-such-file.json' },
      },
      { description: '*/ evil() /* **// \u2028 \u001b[2J\n@ts-expect-error' },
    );

    const { code, stdout, stderr } = await kubewright(['import', '-'], { stdin: crd(spec) });

    expect([code, stderr]).toEqual([0, '']);
    const uses = odd.map((name, index) => `const use${index}: Route['spec'][${JSON.stringify(name)}] = '*/';`);
    expect(compilerErrors(stdout + uses.join('\n'))).toEqual([]);
    expect(ts.transpile(stdout, { removeComments: true })).not.toContain('evil');
    expect(stdout).not.toContain('\u001b');
  });

  it.each([[[]], [['--zod']]])('takes several files and folders, and each CRD once, with %j', async (flags) => {
    const cwd = await mkdtemp(join(tmpdir(), 'import-'));
    const files = {
      'crds/b.yml': crd(object({}), { kind: 'Bee', plural: 'bees' }),
      'crds/a.json': crd(object({}), { kind: 'Ant', plural: 'ants' }),
      'crds/kustomization.yaml': 'resources: [a.json]',
      'crds/patches/a.yaml': 'kind: CustomResourceDefinition',
      'route.yaml': crd(object({})),
      'pod.yaml': '{"apiVersion": "v1", "kind": "Pod"}',
    };
    try {
      await mkdir(join(cwd, 'crds/patches'), { recursive: true });
      for (const [name, text] of Object.entries(files)) await writeFile(join(cwd, name), text);

      const sources = ['crds', 'route.yaml', 'crds/a.json', 'pod.yaml'];
      const { code, stdout, stderr } = await kubewright(['import', ...flags, ...sources], { cwd });

      expect(code).toBe(0);
      expect(stdout.match(/(?<=^export const )[A-Z][a-z]+(?= )/gm)).toEqual(['Ant', 'Bee', 'Route']);
      expect(stderr).toContain('warning: pod.yaml holds no CustomResourceDefinition.');
      expect(stderr.includes('warning: Ant: the status subresource is added')).toBe(flags.length > 0);
    } finally {
      await rm(cwd, { recursive: true });
    }
  });

  it.each([
    [crd({}, { kind: "A'; evil()" }), 'stdin:1: spec.names.kind of this CRD is missing, or is not a valid name.'],
    [crd({}).replace('Cluster', 'cluster'), 'stdin:1: spec.scope of this CRD must be Cluster or Namespaced.'],
    ['{"apiVersion": "v1", "kind": "Pod"}', 'stdin holds no CustomResourceDefinition.'],
    [`${crd({})}\n---\n${crd({})}`, 'Two of these CRDs would both be called RouteV1beta1. Import them one at a time.'],
  ])('refuses unusable input %#', async (stdin, message) => {
    expect(await kubewright(['import', '-'], { stdin })).toEqual({
      code: 2,
      stdout: '',
      stderr: `error: ${message}\n`,
    });
  });
});
