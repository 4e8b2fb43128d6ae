import { once } from 'node:events';
import type { IncomingMessage } from 'node:http';
import { get } from 'node:https';
import { createInterface } from 'node:readline';
import { setTimeout as delay } from 'node:timers/promises';
import type { Cluster } from '../support/cluster.js';
import type { Widget } from '../support/fixtures/widgets.js';
import type { Paths } from './load.js';
import { wishesOf, type Holder } from './rest.js';

/**
 * Whether a deleted dependent was wanted, judged by its Widget as read after the deletion. Each spec has a text of its
 * own, and the dependent holds the text that it was last written for. If the Widget still has that text, then its spec
 * did not change in between. So no race can make this true.
 */
export function wasWanted(deleted: Holder, widget: Widget): boolean {
  const wish = wishesOf(widget).get(`${deleted.kind} ${deleted.metadata.name}`);
  if (!wish || widget.metadata.deletionTimestamp) return false;
  return wish.uid === ownerOf(deleted).uid && wish.text === deleted.data?.text;
}

function ownerOf({ metadata: { ownerReferences, annotations } }: Holder): { name?: string; uid?: string } {
  return (
    ownerReferences?.[0] ?? {
      name: annotations?.['kubewright.io/primary-name'],
      uid: annotations?.['kubewright.io/primary-uid'],
    }
  );
}

/** Watches the dependents on the server itself, since a wrong deletion is mended long before the next rest. */
export class DeletionWatch {
  /** The deletions that were compared with their Widget. Those while the watch was broken are missed. */
  judged = 0;
  readonly problems: string[] = [];
  private readonly stopping = new AbortController();

  constructor(
    private readonly cluster: Cluster,
    private readonly paths: Paths,
    private readonly deletedByUsers: ReadonlySet<string>,
  ) {
    for (const path of [paths.configMaps, paths.secrets]) void this.follow(path);
  }

  stop(): void {
    this.stopping.abort();
  }

  private async follow(path: string): Promise<void> {
    while (!this.stopping.signal.aborted) {
      // The server is killed now and then.
      await this.watch(path).catch(() => undefined);
      await delay(100);
    }
  }

  private async watch(path: string): Promise<void> {
    const { server, ca, token } = this.cluster;
    const options = { ca, headers: { authorization: `Bearer ${token}` }, signal: this.stopping.signal };
    const request = get(`${server}${path}?watch=true`, options);
    const [response] = (await once(request, 'response')) as [IncomingMessage];
    request.on('error', (error) => response.destroy(error));
    if (response.statusCode !== 200) return void response.resume();
    for await (const line of createInterface(response)) {
      const { type, object } = JSON.parse(line) as { type: string; object: Holder };
      if (type === 'DELETED' && !this.deletedByUsers.has(object.metadata.uid)) void this.judge(object);
    }
  }

  private async judge(deleted: Holder): Promise<void> {
    const path = `${this.paths.widgets}/${ownerOf(deleted).name}`;
    const answer = await this.cluster.request<Widget>('GET', path).catch(() => undefined);
    if (answer?.status !== 200 && answer?.status !== 404) return;
    this.judged++;
    if (answer.status === 200 && wasWanted(deleted, answer.body)) {
      this.problems.push(`${deleted.kind} ${deleted.metadata.name} was deleted while its Widget wanted it.`);
    }
  }
}
