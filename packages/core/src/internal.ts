// All that the other packages may import of core, beside its public entries. It is not published as an entry point.

export type { AdmissionOperation } from './api/admission.js';
export type { Awaitable, Class } from './api/class.js';
export type { ConversionOptions } from './api/conversion.js';
export type { AnyResourceType, Env } from './api/resource.js';
export type { Binding } from './app/di/bindings.js';
export { CIRCULAR_IMPORT, Faults, shown } from './app/faults.js';
export { recordedOptions } from './app/metadata.js';
export { scanModules } from './app/di/module-scan.js';
export { assemble, type Assembly } from './app/operator.js';
export { OPERATOR_STAND_IN, type OperatorRequest, type OperatorStandIn } from './app/operator-stand-in.js';
export { checkOptions, flag, listOf, rule } from './app/options/option-check.js';
export { planApp, type AppPlan, type Wiring } from './app/plan.js';
export { BUILT_IN_TOKENS, isToken, tokenName } from './app/tokens.js';
export { delay, systemClock, type Clock, type Timer, type TimerPurpose } from './base/clock.js';
export { toMilliseconds } from './base/duration.js';
export { SetupError, hasCode, messageOf } from './base/errors.js';
export { showPath } from './base/field-path.js';
export type { Injector } from './base/injector.js';
export {
  changedPaths,
  copyJson,
  deepFreeze,
  field,
  fromPointer,
  isJsonObject,
  sameJson,
  toPointer,
  type JsonObject,
} from './base/json.js';
export {
  NAMESPACE_KIND,
  SECRET_KIND,
  apiVersionOf,
  groupKindOf,
  groupOf,
  kindNamesOf,
  versionOf,
  type KindNames,
  type ServedKind,
} from './base/kinds.js';
export { labelSelectorText } from './base/label-selector-text.js';
export { withEmptyCuts } from './base/limits.js';
export {
  isDns1035Label,
  isDnsLabel,
  isDnsSubdomain,
  isLabelValue,
  isPathSegment,
  isQualifiedName,
} from './base/naming.js';
export { isTerminating, keyOf, nameOf, refOf } from './base/objects.js';
export { pastingFault } from './base/pasted-yaml.js';
export { placeholdersIn } from './base/placeholders.js';
export { compileSelector, type Selector } from './base/selector.js';
export { truncate, unicodeEscape } from './base/text.js';
export { assertFindable, isIndex, keysIn } from './description/indexes.js';
export { Cache } from './cluster/cache/cache.js';
export { Informer } from './cluster/cache/informer.js';
export { abortable, destroyOnAbort } from './cluster/client/abortable.js';
export { addressOf, type Address } from './cluster/client/address.js';
export type { Api, RawRequest, WriteRequest } from './cluster/client/api.js';
export { checkConnection } from './cluster/client/check-connection.js';
export { loadAccess, type AccessOptions } from './cluster/client/config/load-access.js';
export type { Credential } from './cluster/client/credentials/credential.js';
export { execCredentials, type CredentialOptions, type ExecCredentials } from './cluster/client/credentials/exec.js';
export type { RouteTo } from './app/cluster-routes.js';
export { createHttpTransport } from './cluster/client/http-transport.js';
export { ConnectionError } from './cluster/client/http/failure.js';
export { createKubeClient } from './cluster/client/kube-client.js';
export { loadKubeConfig } from './cluster/client/load-kube-config.js';
export { collectionPath, groupVersionPath, objectPath, withQuery } from './cluster/client/paths.js';
export { createApi } from './cluster/client/rest-api.js';
export type { MessageSocket, Transport, TransportRequest, TransportResponse } from './cluster/client/transport.js';
export { EXEC_CHANNEL, FORWARD_CHANNEL, messagesOf } from './cluster/pods/channels.js';
export type { External } from './controller/dependents/external/external.js';
export {
  CONTROLLER_LABEL,
  HOME_CLUSTER,
  DESIRED_HASH,
  MARK_ANNOTATIONS,
  annotationOf,
  dependentNameOf,
} from './controller/dependents/ownership/marks.js';
export { declares } from './controller/dependents/ownership/owned.js';
export { KINDS_WITH_DATA, reasonToKeepUndeclared } from './controller/dependents/removal/retention.js';
export type { DependentObserver, PostponedWrite, Write } from './controller/dependents/observer.js';
export { byKey, onlyDependent, type ContextReads } from './controller/context/context-reads.js';
export { finalizersOn, mayAttachFinalizer } from './controller/finalizers/finalizers.js';
export { createContext, type FinalizerPort } from './controller/context/context.js';
export { DRY_RUN_PASSES, dryRun } from './controller/dry-run.js';
export type { EngineListener, PassListener, RunEnd, RunStart } from './controller/listener.js';
export type { AroundPass } from './controller/services.js';
export type { State } from './controller/state/object-state.js';
export { entityOf } from './controller/invoke/entity.js';
export { formerConditions, formerKeys, statusOwnersOf } from './controller/status/former-status.js';
export { checkShare } from './controller/invoke/result.js';
export { conditionsOf } from './controller/status/status.js';
export type { WatchedKind } from './controller/watched-kind.js';
export type {
  AdmissionDescription,
  AppDescription,
  ControllerDescription,
  HandlerDescription,
  KindUse,
  RuleDescription,
  TypeResolver,
} from './description/description.js';
export { createTypeResolver } from './description/type-resolver.js';
export { unguardedClaims } from './description/unguarded-claims.js';
export { storedKinds } from './cluster/client/versions.js';
export { anyKindDependentsOf, kubeDependentsOf, remoteDependentsOf, usesOf } from './description/uses.js';
export { CONVERSION_PATH, admissionPath, type WebhookAddress } from './description/webhook-address.js';
export { isLeaf, mergeFieldSets, type Entry, type FieldSet } from './match/field-set.js';
export { ignoredBelow, isIgnored, type Ignored } from './match/ignore-paths.js';
export { appliedFields, isSecret, ownedPart, withSecretData } from './match/index.js';
export { identityOf } from './match/list-items.js';
export { amountOf, canonicalQuantity } from './match/quantity.js';
export { holdsSecretValue } from './match/secret.js';
export { LEASE } from './runtime/election/lease.js';
export { isAllowed } from './runtime/rights/access-review.js';
export { checkingRights } from './runtime/rights/check-rights.js';
export { isGuessed, serveOffline } from './runtime/rights/offline-kinds.js';
export { impliedPodRules } from './runtime/rights/pod-rights.js';
export { RBAC_GROUP, leaseRights, rightsOf, type LeasePlace, type Right } from './runtime/rights/rights.js';
export { whileSelecting } from './runtime/rights/selected.js';
export { bundleHoldersOf, isInjectedByCertManager } from './runtime/webhooks/self-managed/ca-bundles.js';
export { decideSecret, type CertificatePlace } from './runtime/webhooks/self-managed/certificate-secret.js';
export { decideCrdChange } from './schema/crd-change.js';
export { crdRisks, describeRisk } from './schema/crd-risks.js';
export type { CrdRisk } from './schema/schema-risks.js';
export { CRD_KIND, buildCrd, conversionStanza, derivePlural, storageVersionOf, type Crd } from './schema/crd.js';
export { crdsOf } from './schema/crds-of-app.js';
export { schemaOf } from './schema/define-resource.js';
export { FREE_FORM } from './schema/field-facts-model.js';
export { builtInFacts, factsOfField, isAtomic, isZero, schemaFacts, type FieldFacts } from './schema/field-facts.js';
export { buildKindSchema } from './schema/kind-schema.js';
export { toRe2 } from './schema/from-zod/re2.js';
export {
  INT_OR_STRING,
  PRESERVE,
  RULES,
  VALIDATION,
  asStored,
  propertyOf,
  type Structural,
} from './schema/structural.js';
export type { ControllerState, Explanation, RunRecord, WriteRecord } from './telemetry/explain/explanation.js';
export { createLogger, levelFrom, lineText } from './telemetry/logger.js';
export { logWarnings } from './telemetry/server-warnings.js';
export { failure, type Answer } from './webhooks/answer.js';
export {
  CONFIGURATION_KINDS,
  admissionConfigurations,
  phasesOf,
  type Phase,
  type Webhook,
  type WebhookConfiguration,
} from './webhooks/configurations.js';
export { reviewConversionText } from './webhooks/conversion-text.js';
export {
  convertObject,
  convertersOf,
  loadConverters,
  reviewConversion,
  type Converters,
} from './webhooks/conversion.js';
export { CHANGES_MORE_THAN_FINALIZERS, changesOnlyFinalizers } from './webhooks/finalizer-update.js';
export { requirementsOf, type LabelRequirement } from './webhooks/label-selector.js';
export { PROBE_NAMESPACE, PROBE_PATH, probeRequest, withProbe } from './webhooks/probe.js';
export { Reviews, type Limits } from './webhooks/reviews.js';
export { selfSigned } from './webhooks/self-signed.js';
export { WebhookServer } from './webhooks/server.js';
export { isShardCount, MOST_SHARDS, SHARDS_RULE } from './app/options/operating-options.js';
export { ELECTION_LABEL, electionLabelOf, shardCountIn, shardLeaseName } from './runtime/shards/shard-names.js';
