import { transform } from 'esbuild';

const NAMES = ['__dirname', '__filename', 'import.meta.url', 'import.meta.dirname', 'import.meta.filename'];
const MARK = '__kubewrightOwnPath';

/** Whether the code of a file asks where it lies. A mention in a comment or a string does not count. */
export async function asksOwnPath(path: string, text: string): Promise<boolean> {
  if (!NAMES.some((name) => text.includes(name))) return false;
  const { code } = await transform(text, {
    loader: /\.[cm]?ts$/.test(path) ? 'ts' : 'tsx',
    define: Object.fromEntries(NAMES.map((name) => [name, MARK])),
    tsconfigRaw: { compilerOptions: { experimentalDecorators: true } },
    // The bundler reports a syntax error.
  }).catch(() => ({ code: MARK }));
  return code.includes(MARK);
}
