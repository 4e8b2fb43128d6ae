import type { Logger } from 'winston';
import { SetupError, hasCode } from '../../base/errors.js';
import { field, sameJson } from '../../base/json.js';
import type { Api } from '../../cluster/client/api.js';
import type { AppDescription } from '../../description/description.js';
import { clientConfigOf, CONVERSION_PATH, type WebhookAddress } from '../../description/webhook-address.js';
import { CRD_KIND, conversionStanza, derivePlural, type Crd } from '../../schema/crd.js';
import { isSelfSigned } from '../../webhooks/self-signed.js';

export interface PointConversionsOptions {
  readonly description: AppDescription;
  readonly api: Api;
  readonly address: WebhookAddress;
  readonly logger: Pick<Logger, 'warn'>;
  readonly signal?: AbortSignal;
}

/**
 * The warning to give in place of touching a CRD whose conversion a deployed operator serves. Pointing that at a
 * development run would break the kind for everyone once the run has stopped.
 */
export function deployedConversion({ metadata, spec }: Crd, address: WebhookAddress): string | undefined {
  const installed = spec.conversion?.webhook?.clientConfig;
  const { caBundle: _, ...ours } = clientConfigOf(address, CONVERSION_PATH);
  const { caBundle, ...theirs } = installed ?? {};
  if (!installed || sameJson(ours, theirs) || isSelfSigned(caBundle)) return undefined;
  const patch = JSON.stringify([{ op: 'replace', path: '/spec/conversion/webhook/clientConfig', value: ours }]);
  return (
    `The CRD ${metadata.name} is left as it is, because a deployed operator converts it. This process's converters ` +
    'are not called.\nIf that operator is gone for good, run this and start again: ' +
    `kubectl patch crd ${metadata.name} --type=json -p '${patch.replaceAll("'", '%27')}'`
  );
}

/** The names of the CRDs of the kinds that have a `@Conversion`. */
export function convertedCrdNames({ webhooks }: AppDescription): string[] {
  const hubs = (webhooks?.conversions ?? []).map(({ to }) => to.names);
  return [...new Set(hubs.map(({ group, kind, plural = derivePlural(kind) }) => `${plural}.${group}`))];
}

/** Sets the conversion stanza, and nothing else, in the installed CRD of each kind that has a `@Conversion`. */
export async function pointConversions(options: PointConversionsOptions): Promise<void> {
  for (const name of convertedCrdNames(options.description)) {
    try {
      await point(name, options);
    } catch (error) {
      if (!hasCode(error, 403, 404, 422)) throw error;
      const fixes: Record<number, string> = {
        403: `Grant 'get' and 'patch' on ${CRD_KIND.plural} in the group ${CRD_KIND.group}.`,
        404: 'Install it first, or turn installCrds on.',
        422: 'Correct `webhooks.url`, or start again if the CRD was being changed.',
      };
      throw new SetupError(
        `The conversion of the CRD ${name} cannot be pointed at this operator: ${error.message}. ${fixes[error.code]}`,
      );
    }
  }
}

async function point(name: string, { api, address, logger, signal }: PointConversionsOptions): Promise<void> {
  const installed = (await api.get({ kind: CRD_KIND, name, signal })) as Crd | undefined;
  const warning = installed && deployedConversion(installed, address);
  if (warning) return void logger.warn(warning);
  const body = [
    { op: 'test', path: '/metadata/generation', value: field(installed?.metadata, 'generation') ?? null },
    { op: 'add', path: '/spec/conversion', value: conversionStanza(address) },
  ] as const;
  await api.write({ kind: CRD_KIND, name, verb: 'patch', body, fieldManager: 'kubewright', signal });
}
