import { randomUUID } from 'node:crypto';
import type { KubeObject } from '../../../../core/src/index.js';
import { delay, type Api, type ServedKind, type Transport } from '../../../../core/src/internal.js';
import { Node } from '../../../../core/src/kinds/index.js';
import {
  controllerOf,
  kubeletWrites,
  NODE_NAME,
  ordinalOf,
  provisionerWrites,
  requestOf,
  type View,
  type WorkloadWrite,
} from '../../../../simulator/src/index.js';
import { sendWrites } from '../../control-plane/node-requests.js';
import { reservation } from '../../control-plane/node-sharing.js';
import { realClock } from '../../time/real-time.js';
import { expectedWork } from './expected-work.js';
import { objectsOf, readView } from './real-view.js';
import type { WorkloadSettings } from './workloads.js';

/** If nothing at all changes for this long, what is expected of the real controllers is not going to happen. */
const PATIENCE = 8000;
const AT_WORK = 'the workloads are still changing';

/** A test's part in the workloads of a real control plane: it plays the node for its namespaces, and waits for the rest. */
export class RealWorkloads {
  private readonly id = randomUUID();
  /** The uids of what was there before the test, and of what controllers have made from the test's objects. */
  private earlier = new Set<string>();
  private readonly derived = new Set<string>();
  private givenUp = new Set<string>();
  private last = { versions: '', since: 0, wasDelivered: false };

  constructor(
    private readonly transport: Transport,
    private readonly api: Api,
    private readonly settings: WorkloadSettings,
    /** Whether the test or its operator has created the object with this uid. */
    private readonly isCreated: (uid: string) => boolean,
  ) {}

  async start(): Promise<void> {
    if (!(await this.api.get({ kind: Node as ServedKind, name: NODE_NAME }))) {
      throw new Error('`workloads` needs a control plane with a node. Use startControlPlane({ nodes: true }).');
    }
    await this.annotateNode(reservation(this.id, this.settings.namespaces ?? 'all'));
    this.earlier = new Set(objectsOf(await this.look()).map(({ metadata }) => metadata.uid));
  }

  /** Moves the node on if it is its turn. Resolves with what is under way, or with undefined if nothing is. */
  async step(watchLag: () => Promise<string | undefined>): Promise<string | undefined> {
    const view = await this.look();
    const versions = String(objectsOf({ ...view, nodes: [] }).map(({ metadata }) => metadata.resourceVersion));
    if (versions !== this.last.versions) this.last = { versions, since: realClock.now(), wasDelivered: false };
    if (await this.send(provisionerWrites(view), 'provisioner')) return AT_WORK;
    const awaited = this.awaitedWork(view);
    if (awaited) return `the control plane has yet to ${awaited}`;
    const lag = await watchLag();
    if (lag) return lag;
    // `settle` asks again only once the operator has dealt with what its watches have just delivered.
    const isSeen = this.last.wasDelivered;
    this.last.wasDelivered = true;
    return !isSeen || (await this.send(kubeletWrites(view, this.settings.outcomeOf), 'kubelet')) ? AT_WORK : undefined;
  }

  /** Call it before the test's objects are deleted, while it can still be told what came of them. */
  async noteDerived(): Promise<void> {
    await this.look();
  }

  /** Removes the test's Pods, and what controllers have made of its objects. Then the node takes the namespaces back. */
  async close(): Promise<void> {
    for (const end = realClock.now() + PATIENCE; realClock.now() < end; await delay(realClock, 10)) {
      const left = objectsOf(await this.look()).filter(({ metadata }) => this.isOurs(metadata.uid));
      if (left.length === 0) break;
      await Promise.all(left.map((object) => this.remove(object)));
    }
    await this.annotateNode(reservation(this.id, undefined));
  }

  private awaitedWork(view: View): string | undefined {
    const expected = expectedWork(view);
    this.givenUp = new Set(expected.filter((work) => this.givenUp.has(work)));
    const awaited = expected.filter((work) => !this.givenUp.has(work));
    if (realClock.now() - this.last.since < PATIENCE) return awaited[0];
    for (const work of awaited) {
      this.givenUp.add(work);
      this.settings.warn(
        `settle() no longer waits for the control plane to ${work}. That object's Events may say why.`,
      );
    }
    return undefined;
  }

  private async look(): Promise<View> {
    const view = await readView(this.api, { id: this.id, namespaces: this.settings.namespaces });
    const note = (objects: readonly KubeObject[]): void => {
      for (const { metadata } of objects) if (!this.earlier.has(metadata.uid)) this.derived.add(metadata.uid);
    };
    for (const objects of [view.jobs, view.replicaSets, view.revisions, view.pods]) {
      note((objects as readonly KubeObject[]).filter((object) => this.isOurs(controllerOf(object)?.uid)));
    }
    for (const { metadata: set, spec } of view.statefulSets.filter(({ metadata }) => this.isOurs(metadata.uid))) {
      const prefixes = spec?.volumeClaimTemplates?.map(({ metadata }) => `${metadata?.name}-${set.name}`) ?? [];
      const isMember = ({ metadata }: KubeObject): boolean =>
        metadata.namespace === set.namespace &&
        prefixes.some((prefix) => ordinalOf(prefix, metadata.name) !== undefined);
      note(view.claims.filter(isMember));
    }
    return view;
  }

  private isOurs(uid: string | undefined): boolean {
    return uid !== undefined && (this.isCreated(uid) || this.derived.has(uid));
  }

  private async remove(object: KubeObject): Promise<void> {
    const deletion = requestOf({ verb: 'delete', object, options: { gracePeriodSeconds: 0 } }, 'test');
    await this.transport.send(deletion);
    const { uid, finalizers } = object.metadata;
    if (!finalizers) return;
    const body = { metadata: { uid, finalizers: null } };
    await this.transport.send({
      method: 'PATCH',
      path: deletion.path,
      body,
      contentType: 'application/merge-patch+json',
    });
  }

  private send(writes: readonly WorkloadWrite[], fieldManager: string): Promise<boolean> {
    return sendWrites(this.transport, writes, { fieldManager, onRefusal: this.settings.warn });
  }

  private async annotateNode(annotations: object): Promise<void> {
    const body = { metadata: { annotations } };
    await this.api.write({ verb: 'patch', kind: Node as ServedKind, name: NODE_NAME, fieldManager: 'test', body });
  }
}
