import {
  groupKindOf,
  serveOffline,
  type KindNames,
  type ServedKind,
  type Api,
  type AppDescription,
  type CertificatePlace,
} from '../../../core/src/internal.js';
import type { Install } from '../generate/install.js';
import type { CommandLines } from './command-lines.js';

/** What every check is given: an app, and the cluster in which it is checked. */
export interface CheckContext extends CommandLines {
  readonly description: AppDescription;
  readonly api: Api;
  /** What discovery lists of the app's kinds, by `groupKindOf`. */
  readonly served: ReadonlyMap<string, ServedKind>;
  /** Known when `--as` names its ServiceAccount. */
  readonly install?: Install;
  /** Known when the install keeps its own certificate. */
  readonly certificate?: CertificatePlace;
  /** Where a probe is made, when any namespace would do. */
  readonly namespace: string;
}

/** The kind as the operator would address it. */
export function serveFor({ served }: CheckContext, names: KindNames): ServedKind {
  const discovered = names.plural === undefined && served.get(groupKindOf(names));
  return discovered ? { ...discovered, version: names.version } : serveOffline(names);
}
