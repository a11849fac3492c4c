import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { createServer } from "node:net";
import { expect, test } from "vitest";
import { packageFile } from "../../base/package-files.ts";

const O_NONBLOCK = 0o4000;

// Connects twice, so that the relay has closed the first connection before the flags are read.
const COMMAND = `
  const visit = () => new Promise((done) => require("net").connect(process.argv[1], "127.0.0.1").on("error", () => {}).on("close", done));
  visit().then(visit).then(() => console.log(require("fs").readFileSync("/proc/self/fdinfo/3", "utf8")));`;

async function findFreePort() {
  const server = createServer();
  await new Promise((done) => server.listen(0, "127.0.0.1", done));
  const { port } = server.address();
  await new Promise((done) => server.close(done));
  return port;
}

test.runIf(existsSync("/proc/self/fdinfo")).each([1, 2])("the relay leaves a command's fd %i blocking", async (fd) => {
  const port = await findFreePort();
  const relays = JSON.stringify([{ host: "127.0.0.1", port, socket: "no-such-socket" }]);
  // The inner Node would change its own stderr too, so a shell keeps that file away from it. The tested file is fd 3.
  const inner = ["sh", "-c", `"$0" -e "$1" "$2" 3>&${fd} 2>/dev/null`, process.execPath, COMMAND, port];

  const { stdout } = spawnSync(process.execPath, [packageFile("data/sandbox/relay-ports.cjs"), relays, ...inner]);

  const flags = Number.parseInt(/flags:\s*(\d+)/.exec(stdout)[1], 8);
  expect(flags & O_NONBLOCK).toBe(0);
});
