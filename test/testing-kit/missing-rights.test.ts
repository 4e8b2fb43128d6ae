import { afterEach, describe, expect, it, jest } from '@jest/globals';
import { ControllerConfiguration, Informers, Inject, resourceType } from 'kubewright';
import type { ControllerOptions, KubeClient, ModuleMetadata, OperatorOptions } from 'kubewright';
import { ConfigMap, Namespace, Node, Pod, Secret } from 'kubewright/kinds';
import { explore, Test, type TestingModule } from 'kubewright/testing';
import { ignoreElements } from 'rxjs';
import { rbacWarnings } from '../../packages/cli/src/generate/warnings.js';
import { variableUses } from '../../packages/cli/src/generate/variables.js';
import { planApp, rightsOf } from '../../packages/core/src/internal.js';
import { create, exploring } from '../explore/operator.js';
import { controller, dependent, moduleOf } from '../support/fixtures/declare.js';
import { Widget } from '../support/fixtures/widgets.js';

@ControllerConfiguration({ name: 'widget', resource: Widget })
class PodWatcher {
  constructor(@Inject(Informers) private readonly informers: Informers) {}

  reconcile(): void {}

  triggers() {
    return this.informers.events(Pod, { labelSelector: 'site' }).pipe(ignoreElements());
  }
}

let module: TestingModule | undefined;
afterEach(async () => {
  jest.restoreAllMocks();
  await module?.close();
});

/** Over the life of a Widget, and a restart. */
async function missingIn(metadata: ModuleMetadata, options?: OperatorOptions): Promise<string[]> {
  const missing: string[] = [];
  await module?.close();
  module = await Test.createTestingModule(metadata).compile(options);
  const cluster = await module.start({ onMissingRight: (message) => missing.push(message) });
  await create(cluster);
  await cluster.settle();
  await cluster.restartOperator();
  await cluster.delete(Widget, 'a');
  await cluster.settle();
  return missing;
}

const sending = (send: (client: KubeClient) => Promise<unknown>, options: Partial<ControllerOptions<Widget>> = {}) => ({
  controllers: [controller(options, { reconcile: async (_widget, { client }) => void (await send(client)) })],
});

describe('the test kit', () => {
  it('says nothing of what the declarations imply', async () => {
    const settings = dependent({ name: 'settings', resource: ConfigMap }, { desired: () => ({}) });
    const app = controller({ dependents: [settings], reads: [Secret] }, { cleanup: () => undefined });
    expect(await missingIn({ controllers: [app] }, { namespaces: ['default'] })).toEqual([]);
  });

  it('tells of a watch through Informers until it is declared', async () => {
    expect(await missingIn({ controllers: [PodWatcher] })).toEqual([
      expect.stringMatching(
        /: list on pods\. If it comes from `informers.events`, list the kind in a module's `watches`/,
      ),
      expect.stringContaining(': watch on pods.'),
    ]);
    expect(await missingIn({ controllers: [PodWatcher], watches: [Pod] })).toEqual([]);
  });

  it('counts the Roles of selected namespaces, and grants a watch there and not across the cluster', async () => {
    const app = { controllers: [PodWatcher], watches: [Pod] };
    const options = { namespaceSelector: '!legacy', env: {} };
    expect(await missingIn(app, options)).toEqual([]);
    const { description } = planApp(moduleOf(app), options);
    expect(rightsOf(description).filter(({ resource }) => resource === 'pods')).toEqual([]);
  });

  it('gives the rule that is missing, and is silent once that is listed', async () => {
    const apply = (client: KubeClient) => client.apply(Secret, { metadata: { name: 'key' } });
    expect(await missingIn(sending(apply))).toEqual([
      'The generated roles would refuse a request of this operator: patch and create on secrets. To allow it, ' +
        "add { apiGroups: [ '' ], resources: [ 'secrets' ], verbs: [ 'patch', 'create' ] } to a controller's `rbac`.",
    ]);
    const rbac = [{ apiGroups: [''], resources: ['secrets'], verbs: ['patch', 'create'] }];
    expect(await missingIn(sending(apply, { rbac }))).toEqual([]);
  });

  it('does not advise `rbac` where a confined operator is granted none', async () => {
    const read = async (client: KubeClient): Promise<void> => {
      await client.get(Secret, 'key', { namespace: 'kube-system' });
      await client.get(Namespace, 'default');
    };
    expect(await missingIn(sending(read), { namespaces: ['default'] })).toEqual([
      expect.stringMatching(/get on secrets in the namespace kube-system\. To allow it, bind a role of your own/),
      expect.stringMatching(/get on namespaces\. To allow it, add /),
    ]);
  });

  it('prints the warning by default, once for a whole exploration', async () => {
    const emit = jest.spyOn(process, 'emitWarning').mockImplementation(() => undefined);
    const reader = exploring(
      () => ({ reconcile: async (_, { client }) => void (await client.get(Secret, 'a')) }),
      create,
    );
    await explore({ ...reader, faults: ['crash'] });
    expect(emit.mock.calls as unknown[]).toEqual([
      [expect.stringContaining('get on secrets'), { type: 'KubewrightWarning', code: 'KW_MISSING_RIGHT' }],
    ]);
  });

  it('refuses an `onMissingRight` that is no function', async () => {
    module = await Test.createTestingModule({}).compile();
    await expect(module.start({ onMissingRight: 'ignore' as never })).rejects.toThrow('takes a function');
  });
});

describe('`watches`', () => {
  const describeWith = (watches: unknown) =>
    planApp(moduleOf({ controllers: [PodWatcher], imports: [moduleOf({ watches } as ModuleMetadata)] }), {
      namespaces: ['shop'],
      env: {},
    }).description;

  it("grants list and watch in the operator's namespaces, in the entry's own, or across the cluster", () => {
    const rights = rightsOf(describeWith([Pod, Node, { resource: Secret, namespaces: ['keys'] }]))
      .filter(({ group, resource }) => group === '' && resource !== 'events')
      .map(({ verb, resource, namespace = '*' }) => `${verb} ${resource} ${namespace}`);
    expect(rights).toEqual(['pods shop', 'nodes *', 'secrets keys'].flatMap((one) => [`list ${one}`, `watch ${one}`]));
  });

  it('is asked for by `generate` where Informers is injected', () => {
    expect(rbacWarnings(describeWith([]))).toEqual([
      expect.stringContaining('injects Informers and declares no watch'),
    ]);
    expect(rbacWarnings(describeWith([Pod]))).toEqual([]);
  });

  it('has its variables found for a Deployment or a chart', () => {
    const root = moduleOf({ watches: [resourceType({ group: '${PEERS}', version: 'v1', kind: 'Peer' })] });
    expect(variableUses({ root, options: {} })).toMatchObject([{ variable: 'PEERS', key: 'group' }]);
  });

  it.each<[unknown, RegExp]>([
    [Pod, /`watches` is .*\s+Use a list/],
    [['pods'], /`watches\[0\]` of TestModule: `resource` is 'pods'/],
    [[undefined], /`watches\[0\]` of TestModule: `resource` is undefined/],
    [[{ resource: Pod, namespace: 'a' }], /`namespace` is not an option[^]*namespaces/],
    [[{ resource: Pod, namespaces: [] }], /Name at least one/],
  ])('refuses a bad entry, case %#', (watches, message) => {
    expect(() => describeWith(watches)).toThrow(message);
  });
});
