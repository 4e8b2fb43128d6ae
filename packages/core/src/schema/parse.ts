import { config, safeParse, type $ZodIssue, type $ZodType } from 'zod/v4/core';
import { en as english } from 'zod/v4/locales';
import { messageOf } from '../base/errors.js';
import { showPath, type FieldPath } from '../base/field-path.js';
import { aliasFor, hasProtoKey, withAlias, withoutAlias } from './proto-key.js';

export interface Issue {
  readonly path?: string;
  readonly message: string;
}

/** `message` is all of the issues on one line. */
export type Misfit = { ok: false; message: string; issues: Issue[] };
export type Parsed = { ok: true; value: unknown } | Misfit;

// The message ends up in a condition and an Event, and a long list can be wrong in every item.
const MOST_ISSUES = 10;

/** Never throws, whatever a refinement or a transform does. `path` is where the value lies in its object. */
export function parse(schema: $ZodType, value: unknown, path: FieldPath): Parsed {
  try {
    if (!hasProtoKey(value)) return parseWithZod(schema, value, path);
    // zod skips that key, unchecked, so it goes through under another name.
    const alias = aliasFor(value);
    return withoutAlias(parseWithZod(schema, withAlias(value, alias), path), alias);
  } catch (error) {
    return misfit([{ path: showPath(path), message: `its schema threw: ${messageOf(error)}` }]);
  }
}

function parseWithZod(schema: $ZodType, value: unknown, path: FieldPath): Parsed {
  // Older versions of zod set their messages by a side effect, which a bundler drops. Each would be 'Invalid input'.
  if (!config().localeError) config(english());
  const result = safeParse(schema, value);
  if (result.success) return { ok: true, value: result.data };
  const { issues } = result.error;
  const count = issues.reduce((sum, issue) => sum + (issue.code === 'unrecognized_keys' ? issue.keys.length : 1), 0);
  const first = issues.slice(0, MOST_ISSUES).flatMap((issue) => describe(issue, path));
  const more = count > MOST_ISSUES ? [{ message: `and ${count - MOST_ISSUES} more` }] : [];
  return misfit([...first.slice(0, MOST_ISSUES), ...more]);
}

export function misfit(issues: Issue[]): Misfit {
  return { ok: false, message: issues.map(lineOf).join('; '), issues };
}

export function lineOf({ path, message }: Issue): string {
  return path ? `${path}: ${message}` : message;
}

function describe(issue: $ZodIssue, parent: FieldPath): Issue[] {
  const path = [...parent, ...issue.path];
  if (issue.code === 'unrecognized_keys')
    return issue.keys.slice(0, MOST_ISSUES).map((key) => ({ path: showPath([...path, key]), message: 'Unknown key' }));
  if (issue.code === 'invalid_union' && issue.errors.length > 0 && issue.message === 'Invalid input') {
    const options = issue.errors.flatMap(([first]) => (first ? describe(first, path).map(lineOf) : []));
    return [
      { path: showPath(path), message: `Fits no option (${[...new Set(options)].slice(0, MOST_ISSUES).join(' | ')})` },
    ];
  }
  return [{ path: showPath(path), message: issue.message }];
}
