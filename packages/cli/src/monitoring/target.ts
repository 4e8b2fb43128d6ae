import type { Install } from '../generate/install.js';

/** An install, as Prometheus knows it. */
export interface Target extends Install {
  /** The label `job` of its series. Default: the metrics Service's name, which a ServiceMonitor gives. */
  readonly job?: string;
}

/** Writes the selector of one of the install's metrics, with any further matchers. */
export type Series = (metric: string, ...matchers: string[]) => string;

export function metricsServiceNameOf({ name }: Install): string {
  return `${name}-metrics`;
}

export function seriesOf(target: Target): Series {
  const { namespace, job = metricsServiceNameOf(target) } = target;
  const own = [`namespace=${JSON.stringify(namespace)}`, `job=${JSON.stringify(job)}`];
  return (metric, ...matchers) => `${metric}{${[...own, ...matchers].join(',')}}`;
}
