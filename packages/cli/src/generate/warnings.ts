import {
  groupKindOf,
  kubeDependentsOf,
  usesOf,
  schemaOf,
  isGuessed,
  serveOffline,
  impliedPodRules,
  RBAC_GROUP,
  type AppDescription,
  type ControllerDescription,
  type KindUse,
} from '../../../core/src/internal.js';

const ALL_POD_RIGHTS =
  'The app injects Pods, so its roles allow logs, exec, eviction and port-forward on every Pod where it works. ' +
  "To grant less, list what it uses in a controller's `rbac`, such as `get` on 'pods/log'.";

/** What a CRD cannot say of its schema. */
export function crdWarnings(description: AppDescription): string[] {
  return usesOf(description).flatMap(({ names, type }) =>
    (schemaOf(type)?.warnings ?? []).map((warning) => `${groupKindOf(names)}: ${warning}`),
  );
}

/** Where the declarations are not enough to be sure of the roles. */
export function rbacWarnings(description: AppDescription): string[] {
  return [
    ...guessWarnings(usesOf({ ...description, webhooks: undefined }), 'roles'),
    ...description.controllers.flatMap(escalationWarnings),
    ...(impliedPodRules(description).length > 0 ? [ALL_POD_RIGHTS] : []),
    ...undeclaredWatches(description).map(({ problem, fix }) => `${problem} ${fix}`),
  ];
}

/** Only a run shows which kinds the app passes to `Informers`. */
export function undeclaredWatches({ injectsInformers, watches }: AppDescription): { problem: string; fix: string }[] {
  if (!injectsInformers || watches) return [];
  const problem = 'The app injects Informers and declares no watch, so its roles may lack the kinds that it watches.';
  return [{ problem, fix: "List each kind that it passes to `events` in a module's `watches`." }];
}

/** For a whole install. A webhook on a wrong plural is never called, and nothing says so. */
export function installWarnings(description: AppDescription): string[] {
  const admissions = description.webhooks?.admissions ?? [];
  return [...crdWarnings(description), ...rbacWarnings(description), ...guessWarnings(admissions, 'webhooks')];
}

function guessWarnings(uses: readonly KindUse[], users: 'roles' | 'webhooks'): string[] {
  return uses
    .filter(({ names }) => isGuessed(names))
    .map(({ names }) => serveOffline(names))
    .map(
      (kind) =>
        `${groupKindOf(kind)} states no plural, so the ${users} take it for '${kind.plural}', with the scope ${kind.scope}. ` +
        'Give its type a `plural` and a `scope`.',
    );
}

// Either verb lets its holder gain any right, and only `desired` knows the role, so neither is ever implied.
function escalationWarnings(controller: ControllerDescription): string[] {
  return kubeDependentsOf(controller)
    .filter(({ names }) => names.group === RBAC_GROUP)
    .map(({ names: { kind } }) => ({ kind, verb: kind.endsWith('Binding') ? 'bind' : 'escalate' }))
    .filter(({ verb }) => !controller.rbac.some(({ verbs }) => verbs.includes(verb)))
    .map(
      ({ kind, verb }) =>
        `${controller.target.name} writes a ${kind}, which Kubernetes allows only if the operator holds every right in it. ` +
        `List those rights in its \`rbac\`, or '${verb}' on the role.`,
    );
}
