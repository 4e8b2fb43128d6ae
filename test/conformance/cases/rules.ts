import type { JsonObject } from '../../../packages/core/src/base/json.js';
import { eventually } from '../../support/eventually.js';
import { CRDS, crdOf, kindOf, noteSchema, version, type Kind } from '../fixtures.js';
import type { Case, Session } from '../session.js';

const text = { type: 'string', maxLength: 40 };
const integer = { type: 'integer' };
const intOrString = { 'x-kubernetes-int-or-string': true, maxLength: 40 };
const struct = (properties: JsonObject): JsonObject => ({ type: 'object', properties });
const listOf = (items: JsonObject, more: JsonObject = {}): JsonObject => ({
  type: 'array',
  maxItems: 8,
  items,
  ...more,
});
const mapOf = (values: JsonObject): JsonObject => ({ type: 'object', maxProperties: 8, additionalProperties: values });
const pair = struct({ a: integer, b: integer });
const set = listOf(text, { 'x-kubernetes-list-type': 'set' });
const keyed = (value: JsonObject): JsonObject =>
  listOf(
    { ...struct({ name: text, value }), required: ['name'] },
    { 'x-kubernetes-list-type': 'map', 'x-kubernetes-list-map-keys': ['name'] },
  );
const ruled = (schema: JsonObject, rule: string, more: JsonObject = {}): JsonObject => ({
  ...schema,
  'x-kubernetes-validations': [{ rule, ...more }],
});
const fixed = (schema: JsonObject): JsonObject => ruled(schema, 'self == oldSelf');
const item = (name: string, value: number): object => ({ name, value });

// prettier-ignore
const VALUES: [schema: JsonObject, taken: unknown[], refused: unknown[]][] = [
  [{ ...text, pattern: '^(?i)(abort|warn)?$' }, ['', 'WARN', 'Abort'], ['warned']],
  [{ ...text, pattern: String.raw`^[[:alpha:]]\pL\Q.\E\z` }, ['aé.'], ['1é.', 'aéx']],
  [{ ...text, pattern: String.raw`^\s.$`, format: 'password' }, [' \r', ' 😀'], ['\u00a0a']],
  [{ ...intOrString, anyOf: [{ pattern: '^(?i)a$' }, { pattern: '^b$' }] }, [1, 'A', 'b'], ['B']],
  [ruled(pair, 'self.a <= self.b'), [{ a: 1, b: 1 }], [{ a: 2, b: 1 }, { a: 1 }]],
  [ruled(pair, 'self.a == 1 || self.b == 1'), [{ b: 1 }], [{ b: 2 }]],
  [ruled(pair, 'has(self.a) != has(self.b)'), [{ a: 0 }], [{}, { a: 1, b: 1 }]],
  [ruled(pair, '[has(self.a), has(self.b)].exists_one(x, x)'), [{ b: 0 }], [{}]],
  [ruled(pair, '(has(self.a) ? 1 : 0) + (has(self.b) ? 1 : 0) <= 1'), [{}], [{ a: 1, b: 1 }]],
  [ruled(pair, 'self.?a.orValue(5) > -(3 - 7)'), [{}], [{ a: 4 }]],
  [ruled(pair, 'self.?a == self.?b'), [{}, { a: 1, b: 1 }], [{ a: 1 }]],
  [ruled(struct({ p: pair }), 'self.?p.a.orValue(0) == 0 && !has(self.?p.b)'), [{}, { p: { a: 0 } }], [{ p: { a: 1 } }, { p: { b: 1 } }]],
  [ruled(pair, 'self.a / self.b == 2'), [{ a: 5, b: 2 }], [{ a: 1, b: 0 }]],
  [ruled({ type: 'number' }, 'self / 2.0 > 1.0'), [3, 2.5], [2]],
  [ruled({ type: 'boolean' }, 'self'), [true], [false]],
  [ruled(struct({ a: { ...text, nullable: true } }), '!has(self.a)'), [{ a: null }], [{ a: '' }]],
  [ruled({ ...text, nullable: true }, "self == 'a'"), [null], ['b']],
  [ruled(struct({ 'a-b': integer, namespace: text }), "self.a__dash__b == 1 && self.__namespace__ != ''"), [{ 'a-b': 1, namespace: 'a' }], [{ 'a-b': 1, namespace: '' }]],
  [ruled(struct({ namespace: text }), 'has(self.namespace)'), [{ namespace: 'a' }], [{}]],
  [ruled(intOrString, "type(self) == string ? self.endsWith('%') : self > 0"), [1, '5%'], [0, '5']],
  [ruled(intOrString, "self != 0 && self != '0%'"), [1, '5%'], [0, '0%']],
  [ruled(text, "self in ['a', \"b\", r'\\d']"), ['b', '\\d'], ['c']],
  [ruled(text, 'size(self) == 1 && size(bytes(self)) == 4'), ['😀'], ['a']],
  [ruled(text, "!self.matches('[[:cntrl:]]') && self.matches(r'(?i)^\\w')"), ['A:]'], ['a\n', '-']],
  [ruled(text, "self.find('[0-9]+') == '12' && self.findAll('[0-9]').size() == 3"), ['a12b3'], ['12']],
  [ruled(text, "self.lowerAscii().replace('-', '').upperAscii() == 'ABÉ'"), ['a-B-É'], ['abé']],
  [ruled(text, "self.substring(1, 2) == self.charAt(2) && self.indexOf('a') == 1 && self.lastIndexOf('a') == 2"), ['😀aa'], ['', 'aab']],
  [ruled(text, "self.split('/').size() == 2 && int(self.split('/')[1]) < 9"), ['a/1'], ['a/b', 'a']],
  [ruled(text, "'%s-%d'.format([self, 1]) == 'a-1'"), ['a'], ['b']],
  [ruled(text, "duration(self) < duration('1h')"), ['59m', '0'], ['60m', 'soon']],
  [ruled({ ...text, format: 'duration' }, "self == duration('90s')"), ['1m30s'], ['1m']],
  [ruled({ ...text, format: 'date-time' }, "self > timestamp('2020-01-01T00:00:00Z')"), ['2021-01-01T00:00:00Z'], ['2020-01-01T00:30:00+01:00']],
  [ruled({ ...text, format: 'byte' }, "self == b'a'"), ['YQ=='], ['Yg==']],
  [ruled(text, "quantity(self).isLessThan(quantity('1Gi')) && quantity(self).add(1).isGreaterThan(quantity('1'))"), ['1G', '5m'], ['1024Mi', '0', 'x']],
  [ruled(text, "isQuantity(self) && quantity(self) == quantity('1k') && quantity(self).asInteger() == 1000"), ['1e3'], ['1K', '1']],
  [ruled(text, 'isURL(self)'), ['https://a.b:1/c?d', '/a', 'a:b', 'http://[::1]:80'], ['a.b/c', '', 'http://a b', 'http://a:b', '/%zz']],
  [ruled(text, "url(self).getScheme() == 'https' && url(self).getHostname() == 'A' && url(self).getPort() == '443'"), ['HTTPS://u@A:443/'], ['https://A', 'A']],
  [ruled(text, 'isIP(self) && ip(self).family() == 6'), ['::1'], ['1.2.3.4', '::ffff:1.2.3.4', 'fe80::1%a']],
  [ruled(text, "cidr('10.0.0.0/8').containsIP(self)"), ['10.1.2.3'], ['11.0.0.1', '010.0.0.1']],
  [ruled(text, "isCIDR(self) && cidr('10.0.0.0/8').containsCIDR(self) && cidr(self).prefixLength() < 30"), ['10.1.0.0/16'], ['10.0.0.0/7', '10.0.0.0/33']],
  [ruled(listOf(integer), 'self.isSorted() && self.sum() == 3 && self.min() < self.max()'), [[1, 2]], [[2, 1], [3], []]],
  [ruled(listOf(text), "sets.contains(['a', 'b'], self)"), [['b', 'a'], []], [['c']]],
  [ruled(listOf(pair), 'has(self[0].a)'), [[{ a: 1 }]], [[{}], []]],
  [ruled(listOf(pair), 'self.all(x, self.exists_one(y, x.a == y.a))'), [[{ a: 1 }, { a: 2 }]], [[{ a: 1 }, { a: 1 }]]],
  [ruled(listOf(pair), 'self.filter(x, has(x.a)).map(x, x.a) == [1]'), [[{}, { a: 1 }]], [[{ a: 2 }]]],
  [ruled(set, "self == ['a', 'b']"), [['b', 'a']], [['a']]],
  [ruled(mapOf(text), "self.all(k, k.startsWith('a') && self[k] != '') && 'a-b' in self"), [{ 'a-b': 'c' }], [{ 'a-b': '' }, {}]],
  [ruled(mapOf(text), 'self.all(k, v, k == v)'), [{ constructor: 'constructor' }], [{ a: 'b' }]],
  [mapOf(listOf(ruled(integer, 'self % 2 == 0'))), [{ a: [2] }], [{ a: [2, 3] }]],
  [ruled(integer, 'oldSelf.hasValue() || self == 1', { optionalOldSelf: true }), [1], [2]],
];

// prettier-ignore
const CHANGES: [schema: JsonObject, first: unknown, refused: unknown, taken: unknown][] = [
  [fixed(text), 'a', 'b', null],
  [ruled(integer, 'self >= oldSelf'), 2, 1, 3],
  [fixed(listOf(text)), ['a', 'b'], ['b', 'a'], ['a', 'b']],
  [fixed(struct({ set })), { set: ['a', 'b'] }, { set: ['a'] }, { set: ['b', 'a'] }],
  [fixed(keyed(integer)), [item('a', 1), item('b', 2)], [item('a', 2), item('b', 1)], [item('b', 2), item('a', 1)]],
  [keyed(fixed(integer)), [item('a', 1)], [item('b', 1), item('a', 2)], [item('b', 2), item('a', 1)]],
  [mapOf(fixed(text)), { a: 'a' }, { a: 'b' }, { b: 'b' }],
  [ruled(pair, '!has(oldSelf.a) || has(self.a)'), { a: 1 }, { a: null }, { a: 2 }],
  [ruled(integer, 'self > oldSelf.orValue(0)', { optionalOldSelf: true }), 1, 1, 2],
];

const ownKind = (s: Session): Kind => kindOf(`${s.namespace}.example.com/v1`, 'Ruled');
const fieldsOf = (rows: [JsonObject, ...unknown[]][]): JsonObject =>
  Object.fromEntries(rows.map(([schema], index) => [`f${index}`, schema]));

/** Waits until the new schema is the one in use, which shows in a default. */
async function define(s: Session, schema: JsonObject, edition = 1): Promise<void> {
  const kind = ownKind(s);
  const properties = { ...(schema.properties as JsonObject), edition: { ...integer, default: edition } };
  const crd = crdOf(kind, [version('v1', { ...schema, properties }, { subresources: { status: {} } })]);
  const path = `${s.path(CRDS, crd.metadata)}?fieldManager=a`;
  const answer = await s.unrecorded({ method: 'PATCH', path, body: crd, contentType: 'application/apply-patch+yaml' });
  if (answer['code']) throw new Error(String(answer['message']));
  const body = { apiVersion: kind.apiVersion, kind: kind.kind, metadata: { name: 'probe' } };
  await eventually(async () => {
    const tried = await s.unrecorded({ method: 'POST', path: `${s.collection(kind)}?dryRun=All`, body });
    if (tried['edition'] !== edition) throw new Error(`Not yet served: ${JSON.stringify(tried)}`);
  });
}

export const ruleCases: Case[] = [
  [
    'CEL rules and RE2 patterns take and refuse the same values',
    VALUES.flatMap(([, taken, refused]) => [...taken.map(() => 201), ...refused.map(() => 422)]),
    async (s) => {
      await define(s, noteSchema(fieldsOf(VALUES)));
      for (const [index, [, taken, refused]] of VALUES.entries()) {
        for (const value of [...taken, ...refused]) {
          await s.create(ownKind(s), { spec: { [`f${index}`]: value } }, { query: 'dryRun=All' });
        }
      }
    },
  ],
  [
    'a rule with oldSelf sees the value that was there, by its list key too',
    CHANGES.flatMap(() => [201, 422, 200]),
    async (s) => {
      await define(s, noteSchema(fieldsOf(CHANGES)));
      for (const [index, [, first, ...later]] of CHANGES.entries()) {
        const name = `f${index}`;
        await s.create(ownKind(s), { spec: { [name]: first } }, { name });
        for (const value of later) await s.patch(ownKind(s), { spec: { [name]: value } }, { name });
      }
    },
  ],
  [
    'a rule on the whole object sees its name and its status',
    [422, 201, 422, 200],
    async (s) => {
      await define(
        s,
        ruled(noteSchema(), "self.metadata.name != 'bad' && self.?status.phase.orValue('') != self.kind"),
      );
      await s.create(ownKind(s), {}, { name: 'bad' });
      await s.create(ownKind(s));
      for (const phase of ['Ruled', 'Other'])
        await s.patch(ownKind(s), { status: { phase } }, { subresource: 'status' });
    },
  ],
  [
    'an update may keep a value that breaks a newer rule',
    [201, 200, 422, 422],
    async (s) => {
      const positive = ruled(integer, 'self > 0');
      await define(s, noteSchema({ a: integer, list: listOf(integer), text }));
      await s.create(ownKind(s), { spec: { a: 0, list: [0] } });
      await define(s, noteSchema({ a: positive, list: listOf(positive), text }), 2);
      for (const spec of [{ text: 'a' }, { a: -1 }, { list: [0, 1] }]) await s.patch(ownKind(s), { spec });
    },
  ],
  [
    "a refusal has the rule's message, reason and field",
    [422, 422, 422, 422],
    async (s) => {
      const spec = {
        plain: ruled(integer, 'self > 0'),
        told: ruled(pair, 'self.a > 0', { message: 'too small', reason: 'FieldValueForbidden', fieldPath: '.a' }),
        built: ruled(text, "self == ''", { messageExpression: "'not ' + self" }),
        failing: ruled(struct({ a: integer, b: text }), 'self.a > 0', {
          message: 'too small',
          messageExpression: 'self.b',
        }),
      };
      await define(s, noteSchema(spec));
      for (const given of [{ plain: 0 }, { told: { a: 0 } }, { built: 'a' }, { failing: { a: 0 } }]) {
        const { apiVersion, kind } = ownKind(s);
        const body = { apiVersion, kind, metadata: { name: 'x' }, spec: given };
        const { code, details } = await s.unrecorded({ method: 'POST', path: s.collection(ownKind(s)), body });
        const { causes } = details as { causes: { message: string }[] };
        const words = causes.map((cause) => ({ ...cause, message: cause.message.split(': ').at(-1) }));
        s.record(JSON.stringify(given), code as number, words);
      }
    },
  ],
  [
    'a CRD with a pattern that is not RE2 is refused',
    [422],
    (s) => {
      const crd = crdOf(ownKind(s), [version('v1', noteSchema({ a: { ...text, not: { pattern: '(?=a)' } } }))]);
      return s.create(CRDS, crd);
    },
  ],
];
