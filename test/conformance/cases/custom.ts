import {
  CRDS,
  crdOf,
  HELD,
  kindOf,
  NOTE,
  noteSchema,
  OLD_NOTE,
  RELEASED,
  THING,
  version,
  type Kind,
} from '../fixtures.js';
import type { Case, Session } from '../session.js';
import { eventually } from '../../support/eventually.js';

const established = (crd: object): boolean => JSON.stringify(crd).includes('InitialNamesAccepted');
const ownKind = (s: Session): Kind => kindOf(`${s.namespace}.example.com/v1`, 'Own');

async function define(s: Session, spec?: Record<string, unknown>): Promise<string> {
  const crd = crdOf(ownKind(s), [version('v1', noteSchema(spec))]);
  const path = `${s.path(CRDS, crd.metadata)}?fieldManager=a`;
  await s.unrecorded({ method: 'PATCH', path, body: crd, contentType: 'application/apply-patch+yaml' });
  await s.until(CRDS, crd.metadata.name, established);
  await served(s, (answer) => answer['code'] !== 404);
  return crd.metadata.name;
}

/** The real server takes a moment to serve what a CRD says. */
function served(s: Session, holds: (list: Record<string, unknown>) => boolean): Promise<void> {
  return eventually(async () => {
    if (!holds(await s.unrecorded({ method: 'GET', path: s.collection(ownKind(s)) })))
      throw new Error('Not yet served');
  });
}

const REFUSED = {
  'a wrong type': { size: 'big' },
  'a fraction for an integer': { size: 1.5 },
  'a number below the minimum': { size: -1 },
  'a text that is too long': { text: 'x'.repeat(11) },
  'a value outside the enum': { mode: 'auto' },
  'a text outside the pattern': { code: 'a:b' },
  'a malformed time': { when: 'today' },
  'a boolean for an integer or string': { port: true },
  'a missing key': { items: [{ value: 'a' }] },
  'a repeated key': { items: [{ name: 'a' }, { name: 'a' }] },
  'a repeated member of a set': { set: ['a', 'a'] },
  'a null in a list': { list: [null] },
  'both sides of a oneOf': { either: { a: '1', b: '1' } },
};

export const customCases: Case[] = [
  [
    'a custom object is defaulted and pruned',
    [201],
    (s) =>
      s.create(THING, {
        other: 1,
        metadata: { other: 1 },
        spec: { other: 1, items: [{ name: 'a', other: 1 }], free: { other: [{ a: null }] } },
      }),
  ],
  [
    'a null is dropped, defaulted or kept',
    [201],
    (s) => s.create(THING, { spec: { text: null, size: null, maybe: null } }),
  ],
  [
    'the zeros of a custom object stay',
    [201],
    (s) => s.create(THING, { spec: { text: '', size: 0, list: [], map: {} } }),
  ],
  [
    'the schema accepts what fits it',
    [201],
    (s) =>
      s.create(THING, {
        spec: { text: '😀'.repeat(10), code: 'a-b:1', when: '2030-01-01T00:00:00Z', port: '50%', either: { b: '1' } },
      }),
  ],
  ...Object.entries(REFUSED).map(([what, spec]): Case => [
    `the schema refuses ${what}`,
    [422],
    (s) => s.create(THING, { spec }),
  ]),
  [
    'the schema checks the status too',
    [201, 422],
    async (s) => {
      await s.create(THING);
      await s.patch(THING, { status: { phase: 1 } }, { subresource: 'status' });
    },
  ],
  [
    'two versions are one object, pruned by the stored one',
    [201, 200, 200],
    async (s) => {
      await s.create(OLD_NOTE, { spec: { text: 'a', old: 'b' } });
      await s.get(NOTE);
      await s.list(OLD_NOTE);
    },
  ],
  [
    'a strategic merge patch is not for custom objects',
    [201, 415],
    async (s) => {
      await s.create(NOTE);
      await s.send({
        method: 'PATCH',
        path: s.path(NOTE),
        body: {},
        contentType: 'application/strategic-merge-patch+json',
      });
    },
  ],
  [
    'discovery lists a group’s versions, and its resources',
    [200, 200],
    async (s) => {
      await s.send({ method: 'GET', path: '/apis/conformance.example.com' });
      const { resources } = await s.unrecorded({ method: 'GET', path: `/apis/${THING.apiVersion}` });
      const lines = (resources as { name: string; kind: string; namespaced: boolean; verbs: string[] }[]).map(
        ({ name, kind, namespaced, verbs }) => [name, kind, namespaced, verbs.toSorted()].join(),
      );
      s.record('resources', 200, lines.sort());
    },
  ],
  [
    'a CRD is established, and goes after its objects',
    [200, 201, 200, 403, 200, 404],
    async (s) => {
      const name = await define(s);
      await s.create(ownKind(s), HELD);
      await s.unrecorded({ method: 'DELETE', path: s.path(CRDS, { name }) });
      await s.until(ownKind(s), 'x', ({ metadata }) => metadata.deletionTimestamp);
      await s.create(ownKind(s), {}, { name: 'y' });
      await s.patch(ownKind(s), RELEASED);
      await s.gone(CRDS, name);
    },
  ],
  [
    'a changed schema prunes and defaults at a read, and spares untouched values',
    [200, 201, 200, 200, 200, 422],
    async (s) => {
      const text = { type: 'string' };
      await define(s, { a: text, b: text });
      await s.create(ownKind(s), { spec: { a: 'long', b: '1' } });
      await define(s, { a: { ...text, maxLength: 2 }, c: { ...text, default: 'new' } });
      await served(s, (list) => JSON.stringify(list).includes('"new"'));
      await s.get(ownKind(s));
      await s.patch(ownKind(s), { spec: { c: '2' } });
      await s.patch(ownKind(s), { spec: { a: 'longer' } });
    },
  ],
  [
    'a selectable field that is absent equals the empty text, and neither false nor zero',
    [200, 201, 201, 200, 200, 200, 200, 400],
    async (s) => {
      const selectableFields = [{ jsonPath: '.spec.is-on' }, { jsonPath: '.spec.size' }];
      const schema = noteSchema({ 'is-on': { type: 'boolean' }, size: { type: 'integer' }, text: { type: 'string' } });
      const crd = crdOf(ownKind(s), [version('v1', schema, { selectableFields })]);
      await s.unrecorded({ method: 'POST', path: `${s.collection(CRDS)}?fieldManager=a`, body: crd });
      await s.until(CRDS, crd.metadata.name, established);
      await served(s, (answer) => answer['code'] !== 404);
      await s.create(ownKind(s), { spec: { 'is-on': false, size: 0 } });
      await s.create(ownKind(s), { spec: {} }, { name: 'y' });
      for (const term of ['is-on=false', 'size=0', 'size=', 'size!=0', 'text=a'])
        await s.list(ownKind(s), `fieldSelector=spec.${term}`);
    },
  ],
  [
    'a CRD is refused for a selectable field that is unknown, no scalar, or in metadata',
    [422, 422, 422],
    async (s) => {
      for (const jsonPath of ['.spec.other', '.spec', '.metadata.name'])
        await s.create(CRDS, crdOf(ownKind(s), [version('v1', noteSchema(), { selectableFields: [{ jsonPath }] })]));
    },
  ],
  [
    'a CRD is refused for its name, its versions or its schema',
    [422, 422, 422],
    async (s) => {
      await s.create(CRDS, {
        ...crdOf(ownKind(s), [version('v1', noteSchema())]),
        metadata: { name: 'other.example.com' },
      });
      await s.create(CRDS, crdOf(ownKind(s), [version('v2', noteSchema())]));
      await s.create(CRDS, crdOf(ownKind(s), [version('v1', noteSchema({ a: {} }))]));
    },
  ],
];
