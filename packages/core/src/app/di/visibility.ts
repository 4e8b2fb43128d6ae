import type { Faults } from '../faults.js';
import type { Token } from '../module.js';
import { tokenName } from '../tokens.js';
import type { ModuleNode } from './module-scan.js';

/** Which tokens each module may inject: its own, what its imports export, and those that are `everywhere`. */
export class Visibility {
  private readonly visible = new Map<ModuleNode, ReadonlySet<Token>>();

  constructor(
    private readonly modules: readonly ModuleNode[],
    private readonly own: (module: ModuleNode) => readonly Token[],
    everywhere: readonly Token[],
  ) {
    for (const module of modules) {
      const imported = module.imports.flatMap((source) => exportsOf(source, new Set()));
      this.visible.set(module, new Set([...everywhere, ...own(module), ...imported]));
    }
  }

  sees(module: ModuleNode, token: Token): boolean {
    return this.visible.get(module)?.has(token) ?? false;
  }

  checkExports(faults: Faults): void {
    for (const module of this.modules) {
      for (const token of module.exports) {
        if (this.sees(module, token) || module.imports.some((source) => source.target === token)) continue;
        faults.add(
          `${module.name} exports ${tokenName(token)}, which it neither provides nor imports.`,
          `Add it to \`providers\` or \`imports\` in ${module.name}, or remove it from \`exports\`.`,
        );
      }
    }
  }

  /** The fix that would let `module` see a token that another module provides. */
  fixFor(module: ModuleNode, token: Token): { owner: string; fix: string } {
    const owners = this.modules.filter((candidate) => this.own(candidate).includes(token));
    const exporter = owners.find((candidate) => candidate.exports.includes(token));
    const owner = owners.find((candidate) => module.imports.includes(candidate)) ?? exporter ?? owners[0]!;
    const what = owner.isDynamic ? `the same dynamic ${owner.name} object` : owner.name;
    // The owner already imports this module, so importing the owner would make a cycle.
    if (importsAtAnyDepth(owner, module, new Set())) {
      const fix = `Move ${tokenName(token)} to a module that exports it, and import that in ${module.name}.`;
      return { owner: owner.name, fix };
    }
    const steps = [
      ...(owner.exports.includes(token) ? [] : [`${tokenName(token)} to \`exports\` in ${owner.name}`]),
      ...(module.imports.includes(owner) ? [] : [`${what} to \`imports\` in ${module.name}`]),
    ];
    return { owner: owner.name, fix: `Add ${steps.join(', and ')}.` };
  }
}

function exportsOf(module: ModuleNode, seen: Set<ModuleNode>): Token[] {
  if (seen.has(module)) return [];
  seen.add(module);
  return module.exports.flatMap((token) => {
    const passedOn = module.imports.filter((source) => source.target === token);
    return passedOn.length > 0 ? passedOn.flatMap((source) => exportsOf(source, seen)) : [token];
  });
}

function importsAtAnyDepth(from: ModuleNode, to: ModuleNode, seen: Set<ModuleNode>): boolean {
  if (seen.has(from)) return false;
  seen.add(from);
  return from.imports.some((source) => source === to || importsAtAnyDepth(source, to, seen));
}
