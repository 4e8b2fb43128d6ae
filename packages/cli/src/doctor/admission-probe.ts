import { ApiError } from '../../../core/src/index.js';
import type { AdmissionOperation, ServedKind, Phase, Webhook } from '../../../core/src/internal.js';
import type { CheckContext } from './check-context.js';
import { dryRunOf, findProbeObject, type ProbeObject } from './probe-object.js';
import { asRefusal, faultOf, type ProbeResult } from './webhook-calls.js';

export interface Probed {
  readonly webhook: Webhook;
  readonly phase: Phase;
  readonly kind: ServedKind;
}

/** Sends one dry run that the webhook's rules and selectors match. */
export async function probeAdmission(probed: Probed, context: CheckContext): Promise<ProbeResult> {
  const { webhook, kind } = probed;
  const found = await findProbeObject(webhook, kind, context).catch(asRefusal);
  if (found instanceof ApiError)
    return { is: 'unknown', why: `no object could be read to try it with: ${found.message}` };
  const possible: AdmissionOperation[] = found?.isStored ? ['UPDATE', 'CREATE', 'DELETE'] : ['CREATE'];
  const operation = possible.find((one) => webhook.rules[0]!.operations.includes(one));
  if (!found || !operation) return { is: 'unknown', why: `no ${kind.kind} was found that it would be asked about.` };
  const refusal = await context.api.request(dryRunOf(operation, kind, found.object)).then(() => undefined, asRefusal);
  return readOutcome(refusal, probed, found);
}

/** What a dry run proves. The server runs the mutating webhooks, validates, runs the validating ones, and then stores. */
function readOutcome(
  refusal: ApiError | undefined,
  { webhook, phase }: Pick<Probed, 'webhook' | 'phase'>,
  { isStored }: Pick<ProbeObject, 'isStored'>,
): ProbeResult {
  const message = refusal?.message ?? '';
  // A class's two webhooks share their name, address and certificate, so one webhook's result counts for both.
  if (message.includes(`admission webhook "${webhook.name}" denied`)) return { is: 'answered' };
  if (message.includes(`failed calling webhook "${webhook.name}"`)) {
    if (isStored || faultOf(message) !== 'answer') return { is: 'failed', message };
    return { is: 'unknown', why: `it failed on an empty object, and there is no stored one to try: ${message}` };
  }
  const isPassed =
    !refusal ||
    refusal.reason === 'AlreadyExists' ||
    (phase === 'mutate' && refusal.code === 422 && !/webhook "|Policy '/.test(message));
  if (!isPassed) return { is: 'unknown', why: `the dry run ended before it showed anything: ${message}` };
  if (webhook.failurePolicy === 'Fail') return { is: 'answered' };
  return { is: 'unknown', why: 'with failurePolicy Ignore, a dry run passes whether it answers or not.' };
}
