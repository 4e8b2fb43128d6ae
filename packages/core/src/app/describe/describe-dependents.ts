import type { Class } from '../../api/class.js';
import type { MatchOptions } from '../../api/dependent.js';
import { field } from '../../base/json.js';
import { groupKindOf } from '../../base/kinds.js';
import type { DependentDescription, KindUse } from '../../description/description.js';
import { dependenciesFirst } from '../di/dependency-order.js';
import type { Faults } from '../faults.js';
import { recordedOptions } from '../metadata.js';
import { checkOptions, type Checked } from '../options/option-check.js';
import { ANY_KIND_DEPENDENT_RULES, EXTERNAL_DEPENDENT_RULES, KUBE_DEPENDENT_RULES } from '../options/option-rules.js';
import { tokenName } from '../tokens.js';
import { checkClass, CONTRACTS, hasMethod } from './handler-methods.js';
import type { KindUses } from './kind-uses.js';

/** Deleting an object of one of these kinds destroys data. */
const NEVER_RECREATED: readonly string[] = [
  'PersistentVolumeClaim',
  'PersistentVolume',
  'Namespace',
  'CustomResourceDefinition.apiextensions.k8s.io',
];

type Options = Checked<typeof KUBE_DEPENDENT_RULES & typeof EXTERNAL_DEPENDENT_RULES>;

/** Describes one controller's dependents. Each comes after the dependents that it depends on. */
export function describeDependents(
  targets: readonly Class[],
  controller: { className: string; use: KindUse | undefined },
  kinds: KindUses,
  faults: Faults,
): DependentDescription[] {
  const declared = new Map(targets.map((target) => [target, readOptions(target, faults)]));
  const byName = new Map<string, Class>();
  for (const [target, { name, dependsOn = [] }] of declared) {
    const first = name === undefined ? undefined : byName.get(name);
    if (first) {
      faults.add(
        `${controller.className} has two dependents named '${name}': ${tokenName(first)} and ${tokenName(target)}.`,
        'Give each a `name` of its own.',
      );
    }
    if (name !== undefined) byName.set(name, target);
    for (const stranger of dependsOn.filter((other) => !declared.has(other))) {
      faults.add(
        `${tokenName(target)} depends on ${tokenName(stranger)}, which is not a dependent of ${controller.className}.`,
        `Add ${tokenName(stranger)} to \`dependents\` in ${controller.className}, or remove it from \`dependsOn\`.`,
      );
    }
  }

  const needs = (target: Class): Class[] =>
    [...new Set(declared.get(target)?.dependsOn)].filter((other) => declared.has(other));
  const order = dependenciesFirst(declared.keys(), needs, (cycle) =>
    faults.add(
      `The dependents of ${controller.className} wait for each other: ${cycle.map(tokenName).join(' -> ')}.`,
      'Remove one of these from a `dependsOn`.',
    ),
  );

  return order.flatMap((target): DependentDescription[] => {
    const options = declared.get(target)!;
    const common = {
      name: options.name ?? '',
      target,
      dependsOn: needs(target).map((other) => declared.get(other)?.name ?? ''),
      hasShouldRetain: hasMethod(target, 'shouldRetain'),
      continueOnError: options.continueOnError ?? false,
    };
    if (options.external) return [{ ...common, external: true, pollEvery: options.pollEvery }];
    const { cluster, garbageCollected = !cluster, write = 'always', adopt = false, optional = false } = options;
    const { onImmutableChange = 'fail', rollout, runOnce = false } = options;
    const writing = { garbageCollected, write, adopt, onImmutableChange, optional, rollout, runOnce, cluster };
    if (cluster && garbageCollected) {
      faults.add(
        `${subjectOf(target)}: it has \`garbageCollected: true\`, but an object in another cluster can have no ownerReference.`,
        'Leave `garbageCollected` out. The operator deletes the objects itself.',
      );
    }
    if (options.anyKind) return [{ ...common, ...writing, external: false, anyKind: true, match: options.match ?? {} }];
    const use = options.resource && kinds.use(options.resource, controller.use, subjectOf(target));
    if (!use) return [];
    const match = matchOptionsOf(options, groupKindOf(use.names));
    if (rollout && write === 'once') {
      faults.add(
        `${subjectOf(target)}: it has \`rollout\`, but with \`write: 'once'\` no object is ever changed.`,
        'Remove one of the two.',
      );
    }
    if (onImmutableChange !== 'fail' && NEVER_RECREATED.includes(groupKindOf(use.names))) {
      faults.add(
        `${subjectOf(target)}: \`onImmutableChange\` is '${onImmutableChange}', but deleting a ${use.names.kind} destroys data.`,
        "Use 'fail', and replace it by hand when it has to change.",
      );
    }
    return [{ ...common, ...use, ...writing, external: false, anyKind: false, match }];
  });
}

/** A Job that runs once gets its TTL by a patch of its own, once it has completed. */
function matchOptionsOf({ match = {}, runOnce }: Options, groupKind: string): MatchOptions {
  if (!runOnce || groupKind !== 'Job.batch') return match;
  return { ...match, ignorePaths: [...(match.ignorePaths ?? []), '/spec/ttlSecondsAfterFinished'] };
}

function readOptions(target: Class, faults: Faults): Options {
  const given = recordedOptions('Dependent', target);
  const report = { subject: subjectOf(target), faults };
  const external = field(given, 'external') === true;
  checkClass(target, external ? CONTRACTS.external : CONTRACTS.dependent, faults);
  if (!external && field(given, 'anyKind') === true) {
    return checkOptions(ANY_KIND_DEPENDENT_RULES, given, { ...report, required: ['name'] });
  }
  return external
    ? checkOptions(EXTERNAL_DEPENDENT_RULES, given, { ...report, required: ['name'] })
    : checkOptions(KUBE_DEPENDENT_RULES, given, { ...report, required: ['name', 'resource'] });
}

function subjectOf(target: Class): string {
  return `@Dependent of ${tokenName(target)}`;
}
