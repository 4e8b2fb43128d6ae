import { InvalidArgumentError } from 'commander';
import { SetupError, isDnsSubdomain, derivePlural } from '../../../core/src/internal.js';

/** The names of a new project. Each name is safe unquoted in TypeScript, Markdown and a shell. */
export interface ProjectNames {
  /** The name of the npm package, the image and the install. */
  readonly project: string;
  readonly group: string;
  readonly kind: string;
  /** The CRD's name, which kubectl cannot mistake for a built-in kind. */
  readonly crd: string;
  /** The resource's name in TypeScript. */
  readonly type: string;
  /** The start of file names, such as `web-page`. */
  readonly stem: string;
}

/** The server adds `List` to the kind, and the result may have 63 characters. */
const LONGEST_KIND = 59;
/** Leaves room for what Helm and a Deployment add to a name. */
const LONGEST_PROJECT = 40;

/** What the project's source files import or declare beside the resource. */
const TAKEN: ReadonlySet<string> = new Set([
  'AppModule',
  'ConfigMap',
  'Context',
  'ControllerConfiguration',
  'Dependent',
  'DependentResource',
  'Desired',
  'Greeter',
  'Inject',
  'Injectable',
  'Module',
  'OperatorFactory',
  'OperatorOptions',
  'ReconcileResult',
  'Reconciler',
  'ResourceOf',
  'Settings',
  'Test',
]);

export function parseGroup(group: string): string {
  if (!isDnsSubdomain(group) || !group.includes('.')) {
    throw new InvalidArgumentError('Use a lower-case domain with at least one dot, such as example.com.');
  }
  if (/(^|\.)(k8s|kubernetes)\.io$/.test(group)) {
    throw new InvalidArgumentError('That domain is reserved for Kubernetes. Use one of your own, such as example.com.');
  }
  return group;
}

export function parseKind(kind: string): string {
  if (/^[A-Z][A-Za-z0-9]*$/.test(kind) && kind.length <= LONGEST_KIND) return kind;
  throw new InvalidArgumentError(
    `Use at most ${LONGEST_KIND} ASCII letters and digits, starting with a capital, such as WebPage.`,
  );
}

export function projectNames({ folder, group, kind }: { folder: string; group: string; kind: string }): ProjectNames {
  const crd = `${derivePlural(kind)}.${group}`;
  if (!isDnsSubdomain(crd)) {
    throw new SetupError(`The CRD's name, ${crd}, would have over 253 characters.\nUse a shorter group or kind.`);
  }
  const stem = kind.replace(/(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])/g, '-').toLowerCase();
  return { project: labelFrom(folder) || labelFrom(`${stem}-operator`), group, kind, crd, type: freeName(kind), stem };
}

/** Empty if nothing of `text` is usable. It starts with a letter, as the name of a Service must. */
function labelFrom(text: string): string {
  const plain = text.normalize('NFKD').replace(/\p{M}/gu, '').toLowerCase();
  const words = plain.match(/[a-z][^]*/)?.[0].match(/[a-z0-9]+/g) ?? [];
  return words.join('-').slice(0, LONGEST_PROJECT).replace(/-$/, '');
}

/** Globals count too: compiled decorators use `Object` and `Reflect`, and the user will want `Error` and `Map`. */
function freeName(name: string): string {
  return TAKEN.has(name) || name in globalThis ? freeName(`${name}Kind`) : name;
}
