import { Dependent, type Context, type DependentResource, type Desired } from 'kubewright';
import { Pod, PodDisruptionBudget } from 'kubewright/kinds';
import {
  DATABASE_LABEL,
  MEMBER_LABEL,
  membersOf,
  PORT,
  rolesNameOf,
  serviceNameOf,
  type Database,
} from './database.js';
import { Password, passwordVariable } from './password.dependent.js';
import { primaryOf, Roles } from './routing.dependents.js';

// A primary that has lost all its replicas takes no writes, which limits what a failover can lose.
const START = `
[ "$MEMBER" = "$PRIMARY" ] || set -- --replicaof "$SERVICE" ${PORT}
exec valkey-server --dir /data --appendonly yes --min-replicas-to-write 1 \\
  --requirepass "$REDISCLI_AUTH" --masterauth "$REDISCLI_AUTH" "$@"
`;

// A replica is ready once it has copied the primary. It stays ready when the primary goes, so that it can take over.
const PROBE = "valkey-cli -e ping && ! valkey-cli info replication | grep -q '^master_link_down_since_seconds:-1'";

/** A Pod does not name the primary, so a failover changes none. */
@Dependent({
  name: 'members',
  resource: Pod,
  dependsOn: [Password, Roles],
  rollout: { maxUnavailable: 1 },
  onImmutableChange: 'recreate',
  continueOnError: true,
})
export class Members implements DependentResource<Pod, Database> {
  desired(database: Database, ctx: Context<Database>): Desired<Pod>[] {
    const { name } = database.metadata;
    return membersOf(database, primaryOf(ctx)).map((member) => ({
      metadata: { name: member, labels: { [DATABASE_LABEL]: name, [MEMBER_LABEL]: member } },
      spec: {
        automountServiceAccountToken: false,
        containers: [
          {
            name: 'valkey',
            image: database.spec.image,
            command: ['sh', '-c', START],
            env: [
              { name: 'MEMBER', value: member },
              // It is read again at each start of the container.
              { name: 'PRIMARY', valueFrom: { configMapKeyRef: { name: rolesNameOf(name), key: 'primary' } } },
              { name: 'SERVICE', value: serviceNameOf(name) },
              passwordVariable(name),
            ],
            readinessProbe: { exec: { command: ['sh', '-c', PROBE] }, periodSeconds: 5, timeoutSeconds: 3 },
            volumeMounts: [{ name: 'data', mountPath: '/data' }],
          },
        ],
        volumes: [{ name: 'data', persistentVolumeClaim: { claimName: member } }],
      },
    }));
  }
}

/** For Pods with no built-in controller, Kubernetes takes only a number as `minAvailable`. */
@Dependent({ name: 'budget', resource: PodDisruptionBudget, continueOnError: true })
export class Budget implements DependentResource<PodDisruptionBudget, Database> {
  desired({ metadata, spec }: Database): Desired<PodDisruptionBudget> {
    return {
      spec: {
        selector: { matchLabels: { [DATABASE_LABEL]: metadata.name } },
        minAvailable: spec.members - 1,
        unhealthyPodEvictionPolicy: 'AlwaysAllow',
      },
    };
  }
}
