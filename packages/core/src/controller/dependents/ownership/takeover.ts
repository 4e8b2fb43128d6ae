import type { KubeObject } from '../../../api/object.js';
import type { KubeDependentDescription } from '../../../description/description.js';
import type { Takeover } from '../decide/decide-write.js';
import type { Owner, PrimaryGuard } from '../ports.js';
import { dependentNameOf } from './marks.js';
import { declares } from './owned.js';
import { OwnershipConflict } from './ownership.js';

/** Throws unless the object may become this dependent's now. */
export async function confirmTakeover(
  ports: Owner & PrimaryGuard,
  dependent: KubeDependentDescription,
  takeover: Takeover,
  actual: KubeObject,
): Promise<void> {
  if (takeover.by === 'handover') {
    const holder = ports.siblings.find(({ identity }) => identity === takeover.from)!;
    // A `@Dependent` that a new version has moved to this controller takes its object along.
    const moved = dependentNameOf(actual) === dependent.name && !declares(holder, dependent.name, dependent.names);
    if (!moved && (await ports.stillClaims(takeover.from))) {
      const advice = 'Two controllers that claim one object cannot share a dependent.';
      const blocker = { kind: dependent.names, object: actual, isRemote: ports.remote !== undefined };
      throw new OwnershipConflict(blocker, ports.primary, `controller '${takeover.from}'`, advice);
    }
  }
  await ports.confirmPrimary();
}
