import type { Duplex } from 'node:stream';
import { inspect } from 'node:util';
import {
  Pods,
  type EvictOptions,
  type ExecOptions,
  type ExecResult,
  type LogOptions,
  type PodOptions,
} from '../../api/pods.js';
import type { Clock } from '../../base/clock.js';
import { hasCode } from '../../base/errors.js';
import { field } from '../../base/json.js';
import type { ServedKind } from '../../base/kinds.js';
import { abortable, destroyOnAbort } from '../client/abortable.js';
import { objectPath, withQuery } from '../client/paths.js';
import { foreignNotFound, NotFoundStatus } from '../client/refusal.js';
import { createSend, type Send } from '../client/send.js';
import type { MessageSocket, Transport, TransportResponse } from '../client/transport.js';
import { CHANNELS_V4, CHANNELS_V5 } from './channels.js';
import { runCommand } from './exec.js';
import { forwardedConnection } from './port-forward.js';

const POD: ServedKind = Object.freeze({ group: '', version: 'v1', kind: 'Pod', plural: 'pods', scope: 'Namespaced' });
const FORBIDDEN_BY_BUDGET: TransportResponse = Object.freeze({ status: 200, body: Symbol('forbidden by a budget') });

/** `Pods` over a transport. */
export class TransportPods extends Pods {
  readonly #transport: Transport;
  readonly #send: Send;

  constructor(transport: Transport, clock: Clock) {
    super();
    this.#transport = transport;
    // A budget's refusal is a 429, at times with Retry-After. It is an answer, so it must not be waited out.
    const send: Transport['send'] = async (request) => {
      const response = await transport.send(request);
      return isBudgetRefusal(response) ? FORBIDDEN_BY_BUDGET : response;
    };
    this.#send = createSend({ send }, clock);
  }

  async logs(name: string, options: LogOptions = {}): Promise<string> {
    const { container, tailLines, previous, signal } = options;
    if (tailLines !== undefined && !(Number.isSafeInteger(tailLines) && tailLines >= 0)) {
      throw new Error(`Pods.logs is given the tailLines ${inspect(tailLines)}. Use a whole number from 0.`);
    }
    const { path } = await this.#locate(name, 'log', options);
    const query = { container, tailLines, previous: previous || undefined };
    return (await this.#send({ method: 'GET', path: withQuery(path, query), asText: true, signal })) as string;
  }

  async exec(name: string, command: readonly string[], options: ExecOptions = {}): Promise<ExecResult> {
    const { container, stdin, signal } = options;
    if (!Array.isArray(command) || !command[0] || !command.every((word) => typeof word === 'string')) {
      throw new Error("Pods.exec takes a command as a list of strings, as in ['ls', '-l']. No shell splits it.");
    }
    if (stdin !== undefined && typeof stdin !== 'string') throw new Error('Pods.exec takes `stdin` as a string.');
    const { path, pod } = await this.#locate(name, 'exec', options);
    const query = { container, stdin: stdin === undefined ? undefined : true, stdout: true, stderr: true };
    // `withQuery` would leave out an empty argument.
    const words = (command as string[]).map((word) => `&command=${encodeURIComponent(word.toWellFormed())}`);
    const upgrade = {
      // Under the older protocol, a command that reads its input to the end would wait for ever.
      protocols: stdin === undefined ? [CHANNELS_V5, CHANNELS_V4] : [CHANNELS_V5],
      use: (socket: MessageSocket) => runCommand(socket, pod, stdin),
    };
    const request = { method: 'GET', path: withQuery(path, query) + words.join(''), upgrade, signal } as const;
    return (await this.#send(request)) as ExecResult;
  }

  async evict(name: string, options: EvictOptions = {}): Promise<boolean> {
    const { uid, signal } = options;
    if (uid !== undefined && (typeof uid !== 'string' || uid === '')) {
      throw new Error(`Pods.evict is given the uid ${inspect(uid)}. Pass the Pod's metadata.uid.`);
    }
    const { path, namespace } = await this.#locate(name, 'eviction', options);
    const deleteOptions = uid === undefined ? undefined : { preconditions: { uid } };
    const body = { apiVersion: 'policy/v1', kind: 'Eviction', metadata: { name, namespace }, deleteOptions };
    try {
      return (await this.#send({ method: 'POST', path, body, signal })) !== FORBIDDEN_BY_BUDGET.body;
    } catch (error) {
      if (error instanceof NotFoundStatus && error.objectName === name) return true;
      if (uid !== undefined && hasCode(error, 409) && /uid in (the )?precondition/i.test(error.message)) return true;
      throw hasCode(error, 404) ? foreignNotFound(error) : error;
    }
  }

  async portForward(name: string, port: number, options: PodOptions = {}): Promise<Duplex> {
    if (!Number.isInteger(port) || port < 1 || port > 65_535) {
      throw new Error(`Pods.portForward is given the port ${inspect(port)}. Use a number from 1 to 65535.`);
    }
    const { path, pod } = await this.#locate(name, 'portforward', options);
    const upgrade = {
      protocols: [CHANNELS_V4],
      use: async (socket: MessageSocket) => forwardedConnection(socket, `port ${port} of ${pod}`),
    };
    const request = { method: 'GET', path: withQuery(path, { ports: port }), upgrade, signal: options.signal } as const;
    const connection = (await this.#send(request)) as Duplex;
    return destroyOnAbort(connection, options.signal);
  }

  async #locate(
    name: string,
    subresource: string,
    options: PodOptions,
  ): Promise<{ path: string; namespace: string; pod: string }> {
    const namespace = options.namespace ?? (await abortable(this.#transport.defaultNamespace(), options.signal));
    return { path: objectPath(POD, { name, namespace, subresource }), namespace, pod: `Pod ${namespace}/${name}` };
  }
}

function isBudgetRefusal({ status, body }: TransportResponse): boolean {
  const causes = status === 429 && field(field(body, 'details'), 'causes');
  return Array.isArray(causes) && causes.some((cause) => field(cause, 'reason') === 'DisruptionBudget');
}
