import { describe, expect, it } from '@jest/globals';
import { ConfigMap, Secret } from 'kubewright/kinds';
import { controller, dependent, external, finalizer, moduleOf } from '../../../../test/support/fixtures/declare.js';
import { planApp } from '../../../core/src/app/plan.js';
import { label, mermaidOf } from './mermaid.js';

describe('the graph', () => {
  it('draws controllers, dependents in their order, reads and finalizers', () => {
    const none = (): null => null;
    const role = external(
      { name: 'role' },
      { desired: none, fetch: none, apply: () => undefined, delete: () => undefined },
    );
    const end = dependent({ name: 'end', resource: Secret, dependsOn: [role] }, { desired: none });
    const module = moduleOf({
      controllers: [
        controller({ dependents: [role, end], reads: [ConfigMap] }),
        controller({ name: 'audit', observer: true }),
      ],
      finalizers: [finalizer('example.com/bill', { finalize: () => undefined })],
    });

    expect(mermaidOf(planApp(module, { env: {} }).description)).toBe(`flowchart LR
  k0(["Widget.bench.example.com"])
  k1(["ConfigMap"])
  c0[["widget"]]
  k0 ==> c0
  c0d0[("role<br>external")]
  c0 --> c0d0
  c0d1["end<br>Secret"]
  c0d0 --> c0d1
  c0 -. reads .-> k1
  c1[["audit"]]
  k0 -. observed by .-> c1
  f0{{"example.com/bill"}}
  k0 -- finalized by --> f0
`);
  });

  it('keeps a name as text', () => {
    expect(label('a"]\n<b>`%%#')).toBe('"a#34;#93;#10;#60;b#62;#96;#37;#37;#35;"');
  });
});
