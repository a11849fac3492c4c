// Every proxy here is on loopback and forwards nothing beyond it. `models.test` is a name that only the proxy sees.
import { once } from "node:events";
import { createServer } from "node:http";
import { beforeEach, expect, onTestFinished, test } from "vitest";
import { allowOnlyLoopback } from "../../test/support/loopback-only.ts";
import { modelChoice, modelRequest } from "../../test/support/model-server/connect.ts";
import { openModel } from "./open-model.ts";
import { findProxy } from "./proxy.ts";

beforeEach(allowOnlyLoopback);

const BOTH = { HTTPS_PROXY: "secure.test:1", HTTP_PROXY: "http://plain.test:1" };

test.each([
  ["https://api.lab.test", {}, "secure.test:1"],
  ["https://api.lab.test", { https_proxy: "http://lower.test:1" }, "lower.test:1"],
  ["http://api.lab.test", {}, "plain.test:1"],
  ["http://gpu-box:11434", {}, undefined],
  ["https://localhost", {}, undefined],
  ["https://api.lab.test", { NO_PROXY: "*" }, undefined],
  ["https://api.lab.test", { NO_PROXY: "other.test, LAB.test" }, undefined],
  ["https://api.lab.test", { no_proxy: ".lab.test" }, undefined],
  ["https://api.lab.test", { NO_PROXY: "*.lab.test:443" }, undefined],
  ["https://api.lab.test", { NO_PROXY: "lab.test:80,ab.test,,10.0.0.0/8" }, "secure.test:1"],
  ["https://10.1.2.3", { NO_PROXY: "10.0.0.0/8" }, undefined],
  ["https://10.1.2.3", { NO_PROXY: "10.9.0.0/16,10.0.0.0/99" }, "secure.test:1"],
  ["https://[fd00::2]", { NO_PROXY: "fd00::2" }, undefined],
])("%s with %j goes through %s", (address, variables, host) => {
  expect(findProxy(new URL(address), { ...BOTH, ...variables })?.url.host).toBe(host);
});

test.each(["socks5://me:hunter2@proxy.test", "http://me:hunter2%@proxy.test", "http://me:hunter2#@proxy.test"])(
  "%s is refused without showing its password",
  (HTTPS_PROXY) => {
    const find = () => findProxy(new URL("https://models.test"), { HTTPS_PROXY });
    expect(find).toThrow(/^HTTPS_PROXY must be(?!.*hunter2)/);
  },
);

async function callThroughProxy(api, onConnect, signal = new AbortController().signal) {
  const proxy = createServer().on("connect", onConnect);
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void proxy.close());

  const secrets = { TEST_KEY: "key", HTTPS_PROXY: `http://me:hunter%402@127.0.0.1:${proxy.address().port}` };
  const model = await openModel(modelChoice(api, { baseUrl: "https://models.test" }), secrets);
  return model.complete(modelRequest(), signal).catch((error) => error);
}

test.each(["anthropic", "chat"])("%s signs in to the proxy, and a refusal names the proxy's variable", async (api) => {
  const seen = [];
  const error = await callThroughProxy(api, ({ url, headers }, socket) => {
    seen.push([url, headers["proxy-authorization"], headers.authorization]);
    socket.end("HTTP/1.1 407 Proxy Authentication Required\r\n\r\n");
  });

  expect(seen).toEqual([["models.test:443", `Basic ${btoa("me:hunter@2")}`, undefined]]);
  expect(error).toMatchObject({ fault: "unreachable", usage: undefined });
  expect(error.message).toMatch(/through the proxy 127.0.0.1.*407.*password in HTTPS_PROXY/);
  expect(error.message).not.toContain("hunter");
});

test("a call can be cancelled while the proxy is silent", async () => {
  const controller = new AbortController();
  let ended: Promise<unknown>;
  const error = await callThroughProxy(
    "chat",
    (_, socket) => {
      ended = once(socket.resume(), "end").then(() => socket.destroy());
      controller.abort(new Error("cancelled"));
    },
    controller.signal,
  );

  expect(error.message).toBe("cancelled");
  await ended;
});
