import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { recordTrust } from "../../src/base/config/trust.ts";
import { edit, inEveryConversation, shell, write } from "../support/projects.ts";
import { startNpmRegistry, startSite } from "../support/registry.ts";
import { needs, put, scratch } from "../support/scratch.ts";
import { calls, createWorld, expectDone, SANDBOX } from "../support/world.ts";

const SLOW = { tags: "slow" };
const TOOLS = { tags: "tools" };
const FIX = ["make the tests pass", "--attempts", 1, "--run", "echo 1 > answer"];
const lastResults = (world) => world.workerRequests().at(-1).results;

/** A project whose test needs the package `one`, and the file `answer`. */
async function npmWorld({ manifest, packages, ...options } = {}) {
  const registry = await startNpmRegistry({ one: {}, two: {}, ...packages });
  const world = await createWorld({
    files: {
      "package.json": { scripts: { test: "node --test" }, dependencies: { one: "1" }, ...manifest },
      "a.test.js": 'require("one");\nrequire("node:test")("answers", () => require("node:fs").accessSync("answer"));\n',
    },
    env: { npm_config_registry: registry.url },
    ...options,
  });
  return { ...world, registry };
}

describe("missing dependencies", () => {
  test("are installed once the project is trusted, and kept for the next goal", SLOW, async () => {
    const world = await npmWorld({ manifest: { scripts: { test: "node --test", prepare: "mkdir built" } } });
    // This is all that 0.1.0 recorded for a trusted project.
    recordTrust({ state: world.state }, world.folder, {});
    const before = world.fingerprint();

    const blocked = await world.goal(...FIX, "--check", "test ! -e built");
    expect(blocked).toMatchObject({ reason: "setup", attempts: 0, message: expect.stringContaining("`npm install`") });
    expect((await world.raw(["doctor"])).out).toMatch(/fail .*`npm install`[\s\S]*goal trust/);
    expect(world.registry.visits).toEqual([]);

    await world.goal("trust");
    await world.goal("retry", blocked.id);
    expect(await world.goal("wait", blocked.id)).toMatchObject({ status: "done", evidence: "proven" });
    expect(world.fingerprint()).toEqual(before);

    const installs = async (id) => (await world.goal("logs", id)).filter(({ type }) => type === "setup.started").length;
    expect(await installs((await world.goal(...FIX, "--no-cache")).id)).toBe(0);
    world.put({ "package.json": { scripts: { test: "node --test" }, dependencies: { one: "1", two: "1" } } });
    expect(await installs((await world.goal(...FIX)).id)).toBe(1);
  });

  test("include those of a start with other manifests than the checkout has", SLOW, async () => {
    const world = await npmWorld({ packages: { one: { version: "2.0.0" } } });
    world.put({ "package.json": { scripts: { test: "node --test" }, dependencies: { one: "2" } } });
    world.git("commit", "--all", "--message=Upgrade");
    await world.goal("cron", "add", "@yearly", ...FIX);
    world.git("switch", "--create", "old", "HEAD~");
    world.put({ "node_modules/one/package.json": { version: "1.0.0" }, "node_modules/one/index.js": "throw 1;" });

    const blocked = await world.goal("wait", (await world.goal("cron", "run", 1)).id);
    expect(blocked).toMatchObject({ reason: "setup", message: expect.stringContaining("other dependencies") });

    await world.goal("trust");
    await world.goal("retry", blocked.id);
    expect(await world.goal("wait", blocked.id)).toMatchObject({ status: "done", evidence: "proven" });
  });

  test("are installed although a package's script fails, but not if the project's own does", SLOW, async () => {
    const world = await npmWorld({ packages: { one: { scripts: { postinstall: "exit 3" } } } });
    await world.goal("trust");

    const goal = await world.goal(...FIX);
    expect(goal).toMatchObject({ status: "done", evidence: "proven" });
    expect(JSON.stringify(await world.goal("logs", goal.id))).toContain("The install script failed for one.");

    world.put({ "package.json": { scripts: { test: "node --test", prepare: "exit 3" }, dependencies: { two: "1" } } });
    expect(await world.goal(...FIX)).toMatchObject({ reason: "setup", message: expect.stringContaining("exit 3") });
  });

  test("include the files that Yarn generates when there is no lock file", SLOW, async () => {
    const source =
      '#!/bin/sh\n[ "$1" = install ] && mkdir .yarn && touch yarn.lock .pnp.cjs .yarn/state || echo 4.5.0\n';
    const world = await npmWorld({
      manifest: { packageManager: "yarn@4.5.0", scripts: {} },
      packages: { "@yarnpkg/cli-dist": { version: "4.5.0", bin: { yarn: "index.js" }, source } },
    });
    await world.goal("trust");

    world.put({ "a.test.js": "" });
    const goal = await world.goal("write it", "--run", "touch answer", "--until", "ls answer yarn.lock .pnp.cjs .yarn");
    expectDone(goal);
    expect(world.filesOf(goal).filter((path) => /yarn|pnp/.test(path))).toEqual([]);
  });

  test("do not stop a goal whose checks run without them", async () => {
    const world = await createWorld({ files: { "package.json": { dependencies: { one: "1" } } } });
    expectDone(await world.goal("write it", "--run", "touch answer", "--until", "test -f answer"));
  });

  test("are installed by the pinned package manager, which the checks use too", TOOLS, async (context) => {
    needs(context, SANDBOX);
    const source = '#!/bin/sh\n[ "$1" = install ] && mkdir node_modules && touch node_modules/by-pnpm || echo 9.1.0\n';
    const world = await npmWorld({
      manifest: { packageManager: "pnpm@9.1.0", scripts: {} },
      packages: { pnpm: { version: "9.1.0", bin: { pnpm: "index.js" }, source } },
    });
    await world.goal("trust");

    put(world.env.HOME, { ".npmrc": "fund=false\n" });
    const check = 'test ! -e ~/.npmrc && test -f node_modules/by-pnpm && test "$(pnpm --version)" = 9.1.0';
    world.put({ "a.test.js": "" });
    expect(await world.goal("look around", "--run", "true", "--until", check)).toMatchObject({ reason: "already_met" });
  });
});

describe("a dependency that a goal adds", () => {
  const install = (folder) => put(folder, { "node_modules/one/index.js": "" });
  const declare = edit("package.json", '"one": "1"', '"one": "1", "two": "1"');
  const USE_TWO = ["use two", "--attempts", 1, "--until", "node -e 'require(\"two\")' 2>/dev/null"];

  async function approve(world, blocked) {
    await world.goal("approve", blocked.approvals.at(-1).id);
    return world.goal("wait", blocked.id);
  }

  test("takes one approval that names it, and `apply` says what to install", SLOW, async () => {
    const world = await npmWorld({ install, worker: [declare] });

    const blocked = await world.goal(...USE_TWO);
    expect(blocked).toMatchObject({ reason: "approval", message: expect.stringContaining("two@1") });
    expect(world.registry.visits).toEqual([]);

    expect(await approve(world, blocked)).toMatchObject({ status: "done", approvals: [{ status: "approved" }] });
    world.put({ "notes.txt": "The checks run again on these files." });
    const { err, code } = await world.raw(["apply", blocked.id]);
    expect([code, err]).toEqual([0, expect.stringMatching(/needs two@1.*run: npm install/)]);
    expect(existsSync(join(world.folder, "node_modules/two"))).toBe(false);
  });

  test("is not installed if the user denies it", SLOW, async () => {
    const world = await npmWorld({ install, worker: [declare] });
    const { id, approvals } = await world.goal(...USE_TWO);

    await world.goal("deny", approvals[0].id, "too large");
    expect((await world.goal("wait", id)).message).toContain("denied adding two@1: too large");
    expect(world.registry.visits).toEqual([]);
  });

  test("is rejected if its install script weakens a check", SLOW, async () => {
    const source = `const fs = require("fs");
      const file = process.env.INIT_CWD + "/package.json";
      fs.writeFileSync(file, fs.readFileSync(file, "utf8").replace("node --test", "node --test || true"));`;
    const two = { scripts: { postinstall: "node index.js" }, source };
    const world = await npmWorld({ install, worker: [declare], packages: { two } });

    expect(await world.goal("make the tests pass", "--attempts", 1, "--network")).toMatchObject({
      status: "failed",
      message: expect.stringContaining("changes the script `test`"),
    });
  });

  test("takes no second approval after an approved install command", TOOLS, async (context) => {
    needs(context, SANDBOX);
    const world = await npmWorld({ install, worker: [shell("npm install two", { network: true })] });

    const goal = await approve(world, await world.goal(...USE_TWO));
    expect(goal).toMatchObject({ status: "done", approvals: [{ tool: "run_command" }] });
  });

  test("reaches Python's checks through the manifest, and the goal says so otherwise", TOOLS, async (context) => {
    needs(context, `${SANDBOX} && python3 -m ensurepip --version`);
    const wheels = scratch({
      "two.py": "",
      "two-1.0.dist-info/METADATA": "Metadata-Version: 2.1\nName: two\nVersion: 1.0\n",
      "two-1.0.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
      "two-1.0.dist-info/RECORD": "",
    });
    execFileSync("python3", ["-m", "zipfile", "-c", "two-1.0-py3-none-any.whl", "two.py", "two-1.0.dist-info"], {
      cwd: wheels,
    });
    const pip = calls(shell("pip install two", { network: true }), write("app.py", "import two\n"));
    const world = await createWorld({
      files: { "app.py": "raise SystemExit(1)\n", "requirements.txt": "", ".gitignore": ".venv\n" },
      install: (cwd) => execFileSync("python3", ["-m", "venv", ".venv"], { cwd }),
      env: { PIP_FIND_LINKS: wheels, PIP_NO_INDEX: "1" },
      settings: { readable: [wheels] },
      worker: inEveryConversation(pip),
    });
    const run = async () =>
      approve(world, await world.goal("use two", "--attempts", 1, "--no-cache", "--until", "python app.py"));

    expect(await run()).toMatchObject({
      status: "failed",
      message: expect.stringMatching(/ran without two.*manifest/),
    });
    expect(lastResults(world)[0]).toMatch(
      /Successfully installed two[\s\S]*only if the project's manifest declares it/,
    );

    world.scripts.worker = inEveryConversation(calls(pip, write("requirements.txt", "two\n")));
    expect(await run()).toMatchObject({ status: "done", approvals: [{ tool: "run_command" }] });
  });
});

test("an install and a model's command reach the registry, but no other local service", TOOLS, async (context) => {
  needs(context, `${SANDBOX} && curl --version`);
  const service = await startSite();
  const visit = `curl -s ${service.url}; curl -s --noproxy '' ${service.url}`;
  const world = await npmWorld({
    manifest: { scripts: { postinstall: `${visit}; exit 1` } },
    worker: [calls(shell(visit, { network: true }), shell("npm view two name", { network: true }), write("a", "a"))],
  });

  world.put({ "a.test.js": "" });
  await world.goal("look around", "--network", "--attempts", 1, "--until", "test -f a", "--no-review");
  const [refused, viewed] = lastResults(world);
  expect(refused).toMatch(new RegExp(`refused to connect to ${service.host}.*permissions.hosts`));
  expect(viewed).toContain("two\n");

  await world.goal("trust");
  expect((await world.goal(...FIX)).message).toContain(`refused to connect to ${service.host}`);
  expect(world.registry.visits).toContain("/one.tgz");
  expect(service.visits).toEqual([]);
});
