// Each Widget lists ConfigMaps by label, and nothing is written. With 'own' it finds its own, and with 'shared' all.
import { monitorEventLoopDelay } from 'node:perf_hooks';
import { ControllerConfiguration, Module, OperatorFactory, type Context } from 'kubewright';
import { ConfigMap } from 'kubewright/kinds';
import { Probe } from './probe.js';
import { Widget } from './widget-resource.js';

const probe = new Probe();
const shared = process.argv[2] === 'shared';
/** The Widgets that have seen every ConfigMap changed. */
const current = new Set<string>();

@ControllerConfiguration({ name: 'lister', resource: Widget, reads: [ConfigMap], conditions: false })
class Lister {
  async reconcile({ metadata: { name } }: Widget, ctx: Context<Widget>) {
    const found = await ctx.list(ConfigMap, { labelSelector: shared ? 'app=listed' : `app=listed,owner=${name}` });
    if (!shared && found.length !== 1) throw new Error(`Widget ${name} listed ${found.length} ConfigMaps.`);
    // A run counts only for the first sight of a Widget, and for its first sight of the whole change.
    const isChanged = !current.has(name) && found.every(({ data }) => data?.changed);
    if (isChanged) current.add(name);
    if (isChanged || ctx.triggers.some(({ reason }) => reason === 'start')) probe.ran(name);
  }
}

@Module({ controllers: [Lister] })
class AppModule {}

const operator = await OperatorFactory.create(AppModule, { namespaces: [probe.namespace] });
// Its timer costs CPU, so it runs only where the turns are measured.
const turns = process.argv.includes('turns') ? monitorEventLoopDelay({ resolution: 1 }) : undefined;
turns?.enable();
probe.longestTurn = () => {
  const longest = (turns?.max ?? 0) / 1e6;
  turns?.reset();
  return longest;
};
await operator.enableShutdownHooks().start();
probe.ready();
