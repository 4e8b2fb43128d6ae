import { once } from 'node:events';
import type { IncomingMessage } from 'node:http';
import { request } from 'node:https';
import { text } from 'node:stream/consumers';

/** How to reach an API server. `ca` is PEM text. */
export interface Access {
  server: string;
  ca: string;
  token: string;
}

const ANSWER_WITHIN = 5000;

/** One request on a connection of its own. Rejects unless the answer has the status expected. */
export async function ask(
  { server, ca, token }: Access,
  call: { method?: string; path: string; body?: unknown; expect: number },
): Promise<string> {
  const outgoing = request(server + call.path, {
    method: call.method,
    ca,
    agent: false,
    headers: { authorization: `Bearer ${token}`, 'content-type': 'application/json' },
    signal: AbortSignal.timeout(ANSWER_WITHIN),
  }).end(JSON.stringify(call.body));
  const [response] = (await once(outgoing, 'response')) as [IncomingMessage];
  // From here on, the response reports a broken connection.
  outgoing.on('error', () => undefined);
  const body = await text(response);
  if (response.statusCode !== call.expect) throw new Error(`${call.path} answered ${response.statusCode}: ${body}`);
  return body;
}

/** The text is JSON, which every reader of kubeconfigs accepts as YAML. */
export function kubeconfigText({ server, ca, token }: Access): string {
  const name = 'kubewright';
  const kubeconfig = {
    apiVersion: 'v1',
    kind: 'Config',
    clusters: [{ name, cluster: { server, 'certificate-authority-data': Buffer.from(ca).toString('base64') } }],
    users: [{ name: 'admin', user: { token } }],
    contexts: [{ name, context: { cluster: name, user: 'admin', namespace: 'default' } }],
    'current-context': name,
  };
  return `${JSON.stringify(kubeconfig, undefined, 2)}\n`;
}
