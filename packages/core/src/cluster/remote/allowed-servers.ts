/** Whether this is an https origin, whose host may begin with `*.`. */
export function isServerPattern(pattern: string): boolean {
  const { url } = parsed(pattern);
  return url?.protocol === 'https:' && url.href === `${url.origin}/` && !url.host.includes('*');
}

/** The ports must be the same. `*.` stands for one or more labels. */
export function isAllowedServer(server: URL, patterns: readonly string[]): boolean {
  return patterns
    .map(parsed)
    .some(({ url, isWild }) => (isWild ? server.host.endsWith(`.${url!.host}`) : server.host === url!.host));
}

function parsed(pattern: string): { url: URL | undefined; isWild: boolean } {
  const text = pattern.replace(/^https:\/\/\*\./, 'https://');
  return { url: URL.canParse(text) ? new URL(text) : undefined, isWild: text !== pattern };
}
