import { once } from 'node:events';
import { PassThrough } from 'node:stream';
import { describe, expect, it } from '@jest/globals';
import type { Logger } from 'winston';
import type { Env } from '../api/resource.js';
import type { Transport } from '../cluster/client/transport.js';
import { createLogger } from './logger.js';
import { logWarnings } from './server-warnings.js';

async function firstEntry(
  write: (logger: Logger) => unknown,
  { env = {} as Env, isTTY = false } = {},
): Promise<string> {
  const output = Object.assign(new PassThrough({ encoding: 'utf8' }), { isTTY });
  const written = once(output, 'data');
  write(createLogger(env, output));
  return String((await written)[0]);
}
const plainTerminal = { isTTY: true, env: { NO_COLOR: '1' } };
const CONTROLS = 'a\x1b[2J\r\x9b\u202eb';

describe('the logger', () => {
  it("writes a JSON line with a child's fields, from info upwards", async () => {
    const line = await firstEntry((logger) =>
      logger.debug('hidden').child({ controller: 'web' }).info('ran', { n: 2n }),
    );
    expect(line).toMatch(/^.*\n$/);
    expect(JSON.parse(line)).toEqual({
      level: 'info',
      message: 'ran',
      controller: 'web',
      n: '2',
      timestamp: expect.any(String),
    });
  });

  it('takes its level from KUBEWRIGHT_LOG_LEVEL, and refuses an unknown one', async () => {
    const env = { KUBEWRIGHT_LOG_LEVEL: ' DEBUG ' };
    expect(await firstEntry((logger) => logger.debug('shown'), { env })).toContain('"shown"');
    expect(() => createLogger({ KUBEWRIGHT_LOG_LEVEL: 'loud' })).toThrow(
      "KUBEWRIGHT_LOG_LEVEL is 'loud'.\nUse one of: error, warn, info",
    );
  });

  it("shows an error in a field without its other properties, and survives a field's cycle", async () => {
    const error = Object.assign(new Error('refused'), { headers: { authorization: 'token' } });
    const loop: Record<string, unknown> = {};
    loop.self = loop;
    const entry = JSON.parse(await firstEntry((logger) => logger.error('failed', { error, loop })));
    expect(entry.error).toEqual({ name: 'Error', message: 'refused', stack: error.stack });
    expect(entry.loop).toEqual({ self: '[Circular]' });
  });

  it('writes readable text on a terminal, in colour unless NO_COLOR is set', async () => {
    const write = (logger: Logger): unknown => logger.warn('slow', { object: 'default/a', why: 'no quota', n: 1 });
    expect(await firstEntry(write, plainTerminal)).toMatch(
      /^[\d:.]{12} WARN {2}slow object=default\/a why="no quota" n=1\n$/,
    );
    expect(await firstEntry(write, { isTTY: true })).toContain('\x1b[33mWARN');
  });

  it.each([{}, plainTerminal])('lets no control character through (%j)', async (options) => {
    const line = await firstEntry(
      (logger) => logger.info(CONTROLS, { [CONTROLS]: CONTROLS, deep: [CONTROLS] }),
      options,
    );
    expect(line).toMatch(/^[ -~]+\n$/);
  });

  it('keeps such text intact in JSON, and indents further lines on a terminal', async () => {
    expect(JSON.parse(await firstEntry((logger) => logger.info(CONTROLS))).message).toBe(CONTROLS);
    expect(await firstEntry((logger) => logger.info('one\ntwo'), plainTerminal)).toContain('one\n    two\n');
  });
});

describe("the server's warnings", () => {
  async function loggedAfter(...answers: [path: string, warning: string][]): Promise<string[]> {
    const lines: string[] = [];
    const send: Transport['send'] = async ({ body, onWarning }) => (onWarning!(String(body)), { status: 200, body });
    const transport = logWarnings({ send } as Transport, (line) => lines.push(line));
    for (const [path, body] of answers) await transport.send({ method: 'POST', path, body });
    return lines;
  }

  it('are logged once each', async () => {
    expect(await loggedAfter(['/a?x=1', 'v1 is deprecated'], ['/b', 'v1 is deprecated'], ['/b', 'other'])).toEqual([
      'The API server warns about POST /a: v1 is deprecated',
      'The API server warns about POST /b: other',
    ]);
  });

  it('quote nothing of a Secret but an unknown field', async () => {
    const path = '/api/v1/namespaces/a/secrets';
    const lines = await loggedAfter([path, 'hunter2 is weak'], [path, 'unknown field "stringdata"']);
    expect(lines).toEqual([expect.stringContaining('withheld'), expect.stringContaining('"stringdata"')]);
    expect(lines.join()).not.toContain('hunter2');
  });
});
