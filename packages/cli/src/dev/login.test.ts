import { expect, it } from '@jest/globals';
import { VirtualClock } from '../../../../test/support/virtual-clock.js';
import type { Credential } from '../../../core/src/internal.js';
import { Login } from './login.js';
import type { LoginRequest } from './protocol.js';

const plugin = { command: 'log-in' };
const access = { origin: 'a test', context: 'a', cluster: { server: 'https://a.test' }, user: { exec: plugin } };
const first: LoginRequest = { plugin, access, env: {}, isRenewal: false };

/** The plugin's runs give the tokens 1, 2 and so on, each with what `rest` adds. */
function loginWith(rest: (run: number) => Credential = () => ({})) {
  const clock = new VirtualClock();
  let runs = 0;
  const fetch = async () => ({ authorization: String(++runs), ...rest(runs) });
  return { clock, login: new Login(() => ({ description: '', fetch }), clock) };
}

it('runs the plugin once for two starts, also if the second comes while it is still asking', async () => {
  const { login } = loginWith();
  const answer = { credential: { authorization: '1' } };
  expect(await Promise.all([login.answer(first), login.answer(first)])).toEqual([answer, answer]);
});

it.each<[string, Partial<LoginRequest>]>([
  ['the credential was refused', { isRenewal: true }],
  ['the environment has changed', { env: { PROFILE: 'other' } }],
])('runs the plugin again when %s', async (_, change) => {
  const { login } = loginWith();
  await login.answer(first);
  expect(await login.answer({ ...first, ...change })).toEqual({ credential: { authorization: '2' } });
});

it('hands out what is left of a lifetime, and nothing that has expired', async () => {
  const { login, clock } = loginWith(() => ({ lifetime: 1000 }));
  await login.answer(first);
  await clock.advance(400);
  expect(await login.answer(first)).toEqual({ credential: { authorization: '1', lifetime: 600 } });
  await clock.advance(600);
  expect(await login.answer(first)).toEqual({ credential: { authorization: '2', lifetime: 1000 } });
});

it('passes on a failure, and forgets the credential that was refused before it', async () => {
  const { login } = loginWith((run) => {
    if (run === 2) throw new Error('Wrong code.');
    return {};
  });
  await login.answer(first);
  expect(await login.answer({ ...first, isRenewal: true })).toEqual({ error: 'Wrong code.' });
  expect(await login.answer(first)).toEqual({ credential: { authorization: '3' } });
});
