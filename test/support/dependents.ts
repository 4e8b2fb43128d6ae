import type { Desired, DependentOptions, DependentResource, KubeObject, ResourceOf, ResourceType } from 'kubewright';
import { ConfigMap, Event, type Deployment } from 'kubewright/kinds';
import type { Class } from '../../packages/core/src/api/class.js';
import type { Bench } from './bench.js';
import { dependent } from './declare.js';
import { eventually } from './eventually.js';
import { Widget } from './widgets.js';

// What the tests of dependents have in common.

type Config = ResourceOf<typeof ConfigMap>;
type DeploymentSpec = NonNullable<ResourceOf<typeof Deployment>['spec']>;
export type Container = NonNullable<DeploymentSpec['template']['spec']>['containers'][number];

/** Unless told otherwise, it is named 'config', and keeps the Widget's text in a ConfigMap of the Widget's name. */
export function configMap(
  options: Partial<DependentOptions<Config, Config>> = {},
  methods: Partial<DependentResource<Config, Widget>> = {},
): Class<DependentResource<Config, Widget>> {
  const desired = ({ spec }: Widget): Desired<Config> => ({ data: { text: spec.text ?? 'none' } });
  return dependent({ name: 'config', resource: ConfigMap, ...options }, { desired, ...methods });
}

/** A ConfigMap that has its dependent's name, and is not wanted while the Widget's `names` hold `no-<name>`. */
export function namedConfigMap(
  name: string,
  options: Partial<DependentOptions<Config, Config>> = {},
  methods: Partial<DependentResource<Config, Widget>> = {},
): Class<DependentResource<Config, Widget>> {
  const desired = ({ spec }: Widget): Desired<Config> | null =>
    spec.names?.includes(`no-${name}`) ? null : { metadata: { name }, data: { text: spec.text ?? 'none' } };
  return configMap({ name, ...options }, { desired, ...methods });
}

/** The spec of a Deployment or a StatefulSet. */
export function workload(containers: Partial<Container>[], app = 'web'): Pick<DeploymentSpec, 'selector' | 'template'> {
  return {
    selector: { matchLabels: { app } },
    template: {
      metadata: { labels: { app } },
      spec: { containers: containers.map((container) => ({ name: 'web', image: 'web:1', ...container })) },
    },
  };
}

/** The operators' write requests to anything but the primaries and Events. */
export function dependentWrites(bench: Bench): string[] {
  return bench.writes.filter((write) => !/ (widgets|gadgets|gizmos|events)\b/.test(write));
}

/** Starts an operator, creates Widget 'a', and waits until that is Ready. */
export async function begin(bench: Bench, app: Class, spec: Parameters<Bench['create']>[1] = {}): Promise<void> {
  await bench.start([app]);
  await bench.create('a', spec);
  await settled(bench);
}

/** Changes Widget 'a', and waits until `Ready` has this reason and nothing more is under way. Gives its message. */
export async function respec(bench: Bench, spec: object, reason?: string): Promise<string | undefined> {
  await bench.client.patch(Widget, 'a', { spec });
  return settled(bench, reason);
}

export async function settled(bench: Bench, reason?: string): Promise<string | undefined> {
  const { message } = await bench.ready('a', reason);
  await bench.idle();
  return message;
}

export async function configMapNames(bench: Bench): Promise<string[]> {
  return (await bench.client.list(ConfigMap, { namespace: bench.namespace })).map(({ metadata }) => metadata.name);
}

/** Waits until an object of this name exists under another uid. */
export function replaced<T extends KubeObject>(bench: Bench, type: ResourceType<T, unknown>, old: T): Promise<T> {
  const { name, namespace, uid } = old.metadata;
  return eventually(async () => {
    const object = await bench.client.get(type, name, { namespace });
    if (!object || object.metadata.uid === uid) throw new Error(`${name} has not been replaced`);
    return object;
  });
}

/** Waits for a Warning Event with this reason, and gives its message. */
export function warning(bench: Bench, reason: string): Promise<string | undefined> {
  return eventually(async () => {
    const events = await bench.client.list(Event, { namespace: bench.namespace });
    const event = events.find((one) => one.type === 'Warning' && one.reason === reason);
    if (!event) throw new Error(`There is no Event with the reason ${reason}`);
    return event.message;
  });
}

/** The messages of the Events with this reason, as they are now. */
export async function eventMessages(bench: Bench, reason: string): Promise<(string | undefined)[]> {
  const events = await bench.client.list(Event, { namespace: bench.namespace });
  return events.filter((event) => event.reason === reason).map(({ message }) => message);
}

/** A ConfigMap is ready once somebody has given it the label `ready`, with its text as the value. */
export function isLabelledReady({ metadata, data }: Config): boolean {
  return metadata.labels?.ready !== undefined && metadata.labels.ready === data?.text;
}

export async function labelReady(bench: Bench, name: string): Promise<void> {
  const { data } = await bench.get(name, ConfigMap);
  await bench.client.patch(ConfigMap, name, { metadata: { labels: { ready: data!.text! } } });
  await bench.idle();
}
