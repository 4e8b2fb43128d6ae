import { setTimeout as pause } from 'node:timers/promises';
import type { KubeClient } from 'kubewright';
import { ConfigMap, Deployment, Service } from 'kubewright/kinds';
import { WebPage } from './web-page.js';

const NAME = 'hello';
const HTML = '<h1>Hello</h1>';
const PATIENCE = 60_000;

/** Takes one page through its life. Each line is printed from what the server then holds. */
export async function tour(
  client: KubeClient,
  options: { hasGarbageCollector: boolean; hasNodes: boolean },
): Promise<void> {
  const say = (step: string, text: string): void => console.log(`  ${step.padEnd(10)} ${text}`);
  const html = async (): Promise<string | undefined> => (await client.get(ConfigMap, NAME))?.data?.['index.html'];
  const dependents = async (): Promise<string[]> => {
    const found = await Promise.all([
      client.get(ConfigMap, NAME),
      client.get(Deployment, NAME),
      client.get(Service, NAME),
    ]);
    return found.flatMap((object) => object?.kind ?? []);
  };

  const page = await client.create(WebPage, { metadata: { name: NAME }, spec: { html: HTML } });
  say('Created', `WebPage ${NAME} with html ${page.spec.html}`);

  const url = await until('the page to be Ready', async () => {
    const { status } = (await client.get(WebPage, NAME)) ?? {};
    return status?.conditions?.some(({ type, status }) => type === 'Ready' && status === 'True') && status.url;
  });
  say('Converged', `${(await dependents()).join(', ')}; Ready at ${url}`);

  if (options.hasNodes) {
    const pods = await until(
      'a Pod to be ready',
      async () => (await client.get(Deployment, NAME))?.status?.readyReplicas,
    );
    say('Rolled out', `Deployment ${NAME} has ${pods} ready ${pods === 1 ? 'Pod' : 'Pods'}`);
  }

  const defaced = await client.patch(ConfigMap, NAME, { data: { 'index.html': 'defaced' } });
  await client.delete(Service, NAME);
  say('Damaged', `by hand: index.html says "${defaced.data?.['index.html']}", and the Service is deleted`);

  await until('the repair', async () => (await html()) === HTML && (await client.get(Service, NAME)));
  say('Repaired', `index.html says ${await html()}, and the Service is back`);

  await client.delete(WebPage, NAME);
  if (!options.hasGarbageCollector) {
    return say('Deleted', `WebPage ${NAME}. Its dependents stay, since this control plane has no garbage collector`);
  }
  await until('the dependents to go', async () => (await dependents()).length === 0);
  say('Deleted', `WebPage ${NAME}, and its dependents with it`);
}

async function until<T>(what: string, check: () => Promise<T | false | undefined>): Promise<T> {
  for (const deadline = performance.now() + PATIENCE; performance.now() < deadline; await pause(50)) {
    const result = await check();
    if (result) return result;
  }
  throw new Error(`Gave up waiting for ${what} after ${PATIENCE / 1000} s.`);
}
