import type { AdmissionRequest, KubeObject } from '../../../core/src/index.js';
import { copyJson, type AdmissionOperation } from '../../../core/src/internal.js';
import { ADMIN } from '../../../simulator/src/index.js';
import { createTestLogger } from '../module/test-logger.js';

/** The options of `createAdmissionRequest`. */
export interface AdmissionRequestOptions<T> {
  /** Default 'UPDATE' when `previous` is given, else 'CREATE'. */
  operation?: AdmissionOperation;
  /** The stored object. */
  previous?: T;
  /** Default: `admin`, as in a test cluster. */
  user?: { username: string; groups: string[] };
  /** Default false. */
  dryRun?: boolean;
}

/** The second argument of `mutate` and `validate`, for a unit test. `warnings` holds what `warn` was given. */
export function createAdmissionRequest<T extends KubeObject>(
  options: AdmissionRequestOptions<T> = {},
): AdmissionRequest<T> & { readonly warnings: string[] } {
  const { previous, operation = previous ? 'UPDATE' : 'CREATE', user = ADMIN, dryRun = false } = options;
  if (!['CREATE', 'UPDATE', 'DELETE'].includes(operation)) {
    throw new Error(`createAdmissionRequest: '${operation}' is not an operation. Use 'CREATE', 'UPDATE' or 'DELETE'.`);
  }
  if (operation === 'CREATE' && previous) {
    throw new Error("createAdmissionRequest: a CREATE has no `previous`. Leave it out, or use 'UPDATE'.");
  }
  if (operation !== 'CREATE' && !previous) {
    throw new Error(
      `createAdmissionRequest: ${operation} needs \`previous\`. Make the stored object with createEntity.`,
    );
  }
  const warnings: string[] = [];
  return {
    ...({ operation, previous } as { operation: 'UPDATE'; previous: T }),
    user: copyJson(user),
    dryRun,
    signal: new AbortController().signal,
    logger: createTestLogger([]),
    warn: (message) => void warnings.push(message),
    warnings,
  };
}
