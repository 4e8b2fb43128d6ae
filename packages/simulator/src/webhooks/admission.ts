import { randomUUID } from 'node:crypto';
import { messageOf, sameJson } from '../../../core/src/internal.js';
import { decodeObject } from '../decode/decode.js';
import { setAt, type ApiObject } from '../object.js';
import { badRequest } from '../refusal.js';
import type { Resource } from '../resources/resource.js';
import { inVersion } from '../resources/versions.js';
import type { State } from '../state.js';
import { JSON_PATCH, patched } from '../writes/patches.js';
import type { Admission, Attributes } from './attributes.js';
import type { WebhookEndpoint } from './endpoint.js';
import { versionFor, webhooksOf, type Webhook } from './matching.js';
import { callWebhook, internalError, requestOf, type Verdict } from './review.js';
import type { Transcript } from './transcript.js';

interface Invocation {
  readonly webhook: Webhook;
  readonly version: Resource;
}

/** The two chains of webhooks, for one request. */
export class WebhookAdmission implements Admission {
  constructor(
    private readonly state: State,
    private readonly endpoint: WebhookEndpoint,
    private readonly transcript: Transcript,
    private readonly warn: (text: string) => void,
  ) {}

  /**
   * Calls the webhooks one after another. Those that ask for it are called once more, if the object changed after their
   * turn.
   */
  mutate<A extends Attributes>(attributes: A): A['object'] {
    const webhooks = webhooksOf(this.state, this.endpoint, 'mutating');
    const outdated = new Set<Webhook>();
    let current: Attributes = attributes;
    let upToDate: Webhook[] = [];
    for (const round of [1, 2]) {
      for (const webhook of webhooks) {
        const version = (round === 1 || outdated.has(webhook)) && versionFor(this.state, webhook, current);
        if (!version) continue;
        const [{ patch } = {}] = this.consult([{ webhook, version }], current);
        const object = patch ? current.object && mutated({ webhook, version }, current.object, patch) : undefined;
        if (object) {
          for (const earlier of upToDate) outdated.add(earlier);
          upToDate = [];
          current = { ...current, object };
        }
        if (webhook.reinvocationPolicy === 'IfNeeded') upToDate.push(webhook);
      }
    }
    return current.object && inVersion(attributes.resource, inPlace(attributes, current.object));
  }

  /** Calls the webhooks all at once. */
  validate(attributes: Attributes): void {
    const invocations = webhooksOf(this.state, this.endpoint, 'validating').flatMap((webhook) => {
      const version = versionFor(this.state, webhook, attributes);
      return version ? [{ webhook, version }] : [];
    });
    this.consult(invocations, attributes);
  }

  private consult(invocations: readonly Invocation[], attributes: Attributes): Verdict[] {
    const verdicts = this.transcript.recallAll(
      invocations.map(({ webhook, version }) => {
        const request = requestOf(attributes, version);
        return {
          question: `${webhook.path} ${JSON.stringify(request)}`,
          find: () => callWebhook(this.endpoint, webhook, { uid: randomUUID(), ...request }),
        };
      }),
    );
    for (const { warnings = [] } of verdicts) for (const warning of warnings) this.warn(warning);
    for (const { refusal } of verdicts) if (refusal) throw refusal;
    return verdicts;
  }
}

/** The patched object, in the webhook's version. Undefined if the patch changes nothing. */
function mutated({ webhook, version }: Invocation, object: ApiObject, patch: unknown): ApiObject | undefined {
  const shown = inVersion(version, object);
  try {
    const result = patched(shown, patch, JSON_PATCH);
    return sameJson(result, shown) ? undefined : decodeObject(version, result);
  } catch (error) {
    throw internalError(`the patch of the webhook "${webhook.name}" cannot be applied: ${messageOf(error)}`);
  }
}

/** A mutator cannot move an object to another namespace. */
function inPlace({ resource, object: sent }: Attributes, object: ApiObject): ApiObject {
  const { namespace } = sent!.metadata;
  if (resource.scope === 'Namespaced' && (object.metadata.namespace || namespace) !== namespace) {
    throw badRequest('the namespace of the provided object does not match the namespace sent on the request');
  }
  setAt(object, 'metadata.namespace', namespace);
  return object;
}
