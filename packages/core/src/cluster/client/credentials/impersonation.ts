import { SetupError } from '../../../base/errors.js';
import type { Access } from '../config/access.js';

export function impersonationHeaders({ user, origin }: Access): Record<string, string[]> {
  const { impersonateUser, impersonateUid, impersonateGroups = [], impersonateExtra = {} } = user;
  const headers: [string, readonly string[]][] = [
    ['Impersonate-User', impersonateUser ? [impersonateUser] : []],
    ['Impersonate-Uid', impersonateUid ? [impersonateUid] : []],
    ['Impersonate-Group', impersonateGroups],
  ];
  for (const [key, values] of Object.entries(impersonateExtra)) {
    headers.push([`Impersonate-Extra-${encodeURIComponent(key).replace(/[()]/g, percentEncode)}`, values]);
  }
  const present = headers.filter(([, values]) => values.length > 0);
  if (present.length > 0 && !impersonateUser) {
    throw new SetupError(
      `The user of ${origin} has as-uid, as-groups or as-user-extra, but no "as". Add the user's name.`,
    );
  }
  // Node writes a header as Latin-1, and the server reads it as UTF-8.
  return Object.fromEntries(
    present.map(([name, values]) => [name, values.map((value) => Buffer.from(value).toString('latin1'))]),
  );
}

function percentEncode(character: string): string {
  return `%${character.charCodeAt(0).toString(16)}`;
}
