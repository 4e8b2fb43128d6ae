import type { JsonObject } from '../../../packages/core/src/base/json.js';
import { HELD, kindOf, NO_UID, RELEASED } from '../fixtures.js';
import type { Case, Session } from '../session.js';

const POD = kindOf('v1', 'Pod');
const BUDGET = kindOf('policy/v1', 'PodDisruptionBudget');
const ALL = { selector: {}, maxUnavailable: 1 };

async function pod(s: Session, name: string, phase: string, ready: boolean, more: JsonObject = {}): Promise<void> {
  await s.create(POD, { spec: { containers: [{ name: 'c', image: 'i' }] }, ...more }, { name });
  const conditions = [{ type: 'Ready', status: ready ? 'True' : 'False' }];
  await s.patch(POD, { status: { phase, conditions } }, { name, subresource: 'status' });
}

async function budget(s: Session, spec: JsonObject, status: JsonObject, name = 'x'): Promise<void> {
  await s.create(BUDGET, { spec }, { name });
  await s.patch(BUDGET, { status: { observedGeneration: 1, ...status } }, { name, subresource: 'status' });
}

function evict(s: Session, name: string, more: JsonObject = {}, query = ''): Promise<unknown> {
  const body = { apiVersion: 'policy/v1', kind: 'Eviction', metadata: { name }, ...more };
  return s.send({ method: 'POST', path: s.path(POD, { name, subresource: 'eviction' }) + query, body });
}

/** The codes of `pod` or `budget`. */
const MADE = [201, 200];

export const evictionCases: Case[] = [
  [
    'an eviction with no budget marks the Pod and deletes it',
    [404, ...MADE, 400, 409, 201, 200, 201, 200, 404],
    async (s) => {
      await evict(s, 'a');
      await pod(s, 'a', 'Running', true, HELD);
      await evict(s, 'a', { metadata: { name: 'b' } });
      await evict(s, 'a', { deleteOptions: { preconditions: { uid: NO_UID } } });
      await evict(s, 'a');
      await s.get(POD, { name: 'a' });
      await evict(s, 'a');
      await s.patch(POD, RELEASED, { name: 'a' });
      await s.get(POD, { name: 'a' });
    },
  ],
  [
    'an eviction uses up a disruption, unless it is a dry run',
    [...MADE, ...MADE, ...MADE, 201, 201, 200, 429, 404, 200],
    async (s) => {
      await pod(s, 'a', 'Running', true);
      await pod(s, 'b', 'Running', true);
      await budget(s, ALL, { disruptionsAllowed: 1 });
      await evict(s, 'a', {}, '?dryRun=All');
      await evict(s, 'a');
      await s.get(BUDGET);
      await evict(s, 'b');
      await s.get(POD, { name: 'a' });
      await s.get(POD, { name: 'b' });
    },
  ],
  [
    'an eviction with a wrong uid uses up a disruption too',
    [...MADE, ...MADE, 409, 429],
    async (s) => {
      await pod(s, 'a', 'Running', true);
      await budget(s, ALL, { disruptionsAllowed: 1 });
      await evict(s, 'a', { deleteOptions: { preconditions: { uid: NO_UID } } });
      await evict(s, 'a');
    },
  ],
  ...(
    [
      [
        'a budget whose status is out of date',
        'Running',
        true,
        ALL,
        { observedGeneration: 0, disruptionsAllowed: 1 },
        429,
      ],
      ['a budget with no selector', 'Running', true, { maxUnavailable: 1 }, {}, 201],
      ['a budget for other Pods', 'Running', true, { selector: { matchLabels: { a: 'b' } } }, {}, 201],
      ['a pending Pod', 'Pending', false, ALL, {}, 201],
      ['a failed Pod', 'Failed', false, ALL, {}, 201],
      ['an unready Pod and a budget that is met', 'Running', false, ALL, { currentHealthy: 2, desiredHealthy: 2 }, 201],
      ['an unready Pod and a budget that is not', 'Running', false, ALL, { currentHealthy: 1, desiredHealthy: 2 }, 429],
      ['an unready Pod and a budget that needs none', 'Running', false, ALL, {}, 429],
      [
        'an unready Pod under AlwaysAllow',
        'Running',
        false,
        { ...ALL, unhealthyPodEvictionPolicy: 'AlwaysAllow' },
        {},
        201,
      ],
    ] as const
  ).map(([title, phase, ready, spec, status, code]): Case => [
    `an eviction gives ${code} for ${title}`,
    [...MADE, ...MADE, code],
    async (s) => {
      await pod(s, 'a', phase, ready);
      await budget(s, spec, status);
      await evict(s, 'a');
    },
  ]),
  [
    'an eviction fails under two budgets',
    [...MADE, ...MADE, ...MADE, 500],
    async (s) => {
      await pod(s, 'a', 'Running', true);
      for (const name of ['x', 'y']) await budget(s, ALL, { disruptionsAllowed: 1 }, name);
      await evict(s, 'a');
    },
  ],
];
