import { Admission, ControllerConfiguration, Conversion, Dependent, Finalizer, Injectable, Module } from 'kubewright';
import { defineResource, match, type ModuleMetadata, type OperatorOptions } from 'kubewright';
import { ConfigMap, Secret } from 'kubewright/kinds';
import { z } from 'zod';
import { planApp, type AppPlan } from '../../packages/core/src/app/plan.js';
import { schemaOf } from '../../packages/core/src/schema/define-resource.js';

export type Options = Record<string, unknown>;

/** One table of docs/reference.md, and the way to give its options to the code. */
export interface OptionSet {
  readonly heading: string;
  /** The least that is valid. */
  readonly least: Options;
  /** Likewise, for the options that hold others. */
  readonly nested?: Options;
  /** The options whose defaults are not constants, and are told in words. */
  readonly derived?: readonly string[];
  /** What bootstrap makes of the options, under their own names where it can. Throws on a fault. */
  resolve(options: Options): object;
  /** Where another table has the options of an option. */
  readonly elsewhere?: readonly string[];
}

export const IDENTITY = 'one';

function declared(decorator: (options: never) => unknown, options: object, ...methods: string[]): never {
  const target = class {};
  for (const method of methods) Object.assign(target.prototype, { [method]: () => undefined });
  (decorator(options as never) as (target: unknown) => void)(target);
  return target as never;
}

function plan(metadata: ModuleMetadata, options: OperatorOptions = {}): AppPlan {
  return planApp(declared(Module, metadata), { env: {}, ...options }, { requireController: false });
}

const controller = { name: IDENTITY, resource: ConfigMap };
const controllerWith = (options: Options): never => declared(ControllerConfiguration, options, 'reconcile');
const planController = (options: Options) =>
  plan({ controllers: [controllerWith(options)] }).description.controllers[0]!;
const planDependent = (options: Options, ...methods: string[]) =>
  planController({ ...controller, dependents: [declared(Dependent, options, 'desired', ...methods)] }).dependents[0]!;

const admission = { name: 'check', resource: ConfigMap };
const gadget = { group: 'example.com', version: 'v1', kind: 'Gadget', spec: z.looseObject({}) };
const NAMES = ['group', 'version', 'kind', 'plural', 'shortNames', 'scope'];

export const OPTION_SETS: readonly OptionSet[] = [
  {
    heading: '`OperatorOptions`',
    least: {},
    nested: { leaderElection: { name: 'lease' }, http: { port: 8080 } },
    derived: ['kubeConfig', 'logger', 'env', 'leaderElection.namespace', 'leaderElection.identity'],
    elsewhere: ['controllers'],
    resolve(options) {
      const { description } = plan({ webhooks: [declared(Admission, admission, 'validate')] }, options);
      return { ...description, webhooks: description.webhooks?.server };
    },
  },
  {
    heading: '`@Module`',
    least: {},
    nested: { watches: [{ resource: Secret }] },
    resolve: (options) => plan(options).description,
  },
  { heading: '`@Injectable`', least: {}, resolve: (options) => plan({ providers: [declared(Injectable, options)] }) },
  {
    heading: '`defineResource`',
    least: gadget,
    nested: {
      metadata: {},
      printerColumns: [{ name: 'Free', jsonPath: '.spec.free' }],
      scale: { specReplicasPath: '.spec.replicas', statusReplicasPath: '.status.observedGeneration' },
    },
    derived: ['plural'],
    resolve(options) {
      const resource = defineResource(options as never);
      return { ...planController({ name: IDENTITY, resource }).names, ...schemaOf(resource) };
    },
  },
  {
    heading: '`@ControllerConfiguration`',
    least: controller,
    nested: {
      rateLimit: { limit: 1, per: '1s' },
      rbac: [{ apiGroups: [''], resources: ['pods'], verbs: ['get'] }],
    },
    derived: NAMES,
    elsewhere: ['reads'],
    resolve: planController,
  },
  {
    heading: 'An entry of `reads`',
    least: { resource: Secret },
    resolve: (options) => planController({ ...controller, reads: [options] }).reads[0]!,
  },
  {
    heading: '`@Dependent`',
    least: { name: 'key', resource: Secret },
    nested: { rollout: { maxUnavailable: 1 } },
    elsewhere: ['match'],
    resolve: planDependent,
  },
  {
    heading: 'Match options',
    least: {},
    resolve(options) {
      const dependent = planDependent({ name: 'key', resource: Secret, match: options });
      const actual = {
        apiVersion: 'v1',
        kind: 'ConfigMap',
        metadata: { labels: { a: 'b' } },
        data: { c: 'd', e: 'f' },
      };
      return match({ data: { c: 'other' } }, actual, dependent.external ? undefined : dependent.match);
    },
  },
  {
    heading: 'A dependent of any kind',
    least: { name: 'bundle', anyKind: true },
    elsewhere: ['match'],
    resolve: planDependent,
  },
  {
    heading: 'An external dependent',
    least: { name: 'bucket', external: true },
    resolve: (options) => planDependent(options, 'fetch', 'apply', 'delete'),
  },
  {
    heading: '`@Finalizer`',
    least: { name: 'example.com/backup', resource: ConfigMap },
    derived: NAMES,
    resolve: (options) =>
      plan({ controllers: [controllerWith(controller)], finalizers: [declared(Finalizer, options, 'finalize')] })
        .description.finalizers[0]!,
  },
  {
    heading: '`@Admission`',
    least: admission,
    resolve: (options) =>
      plan({ webhooks: [declared(Admission, options, 'validate')] }).description.webhooks!.admissions[0]!,
  },
  {
    heading: '`@Conversion`',
    least: { from: defineResource({ ...gadget, version: 'v1beta1' }), to: defineResource(gadget) },
    resolve: (options) =>
      plan({ webhooks: [declared(Conversion, options, 'toHub', 'fromHub')] }).description.webhooks!.conversions[0]!,
  },
];
