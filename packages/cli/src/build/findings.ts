import { describeErrors } from '../module/compile.js';
import { CLIENT_NODE, type Bundle, type Source } from './bundle.js';

const STARTS_OPERATOR = /\b(OperatorFactory|KubewrightModule)\b/;

/** Kubewright itself loads client-node only to make the value of `KUBE_CONFIG`, and for an auth-provider. */
export function needsClientNode(sources: readonly Source[]): boolean {
  return sources.some(
    ({ text, owner, isKubewright }) => owner?.name === CLIENT_NODE || (!isKubewright && /\bKUBE_CONFIG\b/.test(text)),
  );
}

/** Why native code keeps these files from being bundled, if it does. */
export function addonFault(sources: readonly Source[]): string | undefined {
  const owners = sources.flatMap(({ owner }) => owner ?? []);
  // A binary for one platform is often a package of its own. The one to leave out is the package that chooses it.
  const nameOf = (binary: string): string =>
    (/-(linux|darwin|win32)/.test(binary) && owners.find(({ optional }) => optional.includes(binary))?.name) || binary;
  const names = distinct(owners.filter(({ hasAddon }) => hasAddon).map(({ name }) => nameOf(name)));
  if (names.length > 0) {
    return (
      `A native addon cannot be bundled, and there is one in ${names.join(', ')}.\n` +
      `Add ${names.map((name) => `--external ${name}`).join(' ')}, and install that beside the built file.`
    );
  }
  const addon = sources.find(({ path }) => path.endsWith('.node'));
  return (
    addon &&
    `A native addon cannot be bundled, and ${addon.path} is one.\n` +
      'Copy it beside the built file, and load it with createRequire(import.meta.url).'
  );
}

/** What may keep a bundle from doing what its source does. */
export function warningsOf(bundle: Bundle, given: { entry: string; external: readonly string[] }): string[] {
  const sources = bundle.sources.filter(({ isKubewright }) => !isKubewright);
  const placed = distinct(
    sources.filter(({ asksOwnPath }) => asksOwnPath).map(({ owner, path }) => owner?.name ?? path),
  );
  const unused = given.external.filter((external) => !bundle.imported.some((name) => isNamedBy(external, name)));
  const warnings = bundle.warnings
    .filter(({ location }) => !location?.file.includes('node_modules/'))
    .map((warning) => describeErrors([warning]));
  if (placed.length > 0) {
    warnings.push(
      `Code in ${placed.join(', ')} asks for its own path, and will get that of the built file. ` +
        'If it reads files from there, copy them beside the built file, or leave the package out with --external.',
    );
  }
  if (unused.length > 0) warnings.push(`--external names ${unused.join(', ')}, which nothing in the build imports.`);
  if (!sources.some(({ text }) => STARTS_OPERATOR.test(text))) {
    warnings.push(`${given.entry} seems to start no operator. Name the file that calls OperatorFactory.create.`);
  }
  return warnings;
}

/** `external` is a value of --external: a package, or a whole scope. */
export function isNamedBy(external: string, name: string): boolean {
  return external.endsWith('*') ? name.startsWith(external.slice(0, -1)) : name === external;
}

function distinct(names: readonly string[]): string[] {
  return [...new Set(names)].sort();
}
