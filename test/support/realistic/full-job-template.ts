import type { CronJob, Pod } from 'kubewright/kinds';

type PodSpec = NonNullable<Pod['spec']>;

const secretRef = { name: 'credentials' };
const labelSelector = { matchExpressions: [{ key: 'app', operator: 'In', values: ['db'] }] };
const nodes = { matchExpressions: [{ key: 'zone', operator: 'Exists' }] };
const pods = { labelSelector, topologyKey: 'zone' };
const downwardAPI = { items: [{ path: 'name', fieldRef: { fieldPath: 'metadata.name' } }] };
const claimed = { kind: 'PersistentVolumeClaim', name: 'origin' };

const sources: Omit<NonNullable<PodSpec['volumes']>[number], 'name'>[] = [
  { persistentVolumeClaim: { claimName: 'data' } },
  { awsElasticBlockStore: { volumeID: 'vol-1' } },
  { azureDisk: { diskName: 'a', diskURI: 'https://example.com/a.vhd' } },
  { azureFile: { secretName: 'a', shareName: 'a' } },
  { cephfs: { monitors: ['ceph:6789'], secretRef } },
  { cinder: { volumeID: 'a' } },
  { configMap: { name: 'a', items: [{ key: 'a', path: 'a', mode: 0o400 }] } },
  { csi: { driver: 'csi.example.com', volumeAttributes: { size: '1' } } },
  { downwardAPI },
  { emptyDir: { medium: 'Memory', sizeLimit: '1e3' } },
  {
    ephemeral: {
      volumeClaimTemplate: {
        metadata: { labels: { app: 'db' } },
        spec: {
          accessModes: ['ReadWriteOncePod'],
          resources: { requests: { storage: '1Gi' } },
          dataSource: claimed,
          dataSourceRef: claimed,
        },
      },
    },
  },
  { fc: { wwids: ['a'] } },
  { flexVolume: { driver: 'example/flex' } },
  { flocker: { datasetName: 'a' } },
  { gcePersistentDisk: { pdName: 'a' } },
  { gitRepo: { repository: 'a' } },
  { glusterfs: { endpoints: 'a', path: 'a' } },
  { hostPath: { path: '/tmp' } },
  { iscsi: { targetPortal: 'portal:3260', iqn: 'iqn.2001-04.com.example:a', lun: 0 } },
  { nfs: { server: 'nfs', path: '/' } },
  { photonPersistentDisk: { pdID: 'a' } },
  { portworxVolume: { volumeID: 'a' } },
  {
    projected: {
      sources: [
        { configMap: secretRef },
        { secret: secretRef },
        { downwardAPI },
        { serviceAccountToken: { path: 't' } },
      ],
    },
  },
  { projected: {} },
  { quobyte: { registry: 'registry:7861', volume: 'a' } },
  { rbd: { monitors: ['ceph:6789'], image: 'a' } },
  { scaleIO: { gateway: 'a', system: 'a', volumeName: 'a', secretRef } },
  { secret: { secretName: 'a' } },
  { storageos: { volumeName: 'a' } },
  { vsphereVolume: { volumePath: 'a' } },
];

const container: PodSpec['containers'][number] = {
  name: 'main',
  image: 'backup:1',
  env: [
    { name: 'A', valueFrom: { configMapKeyRef: { name: 'a', key: 'a' } } },
    { name: 'B', valueFrom: { secretKeyRef: { name: 'a', key: 'a' } } },
    { name: 'C', valueFrom: { resourceFieldRef: { resource: 'limits.cpu' } } },
  ],
  envFrom: [{ configMapRef: secretRef }, { secretRef }],
  ports: [{ name: 'http', containerPort: 80 }],
  lifecycle: { postStart: { exec: { command: ['true'] } }, preStop: { sleep: { seconds: 1 } } },
  livenessProbe: { httpGet: { port: 'http', httpHeaders: [{ name: 'Accept', value: '' }] } },
  readinessProbe: { tcpSocket: { port: 80 } },
  startupProbe: { grpc: { port: 80 } },
  resizePolicy: [{ resourceName: 'cpu', restartPolicy: 'NotRequired' }],
  resources: { limits: { cpu: '1' }, claims: [{ name: 'gpu' }] },
  securityContext: {
    appArmorProfile: { type: 'RuntimeDefault' },
    capabilities: { drop: ['ALL'] },
    seLinuxOptions: { level: 's0' },
    seccompProfile: { type: 'RuntimeDefault' },
    windowsOptions: { runAsUserName: 'user' },
  },
  volumeDevices: [{ name: 'v0', devicePath: '/dev/data' }],
  volumeMounts: [{ name: 'v1', mountPath: '/data' }],
};

/** A valid Job template with every kind of volume, probe, affinity and policy. */
export const fullJobTemplate: NonNullable<CronJob['spec']>['jobTemplate'] = {
  metadata: { annotations: { note: 'a' } },
  spec: {
    completionMode: 'Indexed',
    completions: 2,
    successPolicy: { rules: [{ succeededCount: 1 }] },
    podFailurePolicy: {
      rules: [
        { action: 'FailJob', onExitCodes: { operator: 'In', values: [1] } },
        { action: 'Ignore', onPodConditions: [{ type: 'DisruptionTarget', status: 'True' }] },
      ],
    },
    template: {
      spec: {
        restartPolicy: 'Never',
        containers: [container],
        volumes: sources.map((source, index) => ({ name: `v${index}`, ...source })),
        affinity: {
          nodeAffinity: {
            requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms: [nodes] },
            preferredDuringSchedulingIgnoredDuringExecution: [{ weight: 1, preference: nodes }],
          },
          podAffinity: { requiredDuringSchedulingIgnoredDuringExecution: [pods] },
          podAntiAffinity: { preferredDuringSchedulingIgnoredDuringExecution: [{ weight: 1, podAffinityTerm: pods }] },
        },
        dnsConfig: { options: [{ name: 'ndots', value: '1' }] },
        hostAliases: [{ ip: '10.0.0.1', hostnames: ['db'] }],
        imagePullSecrets: [secretRef],
        readinessGates: [{ conditionType: 'example.com/ready' }],
        resourceClaims: [{ name: 'gpu', resourceClaimName: 'gpu' }],
        schedulingGates: [{ name: 'example.com/wait' }],
        securityContext: { sysctls: [{ name: 'net.core.somaxconn', value: '1024' }] },
        tolerations: [{ operator: 'Exists' }],
        topologySpreadConstraints: [{ ...pods, maxSkew: 1, whenUnsatisfiable: 'ScheduleAnyway' }],
      },
    },
  },
};
