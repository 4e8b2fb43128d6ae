import { existsSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { describe, expect, it } from '@jest/globals';
import { ClientBench, failureOf } from '../../../../../../test/support/benches/client-bench.js';
import { eventually } from '../../../../../../test/support/eventually.js';
import { VirtualClock } from '../../../../../../test/support/virtual-clock.js';

const apiVersion = 'client.authentication.k8s.io/v1';
const bench = new ClientBench();
const printing = (status: string) => `console.log(JSON.stringify({ apiVersion: '${apiVersion}', status: ${status} }));`;

/** The server answers with the token that it was sent. */
async function connectAs(user: object, cluster: object = {}) {
  const { port } = await bench.listen(createServer(({ headers }, response) => response.end(headers.authorization)));
  const server = `http://127.0.0.1:${port}`;
  const clock = new VirtualClock();
  const { transport } = bench.connect({ env: bench.kubeconfig({ server, ...cluster }, user), clock });
  const token = async () => String((await transport.send({ method: 'GET', path: '/' })).body).replace('Bearer ', '');
  return { token, transport, clock, server };
}

describe('an exec plugin', () => {
  it('runs once for all that wait, and again when its token expires', async () => {
    const status = "{ token: 'pid-' + process.pid, expirationTimestamp: '2030-01-01T00:10:00Z' }";
    const { token, clock } = await connectAs(bench.plugin(printing(status)));
    const [first, ...others] = await Promise.all([token(), token(), token()]);
    expect(others).toEqual([first, first]);
    await clock.advance(599_000);
    expect(await token()).toBe(first);
    await clock.advance(1000);
    expect(await token()).not.toBe(first);
  });

  it('is given its variables, and the cluster when it asks for it', async () => {
    const user = bench.plugin(printing('{ token: `[${process.env.LEVEL},${process.env.KUBERNETES_EXEC_INFO}]` }'), {
      provideClusterInfo: true,
      env: [{ name: 'LEVEL', value: '3' }],
    });
    const extensions = [{ name: 'client.authentication.k8s.io/exec', extension: { audience: 'a' } }];
    const { token, server } = await connectAs(user, { extensions });
    const spec = { interactive: false, cluster: { server, config: { audience: 'a' } } };
    expect(JSON.parse(await token())).toEqual([3, { apiVersion, kind: 'ExecCredential', spec }]);
  });

  it('does not run for a user that also has a token', async () => {
    const { token } = await connectAs({ ...bench.plugin('process.exit(1)'), token: 'written' });
    expect(await token()).toBe('written');
  });

  it.each([
    ["console.log('hunter2'); console.error('hunter2'); process.exit(3)", 'exited with code 3. Run it by hand'],
    ["console.log('token: hunter2')", 'printed something other than JSON'],
    ['console.log(\'{"status":{"token":"hunter2"}}\')', 'answered in another apiVersion'],
    [printing('{}'), 'gave neither a token nor a certificate'],
    [printing("{ token: 'hunter2\\nhunter2' }"), 'holds a space, a line break'],
    [printing("{ clientKeyData: 'hunter2' }"), 'a certificate or a key without the other'],
    [printing("{ clientKeyData: 'hunter2', clientCertificateData: 'hunter2' }"), 'it or its key is damaged'],
    [printing("{ token: 'hunter2', expirationTimestamp: 'soon' }"), 'not an RFC 3339 time'],
    ["console.log('hunter2'.repeat(200000))", 'printed more than 1 MiB'],
  ])('fails without its output being shown: %s', async (script, fault) => {
    const shown = await failureOf((await connectAs(bench.plugin(script))).token());
    expect(shown).toContain(fault);
    expect(shown).not.toContain('hunter2');
  });

  it('shows the install hint when it is missing', async () => {
    const user = bench.plugin('', { command: './absent', args: ['--secret=hunter2'], installHint: 'Ask your admin.' });
    const shown = await failureOf((await connectAs(user)).token());
    expect(shown).toContain(`The exec plugin ${bench.folder}/absent of context "test"`);
    expect(shown).toContain('was not found. Ask your admin.');
    expect(shown).not.toContain('hunter2');
  });

  it.each(['did not finish in 60 s', 'has been closed'])('is ended when it hangs: %s', async (fault) => {
    const pidFile = `${bench.folder}/pid`;
    const script = `require('fs').writeFileSync(${JSON.stringify(pidFile)}, '' + process.pid); setInterval(() => {}, 99);`;
    const { token, clock, transport } = await connectAs(bench.plugin(script));
    const failure = failureOf(token());
    await eventually(() => expect(existsSync(pidFile) && readFileSync(pidFile, 'utf8')).toMatch(/^\d+$/));
    if (fault.includes('closed')) transport.close();
    else await clock.advance(60_000);
    expect(await failure).toContain(fault);
    await eventually(() => expect(() => process.kill(Number(readFileSync(pidFile, 'utf8')), 0)).toThrow('ESRCH'));
  });
});
