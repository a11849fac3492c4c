// Decides which hosts a command with limited network access may reach.
import { isIP } from "node:net";
import { networkInterfaces } from "node:os";
import { isPublicAddress } from "./addresses.ts";

/** Each entry is a host or `host:port`. `*.example.com` and `*` match many hosts. */
export interface HostRules {
  /** Hosts that the user named. One without a wildcard may be at any address, even on this machine. */
  named: string[];
  /** Hosts that a project or a model named. They are reached only at public addresses. */
  public: string[];
}

export interface Endpoint {
  host: string;
  port?: number;
}

const normalise = (host: string) => host.toLowerCase().replace(/^\[|\]$|\.$/g, "");

export function parseHost(entry: string): Endpoint {
  const [, host = entry, port] = isIP(entry) ? [] : (/^(.*?)(?::(\d+))?$/.exec(entry) ?? []);
  return { host: normalise(host), port: port ? Number(port) : undefined };
}

export function matchesHost(entry: string, target: Required<Endpoint>): boolean {
  const { host, port = target.port } = parseHost(entry);
  const name = normalise(target.host);
  return (
    port === target.port && (host === "*" || (host.startsWith("*.") ? name.endsWith(host.slice(1)) : host === name))
  );
}

/** Which addresses the target may have. Undefined if no rule names it. */
export function findAccess(rules: HostRules, target: Required<Endpoint>): "any" | "public" | undefined {
  if (rules.named.some((entry) => !entry.includes("*") && matchesHost(entry, target))) return "any";
  return [...rules.named, ...rules.public].some((entry) => matchesHost(entry, target)) ? "public" : undefined;
}

/** A server's own public address leads to its own services too. */
export const isElsewhere = (address: string) =>
  isPublicAddress(address) &&
  !Object.values(networkInterfaces()).some((list) => list?.some((own) => own.address === address));

export const isLoopback = (host: string) => host === "localhost" || host === "::1" || /^127(\.\d+){3}$/.test(host);

/** The web addresses in a text. */
export const findUrls = (text: string): URL[] =>
  (text.match(/https?:\/\/[^\s"'`,;|<>()\\]+/gi) ?? []).flatMap((url) => (URL.canParse(url) ? new URL(url) : []));

const toHostEntry = ({ hostname, port, protocol }: URL) => `${hostname}:${port || (protocol === "https:" ? 443 : 80)}`;

/** The hosts of the web addresses in a text. A wildcard in an address names no host. */
export const findHosts = (text: string) =>
  findUrls(text)
    .map(toHostEntry)
    .filter((entry) => !entry.includes("*"));

export const explainRefusedHosts = (hosts: string[]) =>
  `The sandbox refused to connect to ${hosts.join(", ")}. To allow a host, list it under \`permissions.hosts\` in the settings.`;
