import { randomBytes } from 'node:crypto';
import { chmod, chown, mkdir, readFile, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { freePort, LOOPBACK, retryPortRace } from '../../../packages/testing/src/control-plane/ports.js';
import { Workspace } from '../../../packages/testing/src/control-plane/workspace.js';
import { providePostgres, type PostgresPrograms } from './postgres-programs.js';

export interface PostgresServer {
  /** A superuser's. Every login needs its password. */
  readonly url: string;
  readonly folder: string;
  /** The server's own log, which holds every statement. */
  log(): Promise<string>;
  stop(): Promise<void>;
}

const NOBODY = Object.freeze({ uid: 65534, gid: 65534 });

/** A new PostgreSQL on loopback. It ends when this process does, at the latest. For `*.postgres.real.test.ts` files. */
export async function startPostgres(programs?: PostgresPrograms): Promise<PostgresServer> {
  const onProgress = (line: string): void => void process.stderr.write(`${line}\n`);
  programs ??= await providePostgres({ env: process.env, onProgress });
  const workspace = await Workspace.create(resolve(tmpdir(), 'kubewright-postgres-'), onProgress);
  try {
    return await launch(workspace, await programs(workspace));
  } catch (error) {
    await workspace.close();
    throw error;
  }
}

async function launch(workspace: Workspace, bin: string): Promise<PostgresServer> {
  const data = workspace.path('data');
  const passwordFile = workspace.path('password');
  const password = randomBytes(16).toString('hex');
  await mkdir(data, { mode: 0o700 });
  await writeFile(passwordFile, password, { mode: 0o600 });

  // PostgreSQL refuses to run as root.
  const user = process.getuid?.() === 0 ? NOBODY : undefined;
  if (user) {
    await chmod(workspace.folder, 0o711);
    await Promise.all([data, passwordFile].map((path) => chown(path, user.uid, user.gid)));
  }
  // Without the caller's PG* variables, which may describe another server.
  const common = { user, cwd: data, env: { PATH: process.env.PATH, LC_ALL: 'C', TZ: 'UTC' } };
  const run = (name: string, args: string[]) =>
    workspace.run({ ...common, name, file: join(bin, name), args: ['-D', data, ...args] });

  const access = ['--username=admin', `--pwfile=${passwordFile}`, '--auth=scram-sha-256'];
  await run('initdb', [...access, '--encoding=UTF8', '--no-locale', '--no-sync']).succeeded();

  return retryPortRace(async () => {
    const port = await freePort();
    const settings = [
      `listen_addresses=${LOOPBACK}`,
      `port=${port}`,
      'unix_socket_directories=',
      'fsync=off',
      'log_statement=all',
      // In the data folder, so that a killed server leaves nothing in /dev/shm.
      'dynamic_shared_memory_type=mmap',
    ];
    const server = run(
      'postgres',
      settings.map((setting) => `--${setting}`),
    );
    // Its own word for it: a connection might reach somebody who won the race for the port.
    await server.ready(async () => {
      if (!/^ready/m.test(await readFile(join(data, 'postmaster.pid'), 'utf8'))) throw new Error('it is starting');
    });
    return {
      url: `postgres://admin:${password}@${LOOPBACK}:${port}/postgres?sslmode=disable`,
      folder: workspace.folder,
      log: () => readFile(workspace.path('postgres.log'), 'utf8'),
      async stop() {
        // SIGTERM would wait for the clients to leave.
        await server.stop('SIGINT');
        await workspace.close();
      },
    };
  });
}
