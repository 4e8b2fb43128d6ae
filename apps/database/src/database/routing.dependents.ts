import { Dependent, type Context, type DependentResource, type Desired } from 'kubewright';
import { ConfigMap, Service } from 'kubewright/kinds';
import { MEMBER_LABEL, PORT, rolesNameOf, serviceNameOf, type Database } from './database.js';

/**
 * Tells a starting member whether it is the primary. It is retained with the disks, so that a Database which is created
 * again, or restored without its status, starts from the member with the newest data.
 */
@Dependent({ name: 'roles', resource: ConfigMap, adopt: true })
export class Roles implements DependentResource<ConfigMap, Database> {
  async desired({ metadata, status }: Database, ctx: Context<Database>): Promise<Desired<ConfigMap>> {
    const name = rolesNameOf(metadata.name);
    const data = status?.primary
      ? { primary: status.primary, hasData: 'true' }
      : (await ctx.current(ConfigMap, name))?.data;
    return { metadata: { name }, data: { primary: `${metadata.name}-0`, ...data } };
  }

  shouldRetain(): boolean {
    return true;
  }
}

/** For the dependents that depend on `Roles`, and for `reconcile`. */
export function primaryOf(ctx: Context<Database>): string {
  const primary = ctx.dependent(ConfigMap, 'roles')?.data?.primary;
  if (!primary) throw new Error('The primary is not known until the ConfigMap of the roles has been written.');
  return primary;
}

/** Whether the disks have been used, by this Database or by an earlier one of its name. */
export function hasData(ctx: Context<Database>): boolean {
  return ctx.dependent(ConfigMap, 'roles')?.data?.hasData === 'true';
}

/** Clients and replicas both reach the primary through it. */
@Dependent({ name: 'service', resource: Service, dependsOn: [Roles] })
export class PrimaryService implements DependentResource<Service, Database> {
  desired({ metadata }: Database, ctx: Context<Database>): Desired<Service> {
    return {
      metadata: { name: serviceNameOf(metadata.name) },
      spec: { selector: { [MEMBER_LABEL]: primaryOf(ctx) }, ports: [{ port: PORT }] },
    };
  }
}
