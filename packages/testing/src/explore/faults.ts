import { requestLabel, type ResourceRequest, type Write } from '../cluster/requests.js';

// Lists the faults to try, each with its description. Nothing here injects a fault.

export interface WritePoint {
  readonly write: Write;
  /** How many earlier writes have the same label. Concurrent work can reorder writes, but cannot change this count. */
  readonly occurrence: number;
  readonly step: number;
  /** The HTTP client sends it again by itself when a kept-alive connection breaks. */
  readonly repeatable: boolean;
}

/** A call of a provider in `external`. */
export interface CallPoint {
  readonly label: string;
  readonly occurrence: number;
  readonly step: number;
  /** It returned a promise. */
  isAsync: boolean;
}

/** A request to which 404 would mean that the object is absent: a GET or a DELETE. */
export interface LookupPoint {
  readonly request: ResourceRequest;
  readonly occurrence: number;
  readonly step: number;
}

/** A finalizer, at the end of the step in which the framework attached it. */
export interface FinalizerPoint {
  readonly uid: string;
  readonly object: string;
  readonly name: string;
  readonly step: number;
}

/** Where an undisturbed run could have been disturbed. Steps count from 1. */
export interface Trace {
  readonly writes: WritePoint[];
  readonly calls: CallPoint[];
  readonly lookups: LookupPoint[];
  readonly finalizers: FinalizerPoint[];
  /** By step, the kinds whose watches had events. */
  readonly events: Map<number, Set<string>>;
}

export interface CallFault {
  readonly kind: 'crash' | 'lost-response' | 'rejected-write';
  readonly call: CallPoint;
}

export type FaultAction =
  | CallFault
  | { readonly kind: 'crash'; readonly at: WritePoint }
  | { readonly kind: 'lost-response'; readonly at: WritePoint; readonly resent: boolean }
  | { readonly kind: 'rejected-write'; readonly at: WritePoint; readonly code: number }
  | { readonly kind: 'false-404'; readonly lookup: LookupPoint }
  | { readonly kind: 'stripped-finalizer'; readonly finalizer: FinalizerPoint }
  | { readonly kind: 'stale-cache'; readonly from: number; readonly to: number; readonly held: string }
  | { readonly kind: 'missed-events'; readonly from: number; readonly to: number };

export type Fault = FaultAction & { readonly replay: string; readonly description: string };

export function planFaults({ writes, calls, lookups, finalizers, events }: Trace): Fault[] {
  const steps = [...events.keys()].sort((a, b) => a - b);
  return [
    ...writes.flatMap((at, index) => faultsAtWrite(at, index + 1)),
    ...calls.flatMap((call, index) => faultsAtCall(call, index + 1)),
    ...steps.flatMap((step, index) => [
      ...[...events.get(step)!].sort().map((kind) => staleCache(kind, step)),
      ...steps.slice(index, index + 2).map((to) => missedEvents(step, to)),
    ]),
    ...lookups.map((lookup, index) => false404(lookup, index + 1)),
    ...finalizers.map((finalizer, index) => strippedFinalizer(finalizer, index + 1)),
  ];
}

function false404(lookup: LookupPoint, number: number): Fault {
  const description = `A gateway answered ${requestLabel(lookup.request)}, in step ${lookup.step}, with 404 and a page of text.`;
  return { kind: 'false-404', lookup, replay: `false-404:${number}`, description };
}

function strippedFinalizer(finalizer: FinalizerPoint, number: number): Fault {
  const description = `Somebody removed the finalizer ${finalizer.name} from ${finalizer.object} after step ${finalizer.step}.`;
  return { kind: 'stripped-finalizer', finalizer, replay: `stripped-finalizer:${number}`, description };
}

function faultsAtWrite(at: WritePoint, number: number): Fault[] {
  const write = `write ${number} (${requestLabel(at.write)}, in step ${at.step})`;
  const lost = {
    kind: 'lost-response',
    at,
    description: `The answer to ${write} was lost, though it landed.`,
  } as const;
  const resent = `${lost.description} The client sent it again.`;
  // To a creation, 409 says that the object exists, and an operator is right to believe it.
  const codes = at.write.verb === 'create' ? [429, 500] : [409, 429, 500];
  return [
    {
      kind: 'crash',
      at,
      replay: `crash:${number}`,
      description: `The operator crashed after ${write}, and was restarted.`,
    },
    { ...lost, resent: false, replay: `lost-response:${number}` },
    ...(at.repeatable
      ? [{ ...lost, resent: true, replay: `lost-response:${number}:resent`, description: resent }]
      : []),
    ...codes.map((code): Fault => {
      const description = `The server refused ${write} with ${code}.`;
      return { kind: 'rejected-write', at, code, replay: `rejected-write:${number}:${code}`, description };
    }),
  ];
}

function faultsAtCall(call: CallPoint, number: number): Fault[] {
  const place = `call ${number} (${call.label}, in step ${call.step})`;
  const fault = (kind: CallFault['kind'], description: string): Fault => ({
    kind,
    call,
    replay: `${kind}:call-${number}`,
    description,
  });
  return [
    fault('crash', `The operator crashed after ${place}, and was restarted.`),
    fault('lost-response', `The answer to ${place} was lost, though it landed.`),
    fault('rejected-write', `The outside system refused ${place}.`),
  ];
}

function staleCache(held: string, step: number): Fault {
  const description = `The ${held} events of step ${step} were held back until all else had settled.`;
  return { kind: 'stale-cache', from: step, to: step, held, replay: `stale-cache:${step}:${held}`, description };
}

function missedEvents(from: number, to: number): Fault {
  const [span, words] = from === to ? [from, `step ${from}`] : [`${from}-${to}`, `steps ${from} to ${to}`];
  const description = `The watches were cut during ${words}, and the operator then listed afresh.`;
  return { kind: 'missed-events', from, to, replay: `missed-events:${span}`, description };
}
