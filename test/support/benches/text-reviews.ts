import winston from 'winston';
import type { Class } from '../../../packages/core/src/api/class.js';
import { assemble } from '../../../packages/core/src/app/operator.js';
import { planApp } from '../../../packages/core/src/app/plan.js';
import { moduleOf } from '../fixtures/declare.js';

/** Builds an operator without starting it, and gives a way to put reviews to it as its webhook server does. */
export async function reviewerOf(...webhooks: Class[]): Promise<(path: string, text: string) => Promise<string>> {
  const logger = winston.createLogger({ silent: true });
  const { runtime } = await assemble(planApp(moduleOf({ webhooks }), { env: {} }), { logger }, {});
  return async (path, text) => {
    const { body } = await runtime.reviews!.review(path, Buffer.from(text), new AbortController().signal);
    return Buffer.isBuffer(body) ? body.toString() : JSON.stringify(body);
  };
}
