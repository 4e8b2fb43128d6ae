import { afterEach, expect, it, jest } from '@jest/globals';
import { pino } from 'pino';
import winston from 'winston';
import { OperatorFactory, logTo, type LoggedLine } from 'kubewright';
import { Test } from 'kubewright/testing';
import { controller, moduleOf } from '../../../../test/support/fixtures/declare.js';
import { Widget } from '../../../../test/support/fixtures/widgets.js';

afterEach(() => void jest.restoreAllMocks());

it("hands pino a failed run's message, stack and fields", async () => {
  const lines: unknown[] = [];
  const theirs = pino({ level: 'error' }, { write: (line: string) => lines.push(JSON.parse(line)) });
  const failing = controller({}, { reconcile: () => Promise.reject(new Error('No disk.')) });
  const logger = logTo(({ level, message, ...fields }) => theirs[level](fields, message));
  const module = await Test.createTestingModule({ controllers: [failing] }).compile({ logger });
  const cluster = await module.start({ settleTimeout: '30s' });
  await cluster.apply(Widget, { metadata: { name: 'a' }, spec: {} });
  await cluster.settle();
  await module.close();

  const stack = expect.stringContaining('log-to.test.ts');
  expect(lines).toMatchObject([{ level: 50, msg: 'No disk.', controller: 'widget', attempt: 1, stack }]);
});

it('hands over each line at once, at a level that every logger has, and of an error no other property', () => {
  const lines: LoggedLine[] = [];
  const logger = logTo((line) => lines.push(line));
  const error = Object.assign(new Error('Refused.'), { request: { token: 'secret' } });
  logger.child({ run: 'r' }).silly('deep', { error, absent: undefined });
  logger.warn({ not: 'text' });
  logger.error(new Error('Thrown.'));
  expect(lines).toStrictEqual([
    { level: 'debug', message: 'deep', run: 'r', error: { name: 'Error', message: 'Refused.', stack: error.stack } },
    { level: 'warn', message: "{ not: 'text' }" },
    { level: 'error', message: 'Thrown.', stack: expect.stringContaining('log-to.test.ts') },
  ]);
});

it('prints the line on which the sink throws or rejects, and goes on', async () => {
  const printed = jest.spyOn(process.stderr, 'write').mockReturnValue(true);
  const logger = logTo(({ message }) => (message === 'first' ? JSON.parse('{') : Promise.reject(new Error('Full.'))));
  logger.info('first', { run: 'r' }).info('second');
  await Promise.resolve();
  expect(printed.mock.calls.flat()).toEqual([
    expect.stringContaining('info: first run=r'),
    expect.stringContaining('(Full.) on this line: info: second'),
  ]);
});

it("refuses pino itself and shows how to wrap it, but takes a winston logger's child", async () => {
  const create = (logger: unknown) =>
    OperatorFactory.create(moduleOf({ controllers: [controller()] }), { env: {}, logger: logger as never });
  await expect(create(pino({ enabled: false }))).rejects.toThrow(
    'logTo(({ level, message, ...fields }) => pino[level]',
  );
  expect(() => logTo(pino({ enabled: false }) as never)).toThrow('logTo takes a function');
  await expect(create(winston.createLogger({ silent: true }).child({}))).resolves.toBeDefined();
});
