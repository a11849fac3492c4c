import { once } from "node:events";
import { existsSync } from "node:fs";
import { request } from "node:http";
import { connect } from "node:net";
import { describe, expect, onTestFinished, test } from "vitest";
import { startSite } from "../../../test/support/registry.ts";
import { scratch } from "../../../test/support/scratch.ts";
import { findAccess } from "./hosts.ts";
import { chooseUpstream, startHostProxy } from "./proxy.ts";
import { findRegistries } from "./registries.ts";

test.each([
  ["example.com", "EXAMPLE.com.", 8080, "any"],
  ["example.com:443", "example.com", 443, "any"],
  ["example.com:443", "example.com", 22, undefined],
  ["example.com", "example.com.evil.test", 443, undefined],
  ["*.example.com", "a.example.com", 443, "public"],
  ["*.example.com", "badexample.com", 443, undefined],
  ["*", "localhost", 80, "public"],
  ["[::1]:3000", "::1", 3000, "any"],
])("the named host %s gives %s:%i the access %s", (entry, host, port, access) => {
  expect(findAccess({ named: [entry], public: [] }, { host, port })).toBe(access);
});

describe("the proxy", () => {
  async function open(rules, env = {}) {
    const proxy = await startHostProxy({ named: [], public: [], ...rules }, env);
    onTestFinished(proxy.close);
    const socketPath = proxy.relays[0].socket;
    const get = async (path) => {
      const [response] = await once(request({ socketPath, path, agent: false }).end(), "response");
      return response.resume().statusCode;
    };
    const tunnel = async (path) => {
      const [response, socket] = await once(request({ socketPath, path, method: "CONNECT" }).end(), "connect");
      socket.destroy();
      return response.statusCode;
    };
    return { proxy, get, tunnel };
  }

  test("passes requests and tunnels to a named host, and refuses another port of it", async () => {
    const [named, other] = [await startSite(), await startSite()];
    const { proxy, get, tunnel } = await open({ named: [named.host] });

    expect([await get(`${named.url}/a`), await tunnel(named.host)]).toEqual([200, 200]);
    expect([await get(other.url), await tunnel(other.host)]).toEqual([403, 403]);
    expect([named.visits, other.visits, [...proxy.refused]]).toEqual([["/a"], [], [other.host]]);
  });

  test("keeps a wildcard, and a host that a model named, away from this machine", async () => {
    const site = await startSite();
    const { get, tunnel } = await open({ named: ["*"], public: [site.host, "localhost"] });

    for (const host of [site.host, `localhost:${site.port}`])
      expect([await get(`http://${host}/`), await tunnel(host)]).toEqual([403, 403]);
    expect(site.visits).toEqual([]);
  });

  test("gives a named local service a port of its own, and leaves no socket behind", async () => {
    const site = await startSite();
    const { proxy } = await open({ named: [site.host] });
    const { socket } = proxy.relays.find(({ port }) => port === site.port);

    const client = connect(socket);
    client.write("GET /direct HTTP/1.0\r\n\r\n");
    expect((await client.toArray()).join("")).toContain("hello");
    await proxy.close();
    expect(existsSync(socket)).toBe(false);
  });

  test("goes on through the user's own proxy", async () => {
    const upstream = await startSite();
    const { get } = await open({ named: ["registry.test"] }, { HTTP_PROXY: upstream.url });

    expect(await get("http://registry.test/two")).toBe(200);
    expect(upstream.visits).toEqual(["http://registry.test/two"]);
  });

  test("leaves out the user's proxy where NO_PROXY says so", () => {
    const env = { https_proxy: "proxy.test:3128", NO_PROXY: ".corp.test, other.test:8443" };
    const choose = (host) => chooseUpstream(env, { host, port: 443 }, false);
    expect(["a.corp.test", "corp.test", "localhost"].map(choose)).toEqual([undefined, undefined, undefined]);
    expect(choose("other.test")).toBe("http://proxy.test:3128");
  });
});

describe("registries", () => {
  const find = ({ home = {}, project = {}, secrets = {} }) =>
    findRegistries({ env: { HOME: scratch(home) }, project: scratch(project), secrets });

  test("come from settings and variables, but not from comments or proxies", () => {
    const { hosts, addresses } = find({
      home: {
        ".npmrc": "registry=http://me:pw@localhost:4873/\n; registry=https://old.test\nhttps-proxy=http://proxy.test\n",
        ".cargo/config.toml": '[source.mirror]\nregistry = "sparse+https://crates.test/index/"\n',
      },
      secrets: { GOPROXY: "https://me:pw@go.test,direct", HTTPS_PROXY: "http://proxy.test", OPENAI_API_KEY: "k" },
    });

    expect(hosts.named).toEqual(expect.arrayContaining(["localhost:4873", "crates.test:443", "go.test:443"]));
    expect(hosts.named.filter((host) => /^(old|proxy)\.test/.test(host))).toEqual([]);
    expect(addresses).toEqual({ npm_config_registry: "http://localhost:4873/", GOPROXY: "https://go.test,direct" });
  });

  test("in a project's files are reached only at public addresses", () => {
    const { hosts } = find({ project: { ".npmrc": "registry=http://localhost:5432/\n" } });
    expect(findAccess(hosts, { host: "localhost", port: 5432 })).toBe("public");
  });
});
