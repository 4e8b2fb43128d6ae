import { text } from 'node:stream/consumers';
import { afterEach, beforeEach, expect, it } from '@jest/globals';
import { CLOCK, Pods } from 'kubewright';
import { Pod } from 'kubewright/kinds';
import { explore, Test, type TestCluster, type TestingModule } from 'kubewright/testing';
import { Note, NoteModule, Script } from './app.js';

const compile = () => Test.createTestingModule({ imports: [NoteModule] }).compile();
const podWith = (name: string, ...containers: string[]) => ({
  metadata: { name },
  spec: { containers: containers.map((name) => ({ name, image: 'db' })) },
});

let module: TestingModule;
let cluster: TestCluster;
let pods: Pods;

beforeEach(async () => {
  module = await compile();
  cluster = await module.start();
  pods = module.get(Pods);
  await cluster.create(Pod, podWith('a', 'db'));
});
afterEach(() => module.close());

it('answers an exec from the script, records it as a write, and can refuse it', async () => {
  cluster.answerPods({
    exec: ({ pod, container, command, stdin }) => ({
      stdout: [pod.metadata.name, container, ...command, stdin].join(),
      exitCode: 2,
    }),
  });
  expect(await pods.exec('a', ['cat', '-'], { stdin: 'in' })).toEqual({
    stdout: 'a,db,cat,-,in',
    stderr: '',
    exitCode: 2,
  });
  expect(cluster.writes).toEqual([
    {
      verb: 'create',
      kind: 'Pod',
      name: 'a',
      namespace: 'default',
      subresource: 'exec',
      body: { command: ['cat', '-'] },
    },
  ]);
  cluster.failNext({ subresource: 'exec' }, 403);
  await expect(pods.exec('a', ['ls'])).rejects.toMatchObject({ code: 403 });
});

it('answers logs and port-forwards, also after a restart', async () => {
  cluster.answerPods({ logs: ({ previous }) => (previous ? 'crashed\n' : 'one\ntwo\n') });
  cluster.answerPods({
    portForward: ({ port, connection }) => connection.on('data', (data) => connection.end(`${port} ${data}`)),
  });
  await cluster.restartOperator();
  pods = module.get(Pods);

  const logs = [{}, { tailLines: 1 }, { tailLines: 0 }, { previous: true }].map((options) => pods.logs('a', options));
  expect(await Promise.all(logs)).toEqual(['one\ntwo\n', 'two\n', '', 'crashed\n']);
  const connection = await pods.portForward('a', 5432);
  connection.write('hello');
  expect(await text(connection)).toBe('5432 hello');
});

it('refuses what a real server would, and what has no script or a bad one', async () => {
  await expect(pods.exec('a', ['ls'])).rejects.toThrow('cluster.answerPods()');
  expect(() => cluster.answerPods({ log: () => '' } as never)).toThrow('cannot answer `log`');
  const fail = () => Promise.reject(new Error('node is down'));
  cluster.answerPods({ exec: fail, logs: fail, portForward: fail });
  await cluster.create(Pod, podWith('two', 'db', 'proxy'));

  await expect(pods.exec('b', ['ls'])).rejects.toMatchObject({ code: 404 });
  await expect(pods.exec('two', ['ls'])).rejects.toThrow('a container name must be specified');
  await expect(pods.logs('a', { container: 'x' })).rejects.toThrow('container x is not valid');
  await expect(pods.exec('a', ['ls'])).rejects.toThrow('node is down');
  await expect(pods.logs('a')).rejects.toThrow('node is down');
  await expect(text(await pods.portForward('a', 1))).rejects.toThrow('node is down');
  cluster.answerPods({ exec: () => 'text' as never });
  await expect(pods.exec('a', ['ls'])).rejects.toThrow("`exec` of answerPods gave 'text'");
});

it('lets explore find a command that is not safe to repeat', async () => {
  let script: Script;
  let runs = 0;
  const { failures } = await explore({
    faults: ['crash'],
    async setUp() {
      runs = 0;
      script = new Script();
      const built = await Test.createTestingModule({ imports: [NoteModule] })
        .overrideProvider(Script)
        .useValue(script)
        .compile();
      script.step = async ({ status }) => {
        if (!status?.count) await built.get(Pods).exec('a', ['migrate'], { stdin: 'sql' });
        return { status: { count: 1 } };
      };
      return built;
    },
    async scenario(cluster) {
      cluster.answerPods({ exec: () => void runs++ });
      await cluster.create(Pod, podWith('a', 'db'));
      await cluster.create(Note, { metadata: { name: 'a' }, spec: {} });
    },
    snapshot: () => ({ runs }),
  });
  expect(failures).toMatchObject([
    {
      fault: expect.stringContaining('create Pod default/a (exec)'),
      differences: ['The snapshot: /runs is 2, not 1.'],
    },
  ]);
});

it('gives CLOCK the virtual time', async () => {
  const before = module.get(CLOCK).date().getTime();
  await cluster.clock.advance('3h');
  expect(module.get(CLOCK).date().getTime() - before).toBe(3 * 3_600_000);
});
