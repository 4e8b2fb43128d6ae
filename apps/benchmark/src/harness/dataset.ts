import { randomBytes } from 'node:crypto';
import { ask, list, MERGE, type Client } from '../https-client.js';
import {
  API_VERSION,
  configMapsPath,
  WIDGET,
  widgetsPath,
  type ConfigMap,
  type Metadata,
  type Widget,
} from '../widget.js';
import type { Build } from './build.js';
import { problemsOf } from './end-state.js';
import type { Identity, Server } from './server.js';

const AT_ONCE = 16;
const PROBLEMS_SHOWN = 5;

/** A namespace with Widgets, and an identity that may work on them. */
export class Dataset {
  /** In the order of a list. */
  readonly names: readonly string[];
  private readonly texts: Map<string, string>;
  private edits = 0;

  private constructor(
    readonly client: Client,
    readonly namespace: string,
    readonly identity: Identity,
    size: number,
  ) {
    this.names = Array.from({ length: size }, (_, index) => `widget-${String(index).padStart(7, '0')}`);
    this.texts = new Map(this.names.map((name) => [name, `The text of ${name}`]));
  }

  static async create(server: Server, build: Build, size: number): Promise<Dataset> {
    const { client } = server;
    const namespace = `benchmark-${randomBytes(4).toString('hex')}`;
    await ask(client, { method: 'POST', path: '/api/v1/namespaces', body: { metadata: { name: namespace } } });
    const dataset = new Dataset(client, namespace, await server.admit(namespace, build.newFolder('identity')), size);
    await dataset.createAll(widgetsPath(namespace), size, (index) => {
      const name = dataset.names[index]!;
      return {
        apiVersion: API_VERSION,
        kind: WIDGET.kind,
        metadata: { name },
        spec: { text: dataset.texts.get(name) },
      };
    });
    return dataset;
  }

  async createAll(path: string, count: number, bodyAt: (index: number) => object): Promise<void> {
    let next = 0;
    const work = async (): Promise<void> => {
      while (next < count) await ask(this.client, { method: 'POST', path, body: bodyAt(next++) });
    };
    await Promise.all(Array.from({ length: AT_ONCE }, work));
  }

  textOf(name: string): string | undefined {
    return this.texts.get(name);
  }

  /** `textOf` gives the new text at once. */
  async edit(name: string): Promise<void> {
    const text = `Edit ${++this.edits}`;
    this.texts.set(name, text);
    const path = `${widgetsPath(this.namespace)}/${name}`;
    await ask(this.client, { method: 'PATCH', path, body: { spec: { text } }, contentType: MERGE });
  }

  /** Rejects unless every status, and every ConfigMap's content and owner, is right. */
  async checkEndState(contender: string): Promise<void> {
    const widgets = await this.read<Widget>(widgetsPath(this.namespace));
    const configMaps = await this.read<ConfigMap>(configMapsPath(this.namespace));
    const problems = problemsOf({ texts: this.texts, widgets, configMaps });
    if (problems.length === 0) return;
    const more = problems.length > PROBLEMS_SHOWN ? [`and ${problems.length - PROBLEMS_SHOWN} more`] : [];
    throw new Error(
      [`${contender} left a wrong end state:`, ...problems.slice(0, PROBLEMS_SHOWN), ...more].join('\n  '),
    );
  }

  /** The objects of a collection, by name. */
  async read<T extends { metadata: Metadata }>(path: string): Promise<Map<string, T>> {
    const objects = new Map<string, T>();
    await list<T>(this.client, path, (object) => objects.set(object.metadata.name, object));
    return objects;
  }
}
