import * as z from 'zod/v4';
import type { Env } from '../../api/resource.js';
import { isDns1035Label, isDnsLabel, isDnsSubdomain } from '../../base/naming.js';
import { hostOf, isLoopback } from '../../cluster/client/http/proxy.js';
import type { SelfManagedDescription, WebhookServerDescription } from '../../description/description.js';
import { requirementsOf } from '../../webhooks/label-selector.js';
import { shown, type Faults } from '../faults.js';
import { OBJECT_NAME_RULE, port, refIn, word } from './operating-options.js';
import { duration, flag, listOf, nested, oneOf, parsable, text } from './option-check.js';
import { NAMESPACE_RULE, resource } from './option-rules.js';

const DEFAULT_PORT = 9443;

export const ADMISSION_RULES = {
  name: text(
    (value) => value.length <= 63 && isDnsSubdomain(value),
    "Use at most 63 lower-case letters, digits, '-' or '.', with a letter or digit at each end: it becomes part of a webhook's name and path.",
  ),
  resource,
  operations: listOf(oneOf('CREATE', 'UPDATE', 'DELETE'))
    .min(1, 'Name at least one.')
    .transform((operations) => [...new Set(operations)]),
  namespaceSelector: parsable(requirementsOf),
  labelSelector: parsable(requirementsOf),
  failurePolicy: oneOf('Fail', 'Ignore'),
  reinvocationPolicy: oneOf('Never', 'IfNeeded'),
  timeout: duration.refine((value) => value >= 1000 && value <= 30_000, "Kubernetes allows '1s' to '30s'."),
};

export const CONVERSION_RULES = {
  from: resource,
  to: resource,
  served: flag,
  storage: flag,
  deprecationWarning: text(
    (value) => /^\P{C}+$/u.test(value) && Buffer.byteLength(value) <= 256,
    'Use one line of 1 to 256 printable characters.',
  ),
};

const SERVICE_RULE = "Use the Service's name alone: at most 63 lower-case letters, digits or '-', from a letter on.";

export const webhooks = nested({
  port,
  host: word,
  certDir: word,
  selfManaged: nested({
    secret: text(isDnsSubdomain, OBJECT_NAME_RULE),
    service: text(isDns1035Label, SERVICE_RULE),
    namespace: text(isDnsLabel, NAMESPACE_RULE).optional(),
  }),
  url: z.string('Use a string.'),
}).partial();

export function resolveWebhookServer(
  { port, host, certDir, selfManaged, url }: z.output<typeof webhooks> = {},
  env: Env,
  faults: Faults,
): WebhookServerDescription {
  if (selfManaged && (certDir ?? url) !== undefined) {
    faults.add(
      `OperatorOptions: \`webhooks\` has both \`selfManaged\` and \`${url === undefined ? 'certDir' : 'url'}\`.`,
      'Keep one of them: each says where the certificate comes from.',
    );
  }
  if (url === undefined) {
    const source = selfManaged || certDir ? { selfManaged, certDir } : certificateFrom(env, faults);
    return { port: port ?? DEFAULT_PORT, host, ...source };
  }
  if (certDir !== undefined) {
    faults.add(
      'OperatorOptions: `webhooks` has both `url` and `certDir`.',
      'Keep `url` in development, where the operator makes its own certificate, and `certDir` in a cluster.',
    );
  }
  const parsed = URL.canParse(url) ? new URL(url) : undefined;
  if (parsed?.protocol !== 'https:' || parsed.href !== parsed.origin + parsed.pathname || parsed.port === '0') {
    // The message does not quote the URL, since a URL may hold a password.
    faults.add(
      'OperatorOptions: `webhooks.url` is not one that the API server would call.',
      "Use https, with no user, query or fragment, as in 'https://127.0.0.1:9443'.",
    );
    return { port: DEFAULT_PORT };
  }
  return {
    port: port ?? Number(parsed.port || 443),
    // A server that only this machine will call does not listen on the network.
    host: host ?? (isLoopback(parsed) ? hostOf(parsed) : undefined),
    url: parsed.href.replace(/\/+$/, ''),
  };
}

function certificateFrom(env: Env, faults: Faults): { certDir?: string; selfManaged?: SelfManagedDescription } {
  const certDir = env.KUBEWRIGHT_CERT_DIR?.trim() || undefined;
  const place = env.KUBEWRIGHT_WEBHOOK_SECRET?.trim() ?? '';
  const service = env.KUBEWRIGHT_WEBHOOK_SERVICE?.trim() ?? '';
  if (!place && !service) return { certDir };
  if (certDir) {
    faults.add(
      'KUBEWRIGHT_CERT_DIR is set beside the variables of a self-managed certificate.',
      'Unset it, or unset KUBEWRIGHT_WEBHOOK_SECRET and KUBEWRIGHT_WEBHOOK_SERVICE.',
    );
  }
  const { name: secret = '', namespace } = refIn('KUBEWRIGHT_WEBHOOK_SECRET', place, faults) ?? {};
  if (!isDns1035Label(service)) faults.add(`KUBEWRIGHT_WEBHOOK_SERVICE is ${shown(service)}.`, SERVICE_RULE);
  return { selfManaged: { secret, service, namespace } };
}
