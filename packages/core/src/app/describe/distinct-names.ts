import type { Class } from '../../api/class.js';
import type { Faults } from '../faults.js';
import { tokenName } from '../tokens.js';

/** Reports each class whose name another class already has. `role` is a word for the classes, such as 'controller'. */
export class DistinctNames {
  private readonly owners = new Map<string, Class>();

  constructor(
    private readonly role: string,
    private readonly faults: Faults,
  ) {}

  get taken(): string[] {
    return [...this.owners.keys()];
  }

  claim(name: string | undefined, target: Class): void {
    if (name === undefined) return;
    const first = this.owners.get(name);
    if (!first) return void this.owners.set(name, target);
    this.faults.add(
      `${tokenName(first)} and ${tokenName(target)} are both named '${name}'.`,
      `Give each ${this.role} a \`name\` of its own.`,
    );
  }
}
