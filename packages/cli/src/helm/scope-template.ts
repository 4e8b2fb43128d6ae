import type { AppDescription } from '../../../core/src/internal.js';
import { block, ifElse } from './blocks.js';
import { SELECTOR, valueAt } from './stand-ins.js';
import type { TemplateInput } from './template-input.js';

// A release works everywhere, in `watchNamespaces`, or where `namespaceSelector` matches.

export const HAS_SELECTOR = `(or ${valueAt('namespaceSelector.matchLabels')} ${valueAt('namespaceSelector.matchExpressions')})`;

export interface ScopeTemplates {
  /** For the app as it states itself, and for the app under the selector `SELECTOR`. */
  general(description: AppDescription): string;
  confined(description: AppDescription): string;
}

export function byScope({ description, confined }: TemplateInput, templates: ScopeTemplates): string {
  const open = templates.general(description);
  if (!confined) return open;
  const selecting = templates.general({ ...description, namespaceSelector: SELECTOR });
  return ifElse('$.Values.watchNamespaces', templates.confined(confined), ifElse(HAS_SELECTOR, selecting, open));
}

/** Refuses the values that contradict each other. The schema could, but would not say why. */
export function scopeChecks({ description }: TemplateInput): string {
  const refuse = (condition: string, message: string): string =>
    block(`if ${condition}`, `{{- fail ${JSON.stringify(message)} }}\n`);
  if (description.namespaceSelector) return '';
  return (
    refuse(`and $.Values.watchNamespaces ${HAS_SELECTOR}`, 'Set watchNamespaces or namespaceSelector, not both.') +
    refuse(`and $.Values.bindNamespaces (not ${HAS_SELECTOR})`, 'bindNamespaces needs a namespaceSelector.')
  );
}
