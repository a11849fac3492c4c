import { once } from "node:events";
import { createServer } from "node:http";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { socketPath } from "../../src/base/paths.ts";
import { inEveryConversation, shell, write } from "../support/projects.ts";
import { needs } from "../support/scratch.ts";
import { call, calls, createDaemonWorld, createWorld, expectDone, GOAL, SANDBOX } from "../support/world.ts";

const lastResults = (world) => world.workerRequests().at(-1).results;
const fetching = (url) => call("fetch_url", { url });

async function website() {
  const visits = [];
  const server = createServer(({ url }, response) => {
    visits.push(url);
    if (url === "/moved") response.writeHead(302, { location: "/denied" }).end();
    else if (url === "/gone") response.writeHead(404).end("No such page");
    else if (url === "/image") response.writeHead(200, { "content-type": "image/png" }).end();
    else if (url === "/endless") response.write("x".repeat(3_000_000));
    else response.writeHead(200, { "content-type": "text/html" }).end("<script>x</script><p>Fish &amp; chips</p>");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  const host = `127.0.0.1:${server.address().port}`;
  return { visits, host, url: `http://${host}` };
}

test("deny beats ask beats allow, and a project may tighten the mode but not loosen it", async () => {
  const permissions = { allow: ["write_file"], ask: ["write_file(docs/*)"], deny: ["write_file(docs/old/*)"] };
  const world = await createWorld({
    settings: { permissions },
    worker: inEveryConversation(
      calls(call("read_file", { path: "README.md" }), write("a.txt", "a"), write("x/../docs/old/b.md", "b")),
      shell("true"),
      write("docs/c.md", "c"),
    ),
  });
  const asked = (goal) => goal.approvals.map(({ tool }) => tool);

  expect(asked(await world.goal("write the docs"))).toEqual(["write_file"]);
  expect(world.workerRequests()[1].results.join("\n")).toMatch(
    /Sample\nCreated a.txt.*\n.*deny rule write_file\(docs\/old/,
  );

  world.put({ ".goal/config.yaml": { permissions: { mode: "ask" } } });
  expect(asked(await world.goal("write the docs"))).toEqual(["run_command"]);

  world.configure({ sandbox: "off", permissions: { ...permissions, mode: "read-only" } });
  for (const mode of ["ask", "auto"]) {
    world.put({ ".goal/config.yaml": { permissions: { mode } } });
    expect(await world.goal("write the docs", "--attempts", 1)).toMatchObject({ changed: false, approvals: [] });
    expect(lastResults(world).at(-1)).toContain("the mode is read-only");
  }
});

test("a command gets the network only by approval or rule, and even then cannot reach the daemon", {
  tags: "tools",
}, async (context) => {
  needs(context, SANDBOX);
  const site = await website();
  const checkout = dirname(dirname(GOAL));
  const visit = (path, more) => shell(`node visit.js ${site.url}/${path}`, more);
  const world = await createDaemonWorld({
    files: { "visit.js": "fetch(process.argv[2]).catch(() => {});\n" },
    settings: {
      readable: [checkout],
      permissions: { mode: "auto", allow: ["run_command", "network(node visit.js */ruled)"], hosts: [site.host] },
    },
    worker: inEveryConversation(
      calls(visit("offline"), visit("ruled", { network: true }), visit("asked", { network: true })),
    ),
  });

  const parked = await world.goal("call the site");
  expect(parked.approvals).toMatchObject([{ risk: "external_communication", why: "it wants the network" }]);
  expect(site.visits).toEqual(["/ruled"]);

  const socket = socketPath({ state: world.state, settings: join(world.state, "config.yaml") });
  const prying = `test -S ${socket} || echo no socket; GOAL_HOME=${world.state} node ${GOAL} approve 1; touch a.txt`;
  world.scripts.worker = inEveryConversation(shell(prying, { network: true }));
  expectDone(await world.goal("look around", "--network"));
  expect(lastResults(world)[0]).toMatch(/no socket\n.*There is no approval 1/);

  await world.goal("approve", 1);
  await world.goal("cancel", (await world.goal("wait", 1)).id);
  expect(site.visits).toEqual(["/ruled", "/asked"]);
});

test("fetch_url asks, refuses a private address unless it is allowed, and follows no redirect", async () => {
  const site = await website();
  const world = await createWorld({ worker: inEveryConversation(calls(fetching(site.url), write("a.txt", "a"))) });

  expect((await world.goal("read the page")).approvals).toMatchObject([{ tool: "fetch_url", status: "pending" }]);
  await world.goal("approve", 1);
  await world.goal("wait", 1);
  expect(lastResults(world)[0]).toContain("is a private address");
  expect(site.visits).toEqual([]);

  world.configure({ sandbox: "off", permissions: { privateHosts: [site.host], deny: ["fetch_url(*/denied)"] } });
  const urls = [site.url, `${site.url}/moved`, `${site.url}/denied`, `http://a:b@${site.host}`, "file:///README.md"];
  const odd = ["/gone", "/image", "/endless"];
  world.scripts.worker = inEveryConversation(
    calls(...[...urls, ...odd.map((path) => site.url + path)].map(fetching), write("a.txt", "a")),
  );
  expectDone(await world.goal("read the pages", "--mode", "auto"));
  expect(lastResults(world).slice(0, 5).join("\n")).toMatch(
    /^Fish & chips\nIt has moved to .*denied\n.*deny rule.*\n.*without a password.\n.*http or https/,
  );
  expect(lastResults(world).slice(5, 8)).toEqual([
    "HTTP 404\nNo such page",
    expect.stringContaining("is image/png, not text"),
    expect.stringMatching(/^xxx/),
  ]);
  expect(site.visits).toEqual(["/", "/moved", ...odd]);
});
