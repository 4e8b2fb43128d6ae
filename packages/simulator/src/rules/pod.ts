import { sameJson, isDnsLabel } from '../../../core/src/internal.js';
import type { Pod } from '../../../core/src/kinds/index.js';
import { duplicateValue, forbiddenValue, invalidValue, requiredValue, type Cause } from '../refusal.js';
import { differsBeyond, portFaults, type KindRules } from './kind-rules.js';

export type PodSpec = NonNullable<Pod['spec']>;

const NODE_TAINTS = ['node.kubernetes.io/not-ready', 'node.kubernetes.io/unreachable'];
const CHANGEABLE = ['activeDeadlineSeconds', 'schedulingGates', 'terminationGracePeriodSeconds', 'tolerations'];

export const podRules: KindRules<Pod> = {
  prepare(pod, { old }) {
    const spec = pod.spec!;
    // The admission plugins that every cluster runs add these.
    spec.priority ??= old?.spec?.priority ?? 0;
    spec.preemptionPolicy ??= 'PreemptLowerPriority';
    for (const key of NODE_TAINTS) {
      const tolerations = (spec.tolerations ??= []);
      if (tolerations.some((given) => (given.key ?? key) === key && (given.effect ?? 'NoExecute') === 'NoExecute'))
        continue;
      tolerations.push({ key, operator: 'Exists', effect: 'NoExecute', tolerationSeconds: 300 });
    }
    if (!old) pod.status = { phase: 'Pending', qosClass: qosClassOf(spec) };
  },

  validate({ spec }, { old }) {
    const causes = podSpecFaults(spec!, 'spec');
    if (old && differsBeyond(withoutImages(spec!), withoutImages(old.spec!), CHANGEABLE)) {
      causes.push(forbiddenValue('spec', `pod updates may change only images and ${CHANGEABLE.join(', ')}`));
    }
    return causes;
  },
};

export function podSpecFaults(spec: PodSpec, base: string): Cause[] {
  const causes = spec.containers?.length ? [] : [requiredValue(`${base}.containers`)];
  const names = new Set<string>();
  for (const list of ['containers', 'initContainers'] as const) {
    spec[list]?.forEach(({ name, image, ports, volumeMounts }, index) => {
      const path = `${base}.${list}[${index}]`;
      if (!isDnsLabel(name)) causes.push(invalidValue(`${path}.name`, name, 'must be a lowercase RFC 1123 label'));
      if (names.has(name)) causes.push(duplicateValue(`${path}.name`, name));
      names.add(name);
      if (!image) causes.push(requiredValue(`${path}.image`));
      ports?.forEach((port, at) =>
        causes.push(...portFaults(`${path}.ports[${at}].containerPort`, port.containerPort)),
      );
      volumeMounts?.forEach((mount, at) => {
        if (spec.volumes?.some((volume) => volume.name === mount.name)) return;
        const field = `${path}.volumeMounts[${at}].name`;
        causes.push({ reason: 'FieldValueNotFound', field, message: `Not found: "${mount.name}"` });
      });
    });
  }
  return causes;
}

function withoutImages(spec: PodSpec): object {
  const blank = (container: object): object => ({ ...container, image: undefined });
  return { ...spec, containers: spec.containers?.map(blank), initContainers: spec.initContainers?.map(blank) };
}

function qosClassOf({ containers, initContainers }: PodSpec): string {
  const amounts = [...(containers ?? []), ...(initContainers ?? [])].flatMap(({ resources }) =>
    ['cpu', 'memory'].map((name) => [resources?.requests?.[name], resources?.limits?.[name]]),
  );
  if (amounts.flat().every((amount) => amount === undefined)) return 'BestEffort';
  return amounts.every(([request, limit]) => limit && sameJson(request, limit)) ? 'Guaranteed' : 'Burstable';
}
