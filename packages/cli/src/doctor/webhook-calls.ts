import { ApiError } from '../../../core/src/index.js';
import { field, type JsonObject, type WebhookAddress } from '../../../core/src/internal.js';
import { servingNameOf } from '../generate/install.js';
import { selfManagedFix } from './certificate.js';
import type { CheckContext } from './check-context.js';
import { fine, problem, unknown, type Finding } from './finding.js';

export type ProbeResult =
  | { readonly is: 'answered' }
  | { readonly is: 'failed'; readonly message: string }
  | { readonly is: 'unknown'; readonly why: string };

/** Why the API server's call to a webhook failed. The server says so only in the text of its message. */
export type CallFault = 'certificate' | 'unreachable' | 'path' | 'answer';

const FAULTS: readonly (readonly [CallFault, RegExp])[] = Object.freeze([
  ['certificate', /x509: |tls: |unable to load root certificates/],
  ['unreachable', /Post "|no endpoints available|service "[^"]*" not found|context deadline exceeded/],
  ['path', /could not find the requested resource/],
] as const);

export function faultOf(message: string): CallFault {
  return FAULTS.find(([, pattern]) => pattern.test(message))?.[0] ?? 'answer';
}

export function asRefusal(error: unknown): ApiError {
  if (error instanceof ApiError) return error;
  throw error;
}

/** The inverse of `clientConfigOf`. */
export function addressIn(clientConfig: JsonObject, path: string): WebhookAddress {
  const { url, service, caBundle } = clientConfig as {
    url?: string;
    service: { namespace: string; name: string; port: number };
    caBundle?: string;
  };
  if (url !== undefined) return { url: url.endsWith(path) ? url.slice(0, -path.length) : url, caBundle };
  return { service: { namespace: service.namespace, name: service.name, port: service.port }, caBundle };
}

export function belongsToAnother(clientConfig: JsonObject, { install }: CheckContext): boolean {
  const { service } = clientConfig;
  if (!install || !service) return false;
  return field(service, 'namespace') !== install.namespace || field(service, 'name') !== servingNameOf(install);
}

export function lacksCaBundle(title: string, address: WebhookAddress, context: CheckContext): Finding {
  return problem(`${title} has no caBundle, so the API server cannot trust it.`, ...certificateFix(address, context));
}

/** `title` starts a sentence. */
export function judgeProbe(
  result: ProbeResult,
  { title, address }: { title: string; address: WebhookAddress },
  context: CheckContext,
): Finding {
  switch (result.is) {
    case 'answered':
      return fine(`${title} answers the API server.`);
    case 'failed':
      return failedCall(title, result.message, address, context);
    case 'unknown':
      return unknown(`${title} is registered, but may not be reachable: ${result.why}`);
  }
}

function failedCall(title: string, message: string, address: WebhookAddress, context: CheckContext): Finding {
  switch (faultOf(message)) {
    case 'certificate':
      return problem(
        `${title} has a certificate that the API server refuses.`,
        message,
        ...certificateFix(address, context),
      );
    case 'unreachable':
      return problem(`${title} cannot be reached by the API server.`, message, ...reachFix(address, context));
    case 'path':
      return problem(`${title} is not served by the operator that answers.`, message, 'Deploy this build of it.');
    case 'answer':
      return problem(`${title} fails.`, message, "The operator's log says why.");
  }
}

function certificateFix(address: WebhookAddress, context: CheckContext): string[] {
  if ('url' in address)
    return ['Restart the operator that has this `webhooks.url`, which registers a new certificate.'];
  if (context.certificate) return selfManagedFix(context);
  const { name, namespace } = address.service;
  return [
    'See that cert-manager and its cainjector run, and that the Certificate is ready:',
    context.kubectl('describe', `certificates.cert-manager.io/${name}`, '-n', namespace),
  ];
}

function reachFix(address: WebhookAddress, { kubectl }: CheckContext): string[] {
  if ('url' in address) return [`Start the operator at ${address.url}, or deploy it, which replaces that address.`];
  const { name, namespace } = address.service;
  return [
    'See that a pod is ready, and that no firewall or NetworkPolicy keeps the control plane from its port:',
    kubectl('get', 'endpointslices', '-n', namespace, '-l', `kubernetes.io/service-name=${name}`),
  ];
}
