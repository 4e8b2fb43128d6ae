import { hasCode } from '../../base/errors.js';
import { extended, field } from '../../base/json.js';
import type { KindNames, ServedKind } from '../../base/kinds.js';
import { abortable } from './abortable.js';
import { groupVersionPath } from './paths.js';
import { foreignNotFound, notServed, unexpectedAnswer } from './refusal.js';
import type { Send } from './send.js';
import { servedVersions } from './versions.js';

interface ApiResource {
  readonly name: string;
  readonly kind: string;
  readonly namespaced: boolean;
}

interface Lookup {
  readonly resources: Promise<ApiResource[]>;
  readonly cancel: AbortController;
  waiting: number;
}

/** Finds a kind's plural and scope. A miss is never remembered, since its CRD may be installed at any moment. */
export class Discovery {
  private readonly known = new Map<string, ApiResource[]>();
  private readonly lookups = new Map<string, Lookup>();

  constructor(private readonly send: Send) {}

  async serve(kind: KindNames, signal?: AbortSignal): Promise<ServedKind> {
    if (kind.plural !== undefined && kind.scope) return kind as ServedKind;
    if (kind.plural !== undefined) return extended(kind, { plural: kind.plural, scope: 'Namespaced' });
    const path = groupVersionPath(kind);
    const isIt = (resource: ApiResource): boolean => resource.kind === kind.kind && !resource.name.includes('/');
    const found = this.known.get(path)?.find(isIt) ?? (await this.lookUp(kind, signal)).find(isIt);
    if (!found) throw notServed(kind);
    return extended(kind, { plural: found.name, scope: kind.scope ?? (found.namespaced ? 'Namespaced' : 'Cluster') });
  }

  /** For a collection that has gone: its CRD may come back under another plural or scope. */
  forget(kind: KindNames): void {
    this.known.delete(groupVersionPath(kind));
  }

  private async lookUp(kind: KindNames, signal: AbortSignal | undefined): Promise<ApiResource[]> {
    const path = groupVersionPath(kind);
    signal?.throwIfAborted();
    let lookup = this.lookups.get(path);
    if (!lookup) {
      const cancel = new AbortController();
      lookup = { resources: this.fetch(kind, cancel.signal), cancel, waiting: 0 };
      this.lookups.set(path, lookup);
    }
    lookup.waiting++;
    try {
      return await abortable(lookup.resources, signal);
    } finally {
      // One caller's abort must not fail the others, so the request ends only with the last of them.
      if (--lookup.waiting === 0) {
        this.lookups.delete(path);
        lookup.cancel.abort();
      }
    }
  }

  private async fetch(kind: KindNames, signal: AbortSignal): Promise<ApiResource[]> {
    const path = groupVersionPath(kind);
    const request = { method: 'GET', path, signal } as const;
    try {
      const resources = field(await this.send(request), 'resources');
      if (!Array.isArray(resources)) throw unexpectedAnswer(request, 'a list of resources');
      this.known.set(path, resources);
      return resources;
    } catch (error) {
      if (!hasCode(error, 404)) throw error;
      if ((await servedVersions(this.send, kind, signal)).includes(kind.version)) throw foreignNotFound(error);
      return [];
    }
  }
}
