import {
  ControllerConfiguration,
  Dependent,
  hold,
  type Context,
  type DependentResource,
  type Desired,
  type Hold,
  type ReconcileResult,
  type Reconciler,
} from 'kubewright';
import { Job } from 'kubewright/kinds';
import { Database, serviceNameOf } from '../database/database.js';
import { passwordVariable } from '../database/password.dependent.js';
import { Backup } from './backup.js';

// The file gets its name only when it is whole.
const DUMP = 'valkey-cli -h "$SERVICE" --rdb "/backups/$FILE.part" && mv "/backups/$FILE.part" "/backups/$FILE"';

const fileOf = ({ metadata }: Backup): string => `${metadata.name}.rdb`;

/** The template is ignored once the Job exists. Otherwise a release that changed it would run every old Backup again. */
@Dependent({ name: 'dump', resource: Job, runOnce: true, match: { ignorePaths: ['/spec/template'] } })
class Dump implements DependentResource<Job, Backup> {
  async desired(backup: Backup, ctx: Context<Backup>): Promise<Desired<Job> | Hold> {
    const { database, claimName, image } = backup.spec;
    const hasBegun = (backup.status?.phase ?? 'Pending') !== 'Pending';
    if (!hasBegun && (await ctx.get(Database, database))?.status?.phase !== 'Running') {
      return hold(`The Database ${database} is not running.`);
    }
    const env = [
      { name: 'SERVICE', value: serviceNameOf(database) },
      { name: 'FILE', value: fileOf(backup) },
      passwordVariable(database),
    ];
    const volumeMounts = [{ name: 'backups', mountPath: '/backups' }];
    return {
      spec: {
        backoffLimit: 2,
        ttlSecondsAfterFinished: 3600,
        template: {
          spec: {
            restartPolicy: 'Never',
            automountServiceAccountToken: false,
            containers: [{ name: 'dump', image, command: ['sh', '-c', DUMP], env, volumeMounts }],
            volumes: [{ name: 'backups', persistentVolumeClaim: { claimName } }],
          },
        },
      },
    };
  }
}

const PHASES = { absent: 'Pending', held: 'Pending', progressing: 'Running', failed: 'Failed' } as const;

@ControllerConfiguration({ name: 'valkey-backup', resource: Backup, dependents: [Dump], reads: [Database] })
export class BackupController implements Reconciler<Backup> {
  reconcile(backup: Backup, ctx: Context<Backup>): ReconcileResult<Backup> {
    const { state } = ctx.outcomeOf(Dump);
    return { status: state === 'ready' ? { phase: 'Completed', file: fileOf(backup) } : { phase: PHASES[state] } };
  }
}
