import type { AppDescription } from '../../../core/src/internal.js';
import { toDocuments } from '../generate/yaml.js';
import { either } from './blocks.js';
import { templated, valueAt, type StandIns } from './stand-ins.js';

/** The app under made-up names. */
export interface TemplateInput {
  readonly description: AppDescription;
  /** The same, confined to `WATCHED`. Absent when the app has namespaces or a selector of its own. */
  readonly confined?: AppDescription;
  readonly variables: Readonly<Record<string, string>>;
  readonly standIns: StandIns;
  /** Gives the app as it runs with the value `webhooks.selfManaged`. Absent when that cannot be set. */
  readonly withOwnCertificate?: (description: AppDescription) => AppDescription;
}

/** The manifests as `webhooks.selfManaged` has them. */
export function byCertificate(
  { withOwnCertificate, standIns }: TemplateInput,
  description: AppDescription,
  manifestsOf: (description: AppDescription) => readonly object[],
): string {
  const usual = documents(manifestsOf(description), standIns);
  if (!withOwnCertificate) return usual;
  const selfManaged = documents(manifestsOf(withOwnCertificate(description)), standIns);
  return either(valueAt('webhooks.selfManaged'), selfManaged, usual);
}

export function documents(manifests: readonly object[], standIns: StandIns): string {
  return toDocuments(manifests.map((manifest) => templated(manifest, standIns)));
}
