import { inspect } from 'node:util';
import { SetupError } from '../../../core/src/internal.js';

/** The minor versions of Kubernetes that Kubewright supports, oldest first. */
export const SUPPORTED_VERSIONS: readonly string[] = ['1.31', '1.32', '1.33', '1.34'];
export const DEFAULT_VERSION = '1.34';

const VARIABLE = 'KUBEWRIGHT_KUBERNETES_VERSION';

/** The minor version that the option or the environment asks for, if either does. */
export function chosenVersion(option: unknown, env: NodeJS.ProcessEnv): string | undefined {
  const given = option ?? (env[VARIABLE] || undefined);
  if (given === undefined) return undefined;
  const [, minor] = (typeof given === 'string' && /^v?(1\.[1-9]\d*)$/.exec(given)) || [];
  if (minor) return minor;
  throw new SetupError(
    `${option === undefined ? VARIABLE : '`version`'} is ${inspect(given)}. Name a minor version of Kubernetes, ` +
      `as text. The supported ones are ${SUPPORTED_VERSIONS.map((version) => `'${version}'`).join(', ')}.`,
  );
}
