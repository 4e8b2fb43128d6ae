import { mayHoldUpNamespaces } from '../generate/keep-roles.js';
import { block } from './blocks.js';
import { HAS_SELECTOR } from './scope-template.js';
import type { TemplateInput } from './template-input.js';

const NOTES = `The operator {{ .Release.Name }} is starting in the namespace {{ .Release.Namespace }}.

\`helm uninstall\` keeps the CRDs, and so every object of those kinds. An object that carries one of the operator's
finalizers cannot be deleted without it, so delete those that should go before you uninstall.
`;

const CONVERSION_NOTES = `
This release converts between the versions of a kind. After \`helm uninstall\`, its objects can be read only in the
version that they are stored in, until a release of the same name is installed in this namespace.
`;

const SELECTOR_NOTES = `
A namespace that matches the selector also needs a RoleBinding. List it in the value bindNamespaces, or bind the
ClusterRole {{ .Release.Namespace }}:{{ .Release.Name }}:selected there to the ServiceAccount {{ .Release.Name }}.
`;

const KEEP_ROLES_NOTES = `
Deleting a watched namespace can remove the operator's rights there before its cleanup is done, and then hangs. The
value keepRoles prevents that, with an admission policy.
`;

export function notesTemplate({ description, confined }: TemplateInput): string {
  const selects = description.namespaceSelector ? 'true' : HAS_SELECTOR;
  const isConfined = confined ? `(or $.Values.watchNamespaces ${selects})` : 'true';
  return [
    NOTES,
    description.webhooks?.conversions.length ? CONVERSION_NOTES : '',
    block(`if ${selects}`, SELECTOR_NOTES),
    mayHoldUpNamespaces(confined ?? description)
      ? block(`if and ${isConfined} (not $.Values.keepRoles)`, KEEP_ROLES_NOTES)
      : '',
  ].join('');
}
