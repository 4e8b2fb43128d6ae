import { truncate } from '../../../core/src/internal.js';
import type { Difference } from './compare.js';
import type { Fact } from './end-state.js';

const MOST_LINES = 20;
const LONGEST_VALUE = 200;

export function describeDifferences(differences: readonly Difference[]): string[] {
  const lines = differences.map(describe);
  if (lines.length <= MOST_LINES) return lines;
  return [...lines.slice(0, MOST_LINES), `And ${lines.length - MOST_LINES} more.`];
}

function describe(difference: Difference): string {
  switch (difference.type) {
    case 'missing':
      return `${difference.entry.label} is missing${difference.sameLabel > 1 ? `, one of ${difference.sameLabel}` : ''}.`;
    case 'extra': {
      const { entry, sameLabel } = difference;
      return `${entry.label} exists${sameLabel ? ` once too often: there should be ${sameLabel}` : ', and should not'}.`;
    }
    case 'deletions':
      return `${difference.label} was deleted ${times(difference.actual)}, not ${times(difference.expected)}.`;
    case 'value': {
      const { entry, expected, actual } = difference;
      const { path } = (expected ?? actual)!;
      const subject = path ? `${entry.label}: ${path}` : entry.label;
      const isHidden = entry.isSecret && !/^\/metadata\/(?!annotations)/.test(path);
      const show = ({ value }: Fact): string => (isHidden ? '<hidden>' : truncate(value, LONGEST_VALUE));
      if (!actual) return `${subject} lacks ${show(expected!)}.`;
      if (!expected) return `${subject} has ${show(actual)}, and should not.`;
      return isHidden ? `${subject} has another value.` : `${subject} is ${show(actual)}, not ${show(expected)}.`;
    }
  }
}

function times(count: number): string {
  return count === 1 ? 'once' : `${count} times`;
}
