import { type Paint, safeLine } from '../terminal.js';

export type Finding =
  | { readonly is: 'fine'; readonly text: string }
  /** The check could not find out, which does not count as a problem. */
  | { readonly is: 'unknown'; readonly text: string }
  /** It works, and may do harm one day. That does not count as a problem either. */
  | { readonly is: 'warning'; readonly text: string; readonly fix: readonly string[] }
  | { readonly is: 'problem'; readonly text: string; readonly fix: readonly string[] };

export function fine(text: string): Finding {
  return { is: 'fine', text };
}

export function unknown(text: string): Finding {
  return { is: 'unknown', text };
}

export function warning(text: string, ...fix: string[]): Finding {
  return { is: 'warning', text, fix };
}

export function problem(text: string, ...fix: string[]): Finding {
  return { is: 'problem', text, fix };
}

export function formatFinding(finding: Finding, paint: Paint): string {
  if (finding.is === 'fine') return `${paint('green', 'ok')}       ${safeLine(finding.text)}\n`;
  if (finding.is === 'unknown') return `${paint('yellow', 'unknown')}  ${safeLine(finding.text)}\n`;
  const fix = finding.fix.map((line) => `         ${safeLine(line)}\n`);
  return `${paint(finding.is === 'warning' ? 'yellow' : 'red', finding.is)}  ${safeLine(finding.text)}\n${fix.join('')}`;
}

/** So many objects of one kind get a finding each, and the others are counted. */
export const SHOWN_OF_A_KIND = 10;
