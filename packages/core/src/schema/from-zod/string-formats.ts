import { regexes, type $ZodCheckStringFormatDef, type $ZodURLDef } from 'zod/v4/core';
import { leaveToOperator, refuse, type Place } from './place.js';
import { toRe2 } from './re2.js';
import type { Structural } from '../structural.js';

const SECONDS = String.raw`\d+(?:[.,]\d+)?S`;
const TIME = String.raw`T(?:\d+H(?:\d+M)?(?:${SECONDS})?|\d+M(?:${SECONDS})?|${SECONDS})`;
const DAYS = String.raw`(?:\d+Y(?:\d+M)?(?:\d+D)?|\d+M(?:\d+D)?|\d+D)`;
const LABEL = '[a-zA-Z0-9](?:[a-zA-Z0-9-]{0,61}[a-zA-Z0-9])?';
const EMAIL = String.raw`^(?:[A-Za-z0-9_'+-]+\.)*[A-Za-z0-9_'+-]*[A-Za-z0-9_+-]@(?:[A-Za-z0-9][A-Za-z0-9-]*\.)+[A-Za-z]{2,}$`;

/** Formats for which zod's own pattern needs a lookahead, or is not what zod really checks. */
const RESTATED: Readonly<Record<string, Structural>> = {
  duration: { pattern: String.raw`^P(?:\d+W|${DAYS}(?:${TIME})?|${TIME})$` },
  hostname: {
    pattern: String.raw`^${LABEL}(?:\.${LABEL})*\.?$`,
    maxLength: 254,
    anyOf: [{ maxLength: 253 }, { pattern: String.raw`\.$` }],
  },
  ipv6: { format: 'ipv6' },
  cidrv6: { format: 'cidr', pattern: ':' },
  base64: { pattern: regexes.base64.source },
  base64url: { pattern: regexes.base64url.source },
  // The server's `uri` format takes a bare path, and refuses some URLs that zod takes.
  url: { pattern: String.raw`^\s*[a-zA-Z][a-zA-Z0-9+.-]*:` },
};
const WITH_CHECKSUM = ['credit_card', 'iban'];

/** The keywords for `.regex()`, `.startsWith()`, `z.email()` and their like. */
export function formatConstraints(def: $ZodCheckStringFormatDef, place: Place): Structural {
  const { format, pattern } = def;
  const isUsersOwn = 'fn' in def && pattern?.source !== regexes.hostname.source;
  if (Object.hasOwn(RESTATED, format) && !isUsersOwn) {
    const { hostname, protocol } = def as $ZodURLDef;
    if (hostname ?? protocol) leaveToOperator(place, "a URL's protocol or hostname");
    return { ...RESTATED[format] };
  }
  // In older versions of zod, this pattern has lookaheads.
  if (pattern?.source === regexes.email.source && pattern.source.includes('(?!')) return { pattern: EMAIL };
  if (!pattern || WITH_CHECKSUM.includes(format) || format === 'emoji') {
    leaveToOperator(place, `the format '${format}'`);
    return {};
  }
  return { ...patternConstraints(pattern, place), ...serverFormat(def) };
}

export function patternConstraints(regex: RegExp, place: Place): Structural {
  if (/[imsvy]/.test(regex.flags)) {
    leaveToOperator(place, `a regex with flags (${String(regex)})`);
    return {};
  }
  const translation = toRe2(regex);
  if ('pattern' in translation) return translation;
  refuse(
    place,
    `${String(regex)} has ${translation.unsupported}, which the API server's regexes (RE2) lack`,
    'Rewrite the regex, or test it in .refine()',
  );
  return {};
}

/** With these, CEL rules see a timestamp and not text. */
function serverFormat(def: $ZodCheckStringFormatDef & { local?: boolean; precision?: number | null }): Structural {
  if ('fn' in def) return {};
  if (def.format === 'date') return { format: 'date' };
  return def.format === 'datetime' && !def.local && def.precision !== -1 ? { format: 'date-time' } : {};
}
