const WORD = /([A-Za-z0-9]+)/;
const ANY = '[^]*';

/** Matches the texts that differ from `a` only in the words in which `b` does. */
export function patternOf(a: string, b: string): RegExp {
  // Words are at the odd places, and what parts them at the even ones.
  const [first, second] = [a.split(WORD), b.split(WORD)];
  const isAligned = first.length === second.length && first.every((part, at) => at % 2 === 1 || part === second[at]);
  const start = first.findIndex((part, at) => part !== second[at]);
  const end = first.findLastIndex((part, at) => part !== second[at + second.length - first.length]);
  const varies = (at: number): boolean => {
    if (!isAligned) return at >= Math.min(start, end) && at <= Math.max(start, end);
    if (at % 2 === 1) return first[at] !== second[at];
    // In base64, what parts two words is as much a matter of chance as they are.
    return first[at - 1] !== second[at - 1] && first[at + 1] !== second[at + 1];
  };
  const parts = first.map((part, at) => (varies(at) ? ANY : part.replace(/[^\w\s]/g, '\\$&')));
  return new RegExp(`^${parts.filter((part, at) => part !== ANY || parts[at - 1] !== ANY).join('')}$`);
}

/** How many words of `a` are not in `b`. */
export function distance(a: string, b: string): number {
  const words = new Set(b.split(WORD));
  return a.split(WORD).filter((word) => !words.has(word)).length;
}
