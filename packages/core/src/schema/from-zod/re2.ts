import { RegExpParser, type AST } from '@eslint-community/regexpp';

/** `unsupported` names the first construct that RE2 lacks. */
export type Translation = { pattern: string } | { unsupported: string };

// JavaScript's \s is wider than RE2's. It ends in a class so that a hyphen after it cannot start a range.
const SPACES = String.raw`\v\p{Z}\x{FEFF}\s`;
const EVERY_CHARACTER = String.raw`\x00-\x{10FFFF}`;
const GENERAL_CATEGORY = /^(?:[LMNPSZ][a-z]?|C[cfo])$/;
// RE2's limit, which holds for the product of nested counts too.
const MOST_REPEATS = 1000;

class Unsupported extends Error {}

/** Rewrites a JavaScript regex for RE2, which the API server uses. Of the flags, it heeds only `u`. */
export function toRe2({ source, unicode }: RegExp): Translation {
  try {
    return { pattern: print(new RegExpParser().parsePattern(source, 0, source.length, { unicode }), 1) };
  } catch (error) {
    if (error instanceof Unsupported) return { unsupported: error.message };
    throw error;
  }
}

function print(node: AST.Node, repeats: number): string {
  const all = (nodes: readonly AST.Node[], separator = ''): string =>
    nodes.map((child) => print(child, repeats)).join(separator);
  switch (node.type) {
    case 'Pattern':
      return all(node.alternatives, '|');
    case 'Alternative':
      return all(node.elements);
    case 'CapturingGroup':
      return `(${all(node.alternatives, '|')})`;
    case 'Group':
      if (node.modifiers) throw new Unsupported('inline flags');
      return `(?:${all(node.alternatives, '|')})`;
    case 'Quantifier': {
      const total = repeats * Math.max(1, Number.isFinite(node.max) ? node.max : node.min);
      if (total > MOST_REPEATS) throw new Unsupported(`more than ${MOST_REPEATS} repetitions`);
      return print(node.element, total) + node.raw.slice(node.element.raw.length);
    }
    case 'Assertion':
      if (node.kind === 'lookahead' || node.kind === 'lookbehind') throw new Unsupported(`a ${node.kind}`);
      return node.raw;
    case 'CharacterClass':
      if (node.elements.length === 0) return `[${node.negate ? '' : '^'}${EVERY_CHARACTER}]`;
      return `[${node.negate ? '^' : ''}${all(node.elements)}]`;
    case 'CharacterClassRange':
      return all([node.min, node.max], '-');
    case 'CharacterSet':
      return printSet(node);
    case 'Character':
      return printCharacter(node);
    default:
      throw new Unsupported(node.type === 'Backreference' ? 'a backreference' : node.raw);
  }
}

function printSet(node: AST.CharacterSet): string {
  if (node.kind === 'property') {
    const name = node.value ?? node.key;
    const isScript = node.key === 'Script' || node.key === 'sc';
    // RE2 knows scripts by their long names only, and the short ones have four letters.
    const known = isScript ? name.length !== 4 || name === 'Thai' : GENERAL_CATEGORY.test(name);
    if (!known) throw new Unsupported(node.raw);
    return `\\${node.negate ? 'P' : 'p'}{${name}}`;
  }
  if (node.kind !== 'space') return node.raw;
  if (node.parent.type === 'CharacterClass') return node.negate ? node.raw : SPACES;
  return `[${node.negate ? '^' : ''}${SPACES}]`;
}

function printCharacter({ value, raw }: AST.Character): string {
  if (value >= 0xd800 && value <= 0xdfff) throw new Unsupported('half of a surrogate pair (add the u flag)');
  if (value < 0x20 || value > 0x7e) return `\\x{${value.toString(16).toUpperCase()}}`;
  // In RE2, `[:` opens a POSIX class.
  if (raw.length === 1 && raw !== '[' && raw !== '\\') return raw;
  return escapeRe2(String.fromCodePoint(value));
}

export function escapeRe2(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|-]/g, '\\$&');
}
