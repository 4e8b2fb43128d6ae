import { describe, expect, it } from '@jest/globals';
import { stringify } from 'yaml';
import { messageOf } from '../../base/errors.js';
import { isAllowedServer, isServerPattern } from './allowed-servers.js';
import { checkedRef } from './cluster-ref.js';
import { tenantAccess } from './tenant-kubeconfig.js';

// These tests only parse: nothing connects. Every name and value holds this word, so that no error may.
const WORD = 'private';
const server = `https://${WORD}.example.com:6443`;

function kubeconfig({ cluster = {}, user = {}, context = {}, file = {} } = {}): string {
  return stringify({
    'current-context': WORD,
    contexts: [{ name: WORD, context: { cluster: WORD, user: WORD, ...context } }],
    clusters: [{ name: WORD, cluster: { server, ...cluster } }],
    users: [{ name: WORD, user: { token: WORD, ...user } }],
    ...file,
  });
}

const read = (text: string | Buffer, allowed?: string[]) =>
  tenantAccess(Buffer.from(text), 'Secret team/edge', allowed);

function refusalOf(text: string, allowed?: string[]): string {
  try {
    read(text, allowed);
    return 'It was accepted.';
  } catch (error) {
    return messageOf(error);
  }
}

describe("a Secret's kubeconfig", () => {
  it('gives the allowed fields and nothing else', () => {
    const text = kubeconfig({
      cluster: {
        'certificate-authority-data': 'Y2E=',
        'tls-server-name': 'api',
        'insecure-skip-tls-verify': false,
        extensions: [{ name: 'client.authentication.k8s.io/exec', extension: {} }],
      },
      user: { 'client-certificate-data': 'Y2VydA==', 'client-key-data': 'a2V5', exec: null },
      context: { namespace: 'other', name: WORD },
    });

    expect(read(text, ['https://*.example.com:6443'])).toEqual({
      origin: 'Secret team/edge',
      context: 'Secret team/edge',
      cluster: { server: `${server}/`, caData: 'Y2E=', tlsServerName: 'api' },
      user: { token: WORD, certData: 'Y2VydA==', keyData: 'a2V5' },
    });
  });

  it('is read alike with a byte order mark, CRLF, or as UTF-16', () => {
    const saved = `\uFEFF${kubeconfig().replaceAll('\n', '\r\n')}`;
    expect([read(saved), read(Buffer.from(saved, 'utf16le'))]).toEqual([read(kubeconfig()), read(kubeconfig())]);
  });

  it.each([
    ['user', 'exec', { command: WORD }, 'an exec plugin'],
    ['user', 'auth-provider', { name: WORD }, 'an auth provider'],
    ['user', 'tokenFile', WORD, 'a file path'],
    ['user', 'client-certificate', WORD, 'a file path'],
    ['user', 'client-key', WORD, 'a file path'],
    ['cluster', 'certificate-authority', WORD, 'a file path'],
    ['cluster', 'proxy-url', server, 'a proxy'],
    ['cluster', 'insecure-skip-tls-verify', true, 'insecure TLS'],
    ['user', 'as', WORD, 'impersonation'],
    ['user', 'as-uid', WORD, 'impersonation'],
    ['user', 'as-groups', [WORD], 'impersonation'],
    ['user', 'as-user-extra', { scope: [WORD] }, 'impersonation'],
    ['user', 'username', WORD, 'a password'],
    ['user', 'password', WORD, 'a password'],
  ])("is refused for a %s's %s", (type, key, value, what) => {
    const refusal = refusalOf(kubeconfig({ [type]: { [key]: value } }));
    expect(refusal).toContain(`The kubeconfig in Secret team/edge is refused: ${type}s[0].${type}.${key} is ${what}.`);
    expect(refusal).not.toContain(WORD);
  });

  const user = { name: WORD, user: { token: WORD } };
  it.each([
    ['an unknown field', kubeconfig({ user: { [WORD]: WORD } }), 'users[0].user has an unknown field'],
    [
      'a plugin of an unused user',
      kubeconfig({ file: { users: [user, { user: { exec: {} } }] } }),
      'users[1].user.exec',
    ],
    ['a plugin behind a merge key', kubeconfig().replace('token:', '<<: { exec: {} }\n      token:'), 'an exec plugin'],
    ['http', kubeconfig({ cluster: { server: server.replace('https', 'http') } }), 'not an https URL'],
    ['a bare host', kubeconfig({ cluster: { server: `${WORD}.example.com` } }), 'not an https URL'],
    ['a user in the URL', kubeconfig({ cluster: { server: `https://${WORD}@a.example.com` } }), 'has a user'],
    ['a query', kubeconfig({ cluster: { server: `${server}/?a` } }), 'a query'],
    ['no server', kubeconfig({ cluster: { server: undefined } }), 'server must be set'],
    ['no credentials', kubeconfig({ user: { token: undefined } }), 'neither a token nor'],
    ['no user', kubeconfig({ context: { user: undefined } }), 'user must be set'],
    ['an unknown cluster', kubeconfig({ context: { cluster: `${WORD}2` } }), 'it has no cluster of the name'],
    ['two users of one name', kubeconfig({ file: { users: [user, user] } }), 'more than one user'],
    ['an empty text', '', 'current-context must be set'],
    ['base64', Buffer.from(kubeconfig()).toString('base64'), 'not as base64'],
    ['broken YAML', `token: "${WORD}`, 'is not valid YAML'],
  ])('is refused for %s', (_, text, cause) => {
    expect(refusalOf(text)).toContain(cause);
    expect(refusalOf(text)).not.toContain(WORD);
  });

  it('is refused for a server that is not allowed', () => {
    for (const allowed of [[], ['https://other.example.com:6443']]) {
      expect(refusalOf(kubeconfig(), allowed)).toMatch(
        /refused: its server is not among the operator's `allowedServers`\.$/,
      );
    }
  });
});

describe('allowedServers', () => {
  it.each([
    ['https://a.example.com', 'https://A.example.com:443/path', true],
    ['https://a.example.com', 'https://a.example.com:6443', false],
    ['https://a.example.com', 'https://b.a.example.com', false],
    ['https://*.example.com', 'https://a.b.example.com', true],
    ['https://*.example.com', 'https://example.com', false],
    ['https://*.a.example.com', 'https://ba.example.com', false],
    ['https://*.example.com', 'https://a.example.com.example.org', false],
    ['https://*.example.com', 'https://a.example.com:6443', false],
  ])('with %s, says of %s: %s', (pattern, url, allowed) => {
    expect([isServerPattern(pattern), isAllowedServer(new URL(url), [pattern])]).toEqual([true, allowed]);
  });

  it('takes only an https origin', () => {
    const bad = ['example.com', 'http://example.com', 'https://example.com/a', 'https://a*.example.com', 'https://*'];
    expect(bad.filter(isServerPattern)).toEqual([]);
  });
});

it.each([
  [{ secret: 'edge', namespace: 'other' }, 'takes no `namespace`'],
  [{ secret: 'other/edge' }, "a Secret in the primary's namespace"],
  [{ secret: 'edge', key: '../a' }, 'must be a key of its Secret'],
  [undefined, 'is given as { secret: NAME }'],
  ['', 'is given as { secret: NAME }'],
])('refuses the cluster %j', (ref, cause) => {
  expect(() => checkedRef(ref)).toThrow(cause);
});
