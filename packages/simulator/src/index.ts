// The in-memory API server, for the test kit and for `kubewright plan`. It is not published as an entry point.

export { callOf, isSet, routeOf, type Call, type Reply } from './api/call.js';
export { Router } from './api/router.js';
export { Watches } from './api/watches.js';
export { CelRules } from './cel/cel-rules.js';
export { Connection } from './connection.js';
export { decodeCustom } from './decode/custom.js';
export { decodeObject } from './decode/decode.js';
export { isHeldBy, timestamp, valueAt, type ApiObject } from './object.js';
export { Refusal } from './refusal.js';
export { NAMESPACES } from './resources/built-in.js';
export { resourcesOf } from './resources/custom.js';
export { Registry } from './resources/registry.js';
export type { Convert, Resource } from './resources/resource.js';
export { asStorable, inVersion } from './resources/versions.js';
export { InMemoryServer, type InMemoryOptions } from './server.js';
export { createState } from './state.js';
export { heldBy } from './storage/addresses.js';
export { Identities } from './storage/identities.js';
export { Store, type Change } from './storage/store.js';
export { ADMIN } from './webhooks/review.js';

// Workloads and the simulated node, which serve a real control plane too.
export { addressOfPod, kubeletWrites } from './controllers/node/kubelet.js';
export { NODE, NODE_NAME, STORAGE_CLASS, isOnNode } from './controllers/node/node.js';
export { isProvisioned, provisionerWrites } from './controllers/node/provisioner.js';
export { isClaimInUse } from './controllers/volume-protection.js';
export type { Action, Write as WorkloadWrite } from './controllers/workloads/actions.js';
export { needsScale, ownersOf } from './controllers/workloads/budgets.js';
export { controllerActions } from './controllers/workloads/controllers.js';
export { REVISION } from './controllers/workloads/deployment-status.js';
export { controllerOf } from './controllers/workloads/owners.js';
export { requestOf } from './controllers/workloads/requests.js';
export { ordinalOf } from './controllers/workloads/stateful-sets.js';
export { NODE_KINDS, VIEWED_KINDS, type Lists, type View } from './controllers/workloads/view.js';
