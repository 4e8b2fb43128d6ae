import { expect, it } from '@jest/globals';
import { explore, Test, type ExploreOptions, type TestCluster } from 'kubewright/testing';
import { Note, NoteModule } from '../testing-kit/app.js';

const setUp: ExploreOptions['setUp'] = () => Test.createTestingModule({ imports: [NoteModule] }).compile();
const prepare = (cluster: TestCluster) => cluster.create(Note, { metadata: { name: 'a' }, spec: {} });

it('injects no fault into `prepare`, and begins the scenario once that has settled', async () => {
  const writesAtStart = new Set<number>();
  let writes: number | undefined;
  const { trials, failures } = await explore({
    setUp,
    prepare,
    faults: ['crash', 'missed-events'],
    async scenario(cluster) {
      const before = cluster.writes.length;
      writesAtStart.add(before);
      await cluster.patch(Note, 'a', { spec: { text: 'new' } });
      await cluster.settle();
      writes ??= cluster.writes.length - before;
    },
  });

  expect(failures).toEqual([]);
  expect([...writesAtStart].map((count) => count > 0)).toEqual([true]);
  // A crash at each of the scenario's writes, and missed events in its one step.
  expect(trials).toBe(writes! + 1);
});

it('refuses a `prepare` that is no function', async () => {
  await expect(explore({ setUp, scenario: prepare, prepare: 1 as never })).rejects.toThrow('a function as `prepare`');
});
