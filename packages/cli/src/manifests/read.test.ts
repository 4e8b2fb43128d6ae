import { Readable } from 'node:stream';
import { describe, expect, it } from '@jest/globals';
import { MAX_BYTES } from './parse.js';
import { readManifests } from './read.js';

async function read(text: string | Buffer): Promise<object[]> {
  const manifests = await readManifests('-', { stdin: Readable.from([text]), cwd: '.' });
  return manifests.map(({ object }) => object);
}

const HEAD = 'apiVersion: v1\nkind: ConfigMap\n';
const map = (name: string) => ({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name }, data: { text: 'x\ny\n' } });
const yaml = (name: string): string => `${HEAD}metadata:\n  name: ${name}\ndata:\n  text: |\n    x\n    y\n`;
const BOTH = `${yaml('a')}---\n${yaml('b')}`;

describe('the file reader', () => {
  it.each([
    ['several documents', BOTH],
    ['empty documents and comments', `# top\n---\n---\n${yaml('a')}--- # next\n# none\n---\n${yaml('b')}...\n---\n`],
    ['a BOM and CRLF', `\ufeff${BOTH.replaceAll('\n', '\r\n')}`],
    ['UTF-16, as PowerShell writes it', Buffer.from(`\ufeff${BOTH.replaceAll('\n', '\r\n')}`, 'utf16le')],
    ['big-endian UTF-16', Buffer.from(`\ufeff${BOTH}`, 'utf16le').swap16()],
    ['a comment and lone CRs', `# top\n${BOTH}`.replaceAll('\n', '\r')],
    ['files with a BOM each, joined', `\ufeff${yaml('a')}---\n\ufeff${yaml('b')}`],
    [
      'a List in JSON with tabs',
      JSON.stringify({ apiVersion: 'v1', kind: 'List', items: [map('a'), map('b')] }, null, '\t'),
    ],
    [
      'a typed list with anchors and merge keys',
      'apiVersion: v1\nkind: ConfigMapList\nitems:\n- &a {metadata: {name: a}, data: {text: "x\\ny\\n"}}\n' +
        '- {<<: *a, metadata: {name: b}}',
    ],
  ])('gives the same objects for %s', async (_, text) => {
    expect(await read(text)).toEqual([map('a'), map('b')]);
  });

  it('lets a merge key override the keys before it, as kubectl does', async () => {
    const text = `${HEAD}a: &a {p: 1}\nb: &b {p: 2, <<: *a}\nc: {<<: *a, p: 2}\nd: {<<: *b}`;
    expect(await read(text)).toMatchObject([{ b: { p: 1 }, c: { p: 2 }, d: { p: 1 } }]);
  });

  it('reads scalars as kubectl does', async () => {
    const scalars =
      '[yes, Off, n, "no", 0644, 0o17, -0x1F, 08, 1_000, 1e3, .5, 1:30, 2024-01-02, 1.2.3, e3, 12e4567, ~]';
    const expected = [
      true,
      false,
      false,
      'no',
      420,
      15,
      -31,
      8,
      1000,
      1000,
      0.5,
      '1:30',
      '2024-01-02',
      '1.2.3',
      'e3',
      '12e4567',
      null,
    ];
    expect(await read(`${HEAD}values: ${scalars}`)).toMatchObject([{ values: expected }]);
  });

  it.each([
    ['password: "hunter\\q"', 'stdin:3: a backslash in double quotes starts no valid escape. Use single quotes.'],
    ['password: *hunter', 'stdin:3: this alias has no anchor before it. Quote a value that starts with "*".'],
    ['password: |hunter', 'stdin:3: this is not valid YAML.'],
    ['kind: hunter', 'stdin:3: this key appears twice. Is a "---" missing between two objects?'],
    ['---\nhunter', 'stdin:4: this is no Kubernetes object. It needs an apiVersion and a kind.'],
  ])('names the line of %j without quoting it', async (text, message) => {
    await expect(read(HEAD + text)).rejects.toHaveProperty('message', message);
  });

  it.each([
    ['after the first key', 'apiVersion:\u00a0v1\nkind: ConfigMap', 1],
    ['after the only key of a mapping', `${HEAD}data:\n  password:\u00a0hunter`, 4],
    ['after a later key', `${HEAD}data:\n  a: b\n  password:\u00a0hunter\n  c: d`, 5],
    ['after a key in a list', `${HEAD}ports:\n- name:\u00a0web`, 4],
    ['after a dash', `${HEAD}ports:\n  -\u00a0web`, 4],
    ['before a colon', `${HEAD}data:\n  password\u00a0: hunter`, 4],
    ['as indentation', `${HEAD}data:\n\u00a0\u00a0password: hunter`, 4],
    ['in JSON', '{\n  "apiVersion":\u00a0"v1",\n  "kind": "ConfigMap"\n}', 2],
  ])('names a no-break space %s', async (_, text, line) => {
    await expect(read(text)).rejects.toThrow(`stdin:${line}: a no-break space (U+00A0) stands where`);
  });

  it.each([
    ['around a manifest', `\`\`\`yaml\n${BOTH}\`\`\`\n`, 1],
    ['after some words', `Apply this:\n\n~~~\n${BOTH}~~~\n`, 3],
    ['at the end alone', `${yaml('a')}\`\`\`\n`, 9],
  ])('names a Markdown fence %s', async (_, text, line) => {
    await expect(read(text)).rejects.toThrow(`stdin:${line}: a Markdown code fence is not YAML.`);
  });

  it.each([
    ['|\n  ```\n  Note:\u00a0b\n  \u00a0c', '```\nNote:\u00a0b\n\u00a0c\n'],
    ['Note:\u00a0b', 'Note:\u00a0b'],
    ['a\n  Note:\u00a0b\n  ```', 'a Note:\u00a0b ```'],
    ['\n- "Note:\u00a0b"\n- 10\u00a0km', ['Note:\u00a0b', '10\u00a0km']],
  ])('keeps the no-break spaces and fences of the value %j', async (text, value) => {
    expect(await read(`${HEAD}value: ${text}\n`)).toMatchObject([{ value }]);
  });

  it('refuses what is too large, expands too far, or is in a legacy encoding', async () => {
    const levels = [...Array(9).keys()].map((n) => `l${n + 1}: &l${n + 1} [${Array(9).fill(`*l${n}`).join()}]`);
    await expect(read(`${HEAD}l0: &l0 x\n${levels.join('\n')}`)).rejects.toThrow('more than 1000 copies');
    await expect(read(`${HEAD}a: &a ${'x'.repeat(1e5)}\nb: [${Array(200).fill('*a').join()}]`)).rejects.toThrow(
      '16 MiB',
    );
    await expect(read(`${HEAD}a: &a [*a]`)).rejects.toThrow('form a loop');
    await expect(read(Buffer.alloc(MAX_BYTES + 1))).rejects.toThrow('stdin is larger than 8 MiB');
    await expect(read(Buffer.from(`${HEAD}a: é`, 'latin1'))).rejects.toThrow('stdin is neither UTF-8');
  });
});
