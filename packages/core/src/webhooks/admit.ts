import type { Logger } from 'winston';
import type { AdmissionHandler, AdmissionRequest } from '../api/admission.js';
import type { KubeObject } from '../api/object.js';
import { showPath } from '../base/field-path.js';
import { copyJson, copyParsed, field, fromPointer, sameJson } from '../base/json.js';
import { excessOf, findExcess, PastLimitError } from '../base/limits.js';
import { below, findFlaw } from '../base/writable.js';
import { entityOf } from '../controller/invoke/entity.js';
import type { KindSchema } from '../schema/kind-schema.js';
import type { Issue } from '../schema/parse.js';
import type { Question, Verdict } from './admission-review.js';
import type { Phase } from './configurations.js';
import type { LargeIntegers } from './large-integers.js';
import { patchBetween } from './patch.js';

export interface AdmitOptions {
  readonly handler: AdmissionHandler<KubeObject>;
  readonly phase: Phase;
  readonly schema: KindSchema | undefined;
  readonly integers: LargeIntegers;
  readonly signal: AbortSignal;
  readonly logger: Logger;
}

/** Puts one question to one method of a handler. */
export async function admit(question: Question, options: AdmitOptions): Promise<Verdict> {
  try {
    return await ask(question, options);
  } catch (error) {
    const isStoredPastLimit = question.previous && excessOf(question.previous as unknown as KubeObject);
    if (!isStoredPastLimit || !(error instanceof PastLimitError)) throw error;
    // The handler has looked at what was cut from the stored object. Deleting that object must remain possible.
    if (question.operation === 'DELETE') return { warnings: [`The deletion was not validated. ${error.message}`] };
    return { violations: [{ message: error.message }] };
  }
}

async function ask(question: Question, options: AdmitOptions): Promise<Verdict> {
  const { handler, phase, schema, integers, signal, logger } = options;
  const { operation, user, dryRun } = question;
  const object = question.object as unknown as KubeObject;
  const previous = question.previous && entityOf(question.previous as unknown as KubeObject, schema);
  const warnings: string[] = [];
  const warn = (message: string): void => void warnings.push(String(message));
  const request = { operation, previous, user, dryRun, signal, logger, warn } as AdmissionRequest<KubeObject>;

  if (phase === 'mutate') {
    // Not parsed: what the schema adds or drops would end up in the patch.
    const copy = copyParsed(object);
    await handler.mutate?.(copy, request);
    return { ...mutationOf(object, copyJson(copy), integers), warnings };
  }
  const misfits = schemaViolations(question, schema);
  if (misfits.length > 0) return { violations: misfits };
  return { violations: violationsIn(await handler.validate?.(entityOf(object, schema), request)), warnings };
}

function mutationOf(object: KubeObject, mutated: KubeObject, integers: LargeIntegers): Verdict {
  const excess = findExcess(mutated);
  if (excess) return { violations: [{ message: `The mutated object is past a limit: ${excess}` }] };
  const patch = patchBetween(object, mutated);
  for (const operation of patch) {
    const flaw = operation.op !== 'remove' && (findFlaw(operation.path) ?? findFlaw(operation.value, integers.isExact));
    if (!flaw) continue;
    const { path, message } = below(fromPointer(operation.path), flaw);
    return { violations: [{ path: showPath(path), message: `as mutated, it ${message}` }] };
  }
  return patch.length > 0 ? { patch: integers.restore(JSON.stringify(patch)) } : {};
}

/** What the CRD could not enforce, such as a refinement. A spec that is stored already is not held against an edit. */
function schemaViolations({ object, previous }: Question, schema: KindSchema | undefined): Issue[] {
  if (previous && sameJson(previous.spec, object.spec)) return [];
  const parsed = schema?.parseSpec(copyParsed(object.spec));
  return parsed?.ok === false ? parsed.issues : [];
}

/** A `false` or a string, from code that the compiler has not seen, must not pass for consent. */
function violationsIn(result: unknown): Issue[] {
  if (result === undefined) return [];
  const isViolation = (item: unknown): item is Issue =>
    typeof field(item, 'message') === 'string' && typeof (field(item, 'path') ?? '') === 'string';
  if (Array.isArray(result) && result.every(isViolation)) return result;
  throw new TypeError('It must return nothing, or a list of { path?, message }.');
}
