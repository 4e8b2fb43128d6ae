import { styleText } from 'node:util';
import { unicodeEscape, type Env } from '../../core/src/internal.js';
import type { Output } from './io.js';

export type Style = 'red' | 'green' | 'yellow' | 'cyan' | 'bold' | 'dim';
export type Paint = (style: Style, text: string) => string;

const CONTROLS = /[\p{Cc}\p{Bidi_Control}\p{Zl}\p{Zp}]/gu;

/** Spells out whatever could move the cursor, start an escape sequence, reorder the text or begin a line. */
export function safeLine(text: string): string {
  return text.replace(CONTROLS, unicodeEscape);
}

/** As `safeLine`, but line breaks stay. In JSON, the result means the same. */
export function safeText(text: string): string {
  return text.split('\n').map(safeLine).join('\n');
}

export function hasColour(output: Output, env: Env): boolean {
  return output.isTTY === true && !env.NO_COLOR && env.TERM !== 'dumb';
}

export function painterFor(output: Output, env: Env): Paint {
  return hasColour(output, env)
    ? (style, text) => styleText(style, text, { validateStream: false })
    : (_, text) => text;
}

/** A line that can be pasted into a POSIX shell, whatever the words hold. */
export function shellLine(words: readonly string[]): string {
  return words.map((word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`)).join(' ');
}
