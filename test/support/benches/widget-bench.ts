import { randomUUID } from 'node:crypto';
import type { Condition, KubeClient, KubeObject, ResourceType, WriteOf } from 'kubewright';
import { conditionsOf } from '../../../packages/core/src/controller/status/status.js';
import type { LogLine } from '../../../packages/testing/src/module/test-logger.js';
import { eventually } from '../eventually.js';
import { Widget } from '../fixtures/widgets.js';

export type AnyType<T extends KubeObject> = ResourceType<T, unknown>;

/** What a test does on any bench, whether its server is real or in memory. */
export abstract class WidgetBench {
  abstract readonly client: KubeClient;
  abstract readonly logs: readonly LogLine[];
  /** The operators' write requests, as `PATCH widgets/a/status`. */
  abstract get writes(): string[];

  abstract idle(): Promise<void>;

  /** The same without Events, which go out in the background. */
  get writesBesideEvents(): string[] {
    return this.writes.filter((write) => !/^\w+ events(\/|$)/.test(write));
  }

  logged(level: string): string[] {
    return this.logs.filter((line) => line.level === level).map(({ message }) => message);
  }

  create(name: string, spec: WriteOf<typeof Widget>['spec'] = {}, metadata: object = {}): Promise<Widget> {
    return this.client.create(Widget, { metadata: { name, ...metadata }, spec });
  }

  /** Waits until the object exists. */
  get<T extends KubeObject = Widget>(name: string, type: AnyType<T> = Widget as never): Promise<T> {
    return eventually(async () => (await this.client.get(type, name)) ?? fail(`${name} does not exist`));
  }

  gone(name: string, type: AnyType<KubeObject> = Widget): Promise<void> {
    return eventually(async () => void ((await this.client.get(type, name)) && fail(`${name} still exists`)));
  }

  /** Waits until `Ready` has this reason at the object's generation, and gives the condition. */
  ready(name: string, reason = 'Reconciled', type: AnyType<KubeObject> = Widget): Promise<Condition> {
    return eventually(async () => {
      const object = await this.get(name, type);
      const ready = conditionOf(object, 'Ready');
      const current = ready?.reason === reason && ready.observedGeneration === object.metadata.generation;
      return current ? ready : fail(`Ready of ${name} is ${JSON.stringify(ready)}, not ${reason}`);
    });
  }

  /** Forces a run that changes nothing, and waits for it. */
  async poke(name: string, type: AnyType<KubeObject> = Widget): Promise<void> {
    await this.client.patch(type, name, { metadata: { annotations: { poke: randomUUID() } } });
    await this.idle();
  }
}

export function conditionOf(object: KubeObject, type: string): Condition | undefined {
  return conditionsOf(object).find((condition) => condition.type === type);
}

export function fail(message: string): never {
  throw new Error(message);
}
