import { randomBytes } from 'node:crypto';
import { Dependent, hold, type Context, type DependentResource, type Desired, type Hold } from 'kubewright';
import { Secret } from 'kubewright/kinds';
import type { EnvVar } from 'kubewright/schemas';
import { passwordNameOf, type Database } from './database.js';

/** The Secret is the password's only home. `adopt` is for one that was retained, restored, or made by hand. */
@Dependent({ name: 'password', resource: Secret, adopt: true, continueOnError: true })
export class Password implements DependentResource<Secret, Database> {
  async desired(database: Database, ctx: Context<Database>): Promise<Desired<Secret> | Hold> {
    const name = passwordNameOf(database.metadata.name);
    const stored = (await ctx.current(Secret, name))?.data?.password;
    if (stored) return { metadata: { name }, data: { password: stored } };
    // A member that restarted with a new password could no longer follow the others.
    if (database.status?.primary) return hold(`The Secret ${name} has lost the password in use. Put it back.`);
    return { metadata: { name }, stringData: { password: randomBytes(24).toString('base64url') } };
  }

  shouldRetain(): boolean {
    return true;
  }
}

/** valkey-cli logs in with this variable. */
export function passwordVariable(database: string): EnvVar {
  return { name: 'REDISCLI_AUTH', valueFrom: { secretKeyRef: { name: passwordNameOf(database), key: 'password' } } };
}
