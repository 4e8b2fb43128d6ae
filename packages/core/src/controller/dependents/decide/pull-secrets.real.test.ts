import { describe, expect, it } from '@jest/globals';
import type { MatchOptions } from 'kubewright';
import { Role, ServiceAccount } from 'kubewright/kinds';
import { onBench, type Bench } from '../../../../../../test/support/benches/bench.js';
import { controller, dependent } from '../../../../../../test/support/fixtures/declare.js';
import { begin, dependentWrites, respec } from '../../../../../../test/support/fixtures/dependents.js';
import { Widget } from '../../../../../../test/support/fixtures/widgets.js';
import type { Class } from '../../../api/class.js';

function appOf(match: MatchOptions = {}): Class {
  const account = dependent(
    { name: 'account', resource: ServiceAccount, match },
    { desired: ({ spec }) => ({ imagePullSecrets: spec.names?.map((name) => ({ name })) }) },
  );
  return controller({ dependents: [account] });
}

function append(bench: Bench): Promise<unknown> {
  const operation = { op: 'add', path: '/imagePullSecrets/-', value: { name: 'platform' } } as const;
  return bench.clientAs('platform').patch(ServiceAccount, 'a', [operation]);
}

async function entries(bench: Bench): Promise<unknown> {
  await bench.idle();
  return (await bench.get('a', ServiceAccount)).imagePullSecrets?.map(({ name }) => name);
}

describe('a pull secret that a platform appends to our ServiceAccount', () => {
  it.concurrent(
    'stays without a write, and outlasts every change to our own entries',
    onBench(async (bench) => {
      await begin(bench, appOf(), { names: ['one', 'two'] });

      await append(bench);
      expect(await entries(bench)).toEqual(['one', 'two', 'platform']);
      expect(dependentWrites(bench)).toHaveLength(1);

      await bench.client.patch(ServiceAccount, 'a', [{ op: 'remove', path: '/imagePullSecrets/0' }]);
      expect(await entries(bench)).toEqual(['one', 'two', 'platform']);
      await respec(bench, { names: ['three', 'one'] });
      expect(await entries(bench)).toEqual(['three', 'one', 'platform']);
      await respec(bench, { names: null });
      expect(await entries(bench)).toEqual(['platform']);
      await bench.client.patch(ServiceAccount, 'a', { metadata: { labels: null } });
      expect(await entries(bench)).toEqual(['platform']);
    }),
  );

  it.concurrent(
    'is told from an entry that we dropped, when both happened while the operator was down',
    onBench(async (bench) => {
      await begin(bench, appOf(), { names: ['one', 'two'] });
      await bench.stop();

      await append(bench);
      await bench.client.patch(Widget, 'a', { spec: { names: ['one'] } });
      await bench.start([appOf()]);

      expect(await entries(bench)).toEqual(['one', 'platform']);
    }),
  );

  it.concurrent(
    'stays on an account without the mark, which is not written until then',
    onBench(async (bench) => {
      await begin(bench, appOf(), { names: ['one', 'two'] });
      await bench.client.patch(ServiceAccount, 'a', {
        metadata: { annotations: { 'kubewright.io/pull-secrets': null } },
      });
      await bench.idle();
      expect(dependentWrites(bench)).toHaveLength(1);

      await append(bench);
      expect(await entries(bench)).toEqual(['one', 'two', 'platform']);
      await respec(bench, { names: ['two'] });

      expect(await entries(bench)).toEqual(['two', 'platform']);
    }),
  );

  it.concurrent(
    'is removed under valuesEquality',
    onBench(async (bench) => {
      await begin(bench, appOf({ valuesEquality: true }), { names: ['one'] });

      await append(bench);

      expect(await entries(bench)).toEqual(['one']);
    }),
  );

  it.concurrent(
    'is the exception: a rule that somebody appends to a Role is removed',
    onBench(async (bench) => {
      const rules = [{ apiGroups: [''], resources: ['pods'], verbs: ['get'] }];
      await begin(
        bench,
        controller({ dependents: [dependent({ name: 'role', resource: Role }, { desired: () => ({ rules }) })] }),
      );

      await bench.client.patch(Role, 'a', [{ op: 'add', path: '/rules/-', value: { ...rules[0], verbs: ['*'] } }]);
      await bench.idle();

      expect((await bench.get('a', Role)).rules).toEqual(rules);
    }),
  );
});
