import { field, type Transport, type TransportRequest } from '../../../core/src/internal.js';
import { NODE, NODE_NAME, requestOf, STORAGE_CLASS, type WorkloadWrite } from '../../../simulator/src/index.js';

/** Creates the simulated node and the default StorageClass. */
export async function registerNode(transport: Transport): Promise<void> {
  const requests: TransportRequest[] = [
    requestOf({ verb: 'create', object: STORAGE_CLASS }, 'provisioner'),
    requestOf({ verb: 'create', object: NODE }, 'kubelet'),
    // Admission taints each new node as not ready, and the controller that would lift the taint does not run.
    {
      method: 'PATCH',
      path: `/api/v1/nodes/${NODE_NAME}?fieldManager=kubelet`,
      body: { spec: { taints: null } },
      contentType: 'application/merge-patch+json',
    },
  ];
  for (const request of requests) {
    const { status, body } = await transport.send(request);
    if (status >= 300) throw new Error(`The simulated node could not be registered: ${String(field(body, 'message'))}`);
  }
}

/** Resolves with whether the cluster has changed since the writes were decided on, by them or by somebody else. */
export async function sendWrites(
  transport: Transport,
  writes: readonly WorkloadWrite[],
  { fieldManager, onRefusal }: { fieldManager: string; onRefusal: (message: string) => void },
): Promise<boolean> {
  let hasChanged = false;
  for (const write of writes) {
    const { status, body } = await transport.send(requestOf(write, fieldManager));
    const { kind, metadata } = write.object;
    if (status < 300) hasChanged ||= field(field(body, 'metadata'), 'resourceVersion') !== metadata.resourceVersion;
    else if (status === 404 || status === 409) hasChanged = true;
    else {
      const name = [metadata.namespace, metadata.name ?? metadata.generateName].filter(Boolean).join('/');
      const verb = write.verb === 'status' ? 'update the status of' : write.verb;
      onRefusal(`The ${fieldManager} could not ${verb} ${kind} ${name}: ${String(field(body, 'message') ?? status)}`);
    }
  }
  return hasChanged;
}

/** Passes on one warning for each subject, which is the text before the colon. A refused write is tried without end. */
export function oncePerSubject(warn: (message: string) => void): (message: string) => void {
  const subjects = new Set<string>();
  return (message) => {
    const [subject = ''] = message.split(': ');
    if (!subjects.has(subject)) warn(message);
    subjects.add(subject);
  };
}
