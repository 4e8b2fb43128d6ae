import type { ObjectHealth } from '../../../api/dependent.js';
import type { Condition, KubeObject } from '../../../api/object.js';
import { field, isJsonObject } from '../../../base/json.js';

// Reads the status of any object, which may be of any shape, and puts it into words.

export const READY: ObjectHealth = Object.freeze({ state: 'ready' });

export function progressing(message: string): ObjectHealth {
  return { state: 'progressing', message };
}

export function failed(message: string): ObjectHealth {
  return { state: 'failed', message };
}

export function conditionOf(object: KubeObject, type: string, status?: Condition['status']): Condition | undefined {
  return listInStatus<Condition>(object, 'conditions').find(
    (one) => one.type === type && (status === undefined || one.status === status),
  );
}

export function wordsOf(condition: { type: string; status: string; reason?: string; message?: string }): string {
  const { type, status, reason, message } = condition;
  if (message) return reason ? `${reason}: ${message}` : message;
  return `Its condition ${type} is ${status}${reason ? ` (${reason})` : ''}.`;
}

export interface ContainerStatus {
  readonly name: string;
  readonly image?: string;
  readonly containerID?: string;
  readonly restartCount?: number;
  readonly state?: { readonly waiting?: { reason?: string }; readonly terminated?: { exitCode?: number } };
}

export function containerStatusesOf(pod: KubeObject): ContainerStatus[] {
  return ['initContainerStatuses', 'containerStatuses'].flatMap((key) => listInStatus<ContainerStatus>(pod, key));
}

function listInStatus<T>(object: KubeObject, key: string): T[] {
  const list = field(field(object, 'status'), key);
  return Array.isArray(list) ? (list.filter(isJsonObject) as T[]) : [];
}
