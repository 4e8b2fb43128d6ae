import type { JsonObject } from '../../packages/core/src/base/json.js';
import type { ApiObject } from '../../packages/simulator/src/object.js';
import { DEPLOYMENT, MAP, NOTE, SECRET, SERVICE, THING, workload, type Kind } from './fixtures.js';
import type { Session } from './session.js';

/** The same choices for the same seed. */
class Dice {
  private state: number;

  constructor(seed: number) {
    this.state = Math.imul(seed, 0x9e3779b1);
  }

  chance(probability: number): boolean {
    return this.next() < probability;
  }

  pick<T>(...choices: T[]): T {
    return choices[Math.floor(this.next() * choices.length)]!;
  }

  /** Some of them, in any order. */
  some<T>(...choices: T[]): T[] {
    const chosen = choices.filter(() => this.chance(0.55)).map((choice) => ({ choice, rank: this.next() }));
    return chosen.sort((a, b) => a.rank - b.rank).map(({ choice }) => choice);
  }

  /** Some of the fields. */
  part(object: JsonObject, probability = 0.4): JsonObject {
    return Object.fromEntries(Object.entries(object).filter(() => this.chance(probability)));
  }

  text(): string {
    return this.pick('1', '2');
  }

  map(): JsonObject {
    return this.part({ a: this.text(), b: this.text(), c: this.text() }, 0.6);
  }

  private next(): number {
    this.state = (Math.imul(this.state, 1_664_525) + 1_013_904_223) >>> 0;
    return this.state / 2 ** 32;
  }
}

interface Subject {
  readonly kind: Kind;
  content(dice: Dice): JsonObject;
  status?(dice: Dice): JsonObject;
}

const SUBJECTS: readonly Subject[] = [
  { kind: MAP, content: (d) => d.part({ data: d.map() }, 0.8) },
  {
    kind: SECRET,
    content: (d) => d.part({ data: d.part({ a: 'MQ==', b: d.pick('MQ==', 'Mg==') }, 0.7), stringData: d.map() }, 0.5),
  },
  { kind: NOTE, content: (d) => d.part({ spec: d.part({ text: d.text() }, 0.8), status: { phase: d.text() } }, 0.6) },
  {
    kind: THING,
    content: (d) => ({
      spec: d.part(
        {
          text: d.pick('1', '2', ''),
          size: d.pick(0, 1, 2, 3, 4, -1),
          maybe: d.pick('1', null),
          list: d.some('a', 'b'),
          set: d.some('a', 'b', 'c'),
          items: d.some('a', 'b', 'c').map((name) => ({ name, ...d.part({ value: d.text(), weight: d.pick(5, 6) }) })),
          map: d.map(),
          whole: d.part({ a: d.text(), b: d.text() }),
          nested: d.part({ a: d.text(), b: d.text() }, 0.7),
          free: d.part({ a: d.map(), b: [d.text()], c: d.text() }),
        },
        0.3,
      ),
    }),
    status: (d) =>
      d.part(
        {
          phase: d.text(),
          size: d.pick(0, 1),
          conditions: d.some('A', 'B').map((type) => ({ type, status: d.text() })),
        },
        0.6,
      ),
  },
  {
    kind: DEPLOYMENT,
    content: (d) =>
      workload(
        d.part({ replicas: d.pick(0, 1, 2), paused: d.pick(true, false), minReadySeconds: d.pick(0, 5) }),
        d.part({
          image: d.pick('nginx:1', 'nginx'),
          args: d.some('a', 'b'),
          env: d.some('A', 'B', 'C').map((name) => ({ name, value: d.pick('1', '2', '') })),
          ports: d
            .some(80, 81)
            .map((containerPort) => ({ containerPort, ...d.part({ protocol: d.pick('TCP', 'UDP') }) })),
          resources: d.part({ limits: { cpu: d.pick('1', '1000m', '0.5') } }, 0.8),
        }),
        d.part({ nodeSelector: d.map(), automountServiceAccountToken: d.pick(true, false) }, 0.2),
      ),
    status: (d) =>
      d.part(
        {
          observedGeneration: d.pick(0, 1),
          collisionCount: d.pick(0, 1),
          conditions: d.some('A', 'B').map((type) => ({ type, status: d.pick('True', 'False') })),
        },
        0.6,
      ),
  },
  {
    kind: SERVICE,
    content: (d) => ({
      spec: {
        ports: [80, ...d.some(81, 82)].map((port) => ({
          name: `p${port}`,
          port,
          ...d.part({ targetPort: d.pick<unknown>(8080, 'web') }),
        })),
        ...d.part({
          selector: d.map(),
          type: d.pick('ClusterIP', 'ClusterIP', 'NodePort'),
          sessionAffinity: d.pick('None', 'ClientIP'),
        }),
      },
    }),
  },
];

/** Sends `length` requests about one object, from two field managers. */
export async function sendRandomRequests(s: Session, seed: number, length: number): Promise<void> {
  const d = new Dice(seed);
  const { kind, content, status } = SUBJECTS[seed % SUBJECTS.length]!;
  const seen: ApiObject[] = [];
  for (let step = 0; step < length; step++) {
    const known = d.chance(0.8) ? seen.at(-1) : d.pick(undefined, ...seen);
    const guards = d.part({ uid: known?.metadata.uid, resourceVersion: known?.metadata.resourceVersion }, 0.15);
    // An empty collection in a custom object's metadata makes the real answer depend on how fresh its cache is.
    const marks = {
      labels: { z: '1', ...d.map() },
      annotations: { z: d.text() },
      finalizers: [d.pick('example.com/a', 'example.com/b')],
    };
    const body = { ...content(d), metadata: { ...d.part(marks, 0.3), ...guards } };
    const options = { as: d.pick('a', 'b'), query: d.chance(0.05) ? 'dryRun=All' : undefined };
    const toStatus = { ...options, subresource: 'status' };
    const apply = (): Promise<ApiObject> => s.apply(kind, body, { ...options, force: d.chance(0.6) });
    const answer = await d.pick(
      apply,
      apply,
      apply,
      apply,
      () => s.create(kind, { ...body, metadata: d.part(marks) }, options),
      () =>
        s.update(
          kind,
          { ...body, metadata: { ...body.metadata, resourceVersion: known?.metadata.resourceVersion } },
          options,
        ),
      () => s.patch(kind, body, options),
      () =>
        s.patch(kind, { metadata: d.part({ labels: { a: null }, annotations: null, finalizers: null }, 0.6) }, options),
      () =>
        s.patch(
          kind,
          [
            {
              op: d.pick('add', 'replace', 'remove', 'test'),
              path: `/metadata/labels/${d.pick('a', 'z')}`,
              value: d.text(),
            },
          ],
          options,
        ),
      () =>
        status
          ? s.apply(kind, { metadata: guards, status: status(d) }, { ...toStatus, force: d.chance(0.6) })
          : apply(),
      () => (status ? s.patch(kind, { metadata: guards, status: status(d) }, toStatus) : s.get(kind)),
      () => (d.chance(0.5) ? s.delete(kind, { preconditions: guards }) : s.list(kind, 'labelSelector=a')),
    )();
    if (answer.metadata?.uid && !options.query) seen.push(answer);
  }
}
