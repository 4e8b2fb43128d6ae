import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { messageOf } from '../../../core/src/internal.js';
import { lacksServers, type Source } from './install.js';

/** Each minor version has an archive of its first release. These have a later one. */
const PATCHES: Readonly<Record<string, number>> = { '1.34': 1 };
const RELEASES = 'https://github.com/kubernetes-sigs/controller-tools/releases/download';
const PLATFORM = `${process.platform}-${process.arch === 'x64' ? 'amd64' : process.arch}`;

/** The Kubernetes project's archive of etcd, kube-apiserver and kubectl. It has no controller manager. */
export function envtestSource(env: NodeJS.ProcessEnv, version: string): Source {
  const release = `envtest-v${version}.${PATCHES[version] ?? 0}`;
  const folder = `${release}-${PLATFORM}`;
  const releases = (env.KUBEWRIGHT_ENVTEST_MIRROR || RELEASES).replace(/\/$/, '');
  const url = `${releases}/${release}/${folder}.tar.gz`;
  return {
    folder,
    description: `the ${release} archive`,
    lacks: lacksServers,
    async fetch(prefix, workspace) {
      const [expected] = (await (await get(`${url}.sha512`)).text()).trim().split(/\s/);
      const archive = workspace.path('envtest.tar.gz');
      const { body } = await get(url);
      await writeFile(archive, body ?? '').catch((error: unknown) => {
        throw new Error(`The download of ${url} broke off (${messageOf(error)}).`);
      });
      if ((await sha512(archive)) !== expected) {
        throw new Error(`${url} does not match its published SHA-512 checksum, so it was discarded.`);
      }
      const bin = join(prefix, 'bin');
      await mkdir(bin, { recursive: true });
      // The programs are under controller-tools/envtest/.
      const args = ['-xzf', archive, '-C', bin, '--strip-components=2'];
      await workspace.run({ name: 'tar', file: 'tar', args, env }).succeeded();
    },
  };
}

async function get(url: string): Promise<Response> {
  const response = await fetch(url).catch((error: Error) => {
    throw new Error(`${url} could not be reached (${messageOf(error.cause ?? error)}).`);
  });
  if (response.ok) return response;
  await response.body?.cancel();
  throw new Error(`${url} answered ${response.status}.`);
}

async function sha512(path: string): Promise<string> {
  const hash = createHash('sha512');
  await pipeline(createReadStream(path), hash);
  return hash.digest('hex');
}
