import { readFileSync } from 'node:fs';
import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import pg from 'pg';
import { parse } from 'yaml';
import { OperatorFactory, type Desired, type WriteOf } from 'kubewright';
import { Event, Secret } from 'kubewright/kinds';
import { conditionOf, type Bench } from '../../../test/support/benches/bench.js';
import { unique } from '../../../test/support/cluster.js';
import { eventually } from '../../../test/support/eventually.js';
import { onStrictBench, startUnderGeneratedRoles } from '../../../test/support/benches/generated-roles.js';
import { startPostgres, type PostgresServer } from '../../../test/support/programs/postgres.js';
import { processesMentioning } from '../../../test/support/programs/processes.js';
import { VirtualClock } from '../../../test/support/virtual-clock.js';
import { AppModule } from './app.module.js';
import { Database } from './database.js';

type Spec = WriteOf<typeof Database>['spec'];
type Credentials = Record<'host' | 'port' | 'database' | 'schema' | 'username' | 'password', string>;

const kind: typeof Database = { ...Database, plural: 'databases' };
const quote = pg.escapeIdentifier;

let server: PostgresServer;
let admin: pg.Pool;

beforeAll(async () => {
  server = await startPostgres();
  // `end` resolves before the connections have closed, so they may still hear the server stop.
  admin = new pg.Pool({ connectionString: server.url }).on('error', () => undefined);
  process.env.POSTGRES_URL = server.url;
  delete process.env.POSTGRES_URL_FILE;
}, 300_000);

afterAll(async () => {
  await admin.end();
  await server.stop();
  await eventually(() => expect(processesMentioning(server.folder)).toEqual([]));
});

/** A Database, as its user and the user's application see it. */
class Subject {
  readonly role = unique('role');
  readonly schema = unique('schema');

  constructor(
    private readonly bench: Bench,
    readonly name: string = 'orders',
  ) {}

  async submit(spec: Partial<Spec> = {}): Promise<void> {
    const { name, role, schema } = this;
    await this.bench.client.create(kind, { metadata: { name }, spec: { role, schema, ...spec } });
  }

  async create(spec: Partial<Spec> = {}): Promise<Credentials> {
    await this.submit(spec);
    return this.ready();
  }

  async change(spec: Partial<Spec>): Promise<void> {
    await this.bench.client.patch(kind, this.name, { spec });
  }

  async ready(): Promise<Credentials> {
    await this.bench.ready(this.name, 'Reconciled', kind);
    return this.credentials();
  }

  async failure(reason = 'ReconcileFailed'): Promise<string | undefined> {
    return (await this.bench.ready(this.name, reason, kind)).message;
  }

  async credentials(): Promise<Credentials> {
    const { data = {} } = await this.bench.get(`${this.name}-credentials`, Secret);
    const decoded = Object.entries(data).map(([key, value]) => [key, Buffer.from(value, 'base64').toString()]);
    return Object.fromEntries(decoded) as Credentials;
  }

  async delete(): Promise<void> {
    await this.bench.client.delete(kind, this.name);
    await this.bench.gone(this.name, kind);
  }
}

async function start(bench: Bench, clock?: VirtualClock): Promise<Subject> {
  await startUnderGeneratedRoles(bench, AppModule, { clock });
  return new Subject(bench);
}

async function connect({ host, port, database, username, password }: Credentials): Promise<pg.Client> {
  const client = new pg.Client({ host, port: Number(port), database, user: username, password, ssl: false });
  await client.on('error', () => undefined).connect();
  return client;
}

async function query(credentials: Credentials, text: string): Promise<unknown[]> {
  const client = await connect(credentials);
  return (await client.query(text).finally(() => client.end())).rows;
}

const store = (as: Credentials): Promise<unknown> => query(as, "CREATE TABLE orders AS SELECT 'tea' AS item");
const expectData = async (as: Credentials): Promise<void> =>
  expect(await query(as, 'TABLE orders')).toEqual([{ item: 'tea' }]);

async function existing(...names: string[]): Promise<string[]> {
  const { rows } = await admin.query<{ name: string }>(
    'SELECT rolname AS name FROM pg_roles UNION ALL SELECT nspname FROM pg_namespace',
  );
  return names.filter((name) => rows.some((row) => row.name === name));
}

describe('the postgres-schema app', () => {
  beforeAll(
    onStrictBench(async (bench) => void (await startUnderGeneratedRoles(bench, AppModule, { installCrds: true }))),
  );

  it.concurrent(
    'makes working credentials for the sample, and changes nothing after a restart',
    onStrictBench(async (bench) => {
      const orders = await start(bench);
      const sample = parse(readFileSync(new URL('../sample.yaml', import.meta.url), 'utf8')) as Desired<Database>;
      await bench.client.create(kind, sample);
      const credentials = await orders.ready();
      expect(await query(credentials, 'SELECT current_user, current_schema')).toEqual([
        { current_user: 'orders_app', current_schema: 'orders' },
      ]);
      expect((await bench.get('orders', kind)).status).toMatchObject({ secretName: 'orders-credentials' });

      await bench.stop();
      bench.proxy.clear();
      await start(bench);
      await bench.poke('orders', kind);

      expect(bench.writes).toEqual([]);
      expect((await server.log()).match(/ALTER ROLE "orders_app" LOGIN|ALTER SCHEMA "orders" OWNER/g)).toHaveLength(2);
    }),
  );

  it.concurrent(
    'rotates the password once on request, even when the response is lost and the cache is behind',
    onStrictBench(async (bench) => {
      const orders = await start(bench);
      const old = await orders.create();
      await store(old);
      await bench.idle();
      bench.proxy.freezeWatches({ path: '/secrets' });
      const lost = bench.proxy.loseResponse({ write: true, path: '/secrets' }, { times: Infinity });

      await orders.change({ passwordVersion: 2 });
      // The client sends a write again by itself, and only a new run calls `desired` again.
      await eventually(() => expect(bench.logged('error')).not.toEqual([]));
      lost.release();

      const rotated = await orders.ready();
      const { data } = (await lost.reached()).body as Secret;
      expect(rotated.password).toBe(Buffer.from(data!.password!, 'base64').toString());
      await expectData(rotated);
      await expect(connect(old)).rejects.toThrow('password authentication failed');
      expect((await bench.get('orders', kind)).status?.passwordVersion).toBe(2);
    }),
  );

  it.concurrent(
    'keeps names and passwords as text, and shows a password nowhere but in the Secret',
    onStrictBench(async (bench) => {
      const orders = await start(bench);
      const names = { role: `Rô "le"; DROP ROLE admin; -- \\'`, schema: `S, "x'; $$ ${'é'.repeat(26)}` };
      expect(Buffer.byteLength(names.schema)).toBe(63);
      const generated = await orders.create(names);
      await store(generated);

      const password = `pä'ss"; \\ --\u00A0ﬁ 密码`;
      await bench.client.patch(Secret, 'orders-credentials', { stringData: { password } });
      await eventually(() => expectData({ ...generated, password }));
      expect(await query({ ...generated, password }, 'SELECT current_user AS role, current_schema AS schema')).toEqual([
        names,
      ]);
      await bench.poke('orders', kind);
      expect((await server.log()).split(`ALTER ROLE ${quote(names.role)} LOGIN`)).toHaveLength(3);

      await orders.change({ role: 'admin' });
      await orders.failure();
      const shown = [
        bench.logs,
        await bench.get('orders', kind),
        await bench.client.list(Event, { namespace: bench.namespace }),
      ];
      const text = JSON.stringify(shown) + (await server.log());
      for (const secret of [generated.password, '密码', new URL(server.url).password])
        expect(text).not.toContain(secret);
      await orders.delete();
      expect(await existing(names.role, names.schema, 'admin')).toEqual(['admin']);
    }),
  );

  it.concurrent(
    'has the API server refuse a name that PostgreSQL would cut short or misread',
    onStrictBench(async (bench) => {
      const orders = new Subject(bench);
      await expect(orders.submit({ schema: 'é'.repeat(32) })).rejects.toThrow('at most 63 bytes');
      await expect(orders.submit({ role: 'a\0b' })).rejects.toThrow('control characters');
      for (const schema of ['public', 'pg_temp', '$user']) {
        await expect(orders.submit({ schema })).rejects.toThrow('reserves this name');
      }
    }),
  );

  it.concurrent(
    'renames the role and the schema, with the data and the password',
    onStrictBench(async (bench) => {
      const orders = await start(bench);
      const before = await orders.create();
      await store(before);
      const [role, schema] = [unique('role'), unique('schema')];

      await orders.change({ role, schema });

      const after = await orders.ready();
      expect(after).toEqual({ ...before, username: role, schema });
      await expectData(after);
      expect(await existing(orders.role, orders.schema)).toEqual([]);
    }),
  );

  it.concurrent(
    'never changes or drops what was made by hand, or for another Database',
    onStrictBench(async (bench) => {
      const orders = await start(bench);
      const credentials = await orders.create();
      await store(credentials);
      const handMade = unique('hand-made');
      await admin.query(`CREATE ROLE ${quote(handMade)}; CREATE SCHEMA ${quote(handMade)}`);

      const wishes = [{ role: handMade }, { schema: handMade }, { role: orders.role }, { schema: orders.schema }];
      await Promise.all(
        wishes.map(async (wish) => {
          const rival = new Subject(bench, unique('rival'));
          await rival.submit(wish);
          expect(await rival.failure()).toContain(`Somebody else has the ${Object.keys(wish)[0]}`);
          expect(await existing(rival.role, rival.schema)).toEqual([]);
          await rival.delete();
        }),
      );
      await orders.change({ schema: handMade });
      await orders.failure();
      expect(await orders.credentials()).toEqual(credentials);
      await expectData(credentials);
      await orders.delete();

      const { rows } = await admin.query(
        'SELECT rolcanlogin, nspacl FROM pg_roles JOIN pg_namespace ON nspname = rolname WHERE rolname = $1',
        [handMade],
      );
      expect(rows).toEqual([{ rolcanlogin: false, nspacl: null }]);
    }),
  );

  it.concurrent(
    'leaves alone a Secret of that name which it did not make',
    onStrictBench(async (bench) => {
      const orders = await start(bench);
      const metadata = { name: 'orders-credentials' };
      const secret = await bench.client.create(Secret, { metadata, stringData: { password: 'mine' } });

      await orders.submit();
      expect(await orders.failure()).toContain('was not made for a Database');
      await orders.delete();

      expect(await bench.client.get(Secret, metadata.name)).toEqual(secret);
    }),
  );

  it.concurrent(
    'hands retained data to a Database of the same name only, and drops it all once told to',
    onStrictBench(async (bench) => {
      const orders = await start(bench);
      const credentials = await orders.create({ deletionPolicy: 'Retain', passwordVersion: 3 });
      await store(credentials);
      await orders.delete();
      await expectData(await orders.credentials());

      const rival = new Subject(bench, 'rival');
      await rival.submit({ schema: orders.schema });
      await rival.failure();
      await rival.delete();
      expect(await orders.create()).toEqual(credentials);
      await expectData(credentials);

      const application = await connect(credentials);
      await application.query('BEGIN; TABLE orders');
      await orders.delete();
      expect(await existing(orders.role, orders.schema)).toEqual([]);
      expect(await bench.client.list(Secret, { namespace: bench.namespace })).toEqual([]);
      await application.end();
    }),
  );

  it.concurrent(
    'holds a deletion that would reach into another schema, and says why',
    onStrictBench(async (bench) => {
      const orders = await start(bench);
      const credentials = await orders.create();
      await store(credentials);
      await query(credentials, 'CREATE VIEW own AS TABLE orders');
      await query(
        credentials,
        "CREATE TABLE lines (id serial PRIMARY KEY, up int REFERENCES lines, note text DEFAULT '')",
      );
      const other = quote(unique('other'));
      await admin.query(`CREATE SCHEMA ${other} AUTHORIZATION ${quote(orders.role)};
        CREATE VIEW ${other}.report AS TABLE ${quote(orders.schema)}.orders`);
      const says = (text: string): Promise<void> =>
        eventually(async () => expect(conditionOf(await bench.get('orders', kind), 'Ready')?.message).toContain(text));

      await bench.client.delete(kind, 'orders');

      await says(`would also drop rule _RETURN on view ${other}.report. Remove`);
      await admin.query(`DROP VIEW ${other}.report`);
      await says('owner of schema');
      await admin.query(`ALTER SCHEMA ${other} OWNER TO admin`);
      await bench.gone('orders', kind);
      expect(await existing(orders.role, orders.schema)).toEqual([]);
    }),
  );

  it.concurrent(
    'repairs each kind of drift in PostgreSQL at the next poll',
    onStrictBench(async (bench) => {
      const clock = new VirtualClock();
      const orders = await start(bench, clock);
      const credentials = await orders.create();
      const [role, schema] = [quote(orders.role), quote(orders.schema)];
      const state = (): Promise<unknown[]> =>
        query(
          credentials,
          `SELECT current_schema, has_schema_privilege(current_schema, 'CREATE'), nspowner, rolcreatedb, rolconnlimit
           FROM pg_roles, pg_namespace WHERE rolname = current_user AND nspname = current_schema`,
        );
      const intact = await state();
      expect(intact).toMatchObject([{ current_schema: orders.schema, rolconnlimit: 20 }]);

      for (const drift of [
        `ALTER ROLE ${role} PASSWORD 'other'`,
        `ALTER ROLE ${role} NOLOGIN`,
        `ALTER ROLE ${role} CREATEDB`,
        `ALTER ROLE ${role} VALID UNTIL '2001-01-01'`,
        `ALTER ROLE ${role} CONNECTION LIMIT 3`,
        `ALTER ROLE ${role} RESET search_path`,
        `ALTER ROLE ${role} RENAME TO ${quote(unique('moved'))}`,
        `REVOKE CREATE ON SCHEMA ${schema} FROM ${role}`,
        `ALTER SCHEMA ${schema} OWNER TO ${role}`,
        `ALTER SCHEMA ${schema} RENAME TO ${quote(unique('moved'))}`,
        `DROP SCHEMA ${schema}; DROP ROLE ${role}`,
      ]) {
        await bench.idle();
        await admin.query(drift);
        await clock.advance(60_000);
        await eventually(async () => expect([drift, await state()]).toEqual([drift, intact]));
      }
    }),
  );

  it(
    'connects only at start, and outlives the loss of its connections',
    onStrictBench(async (bench) => {
      const ours = "FROM pg_stat_activity WHERE application_name = 'postgres-schema-operator'";
      await eventually(async () => expect((await admin.query(`SELECT pid ${ours}`)).rows).toEqual([]));
      const unstarted = await OperatorFactory.create(AppModule, { kubeConfig: bench.proxy.kubeConfig });
      expect((await admin.query(`SELECT pid ${ours}`)).rows).toEqual([]);
      await unstarted.stop();

      const orders = await start(bench);
      expect((await admin.query(`SELECT pg_terminate_backend(pid) ${ours}`)).rowCount).toBe(1);

      await store(await orders.create());
    }),
  );
});
