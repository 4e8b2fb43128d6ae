import { symlinkSync, writeFileSync } from 'node:fs';
import { delimiter } from 'node:path';
import { describe, expect, it } from '@jest/globals';
import { createAuthority } from '../../../../../../test/support/fixtures/certificates.js';
import { base64, ClientBench, failureOf } from '../../../../../../test/support/benches/client-bench.js';
import { loadAccess } from './load-access.js';

const bench = new ClientBench();
const sample = `apiVersion: v1
kind: Config
current-context: dev
contexts:
- name: dev
  context: {cluster: dev, user: me, namespace: team}
clusters:
- name: dev
  cluster:
    server: https://dev.test
    certificate-authority: pki/ca.crt
users:
- name: me
  user:
    token: hunter2
`;

function podVariables(): Record<string, string> {
  bench.write('account/token', 'hunter2');
  bench.write('account/namespace', 'operators\n');
  const KUBEWRIGHT_SERVICE_ACCOUNT_DIR = `${bench.folder}/account`;
  return { KUBERNETES_SERVICE_HOST: '2001:db8::1', KUBERNETES_SERVICE_PORT: '443', KUBEWRIGHT_SERVICE_ACCOUNT_DIR };
}

describe('loadAccess', () => {
  it('prefers KUBECONFIG to the home folder, and that to the pod', async () => {
    const env = { ...podVariables(), HOME: bench.folder };
    expect(await loadAccess({ env })).toMatchObject({
      namespace: 'operators',
      cluster: { server: 'https://[2001:db8::1]:443' },
    });
    expect((await loadAccess({ env: { ...env, POD_NAMESPACE: 'stated' } })).namespace).toBe('stated');
    bench.write('.kube/config', sample);
    expect((await loadAccess({ env })).cluster.server).toBe('https://dev.test');
    const named = bench.kubeconfig({ server: 'https://named.test' });
    expect((await loadAccess({ env: { ...env, ...named } })).cluster.server).toBe('https://named.test');
  });

  // Permissions do not stop root, under which these tests may run.
  it.each([
    ['ELOOP', () => symlinkSync('.kube', `${bench.folder}/.kube`)],
    ['EISDIR', () => bench.write('.kube/config/file', '')],
  ])("uses the pod's account when ~/.kube cannot be read (%s), and says so elsewhere", async (code, spoil) => {
    spoil();
    const HOME = bench.folder;
    const env = { ...podVariables(), HOME };
    expect((await loadAccess({ env })).context).toBe('in-cluster');
    const message = `${HOME}/.kube/config cannot be read (${code})`;
    await expect(loadAccess({ env: { HOME } })).rejects.toThrow(message);
    await expect(loadAccess({ env, overrides: { context: 'dev' } })).rejects.toThrow(message);
    await expect(loadAccess({ env: { ...env, KUBECONFIG: `${HOME}/.kube/config` } })).rejects.toThrow(message);
  });

  it("does not pass over a broken ~/.kube/config for the pod's account", async () => {
    bench.write('.kube/config', 'a: [');
    await expect(loadAccess({ env: { ...podVariables(), HOME: bench.folder } })).rejects.toThrow('is not valid YAML');
  });

  it('tries nothing else when KUBECONFIG names no file that exists', async () => {
    const env = { ...podVariables(), KUBECONFIG: `${bench.folder}/typo` };
    await expect(loadAccess({ env })).rejects.toThrow(`KUBECONFIG names ${env.KUBECONFIG}, which does not exist`);
  });

  it('names the fix for a pod without a token', async () => {
    const env = { ...podVariables(), KUBEWRIGHT_SERVICE_ACCOUNT_DIR: bench.folder };
    await expect(loadAccess({ env })).rejects.toThrow('Set automountServiceAccountToken: true');
  });

  it('lets the first file win, entry by entry, and resolves each path from its own file', async () => {
    const files = [
      bench.write('empty', ''),
      `${bench.folder}/absent`,
      bench.write('a/config', { 'current-context': '', users: [{ name: 'me', user: { tokenFile: '../token' } }] }),
      bench.write('b/config', sample),
      bench.write('c/config', { 'current-context': 'other' }),
    ];
    expect(await loadAccess({ env: { KUBECONFIG: `${files.join(delimiter)}${delimiter}` } })).toMatchObject({
      context: 'dev',
      namespace: 'team',
      cluster: { caFile: `${bench.folder}/b/pki/ca.crt` },
      user: { tokenFile: `${bench.folder}/token`, token: undefined },
    });
  });

  it.each([
    ['a byte-order mark and CRLF', `\ufeff${sample.replaceAll('\n', '\r\n')}`],
    ['document markers', `---\n${sample}---\nkind: Other\n`],
    ['a merge key', sample.replace('token: hunter2', '<<: {token: hunter2}')],
    ['a broken entry that is not in use', `${sample}- name: old\n  user: {token: 1}\n`],
  ])('reads a kubeconfig with %s', async (_form, text) => {
    const access = await loadAccess({ env: { KUBECONFIG: bench.write('config', text) } });
    expect(access).toMatchObject({ namespace: 'team', cluster: { server: 'https://dev.test' } });
    expect(access.user.token).toBe('hunter2');
  });

  it.each([
    ['little-endian', () => Buffer.from(`\ufeff${sample.replaceAll('\n', '\r\n')}`, 'utf16le')],
    ['big-endian', () => Buffer.from(`\ufeff${sample}`, 'utf16le').swap16()],
  ])('reads a kubeconfig in %s UTF-16', async (_form, bytes) => {
    const KUBECONFIG = bench.write('config', '');
    writeFileSync(KUBECONFIG, bytes());
    expect(await loadAccess({ env: { KUBECONFIG } })).toMatchObject({ namespace: 'team', user: { token: 'hunter2' } });
  });

  it.each([
    [sample.replace('token: ', 'token:\u00a0'), 'at line 15, a no-break space (U+00A0)'],
    [`\`\`\`yaml\n${sample}\`\`\`\n`, 'at line 1, a Markdown code fence'],
    ['hunter2', 'the whole file must be a mapping'],
    [sample.replace('hunter2', '*hunter2'), 'is not valid YAML'],
    [sample.replace('hunter2', '"hunter2'), 'is not valid YAML: missing char at line'],
    [sample.replace('hunter2', '[hunter2]'), 'users[0].user.token must be text'],
    [sample.replace('server:', 'sever:'), 'clusters[0].cluster.server must be set'],
    [sample.replace('user: me', 'user: you'), 'There is no user "you" in the kubeconfig'],
    [sample.replace('current-context: dev', ''), 'No current-context is set'],
    [`${sample}- name: me\n`, 'has two users named "me"'],
  ])('refuses faulty kubeconfig %#, and shows no credential', async (text, fault) => {
    const shown = await failureOf(loadAccess({ env: { KUBECONFIG: bench.write('config', text) } }));
    expect(shown).toContain(fault);
    expect(shown).not.toContain('hunter2');
  });

  it.each([sample, base64(sample)])(
    "does not show a kubeconfig's contents that were put in KUBECONFIG",
    async (text) => {
      await expect(loadAccess({ env: { KUBECONFIG: text } })).rejects.toThrow(
        /^KUBECONFIG holds a kubeconfig's contents/,
      );
    },
  );

  it('names what is wrong with a user, and shows no key', async () => {
    const authority = await createAuthority();
    const [{ cert, key }, other] = await Promise.all([authority.issue({ name: 'a' }), authority.issue({ name: 'b' })]);
    const certificate = { 'client-certificate-data': base64(cert) };
    const server = `https://127.0.0.1:${await bench.closedPort()}`;
    const faults: [object, string][] = [
      [certificate, 'has no key. Add its client-key'],
      [{ ...certificate, 'client-key-data': base64(other.key) }, 'it does not belong to its key'],
      [{ ...certificate, 'client-key-data': key }, 'encoded as base64 once'],
      [{ ...certificate, 'client-key': base64(key) }, 'it holds contents where a path belongs'],
      [{ tokenFile: 'absent' }, `cannot be read (ENOENT): ${bench.folder}/absent`],
      [{ token: 'Bearer abc' }, 'without the word Bearer'],
      [{ 'as-groups': ['a'] }, 'but no "as"'],
    ];
    for (const [user, fault] of faults) {
      const { api } = bench.connect({ env: bench.kubeconfig({ server }, user) });
      const shown = await failureOf(api.request({ method: 'GET', path: '/version' }));
      expect(shown).toContain(fault);
      expect(shown).not.toMatch(/PRIVATE KEY|LS0tLS1/);
    }
  });
});
