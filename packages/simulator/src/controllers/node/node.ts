import type { KubeObject } from '../../../../core/src/index.js';
import { valueAt } from '../../object.js';
import type { Store } from '../../storage/store.js';
import type { Manifest } from '../workloads/actions.js';

export const NODE_NAME = 'kubewright';
export const DRIVER = 'simulated.kubewright.io';

const CAPACITY = { cpu: '1000', memory: '4Ti', 'ephemeral-storage': '100Ti', pods: '10000' };

/** It has no address, so that an API server never dials it. */
export const NODE: Manifest = {
  apiVersion: 'v1',
  kind: 'Node',
  metadata: {
    name: NODE_NAME,
    labels: { 'kubernetes.io/hostname': NODE_NAME, 'kubernetes.io/os': 'linux', 'kubernetes.io/arch': 'amd64' },
  },
  status: {
    capacity: CAPACITY,
    allocatable: CAPACITY,
    conditions: [{ type: 'Ready', status: 'True', reason: 'Simulated', message: 'No container really runs.' }],
  },
};

export const DEFAULT_CLASS = 'storageclass.kubernetes.io/is-default-class';

export const STORAGE_CLASS: Manifest = {
  apiVersion: 'storage.k8s.io/v1',
  kind: 'StorageClass',
  metadata: { name: 'standard', annotations: { [DEFAULT_CLASS]: 'true' } },
  provisioner: DRIVER,
  allowVolumeExpansion: true,
};

/** The rules that only matter where Pods run hold on an in-memory server that has the simulated node. */
export function hasNode(store: Store): boolean {
  return store.get('nodes', { name: NODE_NAME }) !== undefined;
}

export function isOnNode(pod: KubeObject): boolean {
  return valueAt(pod, 'spec.nodeName') === NODE_NAME;
}
