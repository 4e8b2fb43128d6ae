import type { Converter } from '../api/conversion.js';
import type { KubeObject } from '../api/object.js';
import { messageOf } from '../base/errors.js';
import type { RunScope } from '../base/injector.js';
import { field, isJsonObject, type JsonObject } from '../base/json.js';
import { apiVersionOf, groupOf } from '../base/kinds.js';
import type { ConversionDescription, KindUse } from '../description/description.js';
import { failure, type Answer } from './answer.js';
import { convertFragment, isFragment } from './conversion-fragment.js';
import { convertOnce, type Step } from './conversion-step.js';

const TYPE = Object.freeze({ apiVersion: 'apiextensions.k8s.io/v1', kind: 'ConversionReview' });

/** One spoke of a kind, with the instance that converts it. */
export interface LoadedConverter {
  readonly from: KindUse;
  readonly to: KindUse;
  readonly converter: Converter<KubeObject, KubeObject>;
}

export type Converters = readonly LoadedConverter[];

export async function loadConverters(
  conversions: readonly ConversionDescription[],
  scope: RunScope,
): Promise<Converters> {
  const loaded: LoadedConverter[] = [];
  for (const { target, from, to } of conversions) {
    loaded.push(...convertersOf((await scope.get(target)) as LoadedConverter['converter'], { from, to }));
  }
  return loaded;
}

/** For one instance that is at hand, without a container. */
export function convertersOf<Spoke extends KubeObject, Hub extends KubeObject>(
  converter: Converter<Spoke, Hub>,
  { from, to }: Pick<ConversionDescription, 'from' | 'to'>,
): Converters {
  return [{ from, to, converter }];
}

/** The object in another version of its kind. The argument is left as it is. What is thrown names the object. */
export function convertObject(object: object, toApiVersion: string, converters: Converters): KubeObject {
  const given = object as JsonObject;
  try {
    const converted = route(given, toApiVersion, converters).reduce(
      (current, step) => (isFragment(current, step) ? convertFragment : convertOnce)(current, step),
      given,
    );
    return converted as unknown as KubeObject;
  } catch (cause) {
    const versions = `from ${String(given.apiVersion)} to ${toApiVersion}`;
    throw new Error(`${labelOf(given)} cannot be converted ${versions}: ${messageOf(cause)}`, { cause });
  }
}

/** Answers a ConversionReview. */
export function reviewConversion(review: unknown, converters: Converters): Answer {
  const request = readConversion(review);
  if ('status' in request) return request;
  const { uid, desired, objects } = request;
  try {
    return answerOf(
      uid,
      objects.map((object) => convertObject(object, desired, converters)),
    );
  } catch (error) {
    return refusalOf(uid, error);
  }
}

/** What a ConversionReview asks, or the answer to a malformed one. */
export function readConversion(review: unknown): { uid: string; desired: string; objects: JsonObject[] } | Answer {
  const [uid, desired, objects] = ['uid', 'desiredAPIVersion', 'objects'].map((key) =>
    field(field(review, 'request'), key),
  );
  if (field(review, 'apiVersion') !== TYPE.apiVersion || field(review, 'kind') !== TYPE.kind) {
    return failure(400, `The body is not a ${TYPE.kind} of ${TYPE.apiVersion}.`);
  }
  if (!isText(uid)) return failure(400, 'The review has no request.uid.');
  if (!isText(desired)) return failure(400, 'The review has no request.desiredAPIVersion.');
  return Array.isArray(objects) && objects.every(isTyped) ? { uid, desired, objects } : notObjects();
}

export function notObjects(): Answer {
  return failure(400, 'request.objects must be a list of objects, each with an apiVersion and a kind.');
}

export function answerOf(uid: string, convertedObjects: readonly object[]): Answer {
  return { status: 200, body: { ...TYPE, response: { uid, result: { status: 'Success' }, convertedObjects } } };
}

/** A failed conversion is a 200 too, since the server shows only that one's message. */
export function refusalOf(uid: string, error: unknown): Answer {
  return {
    status: 200,
    body: { ...TYPE, response: { uid, result: { status: 'Failure', message: messageOf(error) } } },
  };
}

/** To the hub unless it is there, then from the hub unless that is the goal. */
function route({ apiVersion, kind }: JsonObject, goal: string, converters: Converters): Step[] {
  if (apiVersion === goal) return [];
  const start = String(apiVersion);
  const spokes = converters.filter(({ to: { names } }) => names.kind === kind && names.group === groupOf(start));
  const leg = (version: string, method: Step['method']): Step[] => {
    if (spokes.some(({ to }) => apiVersionOf(to.names) === version)) return [];
    const spoke = spokes.find(({ from }) => apiVersionOf(from.names) === version);
    if (!spoke)
      throw new Error(`this operator has no @Conversion for ${version}. Run a version of the operator that has one.`);
    const [source, target] = method === 'toHub' ? [spoke.from, spoke.to] : [spoke.to, spoke.from];
    return [{ converter: spoke.converter, method, source, target }];
  };
  return [...leg(start, 'toHub'), ...leg(goal, 'fromHub')];
}

export function labelOf({ kind, metadata }: JsonObject): string {
  const name = field(metadata, 'name') ?? field(metadata, 'generateName') ?? '(no name)';
  return `${String(kind)} ${[field(metadata, 'namespace'), name].filter(isText).join('/')}`;
}

function isText(value: unknown): value is string {
  return typeof value === 'string' && value !== '';
}

export function isTyped(value: unknown): value is JsonObject {
  return isJsonObject(value) && isText(value.apiVersion) && isText(value.kind);
}
