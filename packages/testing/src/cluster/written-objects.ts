import type { KubeObject } from '../../../core/src/index.js';
import {
  isTerminating,
  nameOf,
  addressOf,
  kindNamesOf,
  type Api,
  type Transport,
  type TransportRequest,
  type TransportResponse,
} from '../../../core/src/internal.js';
import type { Namespace } from '../../../core/src/kinds/index.js';
import { pathOf } from './requests.js';

/** The objects that a test and its operator have written on a real server, by path. */
export class WrittenObjects {
  /** The uid of each created object, by path. */
  private readonly created = new Map<string, string>();
  private readonly uids = new Set<string>();
  /** The paths of objects that the control plane may act on by itself: those with an owner, and those being deleted. */
  private readonly followed = new Set<string>();

  constructor(
    private readonly transport: Transport,
    private readonly api: Api,
  ) {}

  note(request: TransportRequest, { status, body }: TransportResponse): void {
    const address = addressOf(request);
    if (!address || address.subresource || request.method === 'GET' || status >= 300) return;
    const { metadata } = body as Partial<KubeObject>;
    const name = address.name ?? metadata?.name;
    if (!name || request.path.includes('dryRun=')) return;
    const path = pathOf({ ...address, name });
    if (request.method === 'DELETE' || metadata?.ownerReferences) this.followed.add(path);
    // A CRD takes seconds to install, and holds nothing once its objects are gone.
    if (status === 201 && metadata?.uid && address.plural !== 'customresourcedefinitions') {
      this.created.set(path, metadata.uid);
      this.uids.add(metadata.uid);
    }
  }

  hasCreated(uid: string): boolean {
    return this.uids.has(uid);
  }

  /** Names an object that the garbage collector or the namespace controller has still to deal with. */
  async garbage(): Promise<string | undefined> {
    const objects: KubeObject[] = [];
    for (const path of this.followed) {
      const object = await this.read(path);
      if (object) objects.push(object);
      else this.followed.delete(path);
    }
    for (const object of objects) {
      if (isTerminating(object) ? awaitsControlPlane(object, objects) : await this.hasLostOwners(object)) {
        return nameOf(object);
      }
    }
    return undefined;
  }

  /** Deletes what was created, newest first, whatever finalizers it has: the operator is no longer there. */
  async remove({ beforeNamespaces }: { beforeNamespaces: () => Promise<void> }): Promise<void> {
    const created = [...this.created].reverse();
    const namespaces = created.filter(([path]) => addressOf({ path })?.plural === 'namespaces');
    await this.removeEach(created.filter((entry) => !namespaces.includes(entry)));
    // Once a namespace has gone, nobody can take a finalizer off what is left in it.
    await beforeNamespaces();
    await this.removeEach(namespaces);
  }

  private async removeEach(objects: readonly (readonly [path: string, uid: string])[]): Promise<void> {
    const { transport } = this;
    for (const [path, uid] of objects) {
      const options = {
        apiVersion: 'v1',
        kind: 'DeleteOptions',
        propagationPolicy: 'Background',
        preconditions: { uid },
      };
      if ((await transport.send({ method: 'DELETE', path, body: options })).status >= 300) continue;
      const left = await this.read(path);
      if (left?.metadata.uid !== uid) continue;
      const body = { metadata: { uid, finalizers: null } };
      await transport.send({ method: 'PATCH', path, body, contentType: 'application/merge-patch+json' });
      if (!isNamespace(left)) continue;
      // Finalize the namespace here, since the namespace controller would take over five seconds.
      const finalized = { apiVersion: 'v1', kind: 'Namespace', metadata: { name: left.metadata.name, uid }, spec: {} };
      await transport.send({ method: 'PUT', path: `${path}/finalize`, body: finalized });
    }
  }

  private async read(path: string): Promise<KubeObject | undefined> {
    const { status, body } = await this.transport.send({ method: 'GET', path });
    return status === 200 ? (body as KubeObject) : undefined;
  }

  private async hasLostOwners({ metadata: { namespace, ownerReferences = [] } }: KubeObject): Promise<boolean> {
    for (const { apiVersion, kind, name, uid } of ownerReferences) {
      const names = kindNamesOf({ apiVersion, kind });
      // The collector leaves alone an object whose owner it cannot look up.
      const served = await this.api.serve(names).catch(() => undefined);
      if (!served) return false;
      const owner = await this.api.get({ kind: served, name, namespace });
      if (owner?.metadata.uid !== uid || owner.metadata.finalizers?.includes('foregroundDeletion')) return true;
    }
    return false;
  }
}

function isNamespace(object: KubeObject): object is Namespace {
  return object.apiVersion === 'v1' && object.kind === 'Namespace';
}

function awaitsControlPlane(object: KubeObject, others: readonly KubeObject[]): boolean {
  const { uid, finalizers = [] } = object.metadata;
  if (finalizers.includes('orphan')) return true;
  if (finalizers.includes('foregroundDeletion')) {
    const references = others.flatMap(({ metadata }) => metadata.ownerReferences ?? []);
    return !references.some((owner) => owner.uid === uid && owner.blockOwnerDeletion);
  }
  if (!isNamespace(object) || !object.spec?.finalizers?.length) return false;
  return !object.status?.conditions?.some(
    ({ type, status }) => type === 'NamespaceFinalizersRemaining' && status === 'True',
  );
}
