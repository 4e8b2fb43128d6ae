import type { WriteAction } from '../decide/decide-write.js';

// How a write is told in the log and in an explanation.

const REASONS: Readonly<Record<Exclude<WriteAction['action'], 'own'>, string>> = Object.freeze({
  create: 'It was absent.',
  apply: 'It differed from what is desired.',
  strip: 'It had extras that an equality option forbids.',
  mark: 'Its marks were missing or out of date.',
  disown: 'Its marks named an earlier uid of the primary.',
  inherit: 'Another of the controllers, or a repair, owned fields of it.',
});

export function reasonFor(decision: WriteAction): string {
  if (decision.action === 'own') {
    const managers = new Set(decision.entries.map(({ manager }) => `'${manager}'`));
    return `The fields that ${[...managers].join(' and ')} wrote are taken over.`;
  }
  const takeover = 'takeover' in decision ? decision.takeover : undefined;
  if (takeover) return takeover.by === 'adoption' ? 'It is adopted.' : `It is taken over from '${takeover.from}'.`;
  if (decision.action === 'apply' && decision.differences.length === 0)
    return 'It may have fields that are not desired.';
  return REASONS[decision.action];
}

export function pathsOf(decision: WriteAction): readonly string[] {
  if (decision.action === 'apply') return [...new Set(decision.differences.map(({ path }) => path))];
  return decision.action === 'strip' ? decision.paths : [];
}
