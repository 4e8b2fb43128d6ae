// A test that decides how its Pods fare plays the node for its own namespaces. It says so in an annotation on the Node,
// since the control plane may belong to another process.

import type { KubeObject } from '../../../core/src/index.js';
import type { PersistentVolume } from '../../../core/src/kinds/index.js';
import { NODE_NAME, type Lists } from '../../../simulator/src/index.js';

const PREFIX = 'test.kubewright.io/';
const ALL = '*';

/** The annotations of a merge patch. Without `namespaces`, it ends the reservation. */
export function reservation(test: string, namespaces: readonly string[] | 'all' | undefined): object {
  return { [PREFIX + test]: namespaces === 'all' ? ALL : (namespaces?.join() ?? null) };
}

/** Tells the namespaces that are a test's, or, without `test`, those that no test has reserved. */
export function namespacesLeftTo(test: string | undefined, nodes: readonly KubeObject[]): (name: string) => boolean {
  const annotations = nodes.find(({ metadata }) => metadata.name === NODE_NAME)?.metadata.annotations ?? {};
  const reservations = Object.entries(annotations)
    .filter(([key]) => key.startsWith(PREFIX))
    .map(([key, value]) => ({ test: key.slice(PREFIX.length), namespaces: value.split(',') }));
  return (name) => {
    const byName = reservations.filter(({ namespaces }) => namespaces.includes(name));
    const holders = byName.length > 0 ? byName : reservations.filter(({ namespaces }) => namespaces.includes(ALL));
    return test === undefined ? holders.length === 0 : holders.some((holder) => holder.test === test);
  };
}

/** A volume counts as being in the namespace of its claim. */
export function confine(lists: Lists, includes: (namespace: string) => boolean): Lists {
  const isIncluded = (object: KubeObject): boolean => {
    const namespace = object.metadata.namespace ?? (object as PersistentVolume).spec?.claimRef?.namespace;
    return namespace === undefined || includes(namespace);
  };
  const entries = Object.entries(lists).map(([key, objects]) => [key, (objects as KubeObject[]).filter(isIncluded)]);
  return Object.fromEntries(entries) as Lists;
}
