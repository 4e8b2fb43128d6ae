import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
// eslint-disable-next-line @typescript-eslint/no-restricted-imports -- The package does not export what its scaffold runs on.
import { IMAGE_NODE } from '../../../../packages/cli/src/init/image-node.js';

/** A Node.js that runs contenders. */
export interface NodeProgram {
  /** Absolute, since a contender has no PATH. */
  readonly path: string;
  readonly version: string;
  /** Those of the scaffold's flags that it knows. Every contender gets them. */
  readonly flags: readonly string[];
}

/** The flags of the scaffold's Dockerfile. */
export const NODE_FLAGS = IMAGE_NODE.flags;

export const RUNNING_NODE: NodeProgram = {
  path: process.execPath,
  version: process.versions.node,
  flags: NODE_FLAGS.filter((flag) => process.allowedNodeEnvironmentFlags.has(flag)),
};

/** `command` is a path, or a name on PATH. */
export function findNode(command: string): NodeProgram {
  try {
    const flags = `${JSON.stringify(NODE_FLAGS)}.filter((flag) => process.allowedNodeEnvironmentFlags.has(flag))`;
    const script = `JSON.stringify({ path: process.execPath, version: process.versions.node, flags: ${flags} })`;
    return JSON.parse(execFileSync(command, ['-p', script], { encoding: 'utf8', stdio: 'pipe' })) as NodeProgram;
  } catch (error) {
    throw new Error(`--node ${command} does not run as Node.js: ${(error as Error).message}`, { cause: error });
  }
}

/** The scaffold's major version from conda-forge, or else the running Node.js. */
export async function defaultNode(onProgress: (line: string) => void): Promise<NodeProgram> {
  const { provideNode } = await import('../../../../test/support/programs/conda-node.js');
  try {
    return findNode(join(await provideNode(IMAGE_NODE.major, { env: process.env, onProgress }), 'node'));
  } catch (error) {
    onProgress(`${(error as Error).message}\nThe running Node.js is used instead. --node names another.`);
    return RUNNING_NODE;
  }
}
