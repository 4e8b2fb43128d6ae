import { describe, expect, it } from '@jest/globals';
import winston from 'winston';
import { KubeClient, type Operator } from 'kubewright';
import { ConfigMap } from 'kubewright/kinds';
import { controller, moduleOf } from '../../../../../test/support/fixtures/declare.js';
import { VirtualClock } from '../../../../../test/support/virtual-clock.js';
import { InMemoryServer } from '../../../../simulator/src/index.js';
import { assemble } from '../../app/operator.js';
import { planApp } from '../../app/plan.js';
import { delay } from '../../base/clock.js';
import { messageOf } from '../../base/errors.js';

describe.each(['listed', 'watched'])('when a primary that is %s by metadata waits for an onModuleInit', (how) => {
  /** Starts an operator whose hook fails after ten seconds, and returns before then. */
  async function starting(): Promise<{ operator: Operator; clock: VirtualClock; seen: string[] }> {
    const clock = new VirtualClock();
    const seen: string[] = [];
    class Database {
      async onModuleInit(): Promise<void> {
        await delay(clock, 10_000);
        throw new Error('No connection.');
      }
    }
    const primaries = controller<ConfigMap>(
      { resource: ConfigMap, cache: 'metadata' },
      { shouldHandle: () => seen.push('shouldHandle') > 0 },
    );
    const options = { env: {}, logger: winston.createLogger({ silent: true }) };
    const plan = planApp(moduleOf({ controllers: [primaries], providers: [Database] }), options);
    const { operator } = await assemble(plan, options, { clock, transport: new InMemoryServer({ clock }).connect() });
    const create = () => operator.get(KubeClient).create(ConfigMap, { metadata: { name: 'a' } });

    if (how === 'listed') await create();
    operator.start().then(
      () => seen.push('resolved'),
      (error: unknown) => seen.push(messageOf(error)),
    );
    await clock.advance(1000);
    if (how === 'watched') await create();
    await clock.advance(1000);
    return { operator, clock, seen };
  }

  it("the start rejects with the hook's failure", async () => {
    const { operator, clock, seen } = await starting();
    await clock.advance(10_000);
    expect(seen).toEqual(['Database failed in onModuleInit: No connection.']);
    expect(operator.health().live).toBe(false);
  });

  it('a stop ends, and so does the start', async () => {
    const { operator, clock, seen } = await starting();
    void operator.stop();
    await clock.advance(10_000);
    expect(seen).toEqual(['resolved']);
    expect(operator.health().live).toBe(false);
  });
});
