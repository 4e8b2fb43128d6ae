import { groupKindOf, messageOf, RULES } from '../../../core/src/internal.js';
import type { ApiObject } from '../object.js';
import type { Cause } from '../refusal.js';
import type { Resource } from '../resources/resource.js';
import type { Compile, Program } from './program.js';
import { ruleFaults } from './rule-faults.js';

/** Stands in for the module cache, which Jest closes to `import()` once one of several concurrent tests has ended. */
let imported: Compile | undefined;

/** One server's evaluation of `x-kubernetes-validations`. The library is loaded only for a CRD that has some. */
export class CelRules {
  /** A sentence for each rule that could not be evaluated. */
  readonly skipped = new Set<string>();
  private readonly programs = new Map<string, Program>();
  private compile: Compile | undefined;

  /** Call it with a CRD, or any part of one, before its objects are checked. Undefined if there is no need to wait. */
  loadFor(definition: unknown): Promise<void> | undefined {
    if (this.compile || !JSON.stringify(definition)?.includes(RULES)) return undefined;
    this.compile = imported;
    if (this.compile) return undefined;
    return import('./program.js').then(
      ({ compile }) => void (this.compile = imported = compile),
      (error: unknown) => {
        this.compile = () => {
          throw new Error(`the CEL library did not load: ${messageOf(error)}`);
        };
      },
    );
  }

  check(resource: Resource, object: ApiObject, old: ApiObject | undefined, warn?: (text: string) => void): Cause[] {
    const { compile, programs } = this;
    if (!compile || !resource.custom) return [];
    const skipped = new Set<string>();
    const causes = ruleFaults(resource.custom.openApi, object, old, {
      programOf: (source) => programs.get(source) ?? programs.set(source, compile(source)).get(source)!,
      skip(rule, path, why) {
        const where = `${path ? `${path} of ` : ''}${groupKindOf(resource)}`;
        skipped.add(
          `The CEL rule ${JSON.stringify(rule)} on ${where} is skipped: it cannot be evaluated in memory (${why}).`,
        );
      },
    });
    for (const text of skipped) {
      this.skipped.add(text);
      warn?.(text);
    }
    return causes;
  }
}
