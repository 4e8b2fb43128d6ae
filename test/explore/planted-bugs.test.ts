import { describe, expect, it } from '@jest/globals';
import { ConfigMap, PersistentVolumeClaim, Secret } from 'kubewright/kinds';
import { explore, type FaultKind } from 'kubewright/testing';
import { dependent } from '../support/fixtures/declare.js';
import { Widget } from '../support/fixtures/widgets.js';
import { change, create, exploring, ignoring, remove, type Operator, type Step, type World } from './operator.js';

interface Bug {
  readonly name: string;
  readonly fault: FaultKind;
  readonly steps: Step[];
  /** One of the differences that must be reported. */
  readonly shows: string;
  operator(form: { fixed: boolean; world: World }): Operator;
}

const named = (name: string) => ({ metadata: { name } });
const volume = { spec: { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } } };

const BUGS: Bug[] = [
  {
    name: 'takes its first write as proof of the second',
    fault: 'crash',
    steps: [create],
    shows: 'Secret default/key is missing.',
    operator: ({ fixed }) => ({
      async reconcile(_widget, { client }) {
        if (!fixed && (await client.get(ConfigMap, 'settings'))) return;
        await client.apply(ConfigMap, named('settings'));
        await client.apply(Secret, named('key'));
      },
    }),
  },
  {
    name: 'remembers in memory what it has to clean up',
    fault: 'crash',
    steps: [create, remove],
    shows: 'The snapshot: /a has "bucket", and should not.',
    operator: ({ fixed, world }) => ({
      reconcile(this: { made?: boolean }) {
        if (!world.has('a')) this.made = Boolean(world.set('a', 'bucket'));
      },
      cleanup(this: { made?: boolean }) {
        if (fixed || this.made) world.delete('a');
      },
    }),
  },
  {
    name: 'records a restart before it has made it',
    fault: 'crash',
    steps: [create, change({ size: 2 })],
    shows: 'ConfigMap default/worker was deleted 0 times, not once.',
    operator: ({ fixed }) => ({
      async reconcile({ spec, status }, { client }) {
        const text = String(spec.size);
        const worker = await client.get(ConfigMap, 'worker');
        const startedWith = fixed ? worker?.data?.text : status?.text;
        await client.patch(Widget, 'a', { status: { text } }, { subresource: 'status' });
        if (worker && startedWith !== text) await client.delete(ConfigMap, 'worker');
        await client.apply(ConfigMap, { ...named('worker'), data: { text } });
      },
    }),
  },
  {
    name: 'creates under a generated name without looking for an earlier try',
    fault: 'lost-response',
    steps: [create],
    shows: 'ConfigMap default/job-***** exists once too often: there should be 1.',
    operator: ({ fixed }) => ({
      async reconcile({ status }, { client }) {
        if (status?.text) return;
        const [earlier] = fixed ? await client.list(ConfigMap) : [];
        const job = earlier ?? (await client.create(ConfigMap, { metadata: { generateName: 'job-' } }));
        return { status: { text: job.metadata.name } };
      },
    }),
  },
  {
    name: 'appends to a list again at a retry',
    fault: 'lost-response',
    steps: [create],
    shows: 'ConfigMap default/members: /data/list is "a,a,", not "a,".',
    operator: ({ fixed }) => ({
      async reconcile({ status }, { client }) {
        const list = (await client.get(ConfigMap, 'members'))?.data?.list ?? '';
        const isMember = fixed ? list.includes('a,') : status?.phase === 'Joined';
        if (!isMember) await client.apply(ConfigMap, { ...named('members'), data: { list: `${list}a,` } });
        return { status: { phase: 'Joined' } };
      },
    }),
  },
  {
    name: 'swallows a conflict',
    fault: 'rejected-write',
    steps: [create, change({ size: 2 })],
    shows: 'ConfigMap default/settings: /data/size is "1", not "2".',
    operator: ({ fixed }) => ({
      async reconcile({ spec }, { client }) {
        const writing = client.apply(ConfigMap, { ...named('settings'), data: { size: String(spec.size) } });
        await (fixed ? writing : writing.catch(ignoring(409)));
      },
    }),
  },
  {
    name: 'answers a refused update by deleting a volume and making it again',
    fault: 'rejected-write',
    steps: [create, change({ size: 2 })],
    shows: 'PersistentVolumeClaim default/data was deleted once, not 0 times.',
    operator: ({ fixed }) => ({
      async reconcile({ spec }, { client }) {
        const claim = { ...volume, metadata: { name: 'data', labels: { size: String(spec.size) } } };
        await client.apply(PersistentVolumeClaim, claim).catch(async (error: unknown) => {
          if (!fixed) await client.delete(PersistentVolumeClaim, 'data');
          throw error;
        });
      },
    }),
  },
  {
    name: 'gives up for good on what its cache does not show yet',
    fault: 'stale-cache',
    steps: [(cluster) => cluster.create(Secret, named('licence')).then(() => create(cluster))],
    shows: 'Widget default/a: /status/phase is "Failed", not "Running".',
    operator: ({ fixed }) => ({
      options: { reads: [Secret] },
      async reconcile({ status }, ctx) {
        if (!fixed && status?.phase === 'Failed') return;
        return { status: { phase: (await ctx.get(Secret, 'licence')) ? 'Running' : 'Failed' } };
      },
    }),
  },
  {
    name: 'deletes a volume on the word of its cache',
    fault: 'stale-cache',
    steps: [
      (cluster) => cluster.create(ConfigMap, { ...named('limits'), data: { most: '1' } }).then(() => create(cluster)),
      async (cluster) => {
        await cluster.patch(ConfigMap, 'limits', { data: { most: '2' } });
        await change({ size: 2 })(cluster);
      },
    ],
    shows: 'PersistentVolumeClaim default/data was deleted once, not 0 times.',
    operator: ({ fixed }) => ({
      options: { reads: [ConfigMap] },
      async reconcile({ spec }, ctx) {
        const exceeds = (most: string | undefined) => spec.size > Number(most);
        const isOver =
          exceeds((await ctx.get(ConfigMap, 'limits'))?.data?.most) &&
          (!fixed || exceeds((await ctx.client.get(ConfigMap, 'limits'))?.data?.most));
        if (isOver) await ctx.client.delete(PersistentVolumeClaim, 'data');
        else await ctx.client.apply(PersistentVolumeClaim, { ...volume, ...named('data') });
      },
    }),
  },
  {
    name: 'cleans up on seeing the object terminate, with no finalizer of its own',
    fault: 'missed-events',
    steps: [
      (cluster) => cluster.create(Widget, { metadata: { name: 'a', finalizers: ['other.example.com/x'] }, spec: {} }),
      remove,
      (cluster) => cluster.patch(Widget, 'a', [{ op: 'remove', path: '/metadata/finalizers/0' }]),
    ],
    shows: 'The snapshot: /a has "record", and should not.',
    operator: ({ fixed, world }) => ({
      options: { triggerReconcilerOnAllEvent: !fixed },
      reconcile({ metadata }) {
        if (metadata.deletionTimestamp) world.delete('a');
        else world.set('a', 'record');
      },
      ...(fixed && { cleanup: () => void world.delete('a') }),
    }),
  },
  {
    name: 'scales down by one for each change that it sees',
    fault: 'missed-events',
    steps: [create, change({ size: 3 }), change({ size: 2 }), change({ size: 1 })],
    shows: 'The snapshot: /2 has "member", and should not.',
    operator: ({ fixed, world }) => ({
      reconcile({ spec: { size } }) {
        for (let member = 0; member < size; member++) world.set(String(member), 'member');
        for (let last = fixed ? world.size : size; last >= size; last--) world.delete(String(last));
      },
    }),
  },
  {
    name: 'takes any failed read for an absence',
    fault: 'false-404',
    steps: [(cluster) => cluster.create(Secret, named('licence')).then(() => create(cluster)), change({ size: 2 })],
    shows: 'PersistentVolumeClaim default/data was deleted once, not 0 times.',
    operator: ({ fixed }) => ({
      async reconcile(_widget, { client }) {
        const reading = client.get(Secret, 'licence');
        if (await (fixed ? reading : reading.catch(() => undefined))) {
          await client.apply(PersistentVolumeClaim, { ...volume, ...named('data') });
        } else await client.delete(PersistentVolumeClaim, 'data');
      },
    }),
  },
];

describe.each(BUGS)('an operator that $name', ({ fault, steps, shows, operator }) => {
  const form = (fixed: boolean) => exploring((world) => operator({ fixed, world }), ...steps);

  it(`is caught by ${fault}`, async () => {
    const { failures } = await explore({ ...form(false), faults: [fault] });

    expect(failures.flatMap(({ differences }) => differences)).toContain(shows);
  });

  it('passes once it is corrected', async () => {
    expect((await explore({ ...form(true), faults: [fault] })).failures).toEqual([]);
  });
});

it("finds nothing in the framework's own pruning, recreation and reuse of a name", async () => {
  const parts = dependent(
    { name: 'parts', resource: ConfigMap, garbageCollected: false, onImmutableChange: 'recreate' },
    {
      desired: ({ spec }) =>
        ['x', `y${spec.size}`].map((name) => ({ ...named(name), immutable: true, data: { size: `${spec.size}` } })),
    },
  );
  const options = exploring(() => ({ options: { dependents: [parts] } }), create, change({ size: 2 }), remove, create);

  expect((await explore({ ...options, faults: ['crash', 'stale-cache', 'missed-events'] })).failures).toEqual([]);
});
