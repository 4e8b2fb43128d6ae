import { BlockList, isIP } from 'node:net';
import type { Env } from '../../../api/resource.js';
import { SetupError } from '../../../base/errors.js';

const PROTOCOLS: readonly string[] = ['http:', 'https:', 'socks5:', 'socks5h:'];

/** The proxy for a server, by kubectl's rules: `proxy-url` always holds, and the variables never apply to loopback. */
export function proxyFor(server: URL, { proxyUrl, env }: { proxyUrl?: string; env: Env }): URL | undefined {
  if (proxyUrl) return parseProxy(proxyUrl, "The kubeconfig's proxy-url");
  const variable = server.protocol === 'https:' ? 'HTTPS_PROXY' : 'HTTP_PROXY';
  const proxy = env[variable] || env[variable.toLowerCase()];
  if (!proxy || isLoopback(server)) return undefined;
  const exceptions = (env.NO_PROXY || env.no_proxy || '').toLowerCase().split(',');
  if (exceptions.some((entry) => covers(entry.trim(), server))) return undefined;
  return parseProxy(proxy.includes('://') ? proxy : `http://${proxy}`, variable);
}

/** Without the brackets that a URL puts around an IPv6 address. */
export function hostOf(url: URL): string {
  return url.hostname.replace(/^\[|\]$/g, '');
}

export function isLoopback(url: URL): boolean {
  const host = hostOf(url);
  return host === 'localhost' || inRange(host, '127.0.0.0/8') || inRange(host, '::1');
}

function parseProxy(text: string, what: string): URL {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url && PROTOCOLS.includes(url.protocol)) return url;
  // It may hold a password, so it is not shown.
  throw new SetupError(`${what} is not a proxy's URL. Write it as in http://proxy:3128; https and socks5 work too.`);
}

function covers(entry: string, server: URL): boolean {
  const host = hostOf(server);
  if (entry === '*' || inRange(host, entry)) return true;
  const [, bracketed, plain, port] = /^(?:\[(.+)\]|([^:]+))(?::(\d+))?$/.exec(entry) ?? [];
  const name = bracketed ?? plain;
  const serverPort = server.port || (server.protocol === 'https:' ? '443' : '80');
  if (name === undefined || (port !== undefined && port !== serverPort)) return false;
  if (isIP(host)) return inRange(host, name);
  const domain = name.replace(/^\*\./, '.');
  return domain.startsWith('.') ? host.endsWith(domain) : host === domain || host.endsWith(`.${domain}`);
}

/** `range` is an address, or a block in CIDR form. */
function inRange(host: string, range: string): boolean {
  const [, address = '', prefix] = /^([^/]+)(?:\/(\d+))?$/.exec(range) ?? [];
  const version = isIP(address);
  const [family, bits] = version === 4 ? (['ipv4', 32] as const) : (['ipv6', 128] as const);
  const length = Number(prefix ?? bits);
  if (version === 0 || version !== isIP(host) || length > bits) return false;
  const block = new BlockList();
  block.addSubnet(address, length, family);
  return block.check(host, family);
}
