import type { Logger } from 'winston';
import type { KubeObject } from '../../api/object.js';
import type { Clock } from '../../base/clock.js';
import { SetupError, hasCode, messageOf } from '../../base/errors.js';
import { field } from '../../base/json.js';
import { groupKindOf, type KindNames, type ServedKind } from '../../base/kinds.js';
import type { Api } from '../../cluster/client/api.js';
import type { AdmissionDescription, AppDescription } from '../../description/description.js';
import {
  admissionConfigurations,
  CONFIGURATION_KINDS,
  configurationName,
  type WebhookConfiguration,
} from '../../webhooks/configurations.js';
import { RegistrationProbe } from './webhook-probe.js';

export interface RegistrationOptions {
  readonly description: AppDescription;
  readonly admissions: readonly AdmissionDescription[];
  readonly address: { readonly url: string; readonly caBundle: string };
  /** Not fenced by the Lease: the process that serves the address must also remove its configurations. */
  readonly api: Api;
  readonly clock: Clock;
  readonly logger: Logger;
}

/** Marks a configuration that an operator made for itself, and that may therefore be replaced. */
const DEVELOPMENT_LABEL = 'kubewright.io/development';
const KINDS: readonly ServedKind[] = Object.freeze(Object.values(CONFIGURATION_KINDS));

/** The admission configurations of an operator in development, which last as long as it runs. */
export class Registration {
  readonly probe = new RegistrationProbe();
  private readonly baseName: string;
  private readonly name: string;

  constructor(private readonly options: RegistrationOptions) {
    const [first] = options.admissions.toSorted((a, b) => (a.name < b.name ? -1 : 1));
    this.baseName = `dev.${first!.name}.${groupKindOf(first!.names).toLowerCase()}`;
    this.name = configurationName(this.baseName, options.description.instance);
  }

  /** Resolves once the API server calls the webhooks, or once the probe has given up. */
  async register(signal: AbortSignal): Promise<void> {
    const { description, address, api, clock, logger } = this.options;
    const plurals = await this.plurals(signal);
    const wanted = admissionConfigurations(description, {
      name: this.baseName,
      address,
      excludedNamespaces: ['kube-system'],
      pluralOf: (names) => plurals.get(groupKindOf(names))!,
    }).map((configuration) => this.probe.addTo(configuration, address));
    for (const kind of KINDS) {
      const configuration = wanted.find((one) => one.kind === kind.kind);
      try {
        await this.replace(kind, configuration, signal);
      } catch (error) {
        if (!hasCode(error, 403, 409, 422)) throw error;
        const fixes: Record<number, string> = {
          403: `Grant 'list', 'create', 'update' and 'delete' on ${kind.plural} in the group ${kind.group}.`,
          409: 'It is not one that this operator left behind. Delete it, or set `instance`.',
          422: 'Correct `webhooks.url`, or the options of @Admission.',
        };
        throw new SetupError(
          `The ${kind.kind} ${this.name} cannot be registered: ${error.message}\n${fixes[error.code]}`,
        );
      }
    }
    logger.info(`Registered the admission webhooks at ${address.url}, as ${this.name}.`);
    if ((await this.probe.run(api, clock, signal)) !== 'silent') return;
    logger.warn(
      `The API server has not called ${address.url}, so the writes that the webhooks admit may fail.\n` +
        'Set `webhooks.url` to where it reaches this process. In a container, 127.0.0.1 is the container itself.',
    );
  }

  /** Never rejects. A configuration that a later process has replaced bears that process's certificate, and stays. */
  async withdraw(signal: AbortSignal): Promise<void> {
    const { address, logger } = this.options;
    for (const kind of KINDS) {
      try {
        for (const found of await this.list(kind, signal)) {
          if (clientValues(found, 'caBundle').includes(address.caBundle)) await this.delete(kind, found, signal);
        }
      } catch (error) {
        logger.warn(
          `The ${kind.kind} ${this.name} may be left behind, and refuse writes: ${messageOf(error)}\n` +
            `Run 'kubectl delete ${kind.plural} ${this.name} --ignore-not-found'.`,
        );
      }
    }
  }

  private async replace(
    kind: ServedKind,
    wanted: WebhookConfiguration | undefined,
    signal: AbortSignal,
  ): Promise<void> {
    const { api, address } = this.options;
    const { name } = this;
    const found = await this.list(kind, signal);
    const earlier = wanted && found.find(({ metadata }) => metadata.name === name);
    // We listen at this address now, so whoever else registered it is gone.
    const isDead = (one: KubeObject): boolean =>
      one.metadata.name === name ||
      clientValues(one, 'url').some((url) => String(url).replace(/(\/[^/]+){2}$/, '') === address.url);
    for (const one of found) if (one !== earlier && isDead(one)) await this.delete(kind, one, signal);
    if (!wanted) return;
    const labels = { [DEVELOPMENT_LABEL]: 'true' };
    const body = { ...wanted, metadata: { name, labels, resourceVersion: earlier?.metadata.resourceVersion } };
    await api.write({ kind, name, verb: earlier ? 'update' : 'create', body, fieldManager: 'kubewright', signal });
  }

  private async plurals(signal: AbortSignal): Promise<Map<string, string>> {
    const pluralOf = async (names: KindNames): Promise<[string, string]> => {
      try {
        return [groupKindOf(names), (await this.options.api.serve(names, signal)).plural];
      } catch (error) {
        if (!hasCode(error, 404)) throw error;
        throw new SetupError(
          `The webhook on ${groupKindOf(names)} cannot be registered: the server does not serve that kind.\n` +
            'Install its CRD, or give its `resourceType` a `plural`.',
        );
      }
    };
    return new Map(await Promise.all(this.options.admissions.map(({ names }) => pluralOf(names))));
  }

  private async list(kind: ServedKind, signal: AbortSignal): Promise<KubeObject[]> {
    return (await this.options.api.list({ kind, labelSelector: `${DEVELOPMENT_LABEL}=true`, signal })).items;
  }

  private async delete(kind: ServedKind, { metadata }: KubeObject, signal: AbortSignal): Promise<void> {
    const { name, uid, resourceVersion } = metadata;
    await this.options.api.delete({ kind, name, uid, resourceVersion, signal });
  }
}

function clientValues(configuration: KubeObject, key: string): unknown[] {
  const webhooks = (field(configuration, 'webhooks') ?? []) as unknown[];
  return webhooks.map((webhook) => field(field(webhook, 'clientConfig'), key));
}
