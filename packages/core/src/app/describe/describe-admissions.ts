import type { Class } from '../../api/class.js';
import { typeNameOf } from '../../base/kind-names.js';
import type { AdmissionDescription, ConversionDescription } from '../../description/description.js';
import type { Faults } from '../faults.js';
import { recordedOptions } from '../metadata.js';
import { checkOptions, type Checked } from '../options/option-check.js';
import { ADMISSION_RULES } from '../options/webhook-options.js';
import { tokenName } from '../tokens.js';
import { DistinctNames } from './distinct-names.js';
import { checkClass, CONTRACTS, hasMethod } from './handler-methods.js';
import type { KindUses } from './kind-uses.js';

type Options = Checked<typeof ADMISSION_RULES>;

export function describeAdmissions(
  targets: readonly Class[],
  conversions: readonly ConversionDescription[],
  kinds: KindUses,
  faults: Faults,
): AdmissionDescription[] {
  const names = new DistinctNames('@Admission', faults);
  return targets.flatMap((target) => {
    const className = tokenName(target);
    const subject = `@Admission of ${className}`;
    const raw = recordedOptions('Admission', target);
    const options = checkOptions(ADMISSION_RULES, raw, { subject, faults, required: ['name', 'resource'] });
    const methods = { hasMutate: hasMethod(target, 'mutate'), hasValidate: hasMethod(target, 'validate') };
    checkClass(target, CONTRACTS.admission, faults);
    checkMethods(className, methods, options, faults);

    const { name, resource, ...settings } = options;
    names.claim(name, target);

    const use = resource && kinds.use(resource, undefined, className);
    if (!name || !use) return [];
    if (conversions.some(({ from, served }) => !served && typeNameOf(from.names) === typeNameOf(use.names))) {
      faults.add(
        `${className} admits ${typeNameOf(use.names)}, which is not served, so it would never be called.`,
        'Give the hub as its `resource`: requests in every version are converted to it.',
      );
    }
    const defaults = { failurePolicy: 'Fail', reinvocationPolicy: 'Never', timeout: 10_000 } as const;
    return [{ name, target, ...use, ...methods, operations: ['CREATE', 'UPDATE'], ...defaults, ...settings }];
  });
}

function checkMethods(
  className: string,
  { hasMutate, hasValidate }: Pick<AdmissionDescription, 'hasMutate' | 'hasValidate'>,
  { operations }: Options,
  faults: Faults,
): void {
  if (!hasMutate && !hasValidate) {
    faults.add(
      `${className} has neither a \`mutate\` nor a \`validate\` method.`,
      'Add `mutate(...) { ... }` or `validate(...) { ... }` to the class, as a method and not as a property.',
    );
  }
  if (hasMutate && operations?.every((operation) => operation === 'DELETE')) {
    faults.add(
      `${className} has \`mutate\`, which would never be called: a deletion has no object to change.`,
      "Add 'CREATE' or 'UPDATE' to `operations`, or use `validate`.",
    );
  }
}
