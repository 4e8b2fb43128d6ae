import type { Logger } from 'winston';
import type { AdmissionHandler } from '../api/admission.js';
import type { Class } from '../api/class.js';
import type { KubeObject } from '../api/object.js';
import type { Clock } from '../base/clock.js';
import { withDeadline } from '../base/deadline.js';
import { messageOf } from '../base/errors.js';
import type { Injector } from '../base/injector.js';
import { field } from '../base/json.js';
import { groupKindOf } from '../base/kinds.js';
import { enforceLimits, excessOf } from '../base/limits.js';
import { abortable } from '../cluster/client/abortable.js';
import { MEBIBYTE } from '../cluster/client/limits.js';
import type { AdmissionDescription, WebhooksDescription } from '../description/description.js';
import { admissionPath, CONVERSION_PATH } from '../description/webhook-address.js';
import { schemaOf } from '../schema/define-resource.js';
import { answerWith, readQuestion } from './admission-review.js';
import { parseAdmission } from './admission-text.js';
import { admit } from './admit.js';
import { failure, type Answer } from './answer.js';
import { phasesOf, type Phase } from './configurations.js';
import { reviewConversionText } from './conversion-text.js';
import { loadConverters, reviewConversion } from './conversion.js';
import { changesOnlyFinalizers } from './finalizer-update.js';
import { LargeIntegers } from './large-integers.js';
import { LargeReviews } from './large-reviews.js';

export interface ReviewsOptions {
  readonly webhooks: WebhooksDescription;
  readonly injector: Injector;
  readonly clock: Clock;
  readonly logger: Logger;
  /** Resolves when a class may be called. Undefined when it need not wait. */
  whenInitialised?(target: Class): Promise<void> | undefined;
  onThrow?(): void;
  /** Is told of a call to a path that no webhook has. */
  onStray?(path: string): void;
}

/** What one path accepts, in milliseconds and bytes. */
export interface Limits {
  readonly timeout: number;
  readonly largestBody: number;
}

interface Endpoint extends Limits {
  answer(body: unknown, signal: AbortSignal): Promise<Answer>;
}

/** Whose work it is, for the log. */
interface Work {
  readonly subject: string;
  readonly timeout: number;
  readonly logger: Logger;
  readonly seesSecrets?: boolean;
}

/** The API server takes objects of 3 MiB, and an update holds two. */
const LARGEST_ADMISSION = 8 * MEBIBYTE;
/** One review can hold a whole list. */
const LARGEST_CONVERSION = 64 * MEBIBYTE;
/** The longest that Kubernetes lets any webhook take. */
const CONVERSION_TIMEOUT = 30_000;

/** Answers the API server's reviews, however they arrive. */
export class Reviews {
  private readonly endpoints = new Map<string, Endpoint>();
  private readonly large = new LargeReviews();

  constructor(private readonly options: ReviewsOptions) {
    const { admissions, conversions } = options.webhooks;
    for (const admission of admissions) {
      for (const phase of phasesOf(admission)) {
        this.endpoints.set(admissionPath(phase, admission.name), {
          timeout: admission.timeout,
          largestBody: LARGEST_ADMISSION,
          answer: (body, signal) => this.large.inTurn(body, signal, () => this.admit(admission, phase, body, signal)),
        });
      }
    }
    if (conversions.length === 0) return;
    this.endpoints.set(CONVERSION_PATH, {
      timeout: CONVERSION_TIMEOUT,
      largestBody: LARGEST_CONVERSION,
      answer: (body, signal) => this.convert(body, signal),
    });
  }

  get paths(): ReadonlyMap<string, Limits> {
    return this.endpoints;
  }

  /**
   * Never rejects. A status other than 200 is no verdict, but a failed call. `body` is parsed JSON, or a Buffer of its
   * text. `signal` says that the caller has left.
   */
  async review(path: string, body: unknown, signal: AbortSignal): Promise<Answer> {
    const endpoint = this.endpoints.get(path);
    if (endpoint) return endpoint.answer(body, signal);
    this.options.onStray?.(path);
    return failure(404, 'This operator has no such webhook. Is the configuration that of another version?');
  }

  private async admit(
    admission: AdmissionDescription,
    phase: Phase,
    body: unknown,
    signal: AbortSignal,
  ): Promise<Answer> {
    const { target, names, type, timeout, operations } = admission;
    const parsed = Buffer.isBuffer(body) ? parseAdmission(body) : { review: body, integers: new LargeIntegers() };
    if ('status' in parsed) return parsed;
    const { review, integers } = parsed;
    const question = readQuestion(review, admission);
    if (typeof question === 'string') return failure(400, question);
    const { operation, object, previous, name, namespace } = question;
    const isForHandler = operations.includes(operation) && (phase === 'validate' || operation !== 'DELETE');
    if (!isForHandler || (operation === 'UPDATE' && changesOnlyFinalizers(previous, object))) {
      return answerWith({}, question, names);
    }
    if (previous) enforceLimits(previous as unknown as KubeObject);
    const excess = operation !== 'DELETE' && excessOf(enforceLimits(object as unknown as KubeObject));
    if (excess) {
      return answerWith({ violations: [{ message: `${names.kind} ${name} is refused: ${excess}` }] }, question, names);
    }

    const logger = this.options.logger.child({ webhook: admission.name, operation, kind: names.kind, namespace, name });
    const work = {
      subject: `${target.name}.${phase}()`,
      timeout,
      logger,
      seesSecrets: groupKindOf(names) === 'Secret',
    };
    return this.guarded(work, signal, async (limited) => {
      const initialised = this.options.whenInitialised?.(target);
      if (initialised) {
        logger.info(`${target.name} is called once every onModuleInit has returned.`);
        await abortable(initialised, limited);
      }
      const handler = (await this.options.injector.openScope().get(target)) as AdmissionHandler<KubeObject>;
      limited.throwIfAborted();
      const verdict = await admit(question, {
        handler,
        phase,
        schema: schemaOf(type),
        integers,
        signal: limited,
        logger,
      });
      return answerWith(verdict, question, names);
    });
  }

  private convert(body: unknown, signal: AbortSignal): Promise<Answer> {
    const { webhooks, injector, logger } = this.options;
    return this.guarded({ subject: 'The conversion', timeout: CONVERSION_TIMEOUT, logger }, signal, async () => {
      const converters = await loadConverters(webhooks.conversions, injector.openScope());
      const answer = Buffer.isBuffer(body)
        ? reviewConversionText(body, converters)
        : reviewConversion(body, converters);
      const problem = ['response', 'result', 'message'].reduce(field, answer.body);
      if (typeof problem === 'string') {
        logger.error(problem);
        this.options.onThrow?.();
      }
      return answer;
    });
  }

  private async guarded(
    work: Work,
    signal: AbortSignal,
    answer: (limited: AbortSignal) => Promise<Answer>,
  ): Promise<Answer> {
    const { subject, timeout, logger } = work;
    let expired: Error | undefined;
    const deadline = {
      clock: this.options.clock,
      timeout,
      signal,
      timeoutError: () => (expired = new Error(`${subject} did not return within ${timeout / 1000} s.`)),
      abortError: () => (expired = new Error(`${subject} had not returned when its caller stopped waiting.`)),
    };
    try {
      return await withDeadline(deadline, (signalOf) => answer(signalOf()));
    } catch (error) {
      if (expired) {
        logger.error(expired.message);
        return failure(504, expired.message);
      }
      logThrow(error, work);
      this.options.onThrow?.();
      // Whoever may write the kind reads this, and an error's text is not meant for them.
      return failure(500, `${subject} failed. The operator's log says why.`);
    }
  }
}

function logThrow(error: unknown, { subject, logger, seesSecrets }: Work): void {
  const message = messageOf(error);
  const { stack } = Object(error) as { stack?: unknown };
  // A message can hold lines that look like frames.
  const frames = typeof stack === 'string' ? stack.replace(message, '').match(/^ +at .*$/gm) : null;
  const why = seesSecrets ? "its message is withheld, since it can quote the Secret's values." : message;
  logger.error(`${subject} failed: ${why}`, { stack: frames?.join('\n') });
}
