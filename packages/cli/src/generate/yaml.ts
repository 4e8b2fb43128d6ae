import { type ScalarTag, stringify } from 'yaml';
import { unicodeEscape } from '../../../core/src/internal.js';
import { safeLine } from '../terminal.js';

/** Text that is written unquoted, in the place of a value. */
export class Verbatim {
  constructor(readonly text: string) {}
}

/** Such a string is never a number or a date, and the library knows the words that are booleans or null. */
const PLAIN = /^[A-Za-z/][\w .,:/()'-]*$/;

const TAGS: readonly ScalarTag[] = [
  writtenAs('!verbatim', (value) => value instanceof Verbatim && value.text),
  writtenAs('!quoted', (value) => typeof value === 'string' && !PLAIN.test(value) && quoted(value)),
];

/** The text means the same to Kubernetes' YAML 1.1 reader as to any other, also after Helm has rendered it. */
export function toYaml(value: unknown): string {
  return stringify(value, {
    compat: 'yaml-1.1',
    customTags: (tags) => [...TAGS, ...tags],
    aliasDuplicateObjects: false,
    lineWidth: 0,
  });
}

export function toDocuments(values: readonly unknown[]): string {
  return values.map((value) => `---\n${toYaml(value)}`).join('');
}

// Helm acts on `{{`, and deletes `<no value>` from what it has rendered. Go's reader refuses U+FFFE and U+FFFF.
function quoted(text: string): string {
  return safeLine(JSON.stringify(text.toWellFormed())).replace(
    /\{(?=\{)|<(?=no value>)|[\ufeff\ufffe\uffff]/g,
    unicodeEscape,
  );
}

function writtenAs(tag: string, write: (value: unknown) => string | false): ScalarTag {
  return {
    tag,
    default: true,
    identify: (value) => write(value) !== false,
    resolve: (text) => text,
    stringify: ({ value }) => write(value) as string,
  };
}
