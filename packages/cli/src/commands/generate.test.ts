import { mkdir, mkdtemp, readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import { parseAllDocuments } from 'yaml';
import type { ControllerOptions } from 'kubewright';
import { ConfigMap, Namespace, type CustomResourceDefinition, type Deployment, type Role } from 'kubewright/kinds';
import { kubewright } from '../../../../test/support/command.js';
import { controller, dependent, moduleOf } from '../../../../test/support/fixtures/declare.js';
import { Widget } from '../../../../test/support/fixtures/widgets.js';
import { planApp } from '../../../core/src/app/plan.js';
import { grantableRights } from '../generate/rbac.js';
import { variableUses } from '../generate/variables.js';
import { divideVariables } from '../helm/values.js';

const APP = 'test/support/apps/awkward-app.ts';
const INSTALL = ['--name', 'backups', '-n', 'ops'];
const env = { TEAM: 'blue', UNRELATED: 'secret' };

const documents = <T>(text: string): T[] => parseAllDocuments(text).map((document) => document.toJS() as T);
const rulesIn = (text: string): string[] =>
  documents<Role>(text).flatMap(({ metadata, rules = [] }) =>
    rules.map(({ apiGroups, resources, resourceNames = [], verbs }) =>
      [metadata.namespace ?? 'cluster', `[${apiGroups}]`, resources, ...resourceNames, verbs].join(' '),
    ),
  );

describe('generate deploy', () => {
  const deploy = (...flags: string[]) =>
    kubewright(['generate', 'deploy', 'test/support/apps/confined-app.ts', ...INSTALL, '--image', 'a', ...flags]);
  const clusterWide = (text: string): string[] =>
    documents<Role>(text).flatMap(({ kind, metadata }) => (metadata.namespace ? [] : [kind!]));
  const podOf = (text: string) => documents<Deployment>(text).at(-1)!.spec!.template.spec!;

  it('needs no more rights in the whole cluster for a confined operator, unless asked to keep the roles', async () => {
    const confined = ['--watch-namespaces', 'shop'];
    expect(clusterWide((await deploy(...confined, '--export', 'BuiltInModule')).stdout)).toEqual([]);
    const usual = await deploy(...confined);
    expect(clusterWide(usual.stdout)).toEqual(['CustomResourceDefinition']);
    expect(usual.stderr).toMatch(/--keep-roles .* Kubernetes 1\.30/);
    expect(await deploy(...confined, '--no-keep-roles')).toEqual({
      ...usual,
      stderr: expect.not.stringContaining('keep-roles'),
    });
    expect(clusterWide((await deploy(...confined, '--keep-roles')).stdout)).toContain('ValidatingAdmissionPolicy');
  });

  it('leaves the uid to OpenShift', async () => {
    const { runAsUser, ...rest } = podOf((await deploy()).stdout).securityContext!;
    expect(runAsUser).toBe(1000);
    expect(podOf((await deploy('--openshift')).stdout).securityContext).toEqual(rest);
  });

  it('passes on shards and a selector, with their rights', async () => {
    const { stdout } = await deploy('--shards', '24', '--namespace-selector', 'team=a', '--bind-namespaces', 'shop');
    expect(podOf(stdout).containers[0]!.env).toEqual(
      expect.arrayContaining([
        { name: 'KUBEWRIGHT_SHARDS', value: '24' },
        { name: 'KUBEWRIGHT_NAMESPACE_SELECTOR', value: 'team=a' },
      ]),
    );
    expect(rulesIn(stdout).slice(0, 2)).toEqual([
      'ops [coordination.k8s.io] leases get,list,create,update,patch,delete',
      'cluster [] namespaces get,list,watch',
    ]);
    const bindings = documents<Role>(stdout).filter(({ kind }) => kind!.endsWith('Binding'));
    expect(bindings.map(({ metadata }) => `${metadata.namespace} ${metadata.name}`)).toEqual([
      'ops ops:backups:lease',
      'undefined ops:backups',
      'shop ops:backups:selected',
    ]);
  });

  it.each([
    [['--shards', '0'], 'whole number from 1'],
    [['--namespace-selector', 'a b'], 'is not a label selector'],
    [['--namespace-selector', ''], 'Use a label selector'],
    [['--namespace-selector', 'a', '--watch-namespaces', 'b'], 'cannot be used with'],
    [['--bind-namespaces', 'a'], 'Add --namespace-selector'],
  ])('refuses %j', async (flags, message) => {
    expect(await deploy(...flags)).toEqual({ code: 2, stdout: '', stderr: expect.stringContaining(message) });
  });
});

describe('generate rbac', () => {
  it('gives a confined operator Roles, and a ClusterRole only for what is cluster-scoped', async () => {
    const { stdout } = await kubewright(['generate', 'rbac', APP, ...INSTALL, '--watch-namespaces', 'shop'], { env });
    expect(rulesIn(stdout)).toEqual([
      'ops [coordination.k8s.io] leases create',
      'ops [coordination.k8s.io] leases backups get,update',
      'cluster [] nodes list,watch',
      'default [] secrets get,list,watch',
      'shop [] events create,patch',
      'shop [] configmaps get,list,watch,create,patch,delete',
      'shop [blue.example.com] backuppolicies get,list,watch,patch',
      'shop [blue.example.com] backuppolicies/status patch',
      'shop [blue.example.com] backuppolicies/finalizers update',
      'shop [volumes.example.com] snapshots create',
    ]);
  });

  it('says which plural it has guessed, and never grants `escalate` by itself', async () => {
    const { stdout, stderr } = await kubewright(['generate', 'rbac', APP, ...INSTALL, '--export', 'GuessModule']);
    expect(rulesIn(stdout)).toContain('cluster [] endpoints list,watch');
    expect(stdout).not.toContain('escalate');
    expect(stderr.trim().split('\n')).toEqual([
      expect.stringContaining("Proxy.other.example.com states no plural, so the roles take it for 'proxies'"),
      expect.stringContaining('GuessController writes a Role'),
    ]);
  });

  const rights = (options: Partial<ControllerOptions<Widget>>): string[] => {
    const { description } = planApp(moduleOf({ controllers: [controller(options)] }), {
      env: {},
      namespaces: ['shop'],
    });
    return grantableRights(description).map(
      ({ verb, resource, namespace }) => `${verb} ${resource} ${namespace ?? '*'}`,
    );
  };

  it('grants no write to a primary that can have no finalizer, and no `finalizers` without an ownerReference', () => {
    const loose = dependent({ name: 'a', resource: ConfigMap, garbageCollected: false }, { desired: () => ({}) });
    expect(rights({})).not.toContain('patch widgets shop');
    expect(rights({ dependents: [loose] })).toContain('patch widgets shop');
    expect(rights({ dependents: [loose] })).not.toContain('update widgets/finalizers shop');
  });

  it("grants a cluster-scoped primary's Events in `default` alone", () => {
    const events = rights({ resource: Namespace as never }).filter((right) => right.includes('events'));
    expect(events).toEqual(['create events default', 'patch events default']);
  });

  it('puts a stated rule where its resource lies', () => {
    const rbac = [{ apiGroups: [''], resources: ['nodes/proxy', 'pods/log'], verbs: ['get'] }];
    expect(rights({ rbac })).toEqual(expect.arrayContaining(['get nodes/proxy *', 'get pods/log shop']));
  });

  it.each([
    ['', 'users', 'impersonate', '*'],
    ['', 'groups', 'impersonate', '*'],
    ['', 'serviceaccounts', 'impersonate', 'shop'],
    ['authentication.k8s.io', 'userextras/scopes', 'impersonate', '*'],
    ['authentication.k8s.io', 'uids', 'impersonate', '*'],
    ['certificates.k8s.io', 'signers', 'approve', '*'],
    ['example.com', 'users', 'get', 'shop'],
  ])("puts a rule of the group '%s' for %s where the authorizer looks for it", (group, resource, verb, place) => {
    const rbac = [{ apiGroups: [group], resources: [resource], verbs: [verb] }];
    expect(rights({ rbac }).filter((right) => right.includes(` ${resource} `))).toEqual([
      `${verb} ${resource} ${place}`,
    ]);
  });

  it('refuses a wildcard, and names the rule', () => {
    const rbac = [{ apiGroups: [''], resources: ['pods'], verbs: ['*'] }];
    expect(() => rights({ rbac })).toThrow('`rbac[0]` of widgetController has a wildcard');
  });
});

it('passes on to the Deployment the variables that its names came from, and no others', async () => {
  const given = { ...env, VOLUME_GROUP: 'disks.example.com', KUBEWRIGHT_INSTANCE: 'on', KUBEWRIGHT_NAMESPACES: 'a, b' };
  const { stdout } = await kubewright(['generate', 'deploy', APP, ...INSTALL, '--image', 'backups:1'], { env: given });
  const [container] = documents<Deployment>(stdout).at(-1)!.spec!.template.spec!.containers;
  expect(container!.env!.map(({ name, value }) => `${name}=${value}`)).toEqual([
    'DOMAIN=example.com',
    'NOUN=Policy',
    'TEAM=blue',
    'VERSION=v1',
    'VOLUME_GROUP=disks.example.com',
    'KUBEWRIGHT_LEASE=ops/backups',
    'KUBEWRIGHT_HTTP_PORT=8080',
    'KUBEWRIGHT_NAMESPACES=a,b',
    'KUBEWRIGHT_INSTANCE=on',
  ]);
});

describe("a chart's values", () => {
  const divide = (options: Partial<ControllerOptions<Widget>>) =>
    divideVariables(variableUses({ root: moduleOf({ controllers: [controller(options)] }), options: { env } }), env);

  it.each<[Partial<ControllerOptions<Widget>>, string]>([
    [{ resource: Widget, group: (given) => `${given.X}.example.com` }, 'a function reads it'],
    [{ resource: { ...Widget, plural: 'widgetry' }, kind: '${X:Widget}' }, 'it renames a kind'],
    [{ resource: Widget, kind: '${X:a}', plural: '${X:a}s' }, 'part of a kind and of a lower-case name'],
  ])('leave out a variable that a template cannot follow: %#', (options, reason) => {
    expect(divide(options)).toEqual({
      values: [],
      fixed: [{ variable: 'X', reason: expect.stringContaining(reason) }],
    });
  });

  it('cannot have two defaults for one variable', () => {
    expect(() => divide({ version: '${X:v1}', plural: '${X:v2}s' })).toThrow('X has several defaults (v1, v2)');
  });

  it('never take in the whole environment', () => {
    expect(() => divide({ version: (given) => ({ ...given }).V ?? 'v1' })).toThrow(
      'goes through the whole environment',
    );
  });
});

describe('--out', () => {
  let folder: string;
  beforeAll(async () => void (folder = await mkdtemp(join(tmpdir(), 'kubewright-out-'))));
  afterAll(() => rm(folder, { recursive: true }));

  it('writes what --check then accepts, also with CRLF, until the app changes', async () => {
    const out = join(folder, 'new/crds.yaml');
    const run = (TEAM: string, ...more: string[]) =>
      kubewright(['generate', 'crds', APP, '--out', out, ...more], { env: { TEAM } });
    expect(await run('blue', '--check')).toMatchObject({ code: 1, stderr: expect.stringContaining('is missing') });
    expect(await run('blue')).toEqual({ code: 0, stdout: '', stderr: `Wrote ${out}.\n` });
    await writeFile(out, (await readFile(out, 'utf8')).replaceAll('\n', '\r\n'));
    expect(await run('blue', '--check')).toEqual({ code: 0, stdout: '', stderr: '' });
    expect(await run('green', '--check')).toMatchObject({ code: 1, stderr: expect.stringContaining('is out of date') });
    expect(await readFile(out, 'utf8')).toContain('backuppolicies.blue.example.com');
    await run('green');
    expect(await readFile(out, 'utf8')).toContain('backuppolicies.green.example.com');
  });

  it('names what the new CRD loses or may invalidate, with --check and before it overwrites', async () => {
    const out = join(folder, 'risks.yaml');
    const run = (...more: string[]) => kubewright(['generate', 'crds', APP, '--out', out, ...more], { env });
    await run();
    const current = await readFile(out, 'utf8');
    const [crd] = documents<CustomResourceDefinition>(current);
    const spec = crd!.spec.versions[0]!.schema!.openAPIV3Schema!.properties!.spec!;
    spec.properties!.on!.maxLength = 40;
    delete spec.required;
    const stamp = current.slice(0, current.indexOf('\n') + 1);
    await writeFile(out, stamp + JSON.stringify(crd));
    const warnings = [
      'warning: backuppolicies.blue.example.com: May invalidate stored objects: spec.on becomes required.\n',
      'warning: backuppolicies.blue.example.com: Lost: spec.on no longer has maxLength 40.\n',
    ].join('');
    expect(await run('--check')).toMatchObject({ code: 1, stderr: expect.stringContaining(warnings) });
    expect(await run()).toMatchObject({ code: 0, stderr: `${warnings}Wrote ${out}.\n` });

    for (const [text, message] of [
      [JSON.stringify({ ...crd, spec: {} }), 'risks.yaml:1: this is no valid CRD'],
      [
        JSON.stringify({ ...crd, metadata: { name: 'old.example.com' } }),
        'old.example.com: This build has no such CRD',
      ],
      ['a: [', 'cannot be compared'],
    ] as const) {
      await writeFile(out, text);
      expect(await run('--check')).toMatchObject({ code: 1, stderr: expect.stringContaining(message) });
    }
  });

  it("writes nothing when somebody's file is in the way, and leaves other files alone", async () => {
    const out = join(folder, 'chart');
    const run = () => kubewright(['generate', 'helm', APP, '--out', out], { env });
    await mkdir(out);
    await writeFile(join(out, 'values.yaml'), 'mine: true\n');
    await writeFile(join(out, 'README.md'), 'Mine.\n');
    expect(await run()).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('values.yaml exists, and was not written'),
    });
    expect((await readdir(out)).sort()).toEqual(['README.md', 'values.yaml']);
    expect(await readFile(join(out, 'values.yaml'), 'utf8')).toBe('mine: true\n');

    await rm(join(out, 'values.yaml'));
    expect(await run()).toMatchObject({ code: 0, stderr: expect.stringContaining('VOLUME_GROUP cannot be a value') });
    expect(await readFile(join(out, 'README.md'), 'utf8')).toBe('Mine.\n');
  });
});

it.each([
  [['generate', 'rbac', APP], "required option '--name <name>'"],
  [['generate', 'rbac', APP, '--name', 'My App', '-n', 'ops'], 'lower-case letters'],
  [['generate', 'crds', APP, '--check'], 'Name the file with --out'],
  [['generat'], 'Did you mean generate?'],
])('exits with 2 for %j', async (argv, message) => {
  expect(await kubewright(argv)).toEqual({ code: 2, stdout: '', stderr: expect.stringContaining(message) });
});

it('colours an error on a terminal, unless NO_COLOR is set', async () => {
  const argv = ['generate', 'crds', 'absent.ts'];
  expect((await kubewright(argv, { isTTY: true })).stderr).toContain('\u001b[31merror:');
  expect((await kubewright(argv, { isTTY: true, env: { NO_COLOR: '1' } })).stderr).toMatch(/^error: /);
});
