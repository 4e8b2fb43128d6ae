import { field, toPointer, isSecret, withSecretData } from '../../../core/src/internal.js';

export const SECRET = '(secret)';

/** A shorter value, such as a port, would be found all over. */
const SHORTEST_TRACED = 6;
/** Base64 in either alphabet, also when it is wrapped as in PEM. */
const BASE64 = /(?:[\w+/-]{60,}\r?\n *)*[\w+/-]{8,}(?:={1,2}|(?:%3D){1,2})?/g;

/** The values of the Secrets that a plan has met, and the forms in which they turn up elsewhere. */
export class SecretValues {
  private readonly forms = new Set<string>();
  private sorted: string[] | undefined;

  see(object: unknown): void {
    if (!isSecret(object)) return;
    for (const encoded of Object.values(field(withSecretData(object as object), 'data') ?? {})) {
      const bytes = Buffer.from(String(encoded), 'base64');
      const value = bytes.toString().trim();
      if (value.length < SHORTEST_TRACED) continue;
      // A key or a certificate is indented anew when it is put into a file.
      const lines = value.split('\n').map((line) => line.trim());
      const traced = [value, String(encoded), ...lines.filter((line) => line.length >= SHORTEST_TRACED)];
      for (const form of [...traced.flatMap(spellingsOf), bytes.toString('hex')]) this.forms.add(form);
      this.sorted = undefined;
    }
  }

  /** Hides the Secrets' values in `text`, except for a value that is part of `known`, which is shown anyway. */
  hideIn(text: string, known = ''): string {
    // Longest first, so that a value which holds another is hidden whole.
    this.sorted ??= [...this.forms].sort((a, b) => b.length - a.length);
    const forms = known ? this.sorted.filter((form) => !known.includes(form)) : this.sorted;
    return around(forms, text)
      .map((part) => part.replace(BASE64, (run) => (encodes(run, forms) ? SECRET : run)))
      .join(SECRET);
  }
}

function around(forms: readonly string[], text: string): string[] {
  return forms.reduce((parts, form) => parts.flatMap((part) => part.split(form)), [text]);
}

/**
 * Whether a run of base64 encodes a value, as that of `user:password` does. The run may begin with other text, and may
 * hold base64 in turn.
 */
function encodes(run: string, forms: readonly string[]): boolean {
  return [0, 1, 2, 3].some((offset) => {
    const decoded = Buffer.from(run.slice(offset), 'base64').toString();
    if (forms.some((form) => decoded.includes(form))) return true;
    return (decoded.match(BASE64) ?? []).some((inner) => encodes(inner, forms));
  });
}

function spellingsOf(value: string): string[] {
  return [value, encodeURIComponent(value), JSON.stringify(value).slice(1, -1), toPointer([value]).slice(1)];
}
