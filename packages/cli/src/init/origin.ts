import { readFile } from 'node:fs/promises';
import { sep } from 'node:path';
import { field } from '../../../core/src/internal.js';

/** Where a new project gets kubewright from. */
export type Origin =
  | { readonly from: 'registry' | 'url' | 'git'; readonly spec: string }
  /** A copy inside the project, since no other machine and no image build could fetch the original. */
  | { readonly from: 'vendor'; readonly spec: string; readonly path: string };

/** For these hosts npm records an SSH address whatever it was given, and fetches over HTTPS. */
const HOSTED_GIT = /^git\+ssh:\/\/git@(github\.com|gitlab\.com|bitbucket\.org)\//;

/**
 * What npm noted when it installed the package in `folder`. An installed package.json says nothing of its source.
 * There is no note for a checkout, a link's target, a global install or another package manager's.
 */
export async function installRecordOf(folder: string): Promise<unknown> {
  const segments = folder.split(sep);
  const start = segments.lastIndexOf('node_modules');
  if (start < 0) return undefined;
  const lockfile = [...segments.slice(0, start + 1), '.package-lock.json'].join(sep);
  const lock: unknown = await readFile(lockfile, 'utf8')
    .then(JSON.parse)
    .catch(() => undefined);
  return field(field(lock, 'packages'), segments.slice(start).join('/'));
}

export function decideOrigin(record: unknown, version: string): Origin {
  const path = `vendor/kubewright-${version}.tgz`;
  const vendor = { from: 'vendor', spec: `file:${path}`, path } as const;
  const registry = { from: 'registry', spec: `^${version}` } as const;
  if (field(record, 'version') !== version) return vendor;

  const resolved = field(record, 'resolved');
  // npm's `omit-lockfile-registry-resolved` leaves only the checksum.
  if (typeof resolved !== 'string') return field(record, 'integrity') ? registry : vendor;
  if (HOSTED_GIT.test(resolved)) return { from: 'git', spec: resolved };
  if (!URL.canParse(resolved)) return vendor;

  const { protocol, username, password, search, pathname } = new URL(resolved);
  const isWeb = /^https?:$/.test(protocol);
  if (isWeb && pathname.includes('/kubewright/-/')) return registry;
  // A token must not end up in a file that will be committed.
  if (username || password || search) return vendor;
  if (isWeb) return { from: 'url', spec: resolved };
  return /^git(\+https?)?:$/.test(protocol) ? { from: 'git', spec: resolved } : vendor;
}
