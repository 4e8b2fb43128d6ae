import type { Reporter } from './ports.js';

/** The reasons of the Events about dependents. They are listed in docs/dependents.md. */
const EVENT_TYPES = Object.freeze({
  DependentAdopted: 'Normal',
  DependentDeleted: 'Normal',
  DependentRecreated: 'Normal',
  DependentRetained: 'Normal',
  DependentRenewed: 'Normal',
  DependentFight: 'Warning',
  DependentLeft: 'Warning',
} as const);

/** Tells people what happened to a dependent, in the log and in an Event on the primary. */
export function announce(reporter: Reporter, reason: keyof typeof EVENT_TYPES, message: string): void {
  const type = EVENT_TYPES[reason];
  reporter.logger.log(type === 'Normal' ? 'info' : 'warn', message);
  reporter.recordEvent(type, reason, message);
}
