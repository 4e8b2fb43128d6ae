import { CronExpressionParser } from 'cron-parser';
import {
  ApiError,
  CLOCK,
  ControllerConfiguration,
  Inject,
  ownerOf,
  ownerReferenceTo,
  TerminalError,
  type Context,
  type Frozen,
  type ReconcileResult,
  type Reconciler,
} from 'kubewright';
import { Backup, ScheduledBackup } from './backup.js';

/** Each Backup records a moment, so it is created once and is no dependent: one that is deleted must not come back. */
@ControllerConfiguration({
  name: 'valkey-schedule',
  resource: ScheduledBackup,
  reads: [Backup],
  rbac: [{ apiGroups: ['database.example.com'], resources: ['backups'], verbs: ['create', 'delete'] }],
})
export class ScheduledBackupController implements Reconciler<ScheduledBackup> {
  constructor(@Inject(CLOCK) private readonly clock: { date(): Date }) {}

  async reconcile(schedule: ScheduledBackup, ctx: Context<ScheduledBackup>): Promise<ReconcileResult<ScheduledBackup>> {
    const now = this.clock.date();
    const { latest, next } = timesAround(now, schedule);
    // A list is sorted by name, and so these by time.
    const backups = (await ctx.list(Backup)).filter((backup) => ownerOf(backup)?.uid === schedule.metadata.uid);
    const unfinished = backups.find(({ status }) => status?.phase !== 'Completed' && status?.phase !== 'Failed');
    let lastScheduleTime = schedule.status?.lastScheduleTime;
    let problem = backups.at(-1)?.status?.phase === 'Failed' ? 'The latest Backup has failed.' : undefined;

    // Of the times that were missed, only the latest is made up for.
    if (latest > new Date(lastScheduleTime ?? schedule.metadata.creationTimestamp!)) {
      // The name comes from the time, so a run that is repeated finds its Backup there.
      const name = `${schedule.metadata.name}-${latest.getTime() / 1000}`;
      if (unfinished && unfinished.metadata.name !== name) {
        problem = `A Backup is due, but ${unfinished.metadata.name} has not finished.`;
      } else {
        await createBackup(name, schedule, ctx);
        lastScheduleTime = latest.toISOString();
      }
    }
    await deleteOldBackups(backups, schedule.spec.keep, ctx);
    return {
      status: { lastScheduleTime, nextScheduleTime: next.toISOString() },
      conditions: problem ? [{ type: 'Ready', status: false, reason: 'NotBackedUp', message: problem }] : [],
      requeueAfter: Math.max(0, next.getTime() - this.clock.date().getTime()),
    };
  }
}

function timesAround(now: Date, { metadata, spec }: ScheduledBackup): { latest: Date; next: Date } {
  const from = (currentDate: Date) =>
    CronExpressionParser.parse(spec.schedule, { currentDate, tz: spec.timeZone, hashSeed: metadata.name });
  try {
    const next = from(now).next().toDate();
    return { latest: from(next).prev().toDate(), next };
  } catch (cause) {
    const message = `'${spec.schedule}' in ${spec.timeZone} is no schedule: ${(cause as Error).message}`;
    throw new TerminalError(message, { reason: 'InvalidSchedule', cause });
  }
}

async function createBackup(name: string, schedule: ScheduledBackup, ctx: Context<ScheduledBackup>): Promise<void> {
  try {
    const metadata = { name, ownerReferences: [ownerReferenceTo(schedule)] };
    await ctx.client.create(Backup, { metadata, spec: schedule.spec.backup });
  } catch (error) {
    if (!(error instanceof ApiError && error.reason === 'AlreadyExists')) throw error;
  }
}

async function deleteOldBackups(
  oldestFirst: Frozen<Backup>[],
  keep: number,
  ctx: Context<ScheduledBackup>,
): Promise<void> {
  for (const phase of ['Completed', 'Failed']) {
    for (const { metadata } of oldestFirst.filter(({ status }) => status?.phase === phase).slice(0, -keep)) {
      await ctx.client.delete(Backup, metadata.name, { uid: metadata.uid });
    }
  }
}
