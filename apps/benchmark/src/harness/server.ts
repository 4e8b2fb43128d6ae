import { setTimeout as delay } from 'node:timers/promises';
import { APPLY, ask, type Client } from '../https-client.js';
import { WIDGET, widgetsPath } from '../widget.js';
import type { Contender } from './contenders.js';

/** An API server that serves Widgets. */
export interface Server {
  /** An administrator's. */
  readonly client: Client;
  /** Makes an identity that may work in the namespace. Its files go in `folder`. */
  admit(namespace: string, folder: string): Promise<Identity>;
  close(): Promise<void>;
}

export interface Identity {
  readonly env: Readonly<Record<Contender['credentials'], NodeJS.ProcessEnv>>;
  /** The server's running count of its write requests, of any kind and with any outcome. */
  writes(): Promise<number>;
}

const TIMEOUT = 30_000;

export async function installWidgets(client: Client): Promise<void> {
  const [text, integer] = [{ type: 'string' }, { type: 'integer' }];
  const object = (properties: object, required?: string[]): object => ({ type: 'object', properties, required });
  const condition = { type: text, status: text, reason: text, message: text, lastTransitionTime: text };
  const conditions = {
    type: 'array',
    items: object({ ...condition, observedGeneration: integer }, ['type', 'status']),
    'x-kubernetes-list-type': 'map',
    'x-kubernetes-list-map-keys': ['type'],
  };
  const status = object({ text, observedGeneration: integer, conditions });
  const schema = { openAPIV3Schema: object({ spec: object({ text }, ['text']), status }) };
  const { group, version, kind, plural } = WIDGET;
  const name = `${plural}.${group}`;
  const versions = [{ name: version, served: true, storage: true, subresources: { status: {} }, schema }];
  await ask(client, {
    method: 'PATCH',
    path: `/apis/apiextensions.k8s.io/v1/customresourcedefinitions/${name}?fieldManager=benchmark`,
    contentType: APPLY,
    body: {
      apiVersion: 'apiextensions.k8s.io/v1',
      kind: 'CustomResourceDefinition',
      metadata: { name },
      spec: { group, scope: 'Namespaced', names: { kind, plural }, versions },
    },
  });
  // A watch is refused until the server's own cache of the kind is filled, and so is a list from that cache.
  const paths = [`/apis/${group}/${version}`, `${widgetsPath('default')}?resourceVersion=0`];
  for (const path of paths) {
    await until(`serve ${path}`, async () => (await client.send({ method: 'GET', path })).status === 200);
  }
}

export async function until(what: string, holds: () => Promise<boolean>): Promise<void> {
  for (const end = performance.now() + TIMEOUT; !(await holds()); await delay(25)) {
    if (performance.now() > end) throw new Error(`The API server did not ${what} within ${TIMEOUT / 1000} s.`);
  }
}

export function kubeconfigText(cluster: object, user: object): string {
  const name = 'benchmark';
  return JSON.stringify({
    apiVersion: 'v1',
    kind: 'Config',
    clusters: [{ name, cluster }],
    users: [{ name, user }],
    contexts: [{ name, context: { cluster: name, user: name } }],
    'current-context': name,
  });
}
