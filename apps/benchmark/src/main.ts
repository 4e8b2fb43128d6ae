import { readFileSync, writeFileSync } from 'node:fs';
import { arch, availableParallelism, constants, cpus, loadavg, platform, totalmem } from 'node:os';
import { resolve } from 'node:path';
import { Argument, Command, InvalidArgumentError, Option } from 'commander';
import { chart } from './chart.js';
import { Build } from './harness/build.js';
import { defaultNode, findNode, NODE_FLAGS } from './harness/node.js';
import { BASELINE, CONTENDERS } from './harness/contenders.js';
import { RealServer } from './harness/real-server.js';
import { Session, type Settings } from './harness/session.js';
import type { Measure } from './measure.js';
import { backlog } from './measures/backlog.js';
import { convergence } from './measures/converge.js';
import { drift } from './measures/drift.js';
import { exploreTrial } from './measures/explore-trial.js';
import { growth, growthInMemory } from './measures/growth.js';
import { labelledLists } from './measures/labelled-lists.js';
import { longestTurn } from './measures/longest-turn.js';
import { restarts, start } from './measures/restart.js';
import { secrets } from './measures/secrets.js';
import { shards } from './measures/shards.js';
import { wake } from './measures/wake.js';
import { webApp } from './measures/web-app.js';
import { render, type Results } from './report.js';

const MEASURES: readonly Measure[] = [
  convergence,
  webApp,
  start,
  secrets,
  drift,
  exploreTrial,
  growthInMemory,
  labelledLists,
  longestTurn,
  // These come last, since the control plane that they share stays up to the end.
  backlog,
  restarts,
  wake,
  growth,
  shards,
];

interface Flags extends Omit<Settings, 'contenders' | 'large' | 'huge'> {
  readonly contenders?: string[];
  readonly large?: number;
  readonly huge?: number;
  readonly stallTimeout: number;
  readonly node?: string[];
  readonly baseline: string;
  readonly cpuProf?: string;
  readonly json?: string;
  readonly chart?: string;
}

const namesOf = (items: readonly { name: string }[]): string[] => items.map(({ name }) => name);

function positive(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError('Give a whole number above zero.');
  return Number(text);
}

function describeMachine(): string {
  return (
    `${cpus()[0]?.model ?? 'Unknown processor'}, ${availableParallelism()} cores, ${(totalmem() / 2 ** 30).toFixed(0)} GiB, ` +
    `${platform()} ${arch()}, load ${loadavg()[0]!.toFixed(1)}`
  );
}

function drawChart({ json, chart: file }: Flags): void {
  if (!json) throw new Error('--chart draws the results of an earlier run. Name their file with --json.');
  writeFileSync(file!, chart(JSON.parse(readFileSync(json, 'utf8')) as Results));
}

async function benchmark(wanted: string[], flags: Flags): Promise<void> {
  const { rounds, longRounds, size, large = size * 10, huge = large * 10, secrets, edits } = flags;
  const contenders = CONTENDERS.filter(({ name }) => flags.contenders?.includes(name) ?? true);
  const numbers = { rounds, longRounds, size, large, huge, secrets, edits };
  const profiles = flags.cpuProf && resolve(flags.cpuProf);
  const baseline = contenders.includes(BASELINE) ? flags.baseline : undefined;
  const settings = { ...numbers, baseline, nodeFlags: NODE_FLAGS, profiled: profiles !== undefined };
  const nodes = flags.node?.map(findNode) ?? [await defaultNode(console.error)];
  const results: Results = {
    machine: describeMachine(),
    settings,
    nodes: nodes.map(({ version }) => ({ version, measures: {} })),
  };
  const save = (): void => void (flags.json && writeFileSync(flags.json, `${JSON.stringify(results, undefined, 2)}\n`));
  // A path that cannot be written should fail now, not after minutes. Appending nothing spares earlier results.
  if (flags.json) writeFileSync(flags.json, '', { flag: 'a' });
  console.log(results.machine);
  for (const node of nodes) console.log(`Node.js ${node.version}: ${node.path} ${node.flags.join(' ')}`);
  if (baseline) console.log(`Baseline: ${baseline}`);

  const build = new Build();
  const ending = new AbortController();
  // A control plane ends with this process by itself.
  process.on('exit', () => {
    ending.abort();
    build.remove();
  });
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) {
    process.on(signal, () => process.exit(128 + constants.signals[signal]));
  }
  await build.create();
  if (baseline) await build.createBaseline(baseline);

  const launch = { node: nodes[0]!, build, profiles, stallTimeout: flags.stallTimeout * 1000, signal: ending.signal };
  const session = new Session({ ...numbers, contenders }, launch, RealServer.start);
  try {
    for (const measure of MEASURES.filter(({ name }) => wanted.length === 0 || wanted.includes(name))) {
      for (const [index, node] of (measure.once ? nodes.slice(0, 1) : nodes).entries()) {
        session.launch = { ...launch, node };
        const began = performance.now();
        const report = await measure.run(session);
        const seconds = Math.round((performance.now() - began) / 1000);
        console.log(`\n[${measure.name}, contenders on Node.js ${node.version}, took ${seconds} s]\n${render(report)}`);
        results.nodes[index]!.measures[measure.name] = report;
        save();
      }
    }
  } finally {
    await session.close();
  }
}

const command = new Command('npm run bench --')
  .description('Measures Kubewright beside its peers, on a real control plane.')
  .addArgument(new Argument('[measures...]', 'default: all').choices(namesOf(MEASURES)))
  .addOption(new Option('-c, --contenders <names...>', 'default: all').choices(namesOf(CONTENDERS)))
  .option('--node <paths...>', "each Node.js to run the contenders on (default: the scaffold's, from conda-forge)")
  .option('--baseline <revision>', "the git revision that the contender 'baseline' is built from", '6da2fbd')
  .option('-r, --rounds <n>', 'runs of each contender', positive, 3)
  .option('--long-rounds <n>', 'convergences of the large and the huge number of Widgets', positive, 1)
  .option('-n, --size <n>', 'Widgets', positive, 1000)
  .option('--large <n>', 'Widgets for growth, backlog, restart and wake (default: 10 × size)', positive)
  .option('--huge <n>', 'Widgets for growth in memory (default: 10 × large)', positive)
  .option('--secrets <n>', 'unread Secrets of 100 kB', positive, 2000)
  .option('--edits <n>', 'edits that are timed in each run', positive, 100)
  .option('--stall-timeout <seconds>', 'how long a contender may make no progress', positive, 120)
  .option('--cpu-prof <folder>', 'write a CPU profile of each Kubewright process, which slows it')
  .option('--json <file>', 'write all samples and targets, after each measure')
  .option('--chart <file>', 'measure nothing, and draw an SVG chart from the file that --json names')
  .action((wanted: string[], flags: Flags) => (flags.chart ? drawChart(flags) : benchmark(wanted, flags)));

try {
  await command.parseAsync();
} catch (error) {
  console.error(error instanceof Error ? error.message : error);
  process.exit(1);
}
