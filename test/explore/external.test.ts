import { randomUUID } from 'node:crypto';
import { afterEach, beforeEach, describe, expect, it, jest } from '@jest/globals';
import { ControllerConfiguration, Inject, KubeClient, type Provider } from 'kubewright';
import { explore, Test, type ExploreOptions } from 'kubewright/testing';
import { Widget } from '../support/fixtures/widgets.js';
import { create, exploring } from './operator.js';

/** As with a real database, a second `create` makes a second user. */
class Database {
  readonly #users: { id: string; name: string; granted: boolean }[] = [];

  async find(name: string): Promise<{ granted: boolean } | undefined> {
    return this.list().find((user) => user.name === name);
  }

  async create(name: string): Promise<void> {
    this.#users.push({ id: randomUUID(), name, granted: false });
  }

  async grant(name: string): Promise<void> {
    this.#users.find((user) => user.name === name)!.granted = true;
  }

  list() {
    return this.#users.map((user) => ({ ...user }));
  }
}

/** A controller that does `work` with whatever is provided as Database. */
function using<T = Database>(
  work: (database: T) => Promise<unknown>,
  providers = (): Provider[] => [{ provide: Database, useValue: new Database() }],
): ExploreOptions {
  @ControllerConfiguration({ name: 'users', resource: Widget })
  class Users {
    readonly #database: T;

    constructor(@Inject(Database) database: T) {
      this.#database = database;
    }

    async reconcile(): Promise<void> {
      await work(this.#database);
    }
  }
  return {
    setUp: () => Test.createTestingModule({ controllers: [Users], providers: providers() }).compile(),
    scenario: create,
    external: [Database],
    snapshot: (module) => module.get(Database).list(),
    ignorePaths: ['/*/id'],
    faults: ['crash', 'lost-response', 'rejected-write'],
  };
}

async function careless(database: Database): Promise<void> {
  if (await database.find('a')) return;
  await database.create('a');
  await database.grant('a');
}

let warnings: string[];
beforeEach(() => {
  warnings = [];
  jest.spyOn(process, 'emitWarning').mockImplementation((message) => void warnings.push(String(message)));
});
afterEach(() => void jest.restoreAllMocks());

describe('external', () => {
  it('finds the grant that is lost between two calls, which no fault at a write shows', async () => {
    expect((await explore({ ...using(careless), external: undefined })).failures).toEqual([]);

    const { failures } = await explore(using(careless));

    expect(failures.map(({ replay, fault }) => `${replay} ${fault}`)).toEqual([
      'crash:call-2 The operator crashed after call 2 (Database.create, in step 1), and was restarted.',
      'lost-response:call-2 The answer to call 2 (Database.create, in step 1) was lost, though it landed.',
      'rejected-write:call-3 The outside system refused call 3 (Database.grant, in step 1).',
    ]);
    expect(failures[0]!.differences).toEqual([expect.stringMatching(/granted: false.*, not .*granted: true/)]);
    expect(warnings).toEqual([]);
  });

  it('passes the mended operator, which reaches the provider through an alias of a factory', async () => {
    const mended = async (database: Database): Promise<void> => {
      if (!(await database.find('a'))) await database.create('a');
      await database.grant('a');
    };
    const providers = (): Provider[] => {
      const database = new Database();
      return [
        { provide: 'real', useFactory: async () => database },
        { provide: Database, useExisting: 'real' },
      ];
    };
    const options = { ...using(mended, providers), faults: ['crash' as const] };

    // Three calls, and the write of the status.
    expect(await explore(options)).toEqual({ trials: 4, failures: [] });
  });

  it('halts a crashed process: neither its `finally` nor its other work reaches the system', async () => {
    const later = (): Promise<void> => new Promise((resolve) => setImmediate(resolve));
    const work = async (database: Database): Promise<void> => {
      if (await database.find('a')) return;
      await Promise.all([
        database.create('a').finally(() => database.create('finally')),
        later().then(() => database.create('later')),
      ]);
    };

    const { failures } = await explore({ ...using(work), only: 'crash:call-2' });

    expect(failures[0]!.differences.map((line) => /lacks .*name: "(\w+)"/.exec(line)?.[1]).sort()).toEqual([
      'finally',
      'later',
    ]);
  });

  it('follows nested, frozen and synchronous methods, leaves data alone, and calls each hook once', async () => {
    class NotFound extends Error {}
    const seen: unknown[] = [];
    const sdkOf = (names: string[] = []) =>
      Object.freeze({
        NotFound,
        regions: ['north'],
        users: Object.freeze({ add: (name: string) => names.push(name) }),
        list: () => names,
        onModuleInit: () => void names.push('connected'),
      });
    const work = async (sdk: ReturnType<typeof sdkOf>): Promise<void> => {
      seen.push(sdk.NotFound === NotFound && sdk.regions.includes('north'));
      sdk.users.add('a');
    };
    const options = using(work, () => [{ provide: Database, useValue: sdkOf() }]);

    const { failures } = await explore({
      ...options,
      snapshot: (module) => module.get(Database).list().join(),
      only: 'lost-response:call-1',
    });

    expect(failures).toMatchObject([
      {
        fault: expect.stringContaining('(Database.users.add, in step 1)'),
        differences: ['The snapshot is "connected,a,a", not "connected,a".'],
      },
    ]);
    expect(new Set(seen)).toEqual(new Set([true]));
  });

  it('rejects where a function returns a promise, also if it is built for each run', async () => {
    const codes = new Set<unknown>();
    const options = using<() => Promise<void>>(
      (notify) => notify().catch((error: { code: string }) => codes.add(error.code)),
      () => [{ provide: Database, useFactory: () => async () => undefined, scope: 'reconcile' }],
    );

    await explore({ ...options, snapshot: undefined, faults: ['lost-response', 'rejected-write'] });

    expect([...codes]).toEqual(['ECONNRESET', 'ECONNREFUSED']);
    expect(warnings).toEqual([expect.stringContaining('`external` and no `snapshot`')]);
  });

  it.each<[object, RegExp]>([
    [{ external: Database }, /as `external`\. List tokens/],
    [{ external: [new Database()] }, /as `external`\. List tokens/],
    [{ external: ['Databse'] }, /Databse.* but nothing injects it/],
    [{ external: [KubeClient] }, /KubeClient in `external`, which is Kubewright's own/],
    [using(careless, () => [{ provide: Database, useValue: 'a URL' }]), /neither a function nor an object/],
  ])('refuses bad options, case %#', async (given, message) => {
    await expect(explore({ ...using(careless), ...given })).rejects.toThrow(message);
  });
});

describe('ignorePaths', () => {
  const idle = exploring(() => ({}), create);
  const adviceOn = (snapshot: () => unknown): Promise<string[]> =>
    explore({ ...idle, snapshot }).then(
      () => [],
      ({ message }: Error) =>
        message
          .split('\n')
          .slice(1, -1)
          .filter((line) => !line.startsWith(' ')),
    );
  const user = (name: string) => ({ id: randomUUID(), name });

  it.each<[string, () => unknown]>([
    ["ignorePaths: ['/*/id'].", () => [user('a'), user('b'), user('b')]],
    ["ignorePaths: ['/all/*/keys/*/id'].", () => ({ all: [{ name: 'a', keys: [user('x'), user('y')] }] })],
    ["ignorePaths: ['/ids/*'].", () => ({ ids: [randomUUID()], count: 1 })],
    [`ignorePaths: ["/o'neil~1x/id"].`, () => ({ "o'neil/x": user('a') })],
    ['Return the values as a list', () => new Map([[randomUUID(), { name: 'a', granted: true }]])],
    ['All of the snapshot differs', () => [randomUUID(), randomUUID()]],
    ['All of the snapshot differs', () => randomUUID()],
  ])('is suggested as narrowly as can be: %s', async (advice, snapshot) => {
    expect(await adviceOn(snapshot)).toEqual([expect.stringContaining(advice)]);
  });

  it.each(['/*', '/*/*'])('warns once that %s hides the whole snapshot', async (path) => {
    const { failures } = await explore({ ...using(careless), ignorePaths: [path], only: 'crash:call-2' });

    expect(failures).toEqual([]);
    expect(warnings).toEqual([expect.stringContaining('hides the whole snapshot')]);
  });
});
