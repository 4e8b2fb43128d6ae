import { describe, expect, it } from '@jest/globals';
import { z } from 'zod';
import { Conversion, defineResource, resourceType } from 'kubewright';
import { ConfigMap, Namespace } from 'kubewright/kinds';
import { controller, finalizer, moduleOf } from '../../../../test/support/fixtures/declare.js';
import { admission } from '../../../../test/support/fixtures/webhooks.js';
import { Widget } from '../../../../test/support/fixtures/widgets.js';
import type { Class } from '../api/class.js';
import { messageOf } from '../base/errors.js';
import type { AppDescription } from '../description/description.js';
import { admissionConfigurations, configurationName } from '../webhooks/configurations.js';
import { requirementsOf } from '../webhooks/label-selector.js';
import { planApp } from './plan.js';

const widgetAt = (version: string, names: object = {}) =>
  defineResource({ group: 'bench.example.com', kind: 'Widget', version, spec: z.object({}), ...names });
const [Alpha, Beta] = [widgetAt('v1alpha1'), widgetAt('v1beta1')];

const validator = (options: object = {}): Class => admission(options, { validate() {} });

function converter(options: object = {}, name = 'Converter', methods: object = { toHub() {}, fromHub() {} }): Class {
  const target = { [name]: class {} }[name]!;
  Object.assign(target.prototype, methods);
  Conversion({ from: Alpha, to: Widget, ...options })(target as never);
  return target;
}

const describeApp = (metadata: object, options: object = {}): AppDescription =>
  planApp(moduleOf(metadata), { env: {}, ...options }).description;

function faultsOf(metadata: object, options: object = {}): string {
  try {
    describeApp({ webhooks: [validator()], ...metadata }, options);
    return 'no fault';
  } catch (error) {
    return messageOf(error);
  }
}

describe('the description of webhooks', () => {
  it('is absent from an app that has none', () => {
    expect(describeApp({ controllers: [controller()] }, { webhooks: { port: 1 } })).not.toHaveProperty('webhooks');
  });

  it('has every default, and needs no controller', () => {
    const target = validator();
    expect(describeApp({ webhooks: [target, target] }).webhooks).toEqual({
      admissions: [
        {
          name: 'policy',
          target,
          type: Widget,
          names: { group: 'bench.example.com', version: 'v1', kind: 'Widget', plural: 'widgets', scope: 'Namespaced' },
          hasMutate: false,
          hasValidate: true,
          operations: ['CREATE', 'UPDATE'],
          failurePolicy: 'Fail',
          reinvocationPolicy: 'Never',
          timeout: 10_000,
        },
      ],
      conversions: [],
      server: { port: 9443 },
    });
  });

  it("gives a hub its controller's names, and a spoke the hub's wherever it is used", () => {
    const { webhooks, controllers } = describeApp(
      {
        controllers: [controller({ reads: [Alpha] })],
        webhooks: [converter(), validator(), validator({ name: 'old', resource: Alpha })],
      },
      { controllers: { widget: { group: '${GROUP}', plural: 'things' } }, env: { GROUP: 'other.example.com' } },
    );
    const hub = { group: 'other.example.com', version: 'v1', kind: 'Widget', plural: 'things', scope: 'Namespaced' };
    const spoke = { ...hub, version: 'v1alpha1' };
    expect(webhooks!.conversions).toMatchObject([
      { from: { names: spoke }, to: { names: hub }, served: true, storage: false },
    ]);
    expect(webhooks!.admissions.map(({ names }) => names)).toEqual([hub, spoke]);
    expect(controllers[0]!.reads[0]!.names).toEqual(spoke);
  });

  it.each([
    [{}, { port: 9443, certDir: '/mounted' }],
    [
      { certDir: '/own', port: 0 },
      { port: 0, certDir: '/own' },
    ],
    [{ selfManaged: { secret: 'a', service: 'b' } }, { port: 9443, selfManaged: { secret: 'a', service: 'b' } }],
    [{ url: 'https://127.0.0.1:8443/' }, { port: 8443, host: '127.0.0.1', url: 'https://127.0.0.1:8443' }],
    [{ url: 'https://[::1]:8443' }, { port: 8443, host: '::1', url: 'https://[::1]:8443' }],
    [{ url: 'https://dev.example.com/a' }, { port: 443, url: 'https://dev.example.com/a' }],
    [
      { url: 'https://dev.example.com', port: 9000 },
      { port: 9000, url: 'https://dev.example.com' },
    ],
  ])('resolves the server of %j', (webhooks, server) => {
    const env = { KUBEWRIGHT_CERT_DIR: '/mounted' };
    expect(describeApp({ webhooks: [validator()] }, { webhooks, env }).webhooks!.server).toEqual(server);
  });
});

describe('a wiring fault of a webhook', () => {
  const hooks = (...webhooks: unknown[]): object => ({ webhooks });
  const foreign = resourceType({ group: 'bench.example.com', version: 'v0', kind: 'Widget' });
  const twoGroups = [controller(), controller({ name: 'other', resource: Widget, group: 'other.example.com' })];

  it.each<[string, object, object?]>([
    ["are both named 'policy'", hooks(validator(), validator())],
    ["part of a webhook's name and path", hooks(validator({ name: 'a/B' }))],
    ['neither a `mutate` nor a `validate`', hooks(admission({}, {}))],
    ['a deletion has no object to change', hooks(admission({ operations: ['DELETE'] }, { mutate() {} }))],
    ['Did you mean `timeout`?', hooks(validator({ timout: '1s' }))],
    ["allows '1s' to '30s'", hooks(validator({ timeout: '31s' }))],
    ["allows '1s' to '30s'", hooks(validator({ timeout: 999 }))],
    ["`operations[0]` is 'CONNECT'", hooks(validator({ operations: ['CONNECT'] }))],
    ["cannot select with '>'", hooks(validator({ labelSelector: 'size>1' }))],
    ['is not a label selector', hooks(validator({ namespaceSelector: 'a b' }))],
    ['two files import each other', hooks(converter({ from: undefined }))],
    ['is ambiguous', { controllers: twoGroups }],
    ['has no @Admission or @Conversion', hooks(validator(), class Plain {})],
    ['Move it to `webhooks`', { providers: [validator({ name: 'lost' })] }],
    ['has no `fromHub` method', hooks(converter({}, 'Half', { toHub() {} }))],
    ['differ in `kind`', hooks(converter({ from: widgetAt('v0', { kind: 'Gadget' }) }))],
    ['differ in `group`', hooks(converter({ from: widgetAt('v0', { group: 'example.org' }) }))],
    ['differ in `scope`', hooks(converter({ from: widgetAt('v0', { scope: 'Cluster' }) }))],
    ['`from` and `to` are both v1', hooks(converter({ from: widgetAt('v1') }))],
    ['`from` has no schema', hooks(converter({ from: foreign }))],
    ['both convert v1alpha1', hooks(converter(), converter({}, 'Again'))],
    ['two hubs, v1 and v1beta1', hooks(converter(), converter({ to: Beta }, 'Other'))],
    ['two hubs, v1beta1 and v1', hooks(converter({ to: Beta }), converter({ from: Beta }, 'Chained'))],
    ['both have `storage: true`', hooks(converter({ storage: true }), converter({ from: Beta, storage: true }, 'B'))],
    ['Only the hub may have controllers', { controllers: [controller({ resource: Alpha })], ...hooks(converter()) }],
    ['which is not served', hooks(converter({ served: false }), validator({ resource: Alpha }))],
    ['both `url` and `certDir`', {}, { webhooks: { url: 'https://127.0.0.1', certDir: '/a' } }],
    [
      'both `selfManaged` and `certDir`',
      {},
      { webhooks: { selfManaged: { secret: 'a', service: 'b' }, certDir: '/a' } },
    ],
    ["Use the Service's name alone", {}, { webhooks: { selfManaged: { secret: 'a', service: 'b.ops.svc' } } }],
    ['KUBEWRIGHT_WEBHOOK_SERVICE is', {}, { env: { KUBEWRIGHT_WEBHOOK_SECRET: 'ops/a' } }],
    [
      'KUBEWRIGHT_WEBHOOK_SECRET is',
      {},
      { env: { KUBEWRIGHT_WEBHOOK_SECRET: 'a/b/c', KUBEWRIGHT_WEBHOOK_SERVICE: 'b' } },
    ],
    [
      'KUBEWRIGHT_CERT_DIR is set beside',
      {},
      { env: { KUBEWRIGHT_WEBHOOK_SECRET: 'a', KUBEWRIGHT_WEBHOOK_SERVICE: 'b', KUBEWRIGHT_CERT_DIR: '/a' } },
    ],
    ['Use https', {}, { webhooks: { url: 'http://127.0.0.1' } }],
    ['Use https', {}, { webhooks: { url: 'https://me:word@127.0.0.1' } }],
    ['`webhooks.port` is 70000', {}, { webhooks: { port: 70_000 } }],
  ])('says "%s", once', (expected, metadata, options = {}) => {
    const message = faultsOf(metadata, options);
    expect(message).toContain(expected);
    expect(message).not.toContain('wiring faults');
  });

  it('names a finalizer on a spoke along with its controller', () => {
    const message = faultsOf({
      controllers: [controller()],
      finalizers: [finalizer('example.com/backup', { finalize() {} })],
      webhooks: [converter({ from: Widget, to: Beta })],
    });
    expect(message).toContain('The app has 2 wiring faults');
    expect(message).toContain(
      'WidgetFinalizer handles bench.example.com/v1/Widget, but Converter makes v1beta1 the hub',
    );
  });
});

describe('webhook configurations', () => {
  const configure = (webhooks: Class[], options: object = {}) =>
    admissionConfigurations(describeApp({ webhooks }, options), {
      name: 'shop',
      address: { service: { namespace: 'system', name: 'shop', port: 443 } },
      excludedNamespaces: ['system'],
      pluralOf: ({ plural }) => plural!,
    });

  it('hold one webhook for each method, and no deletion for a mutator', () => {
    const options = { operations: ['CREATE' as const, 'DELETE' as const], timeout: 1500, labelSelector: 'a=b' };
    const common = {
      name: 'policy.kubewright.io',
      timeoutSeconds: 2,
      objectSelector: { matchExpressions: [{ key: 'a' }] },
    };
    const webhook = (path: string, operations: string[]): object => ({
      metadata: { name: 'shop.blue' },
      webhooks: [{ ...common, clientConfig: { service: { path } }, rules: [{ resources: ['widgets'], operations }] }],
    });
    expect(configure([admission(options, { mutate() {}, validate() {} })], { instance: 'blue' })).toMatchObject([
      { kind: 'MutatingWebhookConfiguration', ...webhook('/mutate/policy', ['CREATE']) },
      { kind: 'ValidatingWebhookConfiguration', ...webhook('/validate/policy', ['CREATE', 'DELETE']) },
    ]);
    expect(configure([converter()])).toEqual([]);
  });

  it('confine namespaced kinds to the namespaces of the operator, and exclude only for built-in kinds', () => {
    const webhooks = [Widget, ConfigMap, Namespace].map((resource, at) => validator({ name: `n${at}`, resource }));
    const key = 'kubernetes.io/metadata.name';
    const confined = { key, operator: 'In', values: ['a'] };
    const excluded = { key, operator: 'NotIn', values: ['system'] };
    const [only] = configure(webhooks, { namespaces: ['a'] });
    expect(only!.webhooks.map(({ namespaceSelector }) => namespaceSelector!.matchExpressions)).toEqual([
      [confined],
      [confined, excluded],
      [excluded],
    ]);
  });

  it('have a valid name of their own for any instance', () => {
    const names = ['a-b', 'a_b', 'A-b', 'a..b'].map((instance) => configurationName('shop', instance));
    expect(new Set(names).size).toBe(4);
    for (const name of names) expect(name).toMatch(/^shop\.a[-a-z0-9]*[a-z0-9]$/);
  });

  it('spell out every form of selector', () => {
    expect(requirementsOf('a=1, b == in,c!=,in in (x, y),e notin (z),login,!example.com/g')).toEqual([
      { key: 'a', operator: 'In', values: ['1'] },
      { key: 'b', operator: 'In', values: ['in'] },
      { key: 'c', operator: 'NotIn', values: [''] },
      { key: 'in', operator: 'In', values: ['x', 'y'] },
      { key: 'e', operator: 'NotIn', values: ['z'] },
      { key: 'login', operator: 'Exists' },
      { key: 'example.com/g', operator: 'DoesNotExist' },
    ]);
  });
});
