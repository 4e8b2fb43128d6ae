import { field, sameJson } from '../base/json.js';
import { removedParts } from './crd-change.js';
import type { Crd, CrdVersion } from './crd.js';
import { schemaRisks, type CrdRisk } from './schema-risks.js';

const ORDER: readonly CrdRisk['effect'][] = Object.freeze(['erases', 'invalidates', 'loses']);
const HEADINGS: Readonly<Record<CrdRisk['effect'], string>> = Object.freeze({
  erases: 'Erases data',
  invalidates: 'May invalidate stored objects',
  loses: 'Lost',
});

/** All that replacing a CRD would put at risk, the worst first. It reads no object, so it tells what could happen. */
export function crdRisks(before: Crd, after: Crd): CrdRisk[] {
  const erased = [...new Set(removedParts(before, after))].map((path): CrdRisk => ({
    effect: 'erases',
    path,
    change: 'is removed',
  }));
  const ofVersions = before.spec.versions.flatMap((old) => {
    const next = after.spec.versions.find(({ name }) => name === old.name);
    const risks = next ? versionRisks(old, next) : [];
    return before.spec.versions.length > 1 ? risks.map((risk) => ({ ...risk, version: old.name })) : risks;
  });
  return [...erased, ...nameRisks(before, after), ...ofVersions].sort(
    (a, b) => ORDER.indexOf(a.effect) - ORDER.indexOf(b.effect),
  );
}

/** As in `Lost: spec.replicas no longer has maximum 10.` */
export function describeRisk({ effect, version, path, change }: CrdRisk): string {
  return `${HEADINGS[effect]}: ${path}${version ? ` in ${version}` : ''} ${change}.`;
}

function nameRisks({ spec: before }: Crd, { spec: after }: Crd): CrdRisk[] {
  const fixed = [
    ['the scope', before.scope, after.scope],
    ['the kind', before.names.kind, after.names.kind],
  ] as const;
  const singularOf = ({ singular, kind }: Crd['spec']['names']): unknown[] => [singular ?? kind.toLowerCase()];
  return [
    ...fixed
      .filter(([, was, is]) => was !== is)
      .map(([path, was, is]): CrdRisk => ({
        effect: 'invalidates',
        path,
        change: `changes from ${was} to ${is}, which the server refuses`,
      })),
    ...lost('the singular name', singularOf(before.names), singularOf(after.names)),
    ...lost('the short name', before.names.shortNames, after.names.shortNames),
    ...lost('the category', before.names.categories, after.names.categories),
  ];
}

function versionRisks(before: CrdVersion, after: CrdVersion): CrdRisk[] {
  const each = (list: string, key: string): [unknown[], unknown[]] => {
    const of = (version: CrdVersion): unknown[] => ((version[list] ?? []) as unknown[]).map((one) => field(one, key));
    return [of(before), of(after)];
  };
  const [was, is] = [field(before.subresources, 'scale'), field(after.subresources, 'scale')];
  // Its paths may be added to, and not changed.
  const movesScale = was && is && Object.entries(was).some(([key, path]) => !sameJson(path, field(is, key)));
  const risks: CrdRisk[] = [];
  if (before.served && !after.served) risks.push({ effect: 'loses', path: 'the API', change: 'is no longer served' });
  if (movesScale) risks.push({ effect: 'loses', path: "the subresource 'scale'", change: 'has other paths' });
  return [
    ...risks,
    ...schemaRisks(before.schema?.openAPIV3Schema ?? {}, after.schema?.openAPIV3Schema ?? {}),
    ...lost('the subresource', Object.keys(before.subresources ?? {}), Object.keys(after.subresources ?? {})),
    ...lost('the selectable field', ...each('selectableFields', 'jsonPath')),
    // kubectl prints a column's name in capitals.
    ...lost(
      'the column',
      ...(each('additionalPrinterColumns', 'name').map((names) => names.map((name) => String(name).toUpperCase())) as [
        string[],
        string[],
      ]),
    ),
  ];
}

function lost(what: string, before: unknown, after: unknown): CrdRisk[] {
  return ((before ?? []) as string[])
    .filter((name) => !((after ?? []) as string[]).includes(name))
    .map((name) => ({ effect: 'loses', path: `${what} '${name}'`, change: 'is removed' }));
}
