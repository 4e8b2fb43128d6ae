import {
  field,
  addressOf,
  type Transport,
  type TransportRequest,
  type TransportResponse,
  type Address,
} from '../../../core/src/internal.js';
import type { Activity } from './activity.js';
import type { Backend } from './backend.js';
import type { Failures } from './failures.js';
import type { Interceptor } from './interceptor.js';
import { describeRequest, isWrite, type ResourceRequest, type Write } from './requests.js';
import type { ScriptedPods } from './scripted-pods.js';

export interface LinkOptions {
  /** Asked at each request, since the container is built before the test has said where it runs. */
  backend(): Backend;
  interceptor(): Interceptor | undefined;
  readonly activity: Activity;
  readonly failures: Failures;
  readonly pods: ScriptedPods;
  readonly writes: Write[];
}

/** The operator's transport. It records writes, answers for `failNext`, and tells `settle` what is under way. */
export class OperatorLink implements Transport {
  private readonly connections = new Map<Backend, Transport>();
  private readonly kinds = new Map<string, string>();
  private closed = false;

  constructor(private readonly options: LinkOptions) {}

  async defaultNamespace(): Promise<string> {
    return 'default';
  }

  send(request: TransportRequest): Promise<TransportResponse> {
    const { activity } = this.options;
    return activity.request(async () => {
      const { described, refusal } = await this.admit(request);
      if (refusal) return refusal;
      const send = (): Promise<TransportResponse> => this.options.pods.send(request, this.connection());
      const interceptor = this.options.interceptor();
      if (interceptor && described?.verb === 'get') return interceptor.read({ read: described, send });
      if (!interceptor || !described || !isWrite(described)) return send();
      const response = await interceptor.write({ write: described, request, send });
      // An error in place of the answer would run the `catch` and `finally` blocks of a process that is dead.
      if (activity.frozen) await activity.frozen;
      return response;
    });
  }

  async stream(request: TransportRequest, onLine: (line: unknown) => void): Promise<TransportResponse> {
    const { activity } = this.options;
    // A watch that is open is not work under way.
    const { described, refusal } = await activity.request(() => this.admit(request));
    if (refusal) return refusal;
    const connection = this.connection();
    const deliver = (line: unknown): void => (activity.frozen ? undefined : onLine(line));
    const interceptor = this.options.interceptor();
    if (!interceptor || !described) return connection.stream(request, deliver);
    return interceptor.watch({ kind: described.kind, request, connection, deliver });
  }

  close(): void {
    this.closed = true;
    for (const connection of this.connections.values()) connection.close();
  }

  /** Resolves with a refusal if the request is not to be sent. */
  private async admit(
    request: TransportRequest,
  ): Promise<{ described?: ResourceRequest; refusal?: TransportResponse }> {
    const address = addressOf(request);
    // The requests of an election are no part of what the test is about.
    if (!address || request.reserved) return {};
    const described = describeRequest(request, address, await this.kindAt(address));
    request.signal?.throwIfAborted();
    this.assertOpen();
    if (isWrite(described)) this.options.writes.push(described);
    return { described, refusal: this.options.failures.take(described) };
  }

  private async kindAt({ root, plural }: Address): Promise<string> {
    if (!this.kinds.has(`${root}/${plural}`)) {
      const { body } = await this.connection().send({ method: 'GET', path: root });
      const resources = (field(body, 'resources') ?? []) as { name: string; kind: string }[];
      for (const { name, kind } of resources) this.kinds.set(`${root}/${name}`, kind);
    }
    return this.kinds.get(`${root}/${plural}`) ?? plural;
  }

  private connection(): Transport {
    this.assertOpen();
    const backend = this.options.backend();
    const connection = this.connections.get(backend) ?? backend.connect();
    this.connections.set(backend, connection);
    return connection;
  }

  private assertOpen(): void {
    if (this.closed) throw new Error('The operator has been stopped, and can send no more requests.');
  }
}
