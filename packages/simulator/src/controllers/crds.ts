import { isTerminating } from '../../../core/src/internal.js';
import type { CustomResourceDefinition as Crd } from '../../../core/src/kinds/index.js';
import type { Watches } from '../api/watches.js';
import { timestamp, type ApiObject } from '../object.js';
import { CRDS } from '../resources/built-in.js';
import { resourcesOf } from '../resources/custom.js';
import type { Convert } from '../resources/resource.js';
import type { State } from '../state.js';
import { CRD_CLEANUP } from '../writes/deletion.js';
import { amend, discard, removeFinalizer, type Defer } from './controller.js';
import { holds } from './workloads/actions.js';

type Condition = NonNullable<NonNullable<Crd['status']>['conditions']>[number];
type Names = Crd['spec']['names'];

const ACCEPTED = { type: 'NamesAccepted', status: 'True', reason: 'NoConflicts', message: 'no conflicts found' };
const ESTABLISHED = {
  type: 'Established',
  status: 'True',
  reason: 'InitialNamesAccepted',
  message: 'the initial names have been accepted',
};
const WAITING = { type: 'Established', status: 'False', reason: 'NotAccepted', message: 'not all names are accepted' };
const TERMINATING = {
  type: 'Terminating',
  status: 'True',
  reason: 'InstanceDeletionInProgress',
  message: 'CustomResource deletion is in progress',
};

/** Accepts the names of CRDs, serves their kinds, and deletes a CRD's objects before the CRD. */
export class CrdController {
  constructor(
    private readonly state: State,
    private readonly watches: Watches,
    private readonly defer: Defer,
    private readonly converterOf: (crd: Crd) => Convert | undefined,
  ) {
    state.store.onChange(({ collection, before, after }) => {
      if (collection === CRDS.collection) defer(() => this.sync((after ?? before)!.metadata.name));
      else if (!after && state.store.isEmpty(collection)) defer(() => this.release(collection));
    });
  }

  private find(name: string): (Crd & ApiObject) | undefined {
    return this.state.store.get(CRDS.collection, { name }) as (Crd & ApiObject) | undefined;
  }

  private all(): Crd[] {
    return this.state.store.list(CRDS.collection) as unknown as Crd[];
  }

  private sync(name: string): void {
    const { state } = this;
    const found = this.find(name);
    if (found) {
      const status = this.statusOf(found);
      amend(state, found, (draft) => void (draft['status'] = status), {
        manager: 'kube-apiserver',
        subresource: 'status',
      });
    }
    const crd = this.find(name);
    if (!crd || isTerminating(crd)) {
      for (const object of state.store.list(name)) {
        // Without its CRD nobody could remove an object's finalizers.
        if (crd) discard(state, object, 'Background');
        else state.store.remove(name, object.metadata);
      }
      this.defer(() => this.release(name));
    }
    state.registry.define(name, crd && isEstablished(crd) ? resourcesOf(crd, this.converterOf(crd)) : []);
    this.watches.endUnserved(name);
    // A name that was in use may be free now.
    for (const other of crd ? [] : this.all()) {
      if (!holds(other.status?.conditions, 'NamesAccepted')) this.sync(other.metadata.name);
    }
  }

  private release(name: string): void {
    const crd = this.find(name);
    if (crd && isTerminating(crd) && this.state.store.isEmpty(name)) removeFinalizer(this.state, crd, CRD_CLEANUP);
  }

  private statusOf(crd: Crd): Crd['status'] {
    const others = this.all().filter(
      ({ spec, metadata }) => spec.group === crd.spec.group && metadata.uid !== crd.metadata.uid,
    );
    const refusal = namesRefusal(
      crd.spec.names,
      others.map(({ status }) => status!.acceptedNames!),
    );
    const wanted = [refusal ?? ACCEPTED, refusal && !isEstablished(crd) ? WAITING : ESTABLISHED];
    if (isTerminating(crd)) wanted.push(TERMINATING);
    const conditions = wanted.map((condition): Condition => {
      const former = crd.status?.conditions?.find(
        ({ type, status }) => type === condition.type && status === condition.status,
      );
      return { ...condition, lastTransitionTime: former?.lastTransitionTime ?? timestamp(this.state.clock.date()) };
    });
    return { ...crd.status, conditions, ...(!refusal && { acceptedNames: crd.spec.names }) };
  }
}

function isEstablished(crd: Crd): boolean {
  return holds(crd.status?.conditions, 'Established');
}

function namesRefusal(names: Names, taken: readonly Names[]): typeof ACCEPTED | undefined {
  const resources = taken.flatMap(({ plural, singular, shortNames = [] }) => [plural, singular, ...shortNames]);
  const kinds = taken.flatMap(({ kind, listKind }) => [kind, listKind]);
  const clashes = Object.entries({
    PluralConflict: resources.find((name) => name === names.plural),
    SingularConflict: resources.find((name) => name === names.singular),
    ShortNamesConflict: names.shortNames?.find((name) => resources.includes(name)),
    KindConflict: kinds.find((name) => name === names.kind),
    ListKindConflict: kinds.find((name) => name === names.listKind),
  });
  const [reason, name] = clashes.findLast(([, clash]) => clash !== undefined) ?? [];
  return reason
    ? { type: 'NamesAccepted', status: 'False', reason, message: `"${name}" is already in use` }
    : undefined;
}
