import { describe, expect, it } from '@jest/globals';
import { proxyFor } from './proxy.js';

const proxyHost = (server: string, env: Record<string, string>, proxyUrl?: string) =>
  proxyFor(new URL(server), { env, proxyUrl })?.host;

describe('proxyFor', () => {
  it("takes the variable for the server's scheme, in upper case first", () => {
    const env = { HTTPS_PROXY: 'upper.test:1', https_proxy: 'lower.test:2', http_proxy: 'http://plain.test:3' };
    expect(proxyHost('https://api.test', env)).toBe('upper.test:1');
    expect(proxyHost('http://api.test', env)).toBe('plain.test:3');
    expect(proxyHost('https://api.test', { HTTP_PROXY: 'plain.test' })).toBeUndefined();
  });

  it.each(['https://localhost:6443', 'https://127.0.0.2', 'https://[::1]'])('applies no variable to %s', (server) => {
    expect(proxyHost(server, { HTTPS_PROXY: 'proxy.test' })).toBeUndefined();
    expect(proxyHost(server, { NO_PROXY: '*' }, 'http://stated.test')).toBe('stated.test');
  });

  it.each([
    ['https://192.0.2.7', 'a.test, 192.0.2.0/24', true],
    ['https://192.0.2.200', '192.0.2.0/25', false],
    ['https://192.0.2.7', '192.0.2.7', true],
    ['https://192.0.2.7', '192.0.2.7:443', true],
    ['https://192.0.2.7:6443', '192.0.2.7:443', false],
    ['https://192.0.2.7', '2.7,192.0.2.0/99,,', false],
    ['https://[2001:db8::1]', '2001:db8::/32', true],
    ['https://[2001:db8::1]:6443', '[2001:DB8:0::1]:6443', true],
    ['https://api.corp.test', 'CORP.test', true],
    ['https://api.corp.test', '*.corp.test', true],
    ['https://corp.test', '.corp.test', false],
    ['https://acorp.test', 'corp.test', false],
    ['https://api.test', '*', true],
  ])('for %s, NO_PROXY=%s exempts: %s', (server, NO_PROXY, exempt) => {
    expect(proxyHost(server, { HTTPS_PROXY: 'proxy.test', NO_PROXY })).toBe(exempt ? undefined : 'proxy.test');
  });

  it('refuses a proxy that it cannot speak to, and does not show it', () => {
    expect(() => proxyHost('https://api.test', { HTTPS_PROXY: 'ftp://me:hunter2@proxy.test' })).toThrow(
      /^HTTPS_PROXY is not a proxy's URL\. Write it as in http:\/\/proxy:3128; https and socks5 work too\.$/,
    );
  });
});
