import {
  CLOCK,
  ControllerConfiguration,
  healthOf,
  Inject,
  Pods,
  type Context,
  type Frozen,
  type ReconcileResult,
  type Reconciler,
  type StatusOf,
} from 'kubewright';
import { Pod } from 'kubewright/kinds';
import { Claims } from './claims.dependent.js';
import { Database, serviceNameOf } from './database.js';
import { Budget, Members } from './members.dependents.js';
import { Password } from './password.dependent.js';
import { Replication } from './replication.js';
import { primaryOf, PrimaryService, Roles } from './routing.dependents.js';

type Member = Frozen<Pod>;
type Result = ReconcileResult<Database>;
/** What every phase after 'Creating' reports. */
type Status = StatusOf<Database> & { primary: string };

@ControllerConfiguration({
  name: 'valkey',
  resource: Database,
  dependents: [Password, Roles, PrimaryService, Claims, Members, Budget],
  retry: { maxDelay: '15s' },
  rbac: [
    { apiGroups: [''], resources: ['pods/exec'], verbs: ['get', 'create'] },
    { apiGroups: [''], resources: ['pods/eviction'], verbs: ['create'] },
  ],
})
export class DatabaseController implements Reconciler<Database> {
  constructor(
    @Inject(Replication) private readonly replication: Replication,
    @Inject(Pods) private readonly pods: Pods,
    @Inject(CLOCK) private readonly clock: { date(): Date },
  ) {}

  async reconcile(database: Database, ctx: Context<Database>): Promise<Result> {
    const members = ctx.dependents(Pod, 'members');
    // Nothing restarts a Pod that its node has given up. `Members` makes a new one once it is gone.
    for (const member of members.filter(({ status }) => status?.phase === 'Failed')) await this.evict(member, ctx);

    const name = primaryOf(ctx);
    const primary = members.find((member) => member.metadata.name === name && isReady(member));
    const readyMembers = members.filter(isReady).length;
    if (!primary && !database.status?.primary) return { status: { phase: 'Creating', readyMembers } };

    const status = { primary: name, readyMembers, formerPrimaries: database.status?.formerPrimaries };
    if (!primary) return this.watchPrimary(database, status, ctx);
    if (status.formerPrimaries && !(await this.finishFailover(database, primary, ctx))) {
      return notReady({ ...status, phase: 'FailingOver' }, 'The former primary cannot be stopped yet.', '5s');
    }
    // A Secret that somebody puts back has none of the operator's labels, so no watch would tell of it.
    const requeueAfter = ctx.outcomeOf(Password).state === 'held' ? '10s' : undefined;
    return { status: { phase: 'Running', primary: name, readyMembers }, requeueAfter };
  }

  /** Gives the primary time to come back, as it does after an upgrade, and then chooses another. */
  private async watchPrimary(database: Database, known: Status, ctx: Context<Database>): Promise<Result> {
    const now = this.clock.date();
    const primaryDownSince = database.status?.primaryDownSince ?? now.toISOString();
    const status = { ...known, phase: 'PrimaryDown', primaryDownSince } as const;
    const left = Date.parse(primaryDownSince) + database.spec.failoverSeconds * 1000 - now.getTime();
    if (left > 0) return notReady(status, `The primary ${status.primary} is not ready.`, left);

    // The cache may lag, and a failover cannot be taken back.
    const former = await ctx.client.get(Pod, status.primary);
    if (former && isReady(former)) return notReady(status, `The primary ${status.primary} is coming back.`, '1s');
    const successor = await this.mostAdvanced(ctx.dependents(Pod, 'members').filter(isReady));
    if (!successor) return notReady(status, 'No member is ready to take over.');

    // Once this is stored, every later run goes on with the same choice, whatever happens to this one.
    const formerPrimaries = [...(status.formerPrimaries ?? []), ...(former ? [former.metadata.uid] : [])];
    const chosen = { ...known, phase: 'FailingOver', primary: successor, formerPrimaries } as const;
    await ctx.setStatus(chosen);
    ctx.events.warning('FailingOver', `${status.primary} is down, so ${successor} takes over.`);
    // The next run points the dependents at the successor, and then finishes.
    return notReady(chosen, `${successor} is taking over.`, 0);
  }

  /** It fails unless every one of them answers, since a silent one may have the newest data. */
  private async mostAdvanced(members: readonly Member[]): Promise<string | undefined> {
    const offsets = await Promise.all(members.map((member) => this.replication.offsetOf(member)));
    return members[offsets.indexOf(Math.max(...offsets))]?.metadata.name;
  }

  /** The former primary goes first, so that two never take writes. False means that it has to be tried again. */
  private async finishFailover(database: Database, primary: Member, ctx: Context<Database>): Promise<boolean> {
    for (const member of ctx.dependents(Pod, 'members')) {
      if (
        member.metadata.uid === primary.metadata.uid ||
        !database.status?.formerPrimaries?.includes(member.metadata.uid)
      )
        continue;
      if (isReady(member)) await this.replication.follow(member, serviceNameOf(database.metadata.name));
      else if (!(await this.evict(member, ctx))) return false;
    }
    await this.replication.promote(primary);
    return true;
  }

  /** Unlike a deletion, this respects the budget if the member has become ready meanwhile. */
  private evict({ metadata: { name, namespace, uid } }: Member, { signal }: Context<Database>): Promise<boolean> {
    return this.pods.evict(name, { namespace, uid, signal });
  }
}

function isReady(member: Member): boolean {
  return healthOf(member).state === 'ready';
}

function notReady(status: Status & { phase: string }, message: string, requeueAfter?: Result['requeueAfter']): Result {
  return { status, conditions: [{ type: 'Ready', status: false, reason: status.phase, message }], requeueAfter };
}
