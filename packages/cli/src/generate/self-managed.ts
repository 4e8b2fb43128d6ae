import { SetupError, type AppDescription, type CertificatePlace } from '../../../core/src/internal.js';
import { servingNameOf, type Install } from './install.js';

/** The app as it runs with `--self-managed-webhooks`. What it states itself in `webhooks.selfManaged` stays. */
export function withSelfManaged(description: AppDescription, install: Install): AppDescription {
  const { webhooks } = description;
  if (!webhooks?.server || webhooks.server.selfManaged) return description;
  const service = servingNameOf(install);
  // Not the name of cert-manager's Secret, which stays behind when an install moves away from it.
  const selfManaged = { secret: `${service}-tls`, service };
  return { ...description, webhooks: { ...webhooks, server: { ...webhooks.server, selfManaged } } };
}

export function isSelfManaged({ webhooks }: AppDescription): boolean {
  return webhooks?.server?.selfManaged !== undefined;
}

/** Undefined unless the install keeps its own certificate. */
export function certificatePlaceOf({ webhooks }: AppDescription, install: Install): CertificatePlace | undefined {
  const stated = webhooks?.server?.selfManaged;
  if (!stated) return undefined;
  const { secret, service, namespace = install.namespace } = stated;
  if (service === servingNameOf(install) && namespace === install.namespace) return { secret, service, namespace };
  throw new SetupError(
    `\`webhooks.selfManaged\` names the Service ${namespace}/${service}, and this install's is ` +
      `${install.namespace}/${servingNameOf(install)}.\n` +
      'Make them agree. Or leave the option out and pass --self-managed-webhooks, which sets it for each install.',
  );
}
