import { readdirSync, readFileSync } from 'node:fs';
import GithubSlugger from 'github-slugger';
import MarkdownIt, { type Token } from 'markdown-it';

export interface Page {
  /** From the repository's root. */
  readonly path: string;
  readonly text: string;
  readonly tokens: readonly Token[];
}

export interface CodeBlock {
  readonly language: string;
  readonly code: string;
  /** Of the opening fence, from 1. */
  readonly line: number;
}

export function parsePage(path: string, text = readFileSync(path, 'utf8')): Page {
  return { path, text, tokens: new MarkdownIt({ html: true }).parse(text, {}) };
}

export function readManual(): Page[] {
  const folders = ['.', 'docs', 'docs/concepts', 'docs/guides', ...readdirSync('apps').map((app) => `apps/${app}`)];
  return folders.flatMap((folder) =>
    readdirSync(folder)
      .filter((name) => name.endsWith('.md'))
      .map((name) => parsePage(folder === '.' ? name : `${folder}/${name}`)),
  );
}

export function codeBlocksOf({ tokens }: Page): CodeBlock[] {
  return tokens
    .filter(({ type }) => type === 'fence')
    .map(({ info, content, map }) => ({ language: info.trim().split(/\s/)[0]!, code: content, line: map![0] + 1 }));
}

/** The anchors that GitHub gives the headings. */
export function anchorsOf({ tokens }: Page): string[] {
  const slugger = new GithubSlugger();
  return tokens
    .filter((_, index) => tokens[index - 1]?.type === 'heading_open')
    .map(({ children }) => slugger.slug(children!.map(({ content }) => content).join('')));
}

/** The targets of links and images, each with the first line of its paragraph or row. */
export function linksOf({ tokens }: Page): { target: string; line: number }[] {
  let line = 0;
  return tokens.flatMap(({ map, children }) => {
    if (map) line = map[0] + 1;
    return (children ?? []).flatMap((child) => {
      const target = child.attrGet('href') ?? child.attrGet('src');
      return target === null ? [] : [{ target: String(target), line }];
    });
  });
}

/** The cells of the body rows, as written, of the tables between a heading and the next. */
export function rowsUnder({ tokens }: Page, heading: string): string[][] {
  const start = tokens.findIndex(
    ({ content }, index) => tokens[index - 1]?.type === 'heading_open' && content === heading,
  );
  if (start < 0) throw new Error(`The page has no heading ${heading}.`);
  const rows: string[][] = [];
  for (let index = start; index < tokens.length && tokens[index]!.type !== 'heading_open'; index++) {
    if (tokens[index]!.type !== 'td_open') continue;
    if (tokens[index - 1]!.type === 'tr_open') rows.push([]);
    rows.at(-1)!.push(tokens[index + 1]!.content);
  }
  return rows;
}
