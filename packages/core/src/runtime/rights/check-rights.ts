import { inspect } from 'node:util';
import { addressOf } from '../../cluster/client/address.js';
import type { Transport, TransportRequest } from '../../cluster/client/transport.js';
import type { AppDescription, RuleDescription } from '../../description/description.js';
import { rightsOf, type Right } from './rights.js';

/** Kubernetes lets every account ask about itself. */
const OPEN_TO_ALL = /^selfsubject(access|rules)?reviews$/;

/**
 * Makes a wrapper for transports that reports each request which the generated roles would refuse, and sends it all the
 * same. It is for `dev` and the test kit, where the operator is an administrator. A request that lacks only rights which
 * have been reported is not reported again.
 */
export function checkingRights(
  description: AppDescription,
  report: (message: string) => void,
): (transport: Transport) => Transport {
  let granted: Right[] | undefined;
  const reported = new Set<string>();
  const check = (request: TransportRequest, status?: number): void => {
    const missing = rightsFor(request, status).filter((one) => !allows((granted ??= grantedTo(description)), one));
    const singly = missing.map((one) => describeMissing([one], description));
    if (singly.every((message) => reported.has(message))) return;
    for (const message of singly) reported.add(message);
    report(describeMissing(missing, description));
  };
  return (transport) => ({
    ...transport,
    async send(request) {
      let status: number | undefined;
      try {
        const response = await transport.send(request);
        status = response.status;
        return response;
      } finally {
        check(request, status);
      }
    },
    stream(request, onLine) {
      check(request);
      return transport.stream(request, onLine);
    },
  });
}

/** Any namespace may come to match a `namespaceSelector`, and is taken to have its Role then. */
function grantedTo(description: AppDescription): Right[] {
  const everywhere = description.namespaceSelector ? rightsOf({ ...description, namespaceSelector: undefined }) : [];
  return [...rightsOf(description), ...everywhere];
}

/** What the authorizer is asked about a request that gets this status. Discovery takes no right. */
function rightsFor(request: TransportRequest, status: number | undefined): Right[] {
  const address = addressOf(request);
  if (!address || OPEN_TO_ALL.test(address.plural)) return [];
  const { root, plural, subresource, namespace } = address;
  const query = new URLSearchParams(request.path.split('?')[1]);
  const isRead = request.method === 'GET';
  // A list or a watch of one name counts as a request for that object.
  const selected = isRead ? /(?:^|,)metadata\.name==?([^,]+)/.exec(query.get('fieldSelector') ?? '')?.[1] : undefined;
  const target = {
    group: root.startsWith('/apis/') ? root.split('/')[2]! : '',
    resource: subresource ? `${plural}/${subresource.split('/')[0]}` : plural,
    name: address.name ?? selected,
    namespace,
  };
  const ofCollection = address.name === undefined;
  const verb = {
    GET: query.has('watch') ? 'watch' : ofCollection ? 'list' : 'get',
    POST: 'create',
    PUT: 'update',
    PATCH: 'patch',
    DELETE: ofCollection ? 'deletecollection' : 'delete',
  }[request.method];
  // An apply that makes its object takes `create` too, and so does a WebSocket on newer servers.
  const alsoCreates = request.upgrade !== undefined || (status === 201 && verb !== 'create');
  return [verb, ...(alsoCreates ? ['create'] : [])].map((one) => ({ ...target, verb: one }));
}

function allows(granted: readonly Right[], needed: Right): boolean {
  const [, subresource] = needed.resource.split('/');
  return granted.some(
    ({ verb, group, resource, name = needed.name, namespace = needed.namespace }) =>
      [needed.verb, '*'].includes(verb) &&
      [needed.group, '*'].includes(group) &&
      [needed.resource, '*', `*/${subresource}`].includes(resource) &&
      name === needed.name &&
      namespace === needed.namespace,
  );
}

/** It names no object, so that one missing rule is one message. */
function describeMissing(missing: readonly Right[], description: AppDescription): string {
  const { group, resource, namespace, verb } = missing[0]!;
  const rule: RuleDescription = { apiGroups: [group], resources: [resource], verbs: missing.map((one) => one.verb) };
  const controllers = description.controllers.map((controller) => ({ ...controller, rbac: [rule] }));
  const wouldHelp = allows(grantedTo({ ...description, controllers }), missing[0]!);
  const where = wouldHelp ? '' : namespace ? ` in the namespace ${namespace}` : ' across the cluster';
  const fix = wouldHelp
    ? `add ${inspect(rule, { breakLength: Infinity })} to a controller's \`rbac\`.`
    : "bind a role of your own to the operator's account, since no controller's `rbac` is granted there.";
  return [
    `The generated roles would refuse a request of this operator: ${rule.verbs.join(' and ')} on`,
    `${resource}${group ? ` (${group})` : ''}${where}.`,
    ['list', 'watch'].includes(verb)
      ? "If it comes from `informers.events`, list the kind in a module's `watches`. Otherwise"
      : 'To allow it,',
    fix,
  ].join(' ');
}
