import type { KubeConfig } from '@kubernetes/client-node';
import type { Logger } from 'winston';
import type * as z from 'zod/v4';
import type { ControllerOptions } from '../../api/controller.js';
import type { Duration } from '../../api/duration.js';
import type { Env } from '../../api/resource.js';
import { isJsonObject, type JsonObject } from '../../base/json.js';
import { isDnsLabel, isLabelValue } from '../../base/naming.js';
import { isServerPattern } from '../../cluster/remote/allowed-servers.js';
import type { AppDescription, WebhookServerDescription } from '../../description/description.js';
import { LOG_TO_EXAMPLE } from '../../telemetry/log-to.js';
import { requirementsOf } from '../../webhooks/label-selector.js';
import { shown, type Faults } from '../faults.js';
import { http, leaderElection, resolveElection, resolveHttp } from './operating-options.js';
import { checkOptions, duration, flag, listOf, parsable, rule, text } from './option-check.js';
import { LABEL_VALUE_RULE, NAMESPACE_RULE, namespaces } from './option-rules.js';
import { resolveWebhookServer, webhooks } from './webhook-options.js';

/** The settings of one install. */
export interface OperatorOptions {
  /** Default: KUBECONFIG, then ~/.kube/config, then the pod's service account. */
  kubeConfig?: KubeConfig;
  /** Other clusters, by the names that a dependent's `cluster` and `ctx.cluster` may give. These are trusted. */
  clusters?: Record<string, KubeConfig>;
  /** The servers that a kubeconfig in a Secret may name, as in 'https://*.example.com:6443'. Default: any with https. */
  allowedServers?: string[];
  /** Default: KUBEWRIGHT_NAMESPACES (comma-separated), else all. */
  namespaces?: string[];
  /** In place of `namespaces`: those whose labels match, as they come and go. Default: KUBEWRIGHT_NAMESPACE_SELECTOR. */
  namespaceSelector?: string;
  /** Tells apart installs that share a kind. Default: KUBEWRIGHT_INSTANCE, else none. */
  instance?: string;
  /** Create or update the CRDs of `defineResource` kinds at start. Default false. */
  installCrds?: boolean;
  /** Lets one replica work while the others stand by. Default: off, or the Lease that KUBEWRIGHT_LEASE names. */
  leaderElection?: {
    name: string;
    /** Default: the pod's or the kubeconfig's. */
    namespace?: string;
    /** Default: the host name and a random id. */
    identity?: string;
    /** How long a standby waits after the last renewal that it saw. Default '15s'. */
    leaseDuration?: Duration;
    /** How long a leader goes on without a renewal. Default '10s'. */
    renewDeadline?: Duration;
    /** The time between attempts. Default '2s'. */
    retryPeriod?: Duration;
    /** Divides the primaries into this many shards, so that every replica works. Default: KUBEWRIGHT_SHARDS, else off. */
    shards?: number;
  };
  /** Serves /healthz, /readyz and /metrics. Default: off, or KUBEWRIGHT_HTTP_PORT, on every interface. */
  http?: { port: number; host?: string };
  /** Where `@Admission` and `@Conversion` classes are served. Default port: that of `url`, else 9443. */
  webhooks?: { port?: number; host?: string } & (
    | {
        /** In a cluster: `tls.crt` and `tls.key`, read again when they change. Default: KUBEWRIGHT_CERT_DIR. */
        certDir?: string;
      }
    | {
        /**
         * In a cluster without cert-manager: the replicas keep a certificate in a Secret, renew it, and put it into the
         * `caBundle` of their webhooks. Default: KUBEWRIGHT_WEBHOOK_SECRET and KUBEWRIGHT_WEBHOOK_SERVICE.
         */
        selfManaged: {
          /** The Secret, which the operator creates. */
          secret: string;
          /** The Service through which the API server calls the webhooks. */
          service: string;
          /** Of both. Default: the pod's or the kubeconfig's. */
          namespace?: string;
        };
      }
    | {
        /** In development: the operator makes its own certificate and registers its webhooks here until it stops. */
        url: string;
      }
  );
  /** How long `stop` waits for running work before it aborts it. Default '25s'. */
  shutdownTimeout?: Duration;
  /**
   * A winston logger. Wrap any other in `logTo`.
   * Default: JSON lines on standard output, or readable text on a terminal, at KUBEWRIGHT_LOG_LEVEL.
   */
  logger?: Logger;
  /** Where placeholders and the KUBEWRIGHT_ variables are looked up. Default `process.env`. */
  env?: Record<string, string | undefined>;
  /** Overrides by controller name; they win over the decorator. */
  controllers?: Record<string, Partial<Omit<ControllerOptions, 'name' | 'resource' | 'dependents'>>>;
}

const withMethods = (methods: string[], fix: string): z.ZodType =>
  rule((value) => isJsonObject(value) && methods.every((method) => typeof value[method] === 'function'), fix);

const namespaceSelector = parsable(requirementsOf).refine(
  (value) => value.trim() !== '',
  'Use a label selector, or leave the option out to mean all.',
);

const kubeConfig = withMethods(['getCurrentCluster'], "Use a KubeConfig from '@kubernetes/client-node'.");

const RULES = {
  kubeConfig,
  clusters: rule<Record<string, KubeConfig>>(
    (value) => isJsonObject(value) && Object.values(value).every((one) => kubeConfig.safeParse(one).success),
    "Use an object with a KubeConfig from '@kubernetes/client-node' under each name.",
  ),
  allowedServers: listOf(text(isServerPattern, "Use an https URL with no path, as in 'https://*.example.com:6443'.")),
  namespaces,
  namespaceSelector,
  instance: text(isLabelValue, LABEL_VALUE_RULE),
  installCrds: flag,
  leaderElection,
  http,
  webhooks,
  shutdownTimeout: duration,
  // pino and bunyan have `child` too, but take a line's fields before its message, and would silently drop ours.
  logger: withMethods(['child', 'log', 'add'], `Use a winston logger. Wrap any other, as in ${LOG_TO_EXAMPLE}.`),
  env: rule<Env>(isJsonObject, 'Use an object such as `process.env`.'),
  controllers: rule<JsonObject>(isJsonObject, 'Use an object whose keys are controller names.'),
} satisfies Record<keyof OperatorOptions, z.ZodType>;

export interface Install {
  readonly settings: Omit<AppDescription, 'controllers' | 'finalizers' | 'webhooks'>;
  /** Of use only to an app that has webhooks. */
  readonly webhookServer: WebhookServerDescription;
  readonly env: Readonly<Env>;
  readonly clusters: Readonly<Record<string, KubeConfig>>;
  /** `OperatorOptions.controllers`, not checked yet. */
  readonly overrides: JsonObject;
}

export function resolveOptions(options: OperatorOptions, faults: Faults): Install {
  const given = checkOptions(RULES, options, { subject: 'OperatorOptions', faults });
  const env = Object.freeze({ ...(given.env ?? process.env) });
  const settings = {
    ...scopeFrom(given, env, faults),
    instance: (given.instance ?? instanceFrom(env, faults)) || undefined,
    installCrds: given.installCrds ?? false,
    allowedServers: given.allowedServers,
    shutdownTimeout: given.shutdownTimeout ?? 25_000,
    leaderElection: resolveElection(given.leaderElection, env, faults),
    http: resolveHttp(given.http, env, faults),
  };
  const webhookServer = resolveWebhookServer(given.webhooks, env, faults);
  return { settings, webhookServer, env, clusters: { ...given.clusters }, overrides: given.controllers ?? {} };
}

type Scope = Pick<AppDescription, 'namespaces' | 'namespaceSelector'>;

/** Either option wins over both variables. */
function scopeFrom(given: Scope, env: Env, faults: Faults): Scope {
  const isGiven = given.namespaces !== undefined || given.namespaceSelector !== undefined;
  const { namespaces, namespaceSelector } = isGiven
    ? given
    : { namespaces: namespacesFrom(env, faults), namespaceSelector: selectorFrom(env, faults) };
  if (namespaces && namespaceSelector) {
    const both = isGiven
      ? 'OperatorOptions has both `namespaces` and `namespaceSelector`.'
      : 'KUBEWRIGHT_NAMESPACES and KUBEWRIGHT_NAMESPACE_SELECTOR are both set.';
    faults.add(both, "Keep one. A selector can name namespaces too: 'kubernetes.io/metadata.name in (a,b)'.");
  }
  return { namespaces, ...(namespaceSelector !== undefined && { namespaceSelector }) };
}

function selectorFrom(env: Env, faults: Faults): string | undefined {
  const value = env.KUBEWRIGHT_NAMESPACE_SELECTOR?.trim();
  const problem = value && namespaceSelector.safeParse(value).error?.issues[0]?.message;
  if (problem) faults.add(`KUBEWRIGHT_NAMESPACE_SELECTOR is ${shown(value)}.`, problem);
  return value && !problem ? value : undefined;
}

function namespacesFrom(env: Env, faults: Faults): string[] | undefined {
  const names = [...new Set(env.KUBEWRIGHT_NAMESPACES?.match(/[^\s,]+/g))];
  for (const name of names.filter((name) => !isDnsLabel(name))) {
    faults.add(`KUBEWRIGHT_NAMESPACES holds ${shown(name)}, which is not a namespace name.`, NAMESPACE_RULE);
  }
  return names.length > 0 ? names : undefined;
}

function instanceFrom(env: Env, faults: Faults): string | undefined {
  const instance = env.KUBEWRIGHT_INSTANCE?.trim() ?? '';
  if (isLabelValue(instance)) return instance;
  faults.add(`KUBEWRIGHT_INSTANCE is ${shown(instance)}.`, LABEL_VALUE_RULE);
  return undefined;
}
