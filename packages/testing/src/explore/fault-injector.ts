import { types } from 'node:util';
import { ConnectionError, nameOf, type TransportResponse } from '../../../core/src/internal.js';
import { refusal } from '../cluster/failures.js';
import type { InterceptedRead, InterceptedWatch, InterceptedWrite, Interceptor } from '../cluster/interceptor.js';
import { requestLabel, type ResourceRequest } from '../cluster/requests.js';
import { halt, strikeCall, type Caller } from './call-faults.js';
import type { ExternalCall } from './external-calls.js';
import type { CallPoint, Fault, Trace } from './faults.js';
import type { AttachedFinalizer } from './finalizers.js';

const GATEWAY_PAGE: TransportResponse = Object.freeze({ status: 404, body: '404 page not found\n' });

/** Records the points at which a run could be disturbed, and injects the fault of the run, if there is one. */
export class FaultInjector implements Interceptor {
  readonly trace: Trace = { writes: [], calls: [], lookups: [], finalizers: [], events: new Map() };
  step = 1;
  /** The fault has been injected, and the operator has not had time to recover yet. */
  hasInjected = false;
  /** The scenario's writes that may be waiting for one of the operator's webhooks. */
  reviewsUnderWay = 0;
  private readonly occurrences = new Map<string, number>();
  private readonly watches = new Set<AbortController>();
  private readonly held: (() => void)[] = [];
  private isOver = false;
  private isPreparing = false;

  constructor(
    private fault: Fault | undefined,
    /** Crashes the operator. `write` is the request that has just been sent. */
    private readonly crash: (write: Promise<unknown>) => Promise<void>,
  ) {}

  async read({ read, send }: InterceptedRead): Promise<TransportResponse> {
    // A webhook that cannot read refuses the scenario's own write, and is right to.
    if (this.isOver || this.isPreparing || this.reviewsUnderWay > 0) return send();
    return this.strikesLookup(read, this.count(requestLabel(read))) ? GATEWAY_PAGE : send();
  }

  async write({ write, request, send }: InterceptedWrite): Promise<TransportResponse> {
    if (this.isOver || this.isPreparing || write.kind === 'Event' || write.dryRun) return send();
    const { fault, step } = this;
    const label = requestLabel(write);
    const occurrence = this.count(label);
    this.trace.writes.push({ write, occurrence, step, repeatable: request.repeatable === true });
    if (write.verb === 'delete' && this.strikesLookup(write, occurrence)) return GATEWAY_PAGE;
    if (!fault || !('at' in fault) || fault.at.occurrence !== occurrence || requestLabel(fault.at.write) !== label) {
      return send();
    }

    this.hasInjected = true;
    // With Retry-After, the client would send it again, and the operator would never hear of a 429.
    if (fault.kind === 'rejected-write') return refusal(fault.code, 'refused by explore');
    const response = send();
    if (fault.kind === 'crash') {
      await this.crash(response);
      return response;
    }
    await response;
    if (fault.resent) return send();
    const message = `${label} failed: the connection was closed. The write may or may not have been made.`;
    throw new ConnectionError(message, { code: 'ECONNRESET', stale: false });
  }

  call(call: ExternalCall, caller: Caller): unknown {
    if (caller.frozen) return halt(caller);
    // A webhook whose outside system fails refuses the scenario's own write, and is right to.
    if (this.isOver || this.isPreparing || !caller.isRunning || this.reviewsUnderWay > 0) return call.send();
    const { fault, step } = this;
    const { label } = call;
    const point: CallPoint = { label, occurrence: this.count(`call ${label}`), step, isAsync: false };
    this.trace.calls.push(point);
    if (fault && 'call' in fault && fault.call.label === label && fault.call.occurrence === point.occurrence) {
      this.hasInjected = true;
      return strikeCall(fault, call, caller);
    }
    const result = call.send();
    point.isAsync = types.isPromise(result);
    return result;
  }

  async watch({ kind, request, connection, deliver }: InterceptedWatch): Promise<TransportResponse> {
    const cut = new AbortController();
    const abort = (): void => cut.abort(request.signal?.reason);
    request.signal?.throwIfAborted();
    request.signal?.addEventListener('abort', abort);
    this.watches.add(cut);
    try {
      return await connection.stream({ ...request, signal: cut.signal }, (line) =>
        this.pass(kind, () => this.watches.has(cut) && deliver(line)),
      );
    } catch (error) {
      if (!cut.signal.aborted || request.signal?.aborted) throw error;
      return refusal(410, 'too old resource version');
    } finally {
      this.watches.delete(cut);
      request.signal?.removeEventListener('abort', abort);
    }
  }

  /**
   * Notes the finalizers that are new at the end of this step, and gives the one to strip now, if any. Nothing could
   * mend the loss of a finalizer while the operator is down, or just before a deletion, so the operator must be running.
   */
  finalizerToStrip(attached: readonly AttachedFinalizer[]): AttachedFinalizer | undefined {
    const { fault, step, trace } = this;
    if (this.isOver || this.watches.size === 0) return undefined;
    let chosen: AttachedFinalizer | undefined;
    for (const finalizer of attached) {
      const { object, name } = finalizer;
      const { uid } = object.metadata;
      if (this.count(`${uid} ${name}`) > 0) continue;
      trace.finalizers.push({ uid, object: nameOf(object), name, step });
      if (fault?.kind === 'stripped-finalizer' && fault.finalizer.uid === uid && fault.finalizer.name === name) {
        this.hasInjected = true;
        chosen = finalizer;
      }
    }
    return chosen;
  }

  /** During `work`, nothing is noted or disturbed. */
  async sparing(work: () => Promise<unknown>): Promise<void> {
    this.isPreparing = true;
    await work().finally(() => (this.isPreparing = false));
  }

  /** Lifts a fault that ends with this step. */
  async endStep(settle: () => Promise<void>): Promise<void> {
    if (this.fault && 'to' in this.fault && this.fault.to === this.step) await this.lift(settle);
    this.step++;
  }

  /** From here on, nothing is noted or disturbed. */
  async end(settle: () => Promise<void>): Promise<void> {
    await this.lift(settle);
    this.isOver = true;
  }

  /** How often the label has been counted before. */
  private count(label: string): number {
    const occurrence = this.occurrences.get(label) ?? 0;
    this.occurrences.set(label, occurrence + 1);
    return occurrence;
  }

  private strikesLookup(request: ResourceRequest, occurrence: number): boolean {
    const { fault, step } = this;
    this.trace.lookups.push({ request, occurrence, step });
    if (fault?.kind !== 'false-404' || fault.lookup.occurrence !== occurrence) return false;
    if (requestLabel(fault.lookup.request) !== requestLabel(request)) return false;
    this.hasInjected = true;
    return true;
  }

  private pass(kind: string, deliver: () => void): void {
    if (this.isPreparing) return deliver();
    const { fault, step, trace } = this;
    if (!this.isOver) trace.events.set(step, (trace.events.get(step) ?? new Set<string>()).add(kind));
    if (!fault || !('from' in fault) || step < fault.from) return deliver();
    if (fault.kind === 'missed-events') return;
    if (fault.held === kind) this.held.push(deliver);
    else deliver();
  }

  private async lift(settle: () => Promise<void>): Promise<void> {
    const { fault, held } = this;
    if (!fault || !('from' in fault)) return;
    if (fault.kind === 'missed-events') for (const watch of this.watches) watch.abort();
    // One at a time, so that the operator acts on each outdated state. New events wait, or this might never end.
    for (let left = held.length; left > 0; left--) {
      held.shift()!();
      await settle();
    }
    this.fault = undefined;
    this.hasInjected = true;
    for (const deliver of held.splice(0)) deliver();
    await settle();
  }
}
