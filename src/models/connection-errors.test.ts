import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:https";
import { expect, onTestFinished, test } from "vitest";
import { connect, modelChoice } from "../../test/support/model-server/connect.ts";
import { startModelServer } from "../../test/support/model-server/index.ts";
import { needs } from "../../test/support/scratch.ts";
import { toConnectionError } from "./connection-errors.ts";
import { resolveEndpoint } from "./endpoint.ts";

test.each([
  ["ENOTFOUND", "models.example", true, "unreachable", /host is unknown.*providers.test.baseUrl/],
  ["ENOTFOUND", "models.example", false, "outage", /no network/],
  ["EAI_AGAIN", "gpu-box", false, "outage", /no network/],
  ["ENETUNREACH", "models.example", true, "outage", /no network/],
  ["ECONNREFUSED", "localhost", false, "unreachable", /server is running/],
])("%s at %s, online: %s, is %s", (code, host, isOnline, fault, message) => {
  const endpoint = resolveEndpoint(modelChoice("chat", { baseUrl: `https://${host}/v1` }), { TEST_KEY: "key" });
  const error = toConnectionError(Object.assign(new Error(code), { code }), endpoint, isOnline);
  expect(error).toMatchObject({ fault, message: expect.stringMatching(message) });
});

test.for(["anthropic", "chat"])(
  "a self-signed certificate is reported with a fix, through %s",
  { tags: "tools" },
  async (api, context) => {
    needs(context, "openssl version");
    const args = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test -keyout - -out -";
    const pem = execFileSync("openssl", args.split(" "), { stdio: "pipe" });
    const server = createServer({ key: pem, cert: pem });
    await once(server.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => void server.close());
    const { complete } = await connect(api, [], { baseUrl: `https://127.0.0.1:${server.address().port}` });

    await expect(complete()).rejects.toMatchObject({
      fault: "unreachable",
      usage: undefined,
      message: expect.stringMatching(/self.signed certificate.*NODE_EXTRA_CA_CERTS/),
    });
  },
);

test("https to a server that speaks http says so", async () => {
  const server = await startModelServer();
  onTestFinished(() => server.close());
  const { complete } = await connect("chat", [], { baseUrl: server.url.replace("http", "https") });

  await expect(complete()).rejects.toMatchObject({ fault: "unreachable", message: expect.stringMatching(/only http/) });
});
