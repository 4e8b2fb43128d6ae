import { createServer as createHttpServer } from 'node:http';
import { createServer } from 'node:https';
import { describe, expect, it } from '@jest/globals';
import { createAuthority } from '../../../../../test/support/fixtures/certificates.js';
import { base64, ClientBench, failureOf } from '../../../../../test/support/benches/client-bench.js';
import { sharedCluster } from '../../../../../test/support/cluster.js';
import type { Env } from '../../api/resource.js';
import { SetupError } from '../../base/errors.js';
import { checkConnection } from './check-connection.js';

const { server, ca, token, kubeConfig } = sharedCluster();
const real = { server, 'certificate-authority-data': base64(ca) };
const bench = new ClientBench();

async function refusal(env: Env): Promise<string> {
  const checked = checkConnection(bench.connect({ env }).api);
  await expect(checked).rejects.toBeInstanceOf(SetupError);
  const shown = await failureOf(checked);
  expect(shown).not.toContain(token);
  return shown;
}

describe('checkConnection', () => {
  it("gives the server's version", async () => {
    const { version } = await checkConnection(bench.connect({ kubeConfig, env: {} }).api);
    expect(version).toMatch(/^v1\.\d+\.\d+/);
  });

  it('says where it looked for a kubeconfig', async () => {
    expect(await refusal({ HOME: bench.folder })).toContain(
      `KUBECONFIG is not set, ${bench.folder}/.kube/config does not exist, and this is not a pod. Point KUBECONFIG at`,
    );
  });

  it('names the line of a broken kubeconfig, and does not quote it', async () => {
    const KUBECONFIG = bench.write('broken', `users:\n- name: a\n  user:\n\ttoken: ${token}\n`);
    expect(await refusal({ KUBECONFIG })).toContain(`${KUBECONFIG} is not valid YAML: tab as indent at line 4`);
  });

  it('lists the contexts when the current one is unknown', async () => {
    const KUBECONFIG = bench.write('config', { 'current-context': 'prod', contexts: [{ name: 'dev' }] });
    expect(await refusal({ KUBECONFIG })).toMatch(/no context "prod" .* It has: "dev"\. .*kubectl config use-context/);
  });

  it('names a server that cannot be reached, and its context', async () => {
    const closed = `https://127.0.0.1:${await bench.closedPort()}`;
    const env = bench.kubeconfig({ server: closed }, { token });
    expect(await refusal(env)).toContain(
      `${closed} (context "test" in ${env.KUBECONFIG}) is unreachable: the connection was refused (ECONNREFUSED). Check`,
    );
  });

  it('names the credentials behind a 401', async () => {
    const shown = await refusal(bench.kubeconfig(real, { token: `${token}x` }));
    expect(shown).toMatch(/401 Unauthorized: .* does not accept the token of context "test" .* Log in again/);
  });

  it('notices that there are no credentials, although anybody may read the version', async () => {
    expect(await refusal(bench.kubeconfig(real))).toContain('got no credentials');
  });

  it.each(['none', 'another'])('explains an unknown authority when the kubeconfig has %s', async (authority) => {
    const data = authority === 'none' ? undefined : base64((await createAuthority()).cert);
    const shown = await refusal(bench.kubeconfig({ server, 'certificate-authority-data': data }, { token }));
    expect(shown).toContain('has a certificate from an unknown authority. Set certificate-authority');
  });

  it('lists the names of a certificate that is for others', async () => {
    const shown = await refusal(bench.kubeconfig({ ...real, 'tls-server-name': 'other.test' }, { token }));
    expect(shown).toMatch(/certificate for other names \(.*DNS:kubernetes\.default.*\)\. Use one of them/);
  });

  it('says that a certificate has expired', async () => {
    const authority = await createAuthority();
    const expired = await authority.issue({ name: 'old', ip: '127.0.0.1', notAfter: new Date(Date.now() - 60_000) });
    const { port } = await bench.listen(createServer(expired));
    const env = bench.kubeconfig({ server: `127.0.0.1:${port}`, 'certificate-authority-data': base64(authority.cert) });
    expect(await refusal(env)).toContain('has a certificate that has expired. Renew it');
  });

  it('tells a web server from an API server, by either scheme', async () => {
    const { port } = await bench.listen(createHttpServer((_request, response) => response.end('<h1>Log in</h1>')));
    expect(await refusal(bench.kubeconfig({ server: `http://127.0.0.1:${port}` }))).toContain(
      'GET /version was not answered with a Kubernetes version',
    );
    expect(await refusal(bench.kubeconfig({ server: `https://127.0.0.1:${port}` }))).toContain('does not speak TLS');
  });

  it("rejects with the signal's reason when it is aborted", async () => {
    const reason = new Error('stopping');
    const { api } = bench.connect({ kubeConfig, env: {} });
    await expect(checkConnection(api, AbortSignal.abort(reason))).rejects.toBe(reason);
  });
});
