// The parser's types are restated, since it is not installed with the package.
interface Parsed {
  readonly errors: readonly unknown[];
}
interface Scalar {
  readonly type?: string;
  readonly range?: readonly [number, number, number] | null;
}
type Visit<D> = (document: D, visitor: { Scalar(role: unknown, scalar: Scalar): void }) => void;

export interface PastingFault {
  readonly line: number;
  /** The cause and the fix. It quotes nothing of the text. */
  readonly fault: string;
}

const KEY = String.raw`(?:"[^"\n]*"|[\w./-]+)`;
/** Each match ends with the character at fault. */
const FAULTS: readonly { pattern: RegExp; fault: string }[] = [
  {
    pattern: /^ *(?:```|~~~)/gm,
    fault: 'a Markdown code fence is not YAML. Remove the lines of ``` or ~~~, and any text outside them.',
  },
  {
    pattern: new RegExp(String.raw`^[ \t-]*(?:${KEY}:|${KEY}(?=\u00a0+:))?\u00a0`, 'gm'),
    fault: 'a no-break space (U+00A0) stands where YAML needs a plain space. Replace each one outside your values.',
  },
];

/**
 * Finds what a copy from a web page or a chat leaves in YAML. The parser would blame something else, or read a key and
 * its value as one string. The caller hands in `visitor`, so that importing this file does not load the parser.
 */
export function pastingFault<D extends Parsed>(
  text: string,
  documents: readonly D[],
  visitor: Visit<D>,
): PastingFault | undefined {
  for (const { pattern, fault } of FAULTS) {
    const matches = [...text.matchAll(pattern)];
    if (matches.length === 0) continue;
    const isValue = valueTest(text.length, documents, visitor);
    const match = matches.find(({ index, 0: found }) => !isValue(index, index + found.length - 1));
    if (match) return { line: text.slice(0, match.index).split('\n').length, fault };
  }
  return undefined;
}

/** Whether the character at `offset`, in the line that begins at `lineStart`, is part of somebody's text. */
function valueTest<D extends Parsed>(
  length: number,
  documents: readonly D[],
  visitor: Visit<D>,
): (lineStart: number, offset: number) => boolean {
  const delimited = new Uint8Array(length);
  const continued = new Uint8Array(length);
  for (const document of documents) {
    visitor(document, {
      Scalar(role, { type, range }) {
        if (!range) return;
        if (type !== 'PLAIN') delimited.fill(1, range[0], range[1]);
        // A plain value may go on over several lines. A broken key, or a whole broken document, looks like that too.
        else if (role !== 'key' && role !== null && document.errors.length === 0) {
          continued.fill(1, range[0] + 1, range[1]);
        }
      },
    });
  }
  return (lineStart, offset) => delimited[offset] === 1 || continued[lineStart] === 1;
}
