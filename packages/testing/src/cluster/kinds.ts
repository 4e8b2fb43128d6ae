import {
  field,
  isJsonObject,
  groupKindOf,
  CRD_KIND,
  schemaOf,
  type AnyResourceType,
  type Api,
  type KindUse,
  type TypeResolver,
  type Crd,
} from '../../../core/src/internal.js';
import type { WebhookListener } from '../webhooks/listener.js';
import type { Backend } from './backend.js';
import { crdOf, installCrd, isServed } from './crds.js';

/** A resource type, or the manifest of a CustomResourceDefinition. */
export type CrdSource = AnyResourceType | { kind?: string; metadata?: object; spec: object };

/** Makes a test's cluster serve the kinds that the test uses. */
export class Kinds {
  /** By group and kind. It also holds the kinds that the test wants to be missing. */
  private readonly handled = new Map<string, Promise<boolean>>();

  constructor(
    private readonly api: Api,
    private readonly backend: Backend,
    private readonly resolve: TypeResolver,
    private readonly conversion?: { readonly crds: readonly Crd[]; readonly listener: WebhookListener },
  ) {}

  leaveOut(type: AnyResourceType): void {
    this.handled.set(groupKindOf(this.resolve(type)), Promise.resolve(false));
  }

  /** Installs `given`, and then each of `used` that has not been installed or left out. */
  async install({ given = [], used = [] }: { given?: readonly CrdSource[]; used?: readonly KindUse[] }): Promise<void> {
    // Install a kind's own definition in preference to a stand-in.
    const definedFirst = used.toSorted((a, b) => Number(!schemaOf(a.type)) - Number(!schemaOf(b.type)));
    const work = [...given.map((source) => this.replace(source)), ...definedFirst.map((use) => this.once(use))];
    if ((await Promise.all(work)).includes(true)) await this.backend.noticeKinds();
  }

  private replace(source: CrdSource): Promise<boolean> {
    if (!isJsonObject(field(source, 'spec'))) {
      const type = source as AnyResourceType;
      const names = this.resolve(type);
      this.handled.delete(groupKindOf(names));
      return this.once({ names, type });
    }
    const crd = source as Crd;
    if (crd.kind !== CRD_KIND.kind) {
      throw new Error(`A ${crd.kind} is given as a CRD. Give a resource type, or a whole ${CRD_KIND.kind}.`);
    }
    const installing = this.installWithConversion(crd);
    this.handled.set(idOf(crd), installing);
    return installing;
  }

  private async once(use: KindUse): Promise<boolean> {
    const id = groupKindOf(use.names);
    const earlier = this.handled.get(id);
    if (earlier) return earlier.then(() => false);
    const installing = this.installFor(use);
    this.handled.set(id, installing);
    return installing;
  }

  private async installFor(use: KindUse): Promise<boolean> {
    // A group without a dot can have no CRD.
    if (!use.names.group.includes('.')) return false;
    if (!schemaOf(use.type) && (await isServed(this.api, use.names))) return false;
    return this.installWithConversion(this.convertedCrd(groupKindOf(use.names)) ?? crdOf(use));
  }

  /** Whatever a given manifest says, the module's own converters are reached at the test's address. */
  private async installWithConversion(crd: Crd): Promise<boolean> {
    const own = this.convertedCrd(idOf(crd));
    if (!own) return installCrd(this.api, crd);
    const isNew = await installCrd(this.api, { ...crd, spec: { ...crd.spec, conversion: own.spec.conversion } });
    await this.conversion?.listener.awaitConversion(crd);
    return isNew;
  }

  private convertedCrd(id: string): Crd | undefined {
    return this.conversion?.crds.find((crd) => idOf(crd) === id);
  }
}

function idOf({ spec }: Crd): string {
  return groupKindOf({ group: spec.group, kind: spec.names.kind });
}
