import { groupKindOf, groupOf } from '../../../core/src/internal.js';
import { BUILT_IN } from './built-in.js';
import type { Resource } from './resource.js';

/** The kinds that one server knows. */
export class Registry {
  private readonly custom = new Map<string, readonly Resource[]>();
  private readonly byPath = new Map<string, Resource>();
  private readonly byKind = new Map<string, Resource[]>();

  constructor() {
    this.index();
  }

  served(): Resource[] {
    return [...this.byPath.values()];
  }

  at(apiVersion: string, plural: string): Resource | undefined {
    return this.byPath.get(`${apiVersion}/${plural}`);
  }

  /** An object's resource, served or not. If the object's version is unknown, any version of the kind will do. */
  of({ apiVersion, kind }: { apiVersion: string; kind: string }): Resource | undefined {
    const versions = this.byKind.get(groupKindOf({ group: groupOf(apiVersion), kind }));
    return versions?.find((resource) => resource.apiVersion === apiVersion) ?? versions?.[0];
  }

  /** The served versions of a resource's kind. */
  versionsOf(resource: Resource): Resource[] {
    return this.byKind.get(groupKindOf(resource))?.filter(({ served }) => served) ?? [];
  }

  define(crdName: string, resources: readonly Resource[]): void {
    if (resources.length > 0) this.custom.set(crdName, resources);
    else this.custom.delete(crdName);
    this.index();
  }

  private index(): void {
    this.byPath.clear();
    this.byKind.clear();
    for (const resource of [...BUILT_IN, ...[...this.custom.values()].flat()]) {
      if (resource.served) this.byPath.set(`${resource.apiVersion}/${resource.plural}`, resource);
      const key = groupKindOf(resource);
      this.byKind.set(key, [...(this.byKind.get(key) ?? []), resource]);
    }
  }
}
