// The one place where an object passes from one version of its kind to another.

import { decodeCustom } from '../decode/custom.js';
import type { ApiObject } from '../object.js';
import { notModelled } from '../refusal.js';
import type { CustomVersion, Resource } from './resource.js';

/** A core Event's fields, and their names in events.k8s.io. */
const EVENT_FIELDS: readonly (readonly [string, string])[] = [
  ['count', 'deprecatedCount'],
  ['firstTimestamp', 'deprecatedFirstTimestamp'],
  ['involvedObject', 'regarding'],
  ['lastTimestamp', 'deprecatedLastTimestamp'],
  ['message', 'note'],
  ['reportingComponent', 'reportingController'],
  ['source', 'deprecatedSource'],
];

/** A stored object as this version shows it. The result may share parts with the stored object. */
export function asServed(resource: Resource, stored: ApiObject): ApiObject {
  const { custom } = resource;
  // The schema may have changed since the write, and the server prunes and defaults at every read.
  const facts = custom && (custom.factsOfVersions.get(stored.apiVersion) ?? resource.facts);
  return inVersion(resource, facts ? decodeCustom(stored, facts) : stored);
}

/** Converts an object to this version. Returns the same object if it is in this version already. */
export function inVersion({ custom, apiVersion, kind }: Resource, object: ApiObject): ApiObject {
  if (object.apiVersion === apiVersion) return object;
  if (custom) return convertCustom(custom, object, apiVersion);
  if (kind === 'Event') return convertEvent(object, apiVersion);
  throw notModelled(`reading a ${kind} as ${apiVersion} that was written as ${object.apiVersion}`);
}

export function asStorable({ custom }: Resource, object: ApiObject): ApiObject {
  return custom ? convertCustom(custom, object, custom.storageVersion) : object;
}

export function convertCustom(custom: CustomVersion, object: ApiObject, apiVersion: string): ApiObject {
  if (object.apiVersion === apiVersion) return object;
  if (custom.convertsByWebhook && !custom.convert) {
    throw notModelled(`conversion webhooks other than the module's own (${object.apiVersion} to ${apiVersion})`);
  }
  const converted = custom.convert?.(object, apiVersion) ?? { ...object, apiVersion };
  return decodeCustom(converted, custom.factsOfVersions.get(apiVersion)!, { defaults: false });
}

function convertEvent(event: ApiObject, apiVersion: string): ApiObject {
  const names = new Map(EVENT_FIELDS.map(([core, other]) => (apiVersion === 'v1' ? [other, core] : [core, other])));
  const entries = Object.entries({ ...event, apiVersion }).map(([key, value]) => [names.get(key) ?? key, value]);
  return Object.fromEntries(entries) as ApiObject;
}
