import { posix } from 'node:path';
import { field } from '../../../core/src/internal.js';
import type { LoadedModule } from '../module/load.js';

/** For each setting of `webhooks`, tests whether a value can work only on a developer's machine. */
const LOCAL: Readonly<Record<string, (value: unknown) => boolean>> = Object.freeze({
  url: () => true,
  port: (port) => port === 0,
  host: (host) => /^(localhost|127\.[\d.]+|::1)$/.test(String(host)),
  certDir: (folder) => !posix.isAbsolute(String(folder)),
});

/** The app as a pod must run it, without the webhook settings of the machine that generates. */
export function inCluster({ root, options }: LoadedModule): { app: LoadedModule; warnings: string[] } {
  const env = { ...options.env, KUBEWRIGHT_CERT_DIR: undefined };
  const local = Object.entries(LOCAL).find(([key, isLocal]) => {
    const value = field(options.webhooks, key);
    return value !== undefined && isLocal(value);
  });
  if (!local) return { app: { root, options: { ...options, env } }, warnings: [] };
  return {
    app: { root, options: { ...options, env, webhooks: undefined } },
    warnings: [
      `\`webhooks.${local[0]}\` in operatorOptions cannot work in a pod, so the manifests ignore \`webhooks\`. ` +
        'It would win at run time: see that the image starts the operator without it.',
    ],
  };
}
