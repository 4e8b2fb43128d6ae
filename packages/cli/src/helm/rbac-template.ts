import { leaseRights, type AppDescription, type RuleDescription, type Right } from '../../../core/src/internal.js';
import { leaseOf } from '../generate/install.js';
import { keepRolesManifests, namespaceReaderManifests, policyManifests } from '../generate/keep-roles.js';
import {
  accountManifest,
  certificateRoleManifests,
  grantableRights,
  roleManifests,
  selectedBindingManifests,
  workRoleManifests,
} from '../generate/rbac.js';
import { block, either } from './blocks.js';
import { byScope, scopeChecks } from './scope-template.js';
import { unlessEmpty } from './splices.js';
import { RELEASE, rendered, valueAt, WATCHED, type StandIns } from './stand-ins.js';
import { byCertificate, documents, type TemplateInput } from './template-input.js';

export function rbacTemplate(input: TemplateInput): string {
  const { description, standIns } = input;
  const account = accountManifest(RELEASE);
  const annotations = unlessEmpty(valueAt('serviceAccount.annotations'));
  return [
    scopeChecks(input),
    documents([{ ...account, metadata: { ...account.metadata, annotations } }], standIns),
    leaseRoles(description, standIns),
    byCertificate(input, description, (app) => certificateRoleManifests(app, RELEASE)),
    byScope(input, { general: (app) => generalRoles(app, standIns), confined: (app) => confinedRoles(app, standIns) }),
  ].join('');
}

function leaseRoles(description: AppDescription, standIns: StandIns): string {
  const lease = leaseOf(description, RELEASE);
  const roles = (shards: number | undefined): string =>
    documents(roleManifests(leaseRights({ ...lease, shards }), RELEASE, 'lease'), standIns);
  // The rights are the same for any number of shards.
  return either('$.Values.shards', roles(1), roles(lease.shards));
}

function generalRoles(description: AppDescription, standIns: StandIns): string {
  const binding = description.namespaceSelector ? selectedBindingManifests(description, RELEASE, [WATCHED]) : [];
  return (
    documents(workRoleManifests(description, RELEASE), standIns) +
    block('range $watched := $.Values.bindNamespaces', documents(binding, standIns)) +
    keeping(keepRolesManifests(description, RELEASE), standIns)
  );
}

function confinedRoles(confined: AppDescription, standIns: StandIns): string {
  const rights = grantableRights(confined);
  const elsewhere = roleManifests(
    rights.filter(({ namespace }) => namespace !== WATCHED),
    RELEASE,
  );
  // A name of its own, since a watched namespace may be one of those that have a Role anyway.
  const inEach = roleManifests(
    rights.filter(({ namespace }) => namespace === WATCHED),
    RELEASE,
    'watched',
  );
  return (
    documents(elsewhere, standIns) +
    block('range $watched := $.Values.watchNamespaces', documents(inEach, standIns)) +
    keeping([...namespaceReaderTemplates(rights), ...policyManifests(confined, RELEASE)], standIns)
  );
}

function keeping(manifests: readonly object[], standIns: StandIns): string {
  return block('if $.Values.keepRoles', documents(manifests, standIns));
}

function namespaceReaderTemplates(rights: readonly Right[]): object[] {
  const [role, binding] = namespaceReaderManifests(
    [WATCHED, ...rights.flatMap(({ namespace }) => namespace ?? [])],
    RELEASE,
  );
  const rules = (role!.rules as RuleDescription[]).map((rule) =>
    rule.resourceNames?.includes(WATCHED) ? { ...rule, resourceNames: rendered('$.Values.watchNamespaces') } : rule,
  );
  return [{ ...role, rules }, binding!];
}
