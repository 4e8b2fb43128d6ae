import { field, messageOf, SetupError } from '../../../../core/src/internal.js';
import type { Manifest } from '../../manifests/parse.js';
import { safeLine, safeText } from '../../terminal.js';
import { asComment } from '../plain-schema.js';
import { versionsOf, type Version } from '../versions.js';
import { definitionOf } from './definition.js';
import { codeOf } from './expression.js';
import { lossesOf } from './losses.js';

export interface ZodSource {
  readonly source: string;
  /** Where a CRD that is generated from the source differs from the original. Each is a comment in the source too. */
  readonly losses: readonly string[];
}

// Import a namespace, since a kind may have any name.
const HEAD =
  "// Written by `kubewright import --zod`.\nimport * as kubewright from 'kubewright';\nimport * as z from 'zod/v4';\n";

/** A TypeScript module with a `defineResource` for each served version of each CRD. */
export function zodSourceOf(crds: readonly Manifest[]): ZodSource {
  const parts = versionsOf(crds).map((version) => {
    try {
      return declare(version);
    } catch (error) {
      const { plural, group, version: name } = version.names;
      throw new SetupError(
        `The schema of ${plural}.${group} ${name} is not one that a server would take: ${messageOf(error)}`,
      );
    }
  });
  return {
    source: safeText([HEAD, ...parts.map(({ source }) => source)].join('\n')),
    losses: parts.flatMap(({ losses }) => losses),
  };
}

function declare(version: Version): ZodSource {
  const { identifier, schema } = version;
  const { options, generated, problems } = definitionOf(version);
  const losses = [...problems.map((problem) => `Correct this before use: ${problem}`), ...lossesOf(version, generated)];
  const description = field(schema, 'description');
  const comment = typeof description === 'string' ? asComment(description).split('\n') : [];
  const lines = [
    ...(losses.length > 0 ? ['// Differences from the imported CRD:'] : []),
    ...losses.map((loss) => `// - ${asComment(safeLine(loss))}`),
    ...(comment.length > 0 ? ['/**', ...comment.map((line) => ` * ${line}`.trimEnd()), ' */'] : []),
    `export const ${identifier} = kubewright.defineResource(${codeOf(options)});`,
    `export type ${identifier} = kubewright.ResourceOf<typeof ${identifier}>;\n`,
  ];
  return { source: lines.join('\n'), losses: losses.map((loss) => `${identifier}: ${loss}`) };
}
