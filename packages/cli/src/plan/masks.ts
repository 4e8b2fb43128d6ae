import type { KubeObject } from '../../../core/src/index.js';
import { field, keyOf, isSecret, holdsSecretValue } from '../../../core/src/internal.js';
import type { Service } from '../../../core/src/kinds/index.js';
import type { CopyWrite } from './cluster-copy.js';
import type { Change, PrimaryReport, Report, Step } from './report.js';
import { SECRET, SecretValues } from './secret-values.js';

const ALLOCATED = '(set by the server)';

/** What a plan must not show: Secrets' values, and values that the copy has made up in the server's place. */
export class Masks {
  private readonly secrets = new SecretValues();
  private readonly invented = new Set<string>();

  see(object: unknown): void {
    this.secrets.see(object);
  }

  seeWrite({ sent, before, after }: CopyWrite): void {
    this.see(after);
    if (!after) return;
    if (!before) this.invented.add(after.metadata.uid);
    const address = addressOf(after);
    if (address && ![before, sent].some((one) => addressOf(one) === address)) this.invented.add(address);
  }

  /** Call it last: a value may be written somewhere else before it is seen in a Secret. */
  over(report: Report): Report {
    return { ...report, primaries: report.primaries.map((primary) => this.primary(primary)) };
  }

  private primary(primary: PrimaryReport): PrimaryReport {
    // A Secret often holds its primary's name, as that of a user or a database, and a plan without names is of no use.
    const naming = (given: string): string => this.secrets.hideIn(given, keyOf(primary.object));
    const step = (given: Step): Step => ({
      ...given,
      ...(given.object && { object: { ...given.object, name: naming(given.object.name) } }),
      why: naming(given.why),
      changes: given.changes.map((change) =>
        isSecret(given.object) && holdsSecretValue(change.path) ? mapValues(change, () => SECRET) : this.change(change),
      ),
    });
    return {
      ...primary,
      steps: primary.steps.map(step),
      problems: primary.problems.map((problem) => ({ ...problem, message: this.text(problem.message) })),
      unknown: primary.unknown.map(naming),
    };
  }

  private change(given: Change): Change {
    const masked = mapValues({ ...given, path: this.text(given.path) }, (value) => this.value(value));
    const count = (value: unknown): number => String(value).split(SECRET).length;
    // A field that gets a Secret's value may have held the Secret's former value, which can no longer be recognised.
    const mayHoldFormer = masked.before !== undefined && count(masked.after) > count(masked.before);
    return mayHoldFormer ? { ...masked, before: SECRET } : masked;
  }

  private value(given: unknown): unknown {
    return JSON.parse(JSON.stringify(given), (_, part: unknown) => {
      if (typeof part === 'number' && this.text(String(part)) === SECRET) return SECRET;
      return typeof part === 'string' ? this.text(part) : part;
    });
  }

  private text(given: string): string {
    return this.secrets
      .hideIn(given)
      .replace(/[\da-f-]{36}|\d+(?:\.\d+){3}/g, (word) => (this.invented.has(word) ? ALLOCATED : word));
  }
}

/** A node port is too common a number to trace, so it is hidden only where the copy has put it. */
export function withoutInventedPorts(changes: readonly Change[], sent: unknown): Change[] {
  const { ports = [], healthCheckNodePort } = (field(sent, 'spec') ?? {}) as NonNullable<Service['spec']>;
  const isAsked = (port: unknown): boolean =>
    port === healthCheckNodePort || ports.some((one) => one.nodePort === port);
  return changes.map((change) =>
    /^\/spec\/(ports\/\d+\/nodePort|healthCheckNodePort)$/.test(change.path) && change.after && !isAsked(change.after)
      ? { ...change, after: ALLOCATED }
      : change,
  );
}

function addressOf(object: unknown): string | undefined {
  return (object as KubeObject | undefined)?.kind === 'Service' ? (object as Service).spec?.clusterIP : undefined;
}

function mapValues({ path, ...sides }: Change, mask: (value: unknown) => unknown): Change {
  return { path, ...Object.fromEntries(Object.entries(sides).map(([side, value]) => [side, mask(value)])) };
}
