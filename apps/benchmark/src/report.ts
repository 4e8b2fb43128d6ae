export type Unit = 'ms' | 'µs' | 'MB' | 'kB' | 'count';

/** One quantity, with the samples of each contender or variant. */
export interface Figure {
  readonly name: string;
  readonly title: string;
  readonly unit: Unit;
  readonly rows: readonly { readonly label: string; readonly median: number; readonly samples: readonly number[] }[];
}

export type Relation = '≤' | '<' | '≥' | '=';

export interface Target {
  readonly title: string;
  readonly value: number;
  readonly relation: Relation;
  readonly limit: number;
  readonly holds: boolean;
}

export interface Report {
  readonly title: string;
  readonly figures: readonly Figure[];
  readonly targets: readonly Target[];
}

/** What `--json` writes. */
export interface Results {
  readonly machine: string;
  readonly settings: object;
  /** For each Node.js that ran the contenders, in the order of `--node`. */
  readonly nodes: readonly { readonly version: string; readonly measures: Record<string, Report> }[];
}

/** Samples are given in milliseconds or bytes. */
const SCALE: Readonly<Record<Unit, number>> = { ms: 1, µs: 1e-3, MB: 1e6, kB: 1e3, count: 1 };

export function median(samples: readonly number[]): number {
  const sorted = samples.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return (sorted[Math.floor(middle)]! + sorted[Math.ceil(middle)]!) / 2;
}

/** A row whose samples are all NaN was not measured, and is left out. */
export function figure<T>(
  heading: Omit<Figure, 'rows'>,
  runs: ReadonlyMap<string, readonly T[]>,
  sampleOf: (run: T) => number,
): Figure {
  const rows = [...runs].map(([label, each]) => {
    const samples = each.map((run) => sampleOf(run) / SCALE[heading.unit]);
    return { label, median: median(samples), samples };
  });
  return { ...heading, rows: rows.filter(({ samples }) => !samples.every(Number.isNaN)) };
}

export function target(title: string, value: number, relation: Relation, limit: number): Target {
  const holds = { '≤': value <= limit, '<': value < limit, '≥': value >= limit, '=': value === limit }[relation];
  return { title, value, relation, limit, holds: holds && Number.isFinite(value) };
}

/** The ratio of two medians. There is none if either row was not measured, and it is no number unless `base` is positive. */
export function ratioTarget(of: Figure, [label, base]: [string, string], relation: Relation, limit: number): Target[] {
  const [above, below] = [label, base].map((wanted) => of.rows.find((row) => row.label === wanted)?.median);
  if (above === undefined || below === undefined) return [];
  return [target(`${of.title}: ${label} ÷ ${base}`, below > 0 ? above / below : NaN, relation, limit)];
}

/** A count must be right in every round, so this takes the sample that is furthest off. `only` names one row. */
export function countTargets(of: Figure, wanted: number, only?: string): Target[] {
  const rows = of.rows.filter(({ label }) => only === undefined || label === only);
  return rows.map(({ label, samples }) => {
    const worst = samples.reduce((a, b) => (Math.abs(b - wanted) > Math.abs(a - wanted) ? b : a));
    return target(`${of.title}: ${label}`, worst, '=', wanted);
  });
}

export function shown(value: number): string {
  const digits = Math.abs(value) >= 1000 ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: 3 };
  return value.toLocaleString('en-US', digits);
}

export function render({ title, figures, targets }: Report): string {
  const verdicts = targets.map(
    ({ title, value, relation, limit, holds }) =>
      `  ${holds ? 'holds ' : 'MISSED'}  ${title} is ${relation === '=' ? value : shown(value)} (target ${relation} ${shown(limit)})`,
  );
  return [title, ...figures.flatMap(renderFigure), ...verdicts].join('\n');
}

function renderFigure({ title, unit, rows }: Figure): string[] {
  if (rows.length === 0) return [];
  const width = Math.max(...rows.map(({ label }) => label.length));
  const first = rows[0];
  const lines = rows.map(({ label, median, samples }) => {
    const range = `${shown(Math.min(...samples))} to ${shown(Math.max(...samples))}, n=${samples.length}`;
    const ratio = first && first.median > 0 ? `${(median / first.median).toFixed(2)}×` : '';
    return `    ${label.padEnd(width)} ${shown(median).padStart(9)} ${ratio.padStart(9)}   (${range})`;
  });
  return [`  ${title}${unit === 'count' ? '' : `, ${unit}`}`, ...lines];
}
