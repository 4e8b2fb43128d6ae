import { afterAll, beforeAll, expect, it } from '@jest/globals';
import { describeOnModelledVersion } from '../support/server-version.js';
import { sendRandomRequests } from './random-requests.js';
import { BothServers } from './session.js';

const LENGTH = 30;
const [first = 1, last = first] = (process.env.KUBEWRIGHT_SEEDS ?? '1-24').split('-').map(Number);
const seeds = Array.from({ length: last - first + 1 }, (_, index) => first + index);

const servers = new BothServers();
beforeAll(() => servers.installFixtures());
afterAll(() => servers.close());

describeOnModelledVersion('both servers', () => {
  it.concurrent.each(seeds)('answer the random requests of seed %i alike', async (seed) => {
    const answers = await servers.compare((session) => sendRandomRequests(session, seed, LENGTH));
    expect(answers).toHaveLength(LENGTH);
    expect(answers.map(({ status }) => status)).toContain(201);
  });
});
