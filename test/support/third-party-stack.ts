import { parseAllDocuments } from 'yaml';
import type { JsonObject } from '../../packages/core/src/base/json.js';

export type Manifest = JsonObject & { apiVersion: string; kind: string; metadata: { name: string } };

/**
 * An add-on as chart renderers and Go serialisers print one: with nulls, zeros, empty values and a status.
 * Its webhook matches a group that does not exist, so the server never calls it.
 */
export function thirdPartyStack(): Manifest[] {
  return parseAllDocuments(STACK).map((document) => document.toJS() as Manifest);
}

const STACK = `
apiVersion: v1
kind: Namespace
metadata: { name: addon, creationTimestamp: null, labels: null }
spec: {}
status: {}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: { name: scrapers.addon.example.com, creationTimestamp: null, annotations: {} }
spec:
  group: addon.example.com
  names: { kind: Scraper, plural: scrapers, shortNames: [], categories: null }
  scope: Namespaced
  preserveUnknownFields: false
  versions:
    - name: v1
      served: true
      storage: true
      deprecated: false
      additionalPrinterColumns: [{ name: Age, type: date, jsonPath: .metadata.creationTimestamp, priority: 0 }]
      subresources: { status: {} }
      schema:
        openAPIV3Schema:
          type: object
          description: null
          properties:
            status: { type: object, x-kubernetes-preserve-unknown-fields: true, default: { observedGeneration: -1 } }
            spec:
              type: object
              properties:
                mode: { type: string, nullable: true, enum: [fast, slow, null], default: null }
                paused: { type: boolean }
                memory: { anyOf: [{ type: integer }, { type: string }], x-kubernetes-int-or-string: true }
                selector: { type: object, x-kubernetes-map-type: atomic, x-kubernetes-preserve-unknown-fields: true }
                resources: { type: object, properties: { limits: { type: object, additionalProperties: { type: string } } } }
                storage: { type: object, properties: { metadata: { type: object }, size: { type: string, default: 1Gi } } }
                values: { x-kubernetes-preserve-unknown-fields: true }
                secrets: { type: array, items: { type: string }, x-kubernetes-list-type: set }
                remotes: { type: array, items: { type: string } }
                volumes:
                  type: array
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [name]
                  items: { type: object, required: [name], properties: { name: { type: string } } }
                ports:
                  type: array
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [port, protocol]
                  items:
                    type: object
                    required: [port]
                    properties: { port: { type: integer }, protocol: { type: string, default: TCP } }
                endpoints:
                  type: array
                  items:
                    type: object
                    properties: { path: { type: string }, auth: { type: object }, action: { type: string, default: replace } }
status: { acceptedNames: { kind: '', plural: '' }, conditions: [], storedVersions: null }
---
apiVersion: v1
kind: ServiceAccount
metadata: { name: addon, namespace: addon, annotations: null, labels: { version: null, app: addon } }
automountServiceAccountToken: true
imagePullSecrets: []
secrets: null
---
apiVersion: v1
kind: ConfigMap
metadata: { name: empty, namespace: '' }
data: null
---
apiVersion: v1
kind: Secret
metadata: { name: empty, namespace: addon }
type: Opaque
data: {}
stringData: null
---
apiVersion: v1
kind: Secret
metadata: { name: tls, namespace: addon }
type: kubernetes.io/tls
data: { tls.crt: '', tls.key: '' }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: { name: 'addon:all', namespace: addon }
aggregationRule: { clusterRoleSelectors: [{ matchLabels: { aggregate-to-addon: 'true' } }] }
rules: []
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: { name: 'addon:view', namespace: '', labels: { aggregate-to-addon: 'true' } }
rules:
  - { apiGroups: [''], resources: [pods], resourceNames: [], verbs: [get] }
  - { nonResourceURLs: [/metrics], apiGroups: null, verbs: [get] }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: { name: nothing, namespace: addon }
rules: null
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: { name: addon, namespace: addon }
roleRef: { apiGroup: '', kind: Role, name: nothing }
subjects:
  - { apiGroup: '', kind: ServiceAccount, name: addon }
  - { apiGroup: '', kind: Group, name: viewers, namespace: '' }
---
apiVersion: v1
kind: Service
metadata: { name: addon, namespace: addon, annotations: null }
spec:
  type: LoadBalancer
  clusterIP: ''
  externalIPs: []
  externalTrafficPolicy: Local
  ipFamilies: [IPv4]
  ipFamilyPolicy: SingleStack
  ports:
    - { name: dns, port: 53, protocol: UDP, targetPort: dns, nodePort: null }
    - { name: dns-tcp, port: 53, targetPort: 0, nodePort: 0 }
  selector: { app: addon }
status: { loadBalancer: {} }
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: addon, namespace: addon, creationTimestamp: null }
spec:
  minReadySeconds: 0
  strategy: { rollingUpdate: { maxUnavailable: 0 } }
  selector: { matchLabels: { app: addon }, matchExpressions: [] }
  template:
    metadata: { creationTimestamp: null, annotations: null, labels: { app: addon } }
    spec:
      serviceAccount: addon
      priorityClassName: ''
      hostNetwork: false
      affinity: {}
      nodeSelector: {}
      tolerations: []
      initContainers: null
      securityContext: { runAsNonRoot: true, seccompProfile: { type: RuntimeDefault } }
      containers:
        - name: addon
          image: addon:1
          args: [--v=2, '']
          resources: {}
          envFrom: []
          env:
            - { name: EMPTY, value: null }
            - { name: CPUS, valueFrom: { resourceFieldRef: { resource: limits.cpu, divisor: '0' } } }
            - { name: MODE, valueFrom: { configMapKeyRef: { name: empty, key: mode, optional: true } } }
          ports: [{ name: dns, containerPort: 53, protocol: UDP }, { containerPort: 53, hostPort: 0 }]
          livenessProbe: { httpGet: { port: 80 }, initialDelaySeconds: 0, timeoutSeconds: 0 }
          volumeMounts: [{ name: tmp, mountPath: /tmp, readOnly: false, subPath: '' }]
      volumes:
        - { name: tmp, emptyDir: {} }
        - { name: scratch, emptyDir: null }
        - { name: token, projected: { sources: [{ serviceAccountToken: { path: token } }] } }
status: {}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: { name: addon, namespace: addon }
spec:
  serviceName: addon
  updateStrategy: {}
  selector: { matchLabels: { app: store } }
  template:
    metadata: { labels: { app: store } }
    spec: { containers: [{ name: store, image: 'store:1', resources: { limits: null, requests: { cpu: 0.1 } } }] }
  volumeClaimTemplates:
    - apiVersion: v1
      kind: PersistentVolumeClaim
      metadata: { name: data, creationTimestamp: null, annotations: {} }
      spec: { accessModes: [ReadWriteOnce], storageClassName: null, resources: { requests: { storage: 1024Mi } } }
      status: {}
status: { replicas: 0, availableReplicas: 0 }
---
apiVersion: batch/v1
kind: Job
metadata: { name: setup, namespace: addon }
spec:
  template:
    metadata: { name: setup, creationTimestamp: null }
    spec: { restartPolicy: OnFailure, containers: [{ name: setup, image: 'setup:1' }] }
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: { name: addon, namespace: addon }
spec: { podSelector: {}, ingress: [{}, { from: [{ namespaceSelector: {} }], ports: [{ port: 53 }] }], egress: [] }
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: { name: addon, annotations: null }
webhooks:
  - name: check.addon.example.com
    admissionReviewVersions: [v1]
    sideEffects: None
    objectSelector: null
    clientConfig: { caBundle: null, service: { name: addon, namespace: addon } }
    rules: [{ apiGroups: [nothing.example.com], apiVersions: [v1], operations: [CREATE], resources: ['*/*'] }]
---
apiVersion: addon.example.com/v1
kind: Scraper
metadata: { name: main, namespace: addon, creationTimestamp: null, labels: {}, finalizers: [] }
spec:
  paused: false
  memory: 2048Mi
  selector: {}
  resources: { limits: {} }
  storage: { metadata: { creationTimestamp: null } }
  values: { list: [], map: {}, zero: 0, nested: [{ empty: '' }] }
  secrets: []
  volumes: []
  remotes: null
  ports: [{ port: 53 }, { port: 53, protocol: UDP }]
  endpoints: [{ path: /metrics, auth: null }]
status: {}
`;
