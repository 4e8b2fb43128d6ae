// Reads the generated table. A type is a list of `field:form`, each with an optional `=default` in JSON.
//
//   Name, string, quantity   a type of the table, or a scalar      any      free-form JSON, owned whole
//   []form                   an atomic list                        {}form   a map
//   [a,b]form                a list keyed by a and b               !form    atomic here
//   [*]form                  a set                                 ~form    not atomic here

import { extended } from '../base/json.js';
import { DEFAULT_RULES } from './field-facts-defaults.js';
import { FREE_FORM, type FieldFacts, type ScalarType } from './field-facts-model.js';
import { zeroIsUnset } from './field-facts-zeros.js';
import { ATOMIC_TYPES, KINDS, TYPES } from './field-facts.generated.js';

// The server records no owner for the first, and credits the second to whoever last updated any part of the object.
const UNTRACKED = ['CertificateSigningRequest.spec', 'HorizontalPodAutoscalerSpec.metrics'];

/** The types that have been read so far. An operator needs few of them, and reading all would slow its start. */
const types = new Map<string, FieldFacts>();

/** The facts of a stable built-in kind. */
export function builtInFacts(apiVersion: string, kind: string): FieldFacts | undefined {
  const name = KINDS[`${apiVersion}/${kind}`];
  return name === undefined ? undefined : typeNamed(name);
}

function typeNamed(name: string): FieldFacts | undefined {
  return types.get(name) ?? (Object.hasOwn(TYPES, name) ? readType(name) : undefined);
}

function readType(name: string): FieldFacts {
  const struct = name.slice(name.lastIndexOf('.') + 1);
  const fields = new Map<string, FieldFacts>();
  const type = { struct, fields, atomic: ATOMIC_TYPES.includes(name) };
  // A type may refer to itself, so it must exist before it gets its fields.
  types.set(name, type);
  for (const entry of TYPES[name]?.split(' ') ?? []) {
    const [key = '', form = '', declared] = entry.split(/[:=]/);
    fields.set(key, readField(`${struct}.${key}`, readForm(form), declared));
  }
  return type;
}

function readField(id: string, facts: FieldFacts, declared: string | undefined): FieldFacts {
  const value: unknown = declared === undefined ? undefined : JSON.parse(declared);
  return extended(facts, {
    default: value,
    defaultRule: DEFAULT_RULES[id],
    zeroIsUnset: zeroIsUnset(id, facts, value),
    untracked: UNTRACKED.includes(id),
  });
}

function readForm(form: string): FieldFacts {
  if (form.startsWith('!') || form.startsWith('~')) {
    return { ...readForm(form.slice(1)), atomic: form.startsWith('!') };
  }
  if (form.startsWith('{}')) {
    return { values: form === '{}quantity' ? { scalar: 'resource' } : readForm(form.slice(2)) };
  }
  if (form.startsWith('[')) {
    const end = form.indexOf(']');
    const keys = form.slice(1, end);
    const items = readForm(form.slice(end + 1));
    return keys === '' ? { items } : keys === '*' ? { items, set: true } : { items, keys: keys.split(',') };
  }
  if (form === 'any') return { values: FREE_FORM, items: FREE_FORM, atomic: true };
  return typeNamed(form) ?? { scalar: form as ScalarType };
}
