import type { AnyResourceType, Env, ResourceNames } from '../../api/resource.js';
import { resolveNames } from '../../base/kind-names.js';
import type { KindNames } from '../../base/kinds.js';
import { isDns1035Label } from '../../base/naming.js';
import type { KindUse } from '../../description/description.js';
import { controllerNamesOf, type NameOwner } from '../../description/type-resolver.js';
import { derivePlural } from '../../schema/crd.js';
import { schemaOf } from '../../schema/define-resource.js';
import type { Faults } from '../faults.js';

/** Resolves the kinds that an app uses. A method that returns undefined has reported a fault. */
export class KindUses {
  private readonly controllers: NameOwner[] = [];
  /** Types whose controllers have faulty names. A fault for the type itself would only repeat that one. */
  private readonly unresolved = new Set<AnyResourceType | undefined>();
  private readonly spokes = new Map<AnyResourceType, KindNames>();
  private readonly checked = new Set<AnyResourceType>();

  constructor(
    private readonly env: Env,
    private readonly faults: Faults,
  ) {}

  /** Whether every controller's kind is known. */
  get complete(): boolean {
    return this.unresolved.size === 0;
  }

  addController(controller: Omit<NameOwner, 'names'>, names: KindNames | undefined): void {
    if (names) this.controllers.push({ ...controller, names });
    else this.unresolved.add(controller.type);
  }

  /** A spoke has the same names as its hub, except for the version. */
  addSpoke(type: AnyResourceType, hub: KindNames, subject: string): KindNames | undefined {
    const { version } = this.named([{ ...hub, version: type.version, shortNames: [] }], type, subject) ?? {};
    if (version) this.spokes.set(type, { ...hub, version });
    return this.spokes.get(type);
  }

  /** The names in `levels` win over the type's own names. */
  named(levels: Partial<ResourceNames>[], type: AnyResourceType | undefined, subject: string): KindNames | undefined {
    const isDefined = type !== undefined && this.checkSchema(type, subject);
    const { names, problems } = resolveNames([...levels, type ?? {}], this.env);
    for (const problem of problems) this.faults.add(`${subject}: ${problem}`);
    return names && isDefined ? this.forCrd(names, subject) : names;
  }

  /** Resolves a type that `reads`, a dependent or a webhook names. Call it after every controller has been added. */
  use(type: AnyResourceType, inside: KindUse | undefined, subject: string): Required<KindUse> | undefined {
    if (this.unresolved.has(type)) return undefined;
    const names = this.faults.attempt(
      subject,
      () => controllerNamesOf(type, this.controllers, inside) ?? this.spokes.get(type) ?? this.named([], type, subject),
    );
    return names && { names, type };
  }

  private checkSchema(type: AnyResourceType, subject: string): boolean {
    const schema = this.faults.attempt(subject, () => schemaOf(type));
    if (!this.checked.has(type))
      for (const problem of schema?.problems ?? []) this.faults.add(`${subject}: ${problem}`);
    this.checked.add(type);
    return schema !== undefined;
  }

  private forCrd(names: KindNames, subject: string): KindNames {
    const { group, kind, plural = derivePlural(kind), scope = 'Namespaced' } = names;
    if (!group.includes('.')) {
      this.faults.add(
        `${subject}: \`group\` is '${group}', and the group of a CRD must hold a dot.`,
        "Use a domain such as 'example.com'.",
      );
    }
    if (!isDns1035Label(`${kind}List`.toLowerCase()) || `${plural}.${group}`.length > 253) {
      this.faults.add(
        `${subject}: the names of the CRD ${plural}.${group} are too long.`,
        'Keep the kind within 59 characters, and the plural with the group within 253.',
      );
    }
    return { ...names, plural, scope };
  }
}
