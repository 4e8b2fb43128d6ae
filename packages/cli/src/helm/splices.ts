import { Verbatim } from '../generate/yaml.js';

// Values that decide how many lines a manifest has. Each is one marked line until `expandSplices`, so that texts can
// still be compared by line. No text of the user's looks like a mark, since a string with an `@` is quoted.

/** As an item of a list, it gives way to the items of `expression`. */
export function itemsOf(expression: string): Verbatim {
  return new Verbatim(`@items ${expression}`);
}

/** As a field's value, it takes the field away when `expression` is empty. Not for the first field of a list's item. */
export function unlessEmpty(expression: string): Verbatim {
  return new Verbatim(`@unless-empty ${expression}`);
}

export function expandSplices(template: string): string {
  return template
    .replace(/^( *-) @items (.*)$/gm, '{{- range $2 }}\n$1 {{ toJson . }}\n{{- end }}')
    .replace(/^( *\w+:) @unless-empty (.*)$/gm, '{{- with $2 }}\n$1 {{ toJson . }}\n{{- end }}');
}
