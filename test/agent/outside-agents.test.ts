import { readFileSync } from "node:fs";
import { join } from "node:path";
import { buildSync } from "esbuild";
import { describe, expect, test } from "vitest";
import { eventually } from "../support/daemon.ts";
import { isRunning, uniqueSleep } from "../support/processes.ts";
import { put, scratch } from "../support/scratch.ts";
import { createWorld, expectDone } from "../support/world.ts";

const UNTIL = ["--until", "test -f made.txt"];
const headless = (script, more = {}, ...args) => ({ command: "sh", args: ["-c", script, "sh", ...args], ...more });
const command = (run) => ({ ask: { kind: "execute", rawInput: { command: run } }, run });
const titled = (run) => ({ ask: { kind: "execute", title: run }, run });
const by = (name, ...more) => ["make the file", "--executor", name, "--no-review", ...UNTIL, ...more];

/** The stand-in is bundled into a folder on PATH, which is where the sandbox finds a real agent too. */
async function worldWithAcp(scripts, settings = {}) {
  const folder = scratch();
  const outfile = join(folder, "agent.mjs");
  const entryPoints = [join(import.meta.dirname, "../support/acp-agent.mjs")];
  buildSync({ entryPoints, outfile, bundle: true, platform: "node", format: "esm" });

  const agents = Object.entries(scripts).map(([name, steps]) => [
    name,
    { protocol: "acp", command: process.execPath, args: [outfile, JSON.stringify(steps)] },
  ]);
  const env = { PATH: `${folder}:${process.env.PATH}` };
  return createWorld({ env, settings: { ...settings, agents: Object.fromEntries(agents) } });
}

describe("a headless agent", () => {
  test("gets the prompt as data, on stdin, in an argument or in a file", { tags: "slow" }, async () => {
    const agents = {
      piped: headless("cat > made.txt"),
      argument: headless('cat; printf %s "$1" > made.txt', {}, "{prompt}"),
      file: headless('cat; cp "$1" made.txt', {}, "{promptFile}"),
    };
    const world = await createWorld({ worker: [], settings: { agents } });
    const text = `write '$(touch spliced)' and "\`touch spliced\`"`;

    for (const name of Object.keys(agents)) {
      const goal = await world.goal(text, "--executor", name, ...UNTIL);
      expectDone(goal);
      expect(world.fileOf(goal, "made.txt")).toContain(text);
      expect(world.filesOf(goal)).not.toContain("spliced");
      expect(JSON.stringify(goal)).toContain("outside goald's policy and caps");
    }
  });

  test("is reviewed, which takes a model or --no-review", async () => {
    const world = await createWorld({ settings: { agents: { mine: headless("touch made.txt") } } });

    expect(await world.goal("make the file", "--executor", "mine", ...UNTIL)).toMatchObject({
      reason: "no_model",
      message: expect.stringContaining("--no-review"),
    });
    await world.goal("retry", 1, "--no-review");
    expect(await world.goal("wait", 1)).toMatchObject({ status: "done", attempts: 1 });
  });

  test("has the network, a home of its own and only its own credentials, which are masked", {
    tags: "slow",
  }, async () => {
    const script = `echo "$MINE $(cat ~/.mine/auth.json)"; echo changed > ~/.mine/auth.json
      echo "\${MINE:+mine} \${THEIRS:-no} $(ls -A ~) $(node -e 'fetch(process.argv[1]).then((r) => console.log(r.status))' $1)" > made.txt`;
    const world = await createWorld({ env: { MINE: "mine-0123456789abcdef", THEIRS: "theirs-0123456789abcdef" } });
    const auth = '{"token": "from-a-file-0123456789"}';
    put(world.env.HOME, { ".mine/auth.json": auth, ".theirs": "private" });
    const mine = headless(script, { env: ["MINE"], files: ["~/.mine"] }, world.model.url);
    world.configure({ agents: { mine, theirs: headless("true", { env: ["THEIRS"], files: [".theirs"] }) } });

    const goal = await world.goal(...by("mine"));
    expectDone(goal);
    expect(world.fileOf(goal, "made.txt")).toBe("mine no .mine 404\n");
    expect(readFileSync(join(world.env.HOME, ".mine/auth.json"), "utf8")).toBe(auth);

    const { out } = await world.raw(["logs", goal.id, "--json"]);
    expect(out).toContain("[redacted]");
    expect(out).not.toContain("0123456789");
  });

  test("gets a subscription's token, and a login that it cannot renew", { tags: "slow" }, async () => {
    const script = 'test -n "$CLAUDE_CODE_OAUTH_TOKEN" && grep -c \'"refresh_token": ""\' ~/.codex/auth.json; exit 1';
    const mine = headless(script, { env: ["UNSET_KEY", "CLAUDE_CODE_OAUTH_TOKEN"], files: [".codex/auth.json"] });
    const env = { CLAUDE_CODE_OAUTH_TOKEN: "mock-0123456789abcdef" };
    const world = await createWorld({ env, settings: { agents: { mine } } });
    put(world.env.HOME, { ".codex/auth.json": '{"tokens": {"refresh_token": "once-0123456789abcdef"}}' });

    const { json, err } = await world.run(by("mine", "--attempts", 1));
    expect(json.message).toMatch(/exited with 1\.\s+1\s+It cannot renew its copy of ~\/.codex\/auth.json/);
    expect(err).not.toContain("runs without");
  });

  test("is not believed when it exits 0, and is not tried again when it is missing", { tags: "slow" }, async () => {
    const agents = { boaster: headless("echo Fixed it."), missing: { command: "no-such-agent", env: ["UNSET_KEY"] } };
    const world = await createWorld({ settings: { agents } });

    expect(await world.goal(...by("boaster", "--attempts", 1))).toMatchObject({
      status: "failed",
      reason: "attempts",
      message: expect.stringContaining("Fixed it."),
    });
    expect(await world.run(by("missing"))).toMatchObject({
      json: { attempts: 1, message: expect.stringContaining("PATH") },
      err: expect.stringContaining("runs without UNSET_KEY"),
    });
    expect((await world.goal(...by("boaster", "--mode", "read-only"))).message).toContain("the mode is read-only");
  });

  test("leaves no process at the time limit", { tags: "slow" }, async () => {
    const sleep = uniqueSleep();
    const world = await createWorld({ settings: { agents: { slow: headless(`${sleep} & ${sleep}`) } } });

    expect(await world.goal(...by("slow", "--timeout", "1s"))).toMatchObject({ status: "failed", reason: "timeout" });
    await eventually(() => isRunning(sleep)).toBe(false);
  });

  test("of a project needs trust", { tags: "slow" }, async () => {
    const settings = { agents: { theirs: headless("touch made.txt") } };
    const world = await createWorld({ files: { ".goal/config.yaml": JSON.stringify(settings) } });

    const { json, err } = await world.run(by("theirs"));
    expect(json.status).not.toBe("done");
    expect(err).toContain("Skipped agents");

    await world.raw(["trust"]);
    expectDone(await world.goal(...by("theirs")));
  });
});

describe("an ACP agent", () => {
  test("is answered by the rules, and told why it was refused", async () => {
    const edit = (path) => ({ ask: { kind: "edit", locations: [{ path }] }, run: "touch forbidden" });
    const steps = [
      command("rm README.md"),
      edit("private/a"),
      edit("../outside"),
      edit(".env"),
      { ask: { kind: "edit", content: [{ type: "diff", path: "private/b", newText: "" }] }, run: "touch forbidden" },
      { ask: { kind: "execute", rawInput: { command: ["rm", "README.md"] } }, run: "touch forbidden" },
      { ask: { kind: "fetch", rawInput: { url: "HTTPS://Denied.example" } }, run: "touch forbidden" },
      titled("touch only-described"),
      command("touch made.txt"),
    ];
    const gemini = [{ name: "gemini-cli", ...titled("rm README.md") }, titled("touch made.txt")];
    const world = await worldWithAcp(
      { acp: steps, gemini },
      { permissions: { deny: ["run_command(rm *)", "write_file(private/*)", "fetch_url(https://denied.example/*)"] } },
    );

    for (const name of ["acp", "gemini"]) {
      const goal = await world.goal(...by(name, "--no-cache"));
      expectDone(goal);
      expect(world.filesOf(goal)).toEqual([".gitignore", "README.md", "heard.txt", "made.txt"]);
      expect(world.fileOf(goal, "heard.txt")).toContain("the deny rule run_command(rm *) covers it");
    }
  });

  test("waits for an approval, and goes on from its files", { tags: "slow" }, async () => {
    const steps = [{ run: "echo run >> runs.txt" }, command("touch made.txt")];
    const world = await worldWithAcp({ acp: steps }, { permissions: { ask: ["run_command(touch *)"] } });

    const blocked = await world.goal(...by("acp"));
    expect(blocked).toMatchObject({ status: "blocked", reason: "approval" });
    await world.raw(["approve", /goal approve (\d+)/.exec(blocked.message)[1]]);

    const goal = await world.goal("wait", blocked.id);
    expectDone(goal);
    expect(world.fileOf(goal, "runs.txt")).toBe("run\nrun\n");
    expect(world.fileOf(goal, "heard.txt")).toContain('{"command":"touch made.txt"}');
  });

  test("that dies, is not signed in, refuses, gives out or is too new fails its attempt, and says why", {
    tags: "slow",
  }, async () => {
    const world = await worldWithAcp({
      dying: [{ exit: 3 }],
      stranger: [{ signIn: true }],
      unwilling: [{ stopReason: "refusal" }],
      spent: [{ stopReason: "max_tokens" }],
      newer: [{ version: 99 }],
    });

    expect((await world.goal(...by("dying", "--attempts", 1))).message).toContain("exited with 3");
    expect((await world.goal(...by("stranger", "--attempts", 1))).message).toContain("Authentication required");
    expect(await world.goal(...by("unwilling"))).toMatchObject({ status: "failed", reason: "refused", attempts: 1 });
    expect((await world.goal(...by("newer", "--attempts", 1))).message).toContain("speaks version 99 of ACP");
    // It has changed a file, and no check objects.
    expect(await world.goal("make the file", "--executor", "spent", "--attempts", 1)).toMatchObject({
      status: "failed",
      message: "Not done after 1 attempt: The agent spent stopped with max_tokens.",
    });
  });

  test("leaves no process when its goal is cancelled, and is not run again silently", { tags: "slow" }, async () => {
    const sleep = uniqueSleep();
    const world = await worldWithAcp({ slow: [{ run: sleep }] });

    const { id } = await world.goal(...by("slow", "--detach"));
    await eventually(() => isRunning(sleep)).toBe(true);
    await world.raw(["cancel", id]);
    await eventually(() => isRunning(sleep)).toBe(false);

    await world.raw(["retry", id]);
    await world.logged(id, /may have happened twice/);
  });
});
