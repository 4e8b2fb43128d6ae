import type { Command } from 'commander';
import { parseLabel } from '../connection.js';
import { addOutputFlags, emitText, stampOf, type OutputFlags } from '../generate/output.js';
import { toDocuments } from '../generate/yaml.js';
import type { Invocation } from '../io.js';
import { alertRulesOf, prometheusRuleManifest } from '../monitoring/alerts.js';
import { dashboardOf } from '../monitoring/dashboard.js';
import type { Target } from '../monitoring/target.js';

interface MonitoringFlags extends OutputFlags, Target {
  readonly ruleFile?: boolean;
}

/** These take no module, since every operator has the same metrics. */
export function addMonitoringGenerators(generate: Command, io: Invocation): void {
  const generator = (name: string, description: string): Command =>
    addOutputFlags(generate.command(name).description(description))
      .requiredOption('--name <name>', "the install's name", parseLabel)
      .requiredOption('-n, --namespace <name>', 'the namespace that the operator runs in', parseLabel)
      .option('--job <name>', 'the label `job` under which Prometheus scrapes it (default: NAME-metrics)');

  generator('alerts', 'alert rules for Prometheus, as a PrometheusRule')
    .option('--rule-file', 'a plain rule file, for a Prometheus without its operator')
    .action((flags: MonitoringFlags) => {
      const rules = flags.ruleFile ? alertRulesOf(flags) : prometheusRuleManifest(flags);
      return emitText('alerts', `# ${stampOf('alerts')}\n${toDocuments([rules])}`, flags, io);
    });
  generator('dashboard', 'a Grafana dashboard, as JSON').action((flags: MonitoringFlags) => {
    const dashboard = { description: stampOf('dashboard'), ...dashboardOf(flags) };
    return emitText('dashboard', `${JSON.stringify(dashboard, undefined, 2)}\n`, flags, io);
  });
}
