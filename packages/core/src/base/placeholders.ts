import { inspect } from 'node:util';
import type { Env, Setting } from '../api/resource.js';
import { messageOf } from './errors.js';
import { field } from './json.js';

const PLACEHOLDER = /\$\{([A-Za-z_]\w*)(?::([^{}]*))?\}/g;

/** An empty variable counts as unset. A variable's value is never expanded again. `what` names the setting in errors. */
export function resolveSetting(setting: Setting, env: Env, what: string): string {
  if (typeof setting === 'function') return call(setting, env, what);
  if (typeof setting !== 'string') throw new Error(`${what} is ${inspect(setting)}.\nUse a string or a function.`);
  if (setting.replace(PLACEHOLDER, '').includes('${')) {
    throw new Error(`${what} is '${setting}', which has a malformed placeholder.\nWrite \${VAR} or \${VAR:default}.`);
  }
  const unset = new Set<string>();
  const resolved = setting.replace(PLACEHOLDER, (_, variable: string, fallback: string | undefined) => {
    const value = (field(env, variable) as string | undefined) || fallback;
    if (value === undefined) unset.add(variable);
    return value ?? '';
  });
  const [first] = unset;
  if (first === undefined) return resolved;
  throw new Error(
    `${what} needs ${[...unset].join(' and ')}, which ${unset.size > 1 ? 'are' : 'is'} unset or empty.\n` +
      `Set it in the environment, or give a default, as in \${${first}:value}.`,
  );
}

export function placeholdersIn(text: string): { variable: string; fallback?: string }[] {
  return [...text.matchAll(PLACEHOLDER)].map(([, variable, fallback]) => ({ variable: variable!, fallback }));
}

/** A shell's `${VAR:-x}` has the default `-x` here. That is no fault in itself: `app${STAGE:-dev}` gives `app-dev`. */
export function shellDefaultHint(setting: Setting, env: Env): string | undefined {
  const placeholders = typeof setting === 'string' ? placeholdersIn(setting) : [];
  const found = placeholders.find(({ variable, fallback }) => fallback?.startsWith('-') && !field(env, variable));
  if (!found) return undefined;
  const { variable, fallback = '' } = found;
  return `Unlike in a shell, the '-' after the colon is part of the default. Write \${${variable}:${fallback.slice(1)}}.`;
}

function call(setting: (env: Env) => string, env: Env, what: string): string {
  let value: unknown;
  try {
    value = setting(env);
  } catch (error) {
    throw new Error(`the function for ${what} threw: ${messageOf(error)}`, { cause: error });
  }
  if (typeof value === 'string') return value;
  throw new Error(`the function for ${what} returned ${inspect(value)}.\nReturn a string.`);
}
