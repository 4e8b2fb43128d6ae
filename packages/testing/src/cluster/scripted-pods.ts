import { Duplex } from 'node:stream';
import { inspect } from 'node:util';
import type { ExecResult } from '../../../core/src/index.js';
import {
  abortable,
  destroyOnAbort,
  messageOf,
  EXEC_CHANNEL,
  FORWARD_CHANNEL,
  addressOf,
  type Transport,
  type TransportRequest,
  type TransportResponse,
} from '../../../core/src/internal.js';
import type { Pod } from '../../../core/src/kinds/index.js';
import { refusal } from './failures.js';
import type { PodAnswers } from './pod-answers.js';
import { pathOf, queryOf } from './requests.js';
import { ScriptedSocket } from './scripted-socket.js';

type Answer<Key extends keyof PodAnswers> = NonNullable<PodAnswers[Key]>;

const METHODS: Readonly<Record<string, keyof PodAnswers>> = { log: 'logs', exec: 'exec', portforward: 'portForward' };

/** Plays the kubelet for `answerPods`. It speaks the real protocol, so the operator's own `Pods` runs unchanged. */
export class ScriptedPods {
  private answers: PodAnswers = {};

  add(answers: PodAnswers): void {
    const known: string[] = Object.values(METHODS);
    for (const [key, value] of Object.entries(answers)) {
      if (!known.includes(key))
        throw new Error(`answerPods cannot answer \`${key}\`. Use any of: ${known.join(', ')}.`);
      if (value !== undefined && typeof value !== 'function')
        throw new Error(`answerPods takes a function as \`${key}\`.`);
    }
    this.answers = { ...this.answers, ...answers };
  }

  /** Answers the request if the test has a script for it, and else sends it to the server. */
  send(request: TransportRequest, server: Transport): Promise<TransportResponse> {
    const address = request.upgrade || request.asText ? addressOf(request) : undefined;
    const method = address?.plural === 'pods' ? METHODS[address.subresource ?? ''] : undefined;
    if (!address || !method || !this.answers[method]) return server.send(request);
    return server
      .send({ method: 'GET', path: pathOf(address), signal: request.signal })
      .then((found) => (found.status === 200 ? this.answer(method, found.body as Pod, request) : found));
  }

  private async answer(method: keyof PodAnswers, pod: Pod, request: TransportRequest): Promise<TransportResponse> {
    const { logs, exec, portForward } = this.answers;
    const query = queryOf(request);
    const open = async (socket: ScriptedSocket): Promise<TransportResponse> => ({
      status: 101,
      body: await request.upgrade!.use(destroyOnAbort(socket, request.signal)),
    });
    if (method === 'portForward') return open(serveConnection(portForward!, pod, Number(query.get('ports'))));
    const { containers = [], initContainers = [], ephemeralContainers = [] } = pod.spec ?? {};
    const names = [...containers, ...initContainers, ...ephemeralContainers].map(({ name }) => name);
    const container = query.get('container') ?? (containers.length === 1 ? names[0] : undefined);
    const { name } = pod.metadata;
    if (container === undefined) {
      return refusal(400, `a container name must be specified for pod ${name}, choose one of: [${names.join(' ')}]`);
    }
    if (!names.includes(container)) return refusal(400, `container ${container} is not valid for pod ${name}`);
    if (method === 'exec') return open(serveCommand(exec!, { pod, container }, query));
    return abortable(serveLog(logs!, { pod, container }, query), request.signal);
  }
}

async function serveLog(
  logs: Answer<'logs'>,
  target: { pod: Pod; container: string },
  query: URLSearchParams,
): Promise<TransportResponse> {
  try {
    const text: unknown = await logs({ ...target, previous: query.has('previous') });
    if (typeof text !== 'string') throw new Error(`\`logs\` of answerPods gave ${inspect(text)}. Return a string.`);
    const lines = text.split(/(?<=\n)/);
    const kept = Number(query.get('tailLines') ?? Infinity);
    return { status: 200, body: lines.slice(Math.max(0, lines.length - kept)).join('') };
  } catch (error) {
    return refusal(500, messageOf(error));
  }
}

function serveCommand(
  exec: Answer<'exec'>,
  target: { pod: Pod; container: string },
  query: URLSearchParams,
): ScriptedSocket {
  const input: Buffer[] = [];
  const socket = new ScriptedSocket((channel, data) => {
    if (channel === EXEC_CHANNEL.close) void run({ stdin: Buffer.concat(input).toString() });
    else input.push(data);
  });
  async function run(given: { stdin?: string }): Promise<void> {
    let status: object;
    try {
      const result = checkResult(await exec({ ...target, command: query.getAll('command'), ...given }));
      socket.answer(EXEC_CHANNEL.stdout, result.stdout);
      socket.answer(EXEC_CHANNEL.stderr, result.stderr);
      const details = { causes: [{ reason: 'ExitCode', message: String(result.exitCode) }] };
      status =
        result.exitCode === 0 ? { status: 'Success' } : { status: 'Failure', reason: 'NonZeroExitCode', details };
    } catch (error) {
      status = { status: 'Failure', reason: 'InternalError', message: messageOf(error) };
    }
    socket.answer(EXEC_CHANNEL.status, JSON.stringify(status));
    socket.hangUp();
  }
  if (!query.has('stdin')) void run({});
  return socket;
}

function checkResult(given: Partial<ExecResult> | void): ExecResult {
  const { stdout = '', stderr = '', exitCode = 0, ...rest } = given ?? {};
  const isText = typeof stdout === 'string' && typeof stderr === 'string';
  if (isText && Number.isInteger(exitCode) && typeof (given ?? {}) === 'object' && Object.keys(rest).length === 0) {
    return { stdout, stderr, exitCode };
  }
  throw new Error(
    `\`exec\` of answerPods gave ${inspect(given)}. Return nothing, or any of stdout, stderr and exitCode.`,
  );
}

function serveConnection(portForward: Answer<'portForward'>, pod: Pod, port: number): ScriptedSocket {
  const socket = new ScriptedSocket((_channel, data) => void connection.push(data));
  const connection = new Duplex({
    read: () => undefined,
    write(chunk: Buffer, _encoding, done): void {
      socket.answer(FORWARD_CHANNEL.data, chunk);
      done();
    },
  });
  const fail = (error: unknown): void => {
    socket.answer(FORWARD_CHANNEL.error, messageOf(error));
    socket.hangUp();
  };
  connection.on('error', fail);
  for (const event of ['finish', 'close']) connection.on(event, () => socket.hangUp());
  socket.on('close', () => connection.push(null));
  for (const channel of Object.values(FORWARD_CHANNEL)) socket.answer(channel, Buffer.of(port % 256, port >> 8));
  (async () => portForward({ pod, port, connection }))().catch(fail);
  return socket;
}
