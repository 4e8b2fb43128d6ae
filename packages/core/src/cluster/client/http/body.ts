import { unicodeEscape } from '../../../base/text.js';
import { MAX_RESPONSE_BYTES, MAX_WATCH_LINE_BYTES, MEBIBYTE, TooLargeError } from '../limits.js';
import { requestLine, unexpectedAnswer } from '../refusal.js';
import type { TransportRequest } from '../transport.js';

/** Takes a response as it arrives. Either method may throw, which ends the request. */
export interface BodyReader {
  push(chunk: Buffer): void;
  end(): string;
}

const NEWLINE = 0x0a;

/** The server reads an apply as YAML, which refuses or rewrites these characters unless they are escaped. */
const UNSAFE_IN_YAML = /[\u007f-\u009f\u2028\u2029\ufeff\ufffe\uffff]/g;

export function encodeBody(body: unknown): Buffer {
  return Buffer.from(JSON.stringify(body).replace(UNSAFE_IN_YAML, unicodeEscape));
}

export function decodeBody(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

export function wholeBody(request: TransportRequest, declaredLength: number): BodyReader {
  const chunks: Buffer[] = [];
  let size = 0;
  if (declaredLength > MAX_RESPONSE_BYTES) throw tooLarge(request, 'response', MAX_RESPONSE_BYTES);
  return {
    push(chunk): void {
      size += chunk.length;
      if (size > MAX_RESPONSE_BYTES) throw tooLarge(request, 'response', MAX_RESPONSE_BYTES);
      chunks.push(chunk);
    },
    end: () => textOf(chunks),
  };
}

/** Lines are cut as bytes and decoded whole, since a chunk may end inside a character. */
export function jsonLines(request: TransportRequest, onLine: (line: unknown) => void): BodyReader {
  let parts: Buffer[] = [];
  let size = 0;
  const keep = (part: Buffer): void => {
    size += part.length;
    if (size > MAX_WATCH_LINE_BYTES) throw tooLarge(request, 'watch line', MAX_WATCH_LINE_BYTES);
    parts.push(part);
  };
  const deliver = (): void => {
    const text = textOf(parts);
    parts = [];
    size = 0;
    if (text.trim() === '') return;
    const line = decodeBody(text);
    if (typeof line === 'string') throw unexpectedAnswer(request, 'whole lines of JSON');
    request.signal?.throwIfAborted();
    onLine(line);
  };
  return {
    push(chunk): void {
      let start = 0;
      for (let end = chunk.indexOf(NEWLINE); end >= 0; end = chunk.indexOf(NEWLINE, start)) {
        keep(chunk.subarray(start, end));
        deliver();
        start = end + 1;
      }
      if (start < chunk.length) keep(chunk.subarray(start));
    },
    end(): string {
      deliver();
      return '';
    },
  };
}

/** Most answers and lines arrive in one piece, which need not be copied. */
function textOf(parts: readonly Buffer[]): string {
  return (parts.length === 1 ? parts[0]! : Buffer.concat(parts)).toString();
}

function tooLarge(request: TransportRequest, what: string, limit: number): TooLargeError {
  return new TooLargeError(
    `${requestLine(request)} was given up: it passed the limit of ${limit / MEBIBYTE} MiB for one ${what}. ` +
      'Ask for less, or check what answers in place of the API server.',
  );
}
