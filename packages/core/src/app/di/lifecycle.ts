import type { OnModuleDestroy, OnModuleInit } from '../module.js';
import { userError } from './user-error.js';

type Hooked = Partial<OnModuleInit & OnModuleDestroy> | null | undefined;

/** Waits for a hook. Resolves to false if it gives up before the hook ends. */
export type WaitPolicy = (hook: Promise<unknown>) => Promise<boolean>;

const waitForever: WaitPolicy = (hook) => hook.then(() => true);

/** Calls the hooks of singletons. `instances` maps each singleton to its name, dependencies first. */
export class Lifecycle {
  private readonly initialised: { instance: Hooked; name: string }[] = [];
  private starting?: Promise<void>;
  private stopping?: Promise<void>;

  constructor(private readonly instances: ReadonlyMap<unknown, string>) {}

  init(): Promise<void> {
    return (this.starting ??= this.initEach());
  }

  destroy(onError: (error: unknown, name: string) => void, endsInTime: WaitPolicy = waitForever): Promise<void> {
    return (this.stopping ??= this.destroyEach(onError, endsInTime));
  }

  private async initEach(): Promise<void> {
    for (const [value, name] of this.instances) {
      if (this.stopping) return;
      const instance = value as Hooked;
      try {
        if (typeof instance?.onModuleInit === 'function') await instance.onModuleInit();
      } catch (error) {
        throw userError(`${name} failed in onModuleInit`, error);
      }
      this.initialised.push({ instance, name });
    }
  }

  private async destroyEach(onError: (error: unknown, name: string) => void, endsInTime: WaitPolicy): Promise<void> {
    // An `onModuleInit` that is still running may yet open something. Its failure goes to the caller of `init`.
    await endsInTime(Promise.allSettled([this.starting]));
    for (const { instance, name } of this.initialised.toReversed()) {
      try {
        if (typeof instance?.onModuleDestroy !== 'function') continue;
        const ended = await endsInTime(Promise.resolve(instance.onModuleDestroy()));
        if (!ended) throw new Error('It did not return in time, and is left behind.');
      } catch (error) {
        onError(error, name);
      }
    }
  }
}
