import { setTimeout as delay } from 'node:timers/promises';
import type { Cluster } from '../support/cluster.js';
import type { Dice } from './dice.js';

const PARTS = Object.freeze(['a', 'b', 'c']);
const IN_FLIGHT = 16;

/** The collections that the soak uses. */
export interface Paths {
  readonly widgets: string;
  readonly configMaps: string;
  readonly secrets: string;
  /** Some Widgets want their ConfigMap only while the ServiceAccount `licence` in here exists. */
  readonly accounts: string;
}

export function pathsIn([home, elsewhere]: readonly [string, string]): Paths {
  return {
    widgets: `/apis/bench.example.com/v1/namespaces/${home}/widgets`,
    configMaps: `/api/v1/namespaces/${home}/configmaps`,
    secrets: `/api/v1/namespaces/${elsewhere}/secrets`,
    accounts: `/api/v1/namespaces/${home}/serviceaccounts`,
  };
}

export function widgetOf(name: string, spec: object): object {
  return { apiVersion: 'bench.example.com/v1', kind: 'Widget', metadata: { name }, spec };
}

/** Users at work: they edit, delete and recreate Widgets, and meddle with the dependents. They bypass the proxies. */
export class Load {
  /** The requests that the server has accepted. */
  changes = 0;
  /** The uids of the dependents that it has tried to delete. */
  readonly deleted = new Set<string>();
  private texts = 0;
  /** Each change under way, with the name of its Widget. */
  private readonly inFlight = new Map<Promise<unknown>, string>();
  private spared: string | undefined;

  constructor(
    private readonly cluster: Cluster,
    private readonly paths: Paths,
    readonly objects: number,
    private readonly dice: Dice,
  ) {}

  async populate(): Promise<void> {
    await this.send('POST', this.paths.accounts, { metadata: { name: 'licence' } });
    for (let index = 0; index < this.objects; index++) {
      if (!(await this.send('POST', this.paths.widgets, widgetOf(`w${index}`, this.spec())))) {
        throw new Error(`The Widget w${index} could not be created.`);
      }
    }
  }

  /** Each object is changed about every 25 s, and more often where there are few. */
  async run(until: AbortSignal): Promise<void> {
    const pause = 1000 / Math.max(10, this.objects / 25);
    const { inFlight } = this;
    while (!until.aborted) {
      const name = `w${this.dice.below(this.objects)}`;
      const change: Promise<unknown> = this.change(name).finally(() => inFlight.delete(change));
      inFlight.set(change, name);
      await delay(pause);
      if (inFlight.size >= IN_FLIGHT) await Promise.race(inFlight.keys());
    }
    await Promise.all(inFlight.keys());
  }

  /** Leaves one Widget and its dependents alone while `work` runs. */
  async sparing<T>(name: string, work: () => Promise<T>): Promise<T> {
    this.spared = name;
    await Promise.all([...this.inFlight].filter(([, of]) => of === name).map(([change]) => change));
    return work().finally(() => (this.spared = undefined));
  }

  // Every choice is made before the first request, so that timing cannot change the sequence.
  private async change(name: string): Promise<unknown> {
    const { dice } = this;
    const { widgets, configMaps, secrets } = this.paths;
    const spec = this.spec();
    const dependent = dice.pick([`${configMaps}/${name}`, `${configMaps}/${name}-a`, `${secrets}/${name}`]);
    const propagationPolicy = dice.pick(['Background', 'Background', 'Foreground']);
    const create = (): Promise<boolean> => this.send('POST', widgets, widgetOf(name, spec));
    const remove = (): Promise<boolean> => this.send('DELETE', `${widgets}/${name}`, { propagationPolicy });
    const action = dice.below(10);
    if (name === this.spared) return undefined;
    switch (action) {
      case 0:
        return remove();
      case 1:
        return remove().then(create);
      case 2:
        return this.send('PATCH', dependent, { data: { text: 'ZHJpZnQ=' } });
      case 3:
        return this.deleteDependent(dependent);
      default:
        return (await this.send('PATCH', `${widgets}/${name}`, { spec })) || create();
    }
  }

  private async deleteDependent(path: string): Promise<boolean> {
    const answer = await this.cluster.request('GET', path).catch(() => undefined);
    if (answer?.status !== 200) return false;
    const { uid } = answer.body.metadata;
    this.deleted.add(uid);
    return this.send('DELETE', path, { preconditions: { uid } });
  }

  private spec(): object {
    const names = PARTS.filter(() => this.dice.below(3) === 0);
    return { text: `text-${++this.texts}`, size: 1 + this.dice.below(2), names };
  }

  /** A refusal, or a server that is down, is part of the game. */
  private async send(method: string, path: string, body?: object): Promise<boolean> {
    const answer = await this.cluster.request(method, path, body).catch(() => undefined);
    const accepted = answer !== undefined && answer.status < 300;
    if (accepted) this.changes++;
    return accepted;
  }
}
