import type { Api } from '../../../cluster/client/api.js';
import { remoteDependentsOf } from '../../../description/uses.js';
import type { DependentMemory } from '../memory.js';
import type { DependentObserver, WriteObserver } from '../observer.js';
import { RunKinds, type KindSource } from '../on-demand/run-kinds.js';
import type { Remote } from '../ownership/ownership.js';
import type { DependentPorts } from '../ports.js';

export interface RemoteParts {
  readonly remote: Remote;
  readonly memory: DependentMemory;
  readonly source: KindSource;
}

/** A run's ports as they are in another cluster. The primary and the user's code are the same, and the objects are not. */
export function remotePorts(home: DependentPorts, { remote, memory, source }: RemoteParts): DependentPorts {
  let kinds: RunKinds | undefined;
  const observer: DependentObserver = {
    ...tellingWhere(home.observer, remote.label),
    turn: (dependent, task, work) => home.observer.turn(dependent, task, work),
  };
  const ports: DependentPorts = {
    remote,
    memory,
    observer,
    // The operator's `namespaces` are those of its own cluster.
    controller: { ...home.controller, dependents: remoteDependentsOf(home.controller), dependentNamespaces: undefined },
    logger: home.logger.child({ cluster: remote.label }),
    recordEvent: (type, reason, message) => home.recordEvent(type, reason, `In ${remote.label}: ${message}`),
    apiOf: (): Api => source.api,
    kindOf: (part) => kinds!.kindOf(part)!,
    get onDemand() {
      return (kinds ??= new RunKinds(ports, source));
    },

    siblings: home.siblings,
    scope: home.scope,
    clock: home.clock,
    clusters: home.clusters,
    context: home.context,
    get primary() {
      return home.primary;
    },
    get entity() {
      return home.entity;
    },
    throwIfAborted: () => home.throwIfAborted(),
    ensureFinalizer: () => home.ensureFinalizer(),
    assertLive: () => home.assertLive(),
    confirmPrimary: () => home.confirmPrimary(),
    assertInformed: () => home.assertInformed(),
    stillClaims: (identity) => home.stillClaims(identity),
    annotatePrimary: (key, why, valueFor) => home.annotatePrimary(key, why, valueFor),
  };
  return ports;
}

/** So `plan` and `explain` say in which cluster each write is. */
export function tellingWhere(observer: WriteObserver, label: string): WriteObserver {
  return { wrote: (write) => observer.wrote({ ...write, why: `${write.why} It is in ${label}.` }) };
}
