import type { Agent, AgentOptions } from 'node:http';
import https from 'node:https';
import type { Endpoint } from './endpoint.js';
import { http } from './node-http.js';
import { hostOf } from './proxy.js';

export type AgentFactory = (options: AgentOptions) => Agent;

/** The proxy agents are loaded only by those who need them. `signal` is aborted when the transport closes. */
export async function agentFactoryFor({ server, proxy }: Endpoint, signal: AbortSignal): Promise<AgentFactory> {
  if (!proxy) return (options) => (server.protocol === 'https:' ? new https.Agent(options) : new http.Agent(options));
  if (proxy.protocol.startsWith('socks')) {
    const { SocksProxyAgent } = await import('socks-proxy-agent');
    // As with kubectl, the proxy resolves the server's name, which may be known only behind it.
    const url = proxy.href.replace(/^socks5:/, 'socks5h:');
    return (options) => {
      const agent = new SocksProxyAgent(url, options);
      // The agent leaves the URL's brackets around an IPv6 address, and then looks it up as a name.
      agent.proxy.host = hostOf(proxy);
      return agent;
    };
  }
  const { TunnelAgent } = await import('./tunnel-agent.js');
  return (options) => new TunnelAgent(proxy, options, signal);
}
