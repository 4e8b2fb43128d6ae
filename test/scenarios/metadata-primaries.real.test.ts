import { describe, expect, it } from '@jest/globals';
import { ConfigMap, Secret } from 'kubewright/kinds';
import { onBench, type Bench } from '../support/benches/bench.js';
import { controller, dependent } from '../support/fixtures/declare.js';

const MARKED = { annotations: { reflect: 'true' } };
const create = (bench: Bench, name: string, metadata = {}, type = 'Opaque') =>
  bench.client.create(Secret, { metadata: { name, ...metadata }, type, stringData: { key: name } });
const secretReads = ({ proxy }: Bench) =>
  new Set(proxy.matching({ method: 'GET', path: /\/secrets\/[^/]+$/ }).map(({ path }) => path.split('/').at(-1)));

function reflector(shouldHandle: (secret: Secret) => boolean, calls: string[] = []) {
  const copy = dependent<ConfigMap, object, Secret>(
    { name: 'copy', resource: ConfigMap, garbageCollected: false },
    { desired: ({ data }) => ({ data: { key: atob(data!.key!) } }) },
  );
  return controller<Secret>(
    { resource: Secret, cache: 'metadata', dependents: [copy], onRelease: 'cleanup' },
    { shouldHandle, cleanup: ({ data }) => void calls.push(`cleanup ${atob(data!.key!)}`) },
  );
}

const isMarked = ({ metadata }: Secret) => metadata.annotations?.reflect === 'true';

describe("a controller with `cache: 'metadata'`", () => {
  it(
    'reads and keeps only what it claims, and follows claims as they come and go',
    onBench(async (bench) => {
      const calls: string[] = [];
      await Promise.all([create(bench, 'other'), create(bench, 'early', MARKED), create(bench, 'late')]);
      const { runtime } = await bench.start([reflector(isMarked, calls)]);
      await create(bench, 'another');
      await bench.client.patch(Secret, 'late', { metadata: MARKED });
      await bench.client.patch(Secret, 'early', { stringData: { key: 'changed' } });
      await bench.idle();
      const copies = async () => (await bench.client.list(ConfigMap)).map(({ data }) => data?.key);
      expect(await copies()).toEqual(['changed', 'late']);
      expect(secretReads(bench)).toEqual(new Set(['early', 'late']));
      expect(
        runtime.kinds[0]!.view.list()
          .map(({ metadata }) => metadata.name)
          .sort(),
      ).toEqual(['early', 'late']);
      const lists = bench.proxy.matching({ method: 'GET', path: /\/secrets$/ });
      expect(lists.filter(({ headers }) => !headers.accept?.includes('PartialObjectMetadata'))).toEqual([]);

      await bench.client.delete(Secret, 'late');
      await bench.gone('late', Secret);
      await bench.stop();
      await bench.client.patch(Secret, 'early', { metadata: { annotations: { reflect: null } } });
      await bench.start([reflector(isMarked, calls)]);
      await bench.gone('early', ConfigMap);
      expect(calls).toEqual(['cleanup late', 'cleanup changed']);
    }),
  );

  it(
    'cleans up when a replace took the claim and the finalizer away while it was down',
    onBench(async (bench) => {
      const calls: string[] = [];
      await create(bench, 'a', MARKED);
      await bench.start([reflector(isMarked, calls)]);
      await bench.get('a', ConfigMap);
      await bench.stop();
      await bench.client.patch(Secret, 'a', { metadata: { annotations: null, finalizers: null } });

      await bench.start([reflector(isMarked, calls)]);

      await bench.gone('a', ConfigMap);
      expect(calls).toEqual(['cleanup a']);
    }),
  );

  it(
    'loses no change when the read of a whole object fails',
    onBench(async (bench) => {
      await bench.start([reflector(isMarked)]);
      const read = bench.proxy.answer({ method: 'GET', path: '/secrets/a' }, { status: 500 }, { times: 2 });
      await create(bench, 'a', MARKED);
      await read.reached(2);
      expect((await bench.get('a', ConfigMap)).data).toEqual({ key: 'a' });
    }),
  );

  it(
    'still works, and warns, when shouldHandle looks beyond the metadata',
    onBench(async (bench) => {
      await Promise.all([create(bench, 'other'), create(bench, 'typed', {}, 'example.com/key')]);
      await bench.start([reflector(({ type }) => type === 'example.com/key')]);
      await bench.idle();
      expect((await bench.client.list(ConfigMap)).map(({ metadata }) => metadata.name)).toEqual(['typed']);
      expect(bench.logged('warn')).toEqual([expect.stringContaining('shouldHandle() looks at `type`')]);
    }),
  );
});
