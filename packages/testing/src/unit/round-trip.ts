import type { Converter, KubeObject, OperatorOptions } from '../../../core/src/index.js';
import {
  recordedOptions,
  changedPaths,
  copyJson,
  field,
  isJsonObject,
  toPointer,
  nameOf,
  convertersOf,
  convertObject,
  type ConversionOptions,
  type KindUse,
} from '../../../core/src/internal.js';
import { decodeCustom, type ApiObject, type Resource } from '../../../simulator/src/index.js';
import { FixtureServer } from './fixture-server.js';
import { ownNamesResolver } from './type-names.js';

/** One value that a conversion there and back has changed. */
export interface RoundTripDifference {
  /** The object's kind, namespace and name, and the versions that it went through. */
  object: string;
  /** A JSON pointer. */
  path: string;
  /** What the round trip did to the value. */
  change: 'lost' | 'changed' | 'added';
  /** The original value, unless it was added. */
  before?: unknown;
  /** The value that came back, unless it was lost. */
  after?: unknown;
}

/**
 * Converts each object to the converter's other version and back, as the operator and the API server would, and gives
 * what differs. The objects may be of either version: make them with `createEntity`. Throws if the converter does.
 */
export function checkRoundTrip<Spoke extends KubeObject, Hub extends KubeObject>(
  converter: Converter<Spoke, Hub>,
  objects: readonly NoInfer<Spoke | Hub>[],
  { env }: Pick<OperatorOptions, 'env'> = {},
): RoundTripDifference[] {
  const options = recordedOptions('Conversion', converter.constructor) as ConversionOptions<Spoke, Hub> | undefined;
  if (!options) throw new Error('checkRoundTrip takes an instance of a @Conversion class, as from module.get().');
  if (objects.length === 0) throw new Error('checkRoundTrip was given no objects, and so would check nothing.');
  const resolve = ownNamesResolver(env);
  const from: KindUse = { names: resolve(options.from), type: options.from };
  const to: KindUse = { names: resolve(options.to), type: options.to };
  const converters = convertersOf(converter, { from, to });
  const [spoke, hub] = [new FixtureServer().serve(from), new FixtureServer().serve(to)];
  const convert = (object: ApiObject, { apiVersion, facts }: Resource, decoding: { defaults: boolean }): ApiObject =>
    decodeCustom(convertObject(object, apiVersion, converters) as ApiObject, facts, decoding);

  return objects.flatMap((object) => {
    const [home, away] = object.apiVersion === spoke.apiVersion ? [spoke, hub] : [hub, spoke];
    if (object.apiVersion !== home.apiVersion || object.kind !== home.kind) {
      throw new Error(
        `checkRoundTrip: ${nameOf(object)} is in ${object.apiVersion}, and ${converter.constructor.name} converts ` +
          `${hub.kind} between ${spoke.apiVersion} and ${hub.apiVersion}. Give an object of one of those.`,
      );
    }
    // Only a stored object has managedFields, and the operator tolerates a converter's throw on any other object.
    const stored = copyJson({ ...object, metadata: { ...object.metadata, managedFields: [] } }) as KubeObject;
    const before = decodeCustom(stored as ApiObject, home.facts);
    // The server fills in the defaults of the version in which an object is sent or stored, and of no other.
    const isStored = home === (options.storage ? spoke : hub);
    const after = convert(convert(before, away, { defaults: true }), home, { defaults: isStored });
    const label = `${nameOf(object)} (${home.version} to ${away.version} and back)`;
    return differencesOf(before, after).map((difference) => ({ object: label, ...difference }));
  });
}

function differencesOf(
  before: unknown,
  after: unknown,
  base: readonly string[] = [],
): Omit<RoundTripDifference, 'object'>[] {
  const step = (value: unknown, key: string): unknown =>
    Array.isArray(value) ? value[Number(key)] : field(value, key);
  return changedPaths(before, after).flatMap((segments) => {
    const [was, is] = [segments.reduce(step, before), segments.reduce(step, after)];
    const path = [...base, ...segments];
    // A whole map that comes or goes is named key by key.
    const inside = isJsonObject(was ?? {}) && isJsonObject(is ?? {}) ? differencesOf(was ?? {}, is ?? {}, path) : [];
    if (inside.length > 0) return inside;
    const change = is === undefined ? 'lost' : was === undefined ? 'added' : 'changed';
    return [copyJson({ path: toPointer(path), change, before: was, after: is } as const)];
  });
}
