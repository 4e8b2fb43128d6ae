import { X509Certificate } from 'node:crypto';
import type { KubeObject } from '../../../core/src/index.js';
import {
  bundleHoldersOf,
  decideSecret,
  hasCode,
  isInjectedByCertManager,
  SECRET_KIND,
  type Api,
  type CertificatePlace,
  type ServedKind,
} from '../../../core/src/internal.js';
import { Deployment } from '../../../core/src/kinds/index.js';
import type { Install } from '../generate/install.js';
import { unless } from '../unless.js';
import type { CheckContext } from './check-context.js';
import { deployLine } from './command-lines.js';
import { fine, problem, unknown, type Finding } from './finding.js';

/** Whether the install's Deployment was generated with `--self-managed-webhooks`. False if that cannot be told. */
export async function runsSelfManaged(api: Api, install: Install): Promise<boolean> {
  const found = await unless([403], api.get({ kind: Deployment as ServedKind, ...install }));
  const containers = (found as Deployment | undefined)?.spec?.template.spec?.containers ?? [];
  return containers.some(({ env = [] }) => env.some(({ name }) => name === 'KUBEWRIGHT_WEBHOOK_SECRET'));
}

/** Whether the API server trusts the certificate is left to the probes of the webhooks. */
export async function checkCertificate(context: CheckContext): Promise<Finding[]> {
  const { api, description, certificate: place } = context;
  if (!place) return [];
  const findings = [await checkSecret(place, context)];
  for (const holder of bundleHoldersOf(description, place)) {
    const object = await api.get(holder);
    if (!object || !isInjectedByCertManager(object)) continue;
    findings.push(
      problem(
        `The ${holder.kind.kind} ${holder.name} asks cert-manager for its caBundle, so the operator leaves it alone.`,
        deployLine(context),
      ),
    );
  }
  return findings;
}

export function selfManagedFix({ install, certificate, kubectl }: CheckContext): string[] {
  return [
    "The operator keeps the certificate and each caBundle itself. See that a pod runs, and read the operator's log:",
    kubectl('logs', `deployment/${install?.name ?? 'NAME'}`, '-n', certificate!.namespace),
  ];
}

async function checkSecret(place: CertificatePlace, context: CheckContext): Promise<Finding> {
  const { secret: name, namespace } = place;
  const title = `The webhooks' certificate in the Secret ${namespace}/${name}`;
  let secret: KubeObject | undefined;
  try {
    secret = await context.api.get({ kind: SECRET_KIND, name, namespace });
  } catch (error) {
    if (!hasCode(error, 403)) throw error;
    return unknown(`${title} was not checked, since you may not read it.`);
  }
  const decision = decideSecret(secret, place, new Date());
  switch (decision.action) {
    case 'keep':
      return fine(`${title} is valid until ${new X509Certificate(decision.pair.cert).validTo}.`);
    case 'issue':
      return problem(`${title} ${decision.reason}.`, ...selfManagedFix(context));
    case 'refuse':
      return problem(
        `The Secret ${namespace}/${name} is not this operator's, so it cannot keep its certificate there.`,
        'Name another in `webhooks.selfManaged.secret`, or if nothing needs this one:',
        context.kubectl('delete', 'secret', name, '-n', namespace),
      );
  }
}
