import {
  Dependent,
  healthOf,
  hold,
  type Context,
  type DependentResource,
  type Desired,
  type Hold,
  type ObjectHealth,
} from 'kubewright';
import { PersistentVolumeClaim } from 'kubewright/kinds';
import { DATABASE_LABEL, membersOf, type Database } from './database.js';
import { hasData, primaryOf, Roles } from './routing.dependents.js';

/** No Pod depends on it: Kubernetes starts a Pod when its claim is there, and may bind a claim only once it has a Pod. */
@Dependent({ name: 'claims', resource: PersistentVolumeClaim, dependsOn: [Roles], adopt: true, continueOnError: true })
export class Claims implements DependentResource<PersistentVolumeClaim, Database> {
  async desired(database: Database, ctx: Context<Database>): Promise<Desired<PersistentVolumeClaim>[] | Hold> {
    const { metadata, spec } = database;
    const primary = primaryOf(ctx);
    // The replicas would copy an empty primary. Without a disk it stays down, and a replica takes over.
    if (hasData(ctx) && !(await ctx.current(PersistentVolumeClaim, primary))) {
      return hold(`The claim of the primary ${primary} is gone. It gets a new one once another member is the primary.`);
    }
    return membersOf(database, primary).map((name) => ({
      metadata: { name, labels: { [DATABASE_LABEL]: metadata.name } },
      spec: {
        accessModes: ['ReadWriteOnce'],
        storageClassName: spec.storageClassName,
        resources: { requests: { storage: `${spec.storageGi}Gi` } },
      },
    }));
  }

  isReady(claim: PersistentVolumeClaim): ObjectHealth {
    return healthOf(claim);
  }

  shouldRetain(): boolean {
    return true;
  }
}
