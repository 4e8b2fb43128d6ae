import type { Trigger } from '../../../core/src/index.js';
import {
  keyOf,
  type ControllerState,
  type Explanation,
  type RunRecord,
  type WriteRecord,
} from '../../../core/src/internal.js';
import { safeLine } from '../terminal.js';

/** Times are relative to the operator's own clock, which need not agree with this machine's. */
export function renderExplanation(explanation: Explanation): string {
  const { object, phase, finalizers, obstacle, controllers, nextPassAt, runs, now } = explanation;
  const generation = object.generation === undefined ? '' : `, generation ${object.generation}`;
  const lines = [
    `${object.kind} ${keyOf(object)}: ${phase}${generation}`,
    finalizers.length > 0 && `Finalizers: ${finalizers.join(', ')}`,
    obstacle && `Stopped by ${obstacle.reason}: ${obstacle.message}`,
    nextPassAt && `Next pass ${relative(nextPassAt, now)}`,
    '',
    'Controllers',
    ...controllers.flatMap((controller) => controllerLines(controller, now)),
    '',
    runs.length > 0 ? 'Runs, oldest first' : 'No runs yet',
    ...runs.flatMap((run) => runLines(run, now)),
  ];
  return lines.flatMap((line) => (typeof line === 'string' ? `${safeLine(line)}\n` : [])).join('');
}

function controllerLines(state: ControllerState, now: string): string[] {
  const { name, role, claimed, failure, waitingFor, postponed = [], due, next } = state;
  const claim = claimed === undefined ? 'has given no answer' : claimed ? 'claims it' : 'does not claim it';
  const details = [
    ...(failure ? `failed, attempt ${failure.attempts}: ${failure.reason}: ${failure.message}`.split('\n') : []),
    ...waitingFor.map((sentence) => `waits for: ${sentence}`),
    ...postponed.map((write) => `later: ${writeLine(write)}`),
    ...(due.length > 0 ? [`due: ${causes(due)}`] : []),
    ...(next ? [`next run ${relative(next.at, now)} (${next.reason})`] : []),
  ];
  const head =
    role === 'finalizer' ? `${name} (finalizer)` : `${name}${role === 'observer' ? ' (observer)' : ''} ${claim}`;
  return [`  ${head}`, ...details.map((line) => `    ${line}`)];
}

function runLines(run: RunRecord, now: string): string[] {
  const { controller, task, outcome, reason, message, milliseconds, triggers, writes, attempt = 1 } = run;
  const what = [controller, task, attempt > 1 && `(attempt ${attempt})`, outcome].filter(Boolean).join(' ');
  const took = milliseconds === undefined ? '' : ` in ${Math.round(milliseconds)} ms`;
  const details = [
    ...(triggers.length > 0 ? [`because: ${causes(triggers)}${more(run.moreTriggers)}`] : []),
    ...writes.map(writeLine),
    ...(run.moreWrites ? [`and ${run.moreWrites} more writes`] : []),
    ...(message ? `${reason ?? 'waits for'}: ${message}`.split('\n') : []),
  ];
  const head = `${relative(run.startedAt, now)}: ${what}${took}${run.id ? ` [run ${run.id}]` : ''}`;
  return [`  ${head}`, ...details.map((line) => `    ${line}`)];
}

function writeLine({ action, object, dependent, why, paths = [], morePaths }: WriteRecord): string {
  const target = object ? `${object.kind} ${keyOf(object)}` : `external '${dependent}'`;
  const where = paths.filter(Boolean).join(', ');
  return `${action} ${target}: ${why}${where && ` (${where}${more(morePaths)})`}`;
}

function causes(triggers: readonly Trigger[]): string {
  return triggers
    .map(({ reason, source }) => (source ? `${reason} ${source.kind} ${keyOf(source)}` : reason))
    .join(', ');
}

function more(count: number | undefined): string {
  return count ? ` and ${count} more` : '';
}

function relative(time: string, now: string): string {
  const seconds = (Date.parse(time) - Date.parse(now)) / 1000;
  const [unit, size] = Math.abs(seconds) < 120 ? ['s', 1] : Math.abs(seconds) < 7200 ? ['min', 60] : ['h', 3600];
  const amount = `${Math.round(Math.abs(seconds) / size)} ${unit}`;
  return seconds > 0 ? `in ${amount}` : `${amount} ago`;
}
