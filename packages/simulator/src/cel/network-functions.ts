// Kubernetes' CEL functions for URLs, addresses and CIDRs.

import { BlockList, isIP, SocketAddress } from 'node:net';
import { RuleError } from './errors.js';
import { Opaque } from './values.js';

/** Go takes an absolute path too, and unlike `URL` it changes nothing but the case of the scheme. */
const URL_PARTS = /^(?:(?<scheme>[a-z][a-z\d+.-]*):(?:\/\/(?:[^/?]*@)?(?<host>[^/?]*))?|(?=\/))(?<path>[^?]*)/i;
const HOST_PARTS = /^(?:\[(?<address>[^\]]*)\]|(?<name>[^ #%[\\^`{|}]*?))(?::(?<port>\d*))?$/;

export const NETWORK_FUNCTIONS = Object.freeze({
  isURL,
  url: (text: string) => opaque('url', isURL(text) && text),
  getScheme: (url: Opaque) => partsOf(url).scheme?.toLowerCase() ?? '',
  getHost: (url: Opaque) => partsOf(url).host ?? '',
  getHostname: (url: Opaque) => partsOf(url).address ?? partsOf(url).name ?? '',
  getPort: (url: Opaque) => partsOf(url).port ?? '',

  isIP: (text: string) => canonicalIp(text) !== undefined,
  ip: (from: string | Opaque) => opaque('ip', canonicalIp(from instanceof Opaque ? split(from)[0] : from)),
  family: (ip: Opaque) => BigInt(isIP(String(ip.value))),
  isCIDR: (text: string) => canonicalCidr(text) !== undefined,
  cidr,
  prefixLength: (range: Opaque) => BigInt(split(range)[1]),
  containsIP: (range: Opaque, ip: string | Opaque) =>
    contains(range, String((ip instanceof Opaque ? ip : opaque('ip', canonicalIp(ip))).value)),
  containsCIDR(range: Opaque, other: string | Opaque) {
    const [address, length] = split(other instanceof Opaque ? other : cidr(other));
    return length >= split(range)[1] && contains(range, address);
  },
});

function opaque(type: Opaque['type'], value: string | false | undefined): Opaque {
  if (!value) throw new RuleError(`this is not a valid ${type.toUpperCase()}`);
  return new Opaque(type, value);
}

function isURL(text: string): boolean {
  const parts = URL_PARTS.exec(text)?.groups;
  if (!parts || /\p{Cc}/u.test(text)) return false;
  const { host = '', path = '' } = parts;
  const hasBadPort = !host.startsWith('[') && /:(?!\d*$)[^:]*$/.test(host);
  return HOST_PARTS.test(host) && !hasBadPort && !(path.startsWith('/') && /%(?![\da-f]{2})/i.test(path));
}

function partsOf({ value }: Opaque): Partial<Record<string, string>> {
  const parts = URL_PARTS.exec(String(value).split('#')[0]!)?.groups;
  return { ...parts, ...HOST_PARTS.exec(parts?.host ?? '')?.groups };
}

/** Kubernetes refuses a zone, and an IPv4 address inside an IPv6 one. */
function canonicalIp(text: string): string | undefined {
  if (!isIP(text) || text.includes('%')) return undefined;
  const { address } = new SocketAddress({ address: text, family: familyOf(text) });
  return address.startsWith('::ffff:') && address.includes('.') ? undefined : address;
}

function canonicalCidr(text: string): string | undefined {
  const [, given = '', length] = /^(.*)\/(0|[1-9]\d*)$/.exec(text) ?? [];
  const address = canonicalIp(given);
  return address && Number(length) <= (isIP(address) === 4 ? 32 : 128) ? `${address}/${length}` : undefined;
}

function cidr(text: string): Opaque {
  return opaque('cidr', canonicalCidr(text));
}

function split({ value }: Opaque): [address: string, length: number] {
  const [address = '', length] = String(value).split('/');
  return [address, Number(length)];
}

function familyOf(address: string): 'ipv4' | 'ipv6' {
  return isIP(address) === 4 ? 'ipv4' : 'ipv6';
}

function contains(range: Opaque, address: string): boolean {
  const [network, length] = split(range);
  const subnet = new BlockList();
  subnet.addSubnet(network, length, familyOf(network));
  return familyOf(network) === familyOf(address) && subnet.check(address, familyOf(address));
}
