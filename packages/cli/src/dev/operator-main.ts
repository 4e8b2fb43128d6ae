// The process that `dev` starts for each build. It stops when dev closes the IPC channel, or dies.
import { types } from 'node:util';
import type { Operator } from '../../../core/src/index.js';
import { assemble, checkingRights, planApp, messageOf, SetupError, crdsOf } from '../../../core/src/internal.js';
import { importBundle } from '../module/load.js';
import { credentialsFromDev } from './ask-for-login.js';
import { devOptions } from './options.js';
import { devOutputOf } from './output.js';
import { KILL_AFTER, type LaunchOptions, type Started } from './protocol.js';
import { shrinkCrds } from './shrink-crds.js';

async function run({ file, flags, bundle, throwaway }: LaunchOptions): Promise<void> {
  const output = devOutputOf(process);
  // Read before the module runs, which may load a .env file.
  const kubeconfig = process.env.KUBECONFIG;
  let operator: Operator | undefined;
  const end = async (code: number): Promise<never> => {
    setTimeout(() => process.exit(code), KILL_AFTER);
    await operator?.stop();
    process.exit(code);
  };
  const fail = (error: unknown): void => {
    output.error(describe(error));
    void end(1);
  };
  // The terminal may have been closed, and the operator must still stop in order.
  for (const stream of [process.stdout, process.stderr]) stream.on('error', () => undefined);
  if (!process.connected) return;
  process.on('disconnect', () => void end(0)).on('uncaughtException', fail);

  try {
    const { root, options: given } = await importBundle(bundle, { file, flags, env: process.env });
    process.env.KUBECONFIG = kubeconfig;
    const options = devOptions(given, { kubeconfig, throwaway });
    const plan = planApp(root, options);
    const crds = crdsOf(plan.description);
    const wrapAppTransport = checkingRights(plan.description, output.warn);
    const assembly = await assemble(plan, options, {
      wrapAppTransport,
      exec: credentialsFromDev,
      isClusterChosen: true,
    });
    operator = assembly.operator;
    if (throwaway) await shrinkCrds(crds, assembly.unfencedApi, output.say);
    if (!process.connected) return;
    await operator.start();
    if (process.connected) process.send?.({ crds: crds.map(({ metadata }) => metadata.name) } satisfies Started);
  } catch (error) {
    fail(error);
  }
}

/** Includes the stack of the user's own error, but none of the error's properties, which may hold credentials. */
function describe(error: unknown): string {
  const thrown = error instanceof SetupError ? error.cause : error;
  const frames = types.isNativeError(thrown) ? (thrown.stack?.match(/^ +at .*$/gm) ?? []) : [];
  return [messageOf(error), ...frames.filter((frame) => !frame.includes('node:internal'))].join('\n');
}

await run(JSON.parse(process.argv[2] ?? '') as LaunchOptions);
