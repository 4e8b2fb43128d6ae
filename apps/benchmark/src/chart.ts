import { shown, type Figure, type Results } from './report.js';

const PANELS = ['time', 'cpu', 'edit', 'rss'];
const LAYOUT = { margin: 16, labels: 170, panel: 190, values: 62, top: 72, row: 26, bar: 16 };
// The chart has a ground of its own: no one colour of text has enough contrast with both a light and a dark page.
const STYLE = `
text { font: 13px system-ui, sans-serif; fill: #1f2328 }
.title { font-weight: 600 }
.note { font-size: 11px; fill: #59636e }
.ground { fill: #fff; stroke: #d1d9e0 }
.ours { fill: #0969da }
.other { fill: #8c959f }
@media (prefers-color-scheme: dark) {
  text { fill: #f0f6fc }
  .note { fill: #9198a1 }
  .ground { fill: #0d1117; stroke: #3d444d }
  .ours { fill: #4493f8 }
  .other { fill: #656c76 }
}`;

/** The medians of the converge measure on the first Node.js, as bars in an SVG document. */
export function chart({ machine, nodes }: Results): string {
  const node = nodes?.[0];
  const report = node?.measures.converge;
  if (!report) throw new Error("These results have no 'converge' measure to draw. Run that with --json first.");
  const figures = report.figures.filter(({ name }) => PANELS.includes(name));
  const { rows } = figures[0]!;
  const { margin, labels, panel, top, row } = LAYOUT;
  const [width, height] = [2 * margin + labels + panel * figures.length, top + row * rows.length + 36];
  const note = `Medians of ${rows[0]!.samples.length}. Shorter is better. ${machine}, Node.js ${node.version}`;
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}" role="img">`,
    `<title>${escaped(report.title)}</title>`,
    `<style>${STYLE}\n</style>`,
    `<rect class="ground" x="0.5" y="0.5" width="${width - 1}" height="${height - 1}" rx="6"/>`,
    text(margin, 28, report.title, 'title'),
    ...rows.map(({ label }, index) => text(margin, top + row * index + 13, label)),
    ...figures.flatMap((figure, index) => bars(figure, margin + labels + panel * index)),
    text(margin, height - 14, note, 'note'),
    '</svg>\n',
  ].join('\n');
}

function bars({ title, unit, rows }: Figure, left: number): string[] {
  const { panel, values, top, row, bar } = LAYOUT;
  const most = Math.max(...rows.map(({ median }) => median));
  const inSeconds = unit === 'ms' && most >= 1000;
  return [
    text(left, top - 14, title, 'title'),
    ...rows.flatMap(({ label, median }, index) => {
      const [y, length] = [top + row * index, Math.max(1, Math.round(((panel - values - 8) * median) / most))];
      const colour = label.startsWith('kubewright') ? 'ours' : 'other';
      return [
        `<rect class="${colour}" x="${left}" y="${y}" width="${length}" height="${bar}" rx="2"/>`,
        text(left + length + 5, y + 13, inSeconds ? `${shown(median / 1000)} s` : `${shown(median)} ${unit}`),
      ];
    }),
  ];
}

function text(x: number, y: number, content: string, style?: string): string {
  return `<text x="${x}" y="${y}"${style ? ` class="${style}"` : ''}>${escaped(content)}</text>`;
}

function escaped(content: string): string {
  return content.replace(/[&<>]/g, (character) => `&#${character.charCodeAt(0)};`);
}
