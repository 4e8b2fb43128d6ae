import { isScalar, LineCounter, parseAllDocuments, visit, type Document, type ErrorCode } from 'yaml';
import { SetupError, field, isJsonObject, pastingFault, type JsonObject } from '../../../core/src/internal.js';
import { kubectlTags } from './scalars.js';

export interface Manifest {
  readonly object: JsonObject & { apiVersion: string; kind: string };
  /** `file:line` of its document. */
  readonly place: string;
}

export const MAX_MEBIBYTES = 8;
export const MAX_BYTES = MAX_MEBIBYTES * 2 ** 20;
const MAX_ALIASES = 1000;

// The parser's own messages quote the text at fault, which may be a Secret's value.
const FAULTS: Readonly<Partial<Record<ErrorCode, string>>> = Object.freeze({
  BAD_DQ_ESCAPE: 'a backslash in double quotes starts no valid escape. Use single quotes.',
  BAD_INDENT: 'the indentation is wrong, or a bracket is not closed.',
  BAD_SCALAR_START: 'a value starts with a reserved character. Put it in quotes.',
  BLOCK_AS_IMPLICIT_KEY: 'the indentation is wrong, or a value holds ": " and needs quotes.',
  MISSING_CHAR: 'a quote, bracket, comma, colon or space is missing.',
  MULTILINE_IMPLICIT_KEY: 'a colon is missing, or the indentation is wrong.',
  RESOURCE_EXHAUSTION: 'it is nested too deeply.',
  TAB_AS_INDENT: 'it is indented with a tab. Use spaces.',
});

/** The objects in YAML or JSON text, with lists unpacked. No error quotes the text. */
export function parseManifests(text: string, file: string): Manifest[] {
  const lineCounter = new LineCounter();
  const placeOf = (offset: number): string => `${file}:${lineCounter.linePos(offset).line}`;
  // Files that were joined keep their BOMs. A lone CR ends a line for kubectl, but not for this parser.
  const lines = text.replace(/^\ufeff/gm, '').replace(/\r\n?/g, '\n');
  const documents = parseAllDocuments(lines, {
    lineCounter,
    schema: 'core',
    customTags: kubectlTags,
    resolveKnownTags: false,
    merge: true,
    // The parser's own check takes quadratic time.
    uniqueKeys: false,
    prettyErrors: false,
    logLevel: 'error',
  });
  const pasted = pastingFault(lines, documents, visit);
  if (pasted) throw new SetupError(`${file}:${pasted.line}: ${pasted.fault}`);
  const budget = { left: 2 * MAX_BYTES };
  return documents.flatMap((document) => {
    const [error] = document.errors;
    if (error) throw new SetupError(`${placeOf(error.pos[0])}: ${FAULTS[error.code] ?? 'this is not valid YAML.'}`);
    checkKeys(document, placeOf);
    checkAliases(document, placeOf);
    letMergesOverride(document);
    const place = placeOf(document.contents?.range[0] ?? 0);
    const value = expand(document, place, budget);
    return value === null ? [] : unpack(value, place);
  });
}

function checkKeys(document: Document.Parsed, placeOf: (offset: number) => string): void {
  visit(document, {
    Map(_, { items }) {
      const seen = new Set<unknown>();
      for (const key of items.map((pair) => pair.key).filter(isScalar)) {
        if (seen.has(key.value)) {
          const hint = 'Is a "---" missing between two objects?';
          throw new SetupError(`${placeOf(key.range![0])}: this key appears twice. ${hint}`);
        }
        seen.add(key.value);
      }
    },
  });
}

function checkAliases(document: Document.Parsed, placeOf: (offset: number) => string): void {
  const anchors = new Set<string>();
  let count = 0;
  visit(document, {
    Value: (_, { anchor }) => void (anchor && anchors.add(anchor)),
    Alias(_, { source, range }) {
      const place = placeOf(range![0]);
      if (++count > MAX_ALIASES) throw new SetupError(`${place}: a document may have ${MAX_ALIASES} aliases at most.`);
      if (anchors.has(source)) return;
      throw new SetupError(`${place}: this alias has no anchor before it. Quote a value that starts with "*".`);
    },
  });
}

/** In YAML, a mapping's own keys always win. With kubectl, `<<` overrides those that stand before it. */
function letMergesOverride(document: Document.Parsed): void {
  visit(document, {
    Scalar(_, key) {
      const merge = key.addToJSMap;
      if (!merge) return;
      key.addToJSMap = (context, target, sources) => {
        const merged = new Map<unknown, unknown>();
        merge(context, merged, sources);
        if (target instanceof Map) merged.forEach((value, name) => target.set(name, value));
        else Object.assign(target, Object.fromEntries(merged));
      };
    },
  });
}

/** Plain JSON that shares no parts. `budget` counts down the characters that the file may still expand to. */
function expand(document: Document.Parsed, place: string, budget: { left: number }): unknown {
  const weigh = (key: string, value: unknown): unknown => {
    budget.left -= key.length + (typeof value === 'string' ? value.length : 1);
    if (budget.left < 0) throw new RangeError();
    return value;
  };
  try {
    return JSON.parse(JSON.stringify(document.toJS({ maxAliasCount: MAX_ALIASES + 1 }), weigh));
  } catch (error) {
    const fault = /^Merge sources/.test((error as Error).message)
      ? '"<<" takes a mapping, or a list of them.'
      : `its aliases form a loop, or expand to more than ${MAX_ALIASES} copies or ${2 * MAX_MEBIBYTES} MiB.`;
    throw new SetupError(`${place}: ${fault}`);
  }
}

function unpack(value: unknown, place: string): Manifest[] {
  const [apiVersion, kind, items] = ['apiVersion', 'kind', 'items'].map((key) => field(value, key));
  if (!isJsonObject(value) || typeof apiVersion !== 'string' || typeof kind !== 'string') {
    throw new SetupError(`${place}: this is no Kubernetes object. It needs an apiVersion and a kind.`);
  }
  if (!kind.endsWith('List') || !(Array.isArray(items) || items === null)) {
    return [{ object: { ...value, apiVersion, kind }, place }];
  }
  // The server leaves the type out of the items of a list such as a ConfigMapList.
  const type = kind === 'List' ? {} : { apiVersion, kind: kind.slice(0, -'List'.length) };
  return (items ?? []).flatMap((item: unknown, index) =>
    unpack(isJsonObject(item) ? { ...type, ...item } : item, `${place} (item ${index + 1})`),
  );
}
