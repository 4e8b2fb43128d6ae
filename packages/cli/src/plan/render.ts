import { structuredPatch } from 'diff';
import { describeRisk, keyOf } from '../../../core/src/internal.js';
import { safeLine, type Paint, type Style } from '../terminal.js';
import type { Change, CrdReport, Identity, PrimaryReport, Report, Step } from './report.js';

type Line = readonly [text: string, style?: Style];

const ACTIONS: Readonly<Record<Step['action'], { sign: string; style: Style }>> = Object.freeze({
  create: { sign: '+', style: 'green' },
  update: { sign: '~', style: 'yellow' },
  delete: { sign: '-', style: 'red' },
  retain: { sign: '=', style: 'cyan' },
});

const STATES: Readonly<Record<PrimaryReport['state'], string>> = Object.freeze({
  live: '',
  terminating: ' (terminating)',
  paused: ' (paused, so nothing runs)',
  unclaimed: ' (no controller claims it)',
});

export function renderReport(report: Report, paint: Paint): string {
  const lines: Line[] = [
    ...report.crds.flatMap((crd): Line[] => [...crdLines(crd), ['']]),
    ...report.primaries.filter(isWorthShowing).flatMap((primary): Line[] => [...linesOf(primary), ['']]),
    [summaryOf(report), 'bold'],
    ...report.unknown.map((sentence): Line => [`? ${sentence}`, 'dim']),
  ];
  return lines.map(([text, style]) => `${style ? paint(style, safeLine(text)) : safeLine(text)}\n`).join('');
}

function crdLines({ name, risks }: CrdReport): Line[] {
  return [
    [`CustomResourceDefinition ${name}`, 'bold'],
    [
      `  ~ update: It differs from this build's${risks.length === 0 ? ', and the change puts nothing at risk' : ''}.`,
      'yellow',
    ],
    ...risks.map((risk): Line => [`  ! ${describeRisk(risk)}`, 'red']),
  ];
}

function isWorthShowing({ state, steps, problems, unknown }: PrimaryReport): boolean {
  return state === 'paused' || steps.length + problems.length + unknown.length > 0;
}

function nameOf(object: Identity): string {
  return `${object.kind} ${keyOf(object)}`;
}

function linesOf({ object, state, steps, problems, unknown }: PrimaryReport): Line[] {
  return [
    [nameOf(object) + STATES[state], 'bold'],
    ...steps.flatMap(stepLines),
    ...problems.flatMap(({ controller, reason, message }) =>
      message
        .split('\n')
        .map((line): Line => [`  ! ${reason}${controller ? ` in ${controller}` : ''}: ${line}`, 'red']),
    ),
    ...unknown.map((sentence): Line => [`  ? ${sentence}`, 'cyan']),
  ];
}

function stepLines({ action, object, controller, dependent, why, changes }: Step): Line[] {
  const { sign, style } = ACTIONS[action];
  const by = [controller, dependent].filter(Boolean).join('/');
  const head = `  ${sign} ${action} ${object ? nameOf(object) : 'external'}${by && ` [${by}]`}: ${why}`;
  return [[head, style], ...changes.flatMap(changeLines).map(([text, colour]): Line => [`      ${text}`, colour])];
}

function changeLines({ path, before, after }: Change): Line[] {
  const [was, is] = [JSON.stringify(before), JSON.stringify(after)];
  if (before === undefined) return [after === undefined ? [`~ ${path}`, 'yellow'] : [`+ ${path}: ${is}`, 'green']];
  if (after === undefined) return [[`- ${path}: ${was}`, 'red']];
  const isLongText = typeof before === 'string' && typeof after === 'string' && /\n./.test(before + after);
  if (!isLongText) return [[`~ ${path}: ${was} -> ${is}`, 'yellow']];
  const { hunks } = structuredPatch('', '', before, after, '', '', { context: 1 });
  const lines = hunks.flatMap((hunk) => [`@@ line ${hunk.newStart}`, ...hunk.lines]);
  const styleOf = (line: string): Style => (line[0] === '+' ? 'green' : line[0] === '-' ? 'red' : 'dim');
  return [[`~ ${path}:`, 'yellow'], ...lines.map((line): Line => [`    ${line}`, styleOf(line)])];
}

function summaryOf({ crds, primaries }: Report): string {
  const steps = primaries.flatMap((primary) => primary.steps);
  const counts: [number, string][] = [
    ...Object.keys(ACTIONS).map((action): [number, string] => [
      steps.filter((step) => step.action === action).length,
      `to ${action}`,
    ]),
    [primaries.filter(({ problems }) => problems.length > 0).length, 'failing'],
    [primaries.filter(({ state }) => state === 'unclaimed').length, 'unclaimed'],
  ];
  const parts = counts.filter(([count]) => count > 0).map((part) => part.join(' '));
  const subject = `${primaries.length} ${primaries.length === 1 ? 'primary' : 'primaries'}`;
  const risky = crds.filter(({ risks }) => risks.length > 0).length;
  const ofCrds = ` ${crds.length} ${crds.length === 1 ? 'CRD' : 'CRDs'} to update${risky > 0 ? `, ${risky} with risks` : ''}.`;
  return `${subject}: ${[...(steps.length === 0 ? ['no changes'] : []), ...parts].join(', ')}.${crds.length > 0 ? ofCrds : ''}`;
}
