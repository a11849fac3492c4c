import type { Agent } from "node:http";
import { BlockList, isIP } from "node:net";
import { isLocalAddress, isLoopbackHost } from "../base/config/billing.ts";
import type { Environment } from "../base/config/environment.ts";
import { ModelError } from "./model.ts";

export interface ModelProxy {
  /** It may hold a password, so a message shows only its host. */
  url: URL;
  /** The variable that named it. */
  variable: string;
}

/**
 * The proxy for a model's address, if the user's variables name one. A loopback address is never proxied. Nor is plain
 * HTTP on a private network, because people set HTTP_PROXY without listing their own model servers in NO_PROXY.
 */
export function findProxy(address: URL, variables: Environment): ModelProxy | undefined {
  const isPlain = address.protocol === "http:";
  if (isLoopbackHost(address.hostname) || (isPlain && isLocalAddress(address.href))) return undefined;

  const exceptions = (variables.no_proxy ?? variables.NO_PROXY ?? "").toLowerCase().split(/[\s,]+/);
  if (exceptions.some((entry) => entry && matchesException(address, entry))) return undefined;

  const name = isPlain ? "http_proxy" : "https_proxy";
  const variable = [name, name.toUpperCase()].find((each) => variables[each]?.trim());
  const value = variable && variables[variable]?.trim();
  if (!variable || !value) return undefined;

  const text = value.includes("://") ? value : `http://${value}`;
  if (!/^https?:/i.test(text) || !URL.canParse(text) || /%(?![\da-f]{2})/i.test(text)) {
    const form = "an http:// or https:// address, with any special characters in its password percent-encoded";
    throw new ModelError(
      "credentials",
      `${variable} must be ${form}. To go without it, add ${address.hostname} to NO_PROXY.`,
    );
  }
  return { url: new URL(text), variable };
}

/** An entry is `*`, an address, a CIDR range, or a domain, which includes its subdomains. It may name a port. */
function matchesException({ hostname, port, protocol }: URL, entry: string): boolean {
  const host = hostname.replace(/^\[|\]$/g, "");
  if (entry === "*" || entry === host) return true;

  const [, network = "", bits] = /^(.+)\/(\d+)$/.exec(entry) ?? [];
  if (bits) return isInRange(host, network, Number(bits));

  const [, domain, wantedPort] = /^\*?\.?(.*?)(?::(\d+))?$/.exec(entry) ?? [];
  if (wantedPort && wantedPort !== (port || (protocol === "https:" ? "443" : "80"))) return false;
  return hostname === domain || hostname.endsWith(`.${domain}`);
}

function isInRange(host: string, network: string, bits: number): boolean {
  const version = isIP(network);
  if (!version || isIP(host) !== version || bits > (version === 4 ? 32 : 128)) return false;

  const family = version === 4 ? "ipv4" : "ipv6";
  const range = new BlockList();
  range.addSubnet(network, bits, family);
  return range.check(host, family);
}

/** An agent for one request. `signal` closes its connection, even while the proxy has not answered yet. */
export async function createProxyAgent({ url }: ModelProxy, address: URL, signal: AbortSignal): Promise<Agent> {
  if (address.protocol === "http:") return new (await import("http-proxy-agent")).HttpProxyAgent(url, { signal });
  return new (await import("https-proxy-agent")).HttpsProxyAgent(url, { signal });
}
