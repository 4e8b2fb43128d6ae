import { field, SetupError, type ExecCredentials } from '../../../core/src/internal.js';
import type { LoginAnswer, LoginRequest } from './protocol.js';

/** For the operator's process: dev runs the plugin, since only dev has the terminal. */
export const credentialsFromDev: ExecCredentials = (plugin, { access, ca, env }) => {
  let isRenewal = false;
  return {
    description: `the credentials from the exec plugin ${plugin.command} of ${access.origin}`,
    async fetch() {
      const answer = await ask({ plugin, access, ca, env, isRenewal });
      if ('error' in answer) throw new SetupError(answer.error);
      isRenewal = true;
      return answer.credential;
    },
  };
};

function ask(login: LoginRequest): Promise<LoginAnswer> {
  return new Promise((resolve) => {
    const settle = (answer: LoginAnswer): void => {
      process.off('message', onMessage).off('disconnect', onDisconnect);
      resolve(answer);
    };
    const onMessage = (message: unknown): void => {
      const answer = field(message, 'login');
      if (answer) settle(answer as LoginAnswer);
    };
    const onDisconnect = (): void => settle({ error: 'The operator is stopping, so no exec plugin is run.' });
    process.on('message', onMessage).on('disconnect', onDisconnect);
    process.send?.({ login }, (error: Error | null) => error && onDisconnect());
  });
}
