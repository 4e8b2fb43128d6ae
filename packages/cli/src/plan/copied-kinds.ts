import {
  groupOf,
  versionOf,
  groupVersionPath,
  CRD_KIND,
  storageVersionOf,
  convertObject,
  type ServedKind,
  type Api,
  type Crd,
  type Converters,
} from '../../../core/src/internal.js';
import type { CustomResourceDefinition } from '../../../core/src/kinds/index.js';
import { resourcesOf, Registry, type ApiObject, type Convert, type Resource } from '../../../simulator/src/index.js';
import { unless } from '../unless.js';

/** The kinds in a copy of the cluster: the built-in ones, this build's own, and the cluster's as they are met. */
export class CopiedKinds {
  readonly registry = new Registry();
  /** Kinds whose schema could not be read, so that their defaults and list keys are unknown. */
  readonly schemaless = new Set<string>();
  /** This build's converters. They are set late, since they come from the container, which needs the copy first. */
  converters: Converters = [];
  private readonly sources = new Map<string, string | undefined>();

  constructor(
    private readonly cluster: Pick<Api, 'get' | 'request' | 'serve'>,
    private readonly own: readonly Crd[],
  ) {
    const convert: Convert = (object, apiVersion) => convertObject(object, apiVersion, this.converters) as ApiObject;
    for (const crd of own) {
      // Store objects in the hub, which is the first version, so that what the controllers write is never converted.
      const versions = crd.spec.versions.map((version, index) => ({ ...version, storage: index === 0 }));
      this.define({ ...crd, spec: { ...crd.spec, versions } }, convert);
    }
  }

  isOwn({ collection }: Resource): boolean {
    return this.own.some(({ metadata }) => metadata.name === collection);
  }

  /** The version in which to ask the cluster, which may not serve this build's hub yet, or have nobody to convert. */
  async sourceOf(resource: Resource): Promise<ServedKind> {
    const { collection } = resource;
    const crd = this.own.find(({ metadata, spec }) => metadata.name === collection && spec.versions.length > 1);
    if (crd && !this.sources.has(collection)) this.sources.set(collection, await this.versionToRead(crd));
    return { ...resource, version: this.sources.get(collection) ?? resource.version };
  }

  /** Adds a kind to the registry, if the cluster serves it. */
  async learn(apiVersion: string, plural: string): Promise<void> {
    if (this.registry.at(apiVersion, plural)) return;
    const group = groupOf(apiVersion);
    const version = versionOf(apiVersion);
    const path = groupVersionPath({ group, version, kind: '' });
    const { resources = [] } = ((await unless([404], this.cluster.request({ method: 'GET', path }))) ?? {}) as {
      resources?: { name: string; kind: string; namespaced: boolean }[];
    };
    const served = resources.find(({ name }) => name === plural);
    if (!served) return;

    const name = `${plural}.${group}`;
    const installed = (await unless([403], this.cluster.get({ kind: CRD_KIND, name }))) as Crd | undefined;
    const described = installed?.spec.versions.find((one) => one.name === version);
    if (!described) this.schemaless.add(name);
    const open = {
      name: version,
      served: true,
      schema: { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } },
      subresources: resources.some((one) => one.name === `${plural}/status`) ? { status: {} } : {},
    };
    // Each version is kept apart, as the cluster serves it, since only the cluster can convert between them.
    this.define({
      metadata: { name: `${name}/${version}` },
      spec: {
        group,
        scope: served.namespaced ? 'Namespaced' : 'Cluster',
        names: { kind: served.kind, plural },
        versions: [{ ...(described ?? open), storage: true }],
      },
    });
  }

  private async versionToRead({ metadata: { name }, spec }: Crd): Promise<string | undefined> {
    const installed = (await unless([403], this.cluster.get({ kind: CRD_KIND, name }))) as Crd | undefined;
    const stored = installed && storageVersionOf(installed);
    const known = spec.versions.map((version) => version.name);
    for (const version of new Set([...known.filter((one) => one === stored), ...known])) {
      if (await unless([404], this.cluster.serve({ group: spec.group, version, kind: spec.names.kind })))
        return version;
    }
    return undefined;
  }

  private define(crd: Pick<Crd, 'metadata' | 'spec'>, convert?: Convert): void {
    this.registry.define(crd.metadata.name, resourcesOf(crd as unknown as CustomResourceDefinition, convert));
  }
}
