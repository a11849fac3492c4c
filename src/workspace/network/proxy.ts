// A command with limited network access runs in a sandbox that has no network. A few ports on the sandbox's loopback
// lead, through Unix sockets, to this process: one to a proxy that checks each host, and one to each local service
// that the user named.
import { lookup } from "node:dns/promises";
import { once } from "node:events";
import { mkdtemp } from "node:fs/promises";
import { connect, createServer, type LookupFunction, type Server, type Socket } from "node:net";
import { join } from "node:path";
import type { Environment } from "../../base/config/environment.ts";
import { importModule } from "../../base/import-module.ts";
import { removeFolder } from "../../base/remove-folder.ts";
import type { PortRelay } from "../sandbox/sandbox.ts";
import { type Endpoint, findAccess, type HostRules, isElsewhere, isLoopback, matchesHost, parseHost } from "./hosts.ts";

export interface HostProxy {
  relays: PortRelay[];
  /** The variables that make tools use the proxy. */
  env: Environment;
  /** Each `host:port` that was refused so far. */
  refused: Set<string>;
  close(): Promise<void>;
}

/** Below the ports that the kernel hands out, so that it is free in a new sandbox. */
const PROXY_PORT = 31280;
/** A sandboxed process cannot listen on a lower port. */
const FIRST_UNPRIVILEGED_PORT = 1024;
const SANDBOX_PROXY_VARIABLES = [
  ...["http_proxy", "https_proxy", "HTTP_PROXY", "HTTPS_PROXY", "all_proxy", "ALL_PROXY"],
  // These tools would otherwise ignore the variables above, or prefer a proxy in their settings.
  ...[
    "npm_config_proxy",
    "npm_config_https_proxy",
    "YARN_HTTP_PROXY",
    "YARN_HTTPS_PROXY",
    "PIP_PROXY",
    "CARGO_HTTP_PROXY",
  ],
];
/** Java reads no proxy variables. Maven 3.9 reads Java's properties only when it is told to. */
const JAVA_PROXY_OPTIONS = [
  ...["http", "https"].map((scheme) => `-D${scheme}.proxyHost=127.0.0.1 -D${scheme}.proxyPort=${PROXY_PORT}`),
  "-Daether.connector.http.useSystemProperties=true",
].join(" ");

/** `userEnv` holds the user's own proxy variables. Allowed connections go on through that proxy. */
export async function startHostProxy(rules: HostRules, userEnv: Environment): Promise<HostProxy> {
  const { Server: ProxyServer, RequestError } = await importModule<typeof import("proxy-chain")>("proxy-chain");
  const refused = new Set<string>();

  const proxy = new ProxyServer({
    async prepareRequestFunction({ hostname, port, isHttp }) {
      const target = { host: parseHost(hostname).host, port };
      const refuse = () => {
        refused.add(`${hostname}:${port}`);
        return new RequestError(`goald does not allow ${hostname}:${port}.\n`, 403);
      };
      const access = findAccess(rules, target);
      if (!access) throw refuse();

      const upstreamProxyUrl = chooseUpstream(userEnv, target, isHttp);
      if (access === "any") return { upstreamProxyUrl };

      const addresses = await lookup(target.host, { all: true }).catch(() => []);
      if (!addresses.every(({ address }) => isElsewhere(address))) throw refuse();
      // Behind a proxy, this machine often cannot look up public names.
      if (upstreamProxyUrl) return { upstreamProxyUrl };

      const [first] = addresses;
      if (!first) throw new RequestError(`${hostname} was not found.\n`, 502);
      // A second lookup could return a private address (DNS rebinding).
      const pinned: LookupFunction = (_, { all }, done) =>
        all ? done(null, addresses) : done(null, first.address, first.family);
      return { dnsLookup: pinned as never };
    },
  });

  // The state folder's path may be too long for a socket.
  const folder = await mkdtemp("/tmp/goal-net-");
  const servers: Server[] = [];
  const sockets = new Set<Socket>();
  const close = async () => {
    for (const server of servers) server.close();
    for (const socket of sockets) socket.destroy();
    await removeFolder(folder);
  };
  const track = (socket: Socket) => {
    sockets.add(socket);
    return socket.on("error", () => socket.destroy()).on("close", () => sockets.delete(socket));
  };
  async function relay(host: string, port: number, accept: (socket: Socket) => void): Promise<PortRelay> {
    const socket = join(folder, String(servers.length));
    const server = createServer({ allowHalfOpen: true }, (client) => accept(track(client))).listen(socket);
    servers.push(server);
    await once(server, "listening");
    return { host, port, socket };
  }

  try {
    // proxy-chain drops a connection that has no remote address, as one on a Unix socket has none.
    const relays = [
      await relay("127.0.0.1", PROXY_PORT, (client) =>
        proxy.server.emit("connection", Object.defineProperty(client, "remoteAddress", { value: "127.0.0.1" })),
      ),
    ];
    // Many tools never use a proxy for a local address, so such a service gets its own port in the sandbox.
    const local = [...new Set(rules.named)].map(parseHost).filter(({ host }) => isLoopback(host));
    const direct = local.filter((each): each is Required<Endpoint> => (each.port ?? 0) >= FIRST_UNPRIVILEGED_PORT);
    for (const { host, port } of direct) {
      const forward = (client: Socket) => {
        const service = track(connect({ host, port, allowHalfOpen: true })).on("error", () => client.destroy());
        client.pipe(service).pipe(client);
      };
      relays.push(await relay(host === "localhost" ? "127.0.0.1" : host, port, forward));
    }

    // The command's own servers are on the sandbox's loopback. They are reached directly, unless the proxy needs that name.
    const viaProxy = local.filter((each) => !direct.some((other) => other === each)).map(({ host }) => host);
    const bypass = ["localhost", "127.0.0.1", "::1"].filter((host) => !viaProxy.includes(host)).join(",");
    const env = {
      ...Object.fromEntries(SANDBOX_PROXY_VARIABLES.map((name) => [name, `http://127.0.0.1:${PROXY_PORT}`])),
      ...{ no_proxy: bypass, NO_PROXY: bypass, npm_config_noproxy: bypass, NODE_USE_ENV_PROXY: "1" },
      JAVA_TOOL_OPTIONS: JAVA_PROXY_OPTIONS,
    };
    return { relays, env, refused, close };
  } catch (error) {
    await close();
    throw error;
  }
}

/** The user's proxy for this target, by the usual meaning of the variables. */
export function chooseUpstream(env: Environment, target: Required<Endpoint>, isHttp: boolean): string | undefined {
  const read = (name: string) => env[name] ?? env[name.toUpperCase()];
  const url = read(isHttp ? "http_proxy" : "https_proxy") ?? read("all_proxy");
  const exempt = (read("no_proxy") ?? "").split(/[\s,]+/).map((entry) => entry.replace(/^\*?\./, ""));
  const isExempt = exempt.some((entry) => entry && (matchesHost(entry, target) || matchesHost(`*.${entry}`, target)));
  if (!url || isExempt || isLoopback(target.host)) return undefined;
  return url.includes("://") ? url : `http://${url}`;
}
