import { basename } from 'node:path';
import { manifestIn } from '../own-package.js';
import { requireEmpty, writeAll } from './folder.js';
import { projectNames } from './names.js';
import { decideOrigin, installRecordOf, type Origin } from './origin.js';
import { pack } from './pack.js';
import { projectFiles } from './project-files.js';
import { sourceFiles } from './source-files.js';
import { testFiles } from './test-files.js';

export interface NewProject {
  readonly folder: string;
  readonly group: string;
  readonly kind: string;
  /** The folder of the kubewright that the project is to depend on. */
  readonly kubewright: string;
}

export async function createProject({ folder, group, kind, kubewright }: NewProject): Promise<Origin> {
  const names = projectNames({ folder: basename(folder), group, kind });
  await requireEmpty(folder);
  const own = manifestIn(kubewright);
  const origin = decideOrigin(await installRecordOf(kubewright), own.version);
  await writeAll(folder, {
    ...projectFiles(names, origin, own),
    ...sourceFiles(names),
    ...testFiles(names),
    ...(origin.from === 'vendor' && { [origin.path]: await pack(kubewright) }),
  });
  return origin;
}
