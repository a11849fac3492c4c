import { readFileSync } from "node:fs";
import { join } from "node:path";
import { buildSync } from "esbuild";
import { describe, expect, test } from "vitest";
import { eventually } from "./support/daemon.ts";
import { isRunning, uniqueSleep } from "./support/machine.ts";
import { put, scratch } from "./support/scratch.ts";
import { expectDone, world } from "./support/world.ts";

const UNTIL = ["--until", "test -f made.txt"];
const headless = (script, more = {}, ...args) => ({ command: "sh", args: ["-c", script, "sh", ...args], ...more });
const command = (run) => ({ ask: { kind: "execute", rawInput: { command: run } }, run });
const titled = (run) => ({ ask: { kind: "execute", title: run }, run });
const by = (name, ...more) => ["make the file", "--executor", name, "--no-review", ...UNTIL, ...more];

/** The stand-in is bundled into a folder on PATH, which is where the sandbox finds a real agent too. */
async function worldWithAcp(scripts, settings = {}) {
  const folder = scratch();
  const outfile = join(folder, "agent.mjs");
  const entryPoints = [join(import.meta.dirname, "support/acp-agent.mjs")];
  buildSync({ entryPoints, outfile, bundle: true, platform: "node", format: "esm" });

  const agents = Object.entries(scripts).map(([name, steps]) => [
    name,
    { protocol: "acp", command: process.execPath, args: [outfile, JSON.stringify(steps)] },
  ]);
  const env = { PATH: `${folder}:${process.env.PATH}` };
  return world({ env, settings: { ...settings, agents: Object.fromEntries(agents) } });
}

describe("a headless agent", () => {
  test("gets the prompt as data, on stdin, in an argument or in a file", async () => {
    const agents = {
      piped: headless("cat > made.txt"),
      argument: headless('cat; printf %s "$1" > made.txt', {}, "{prompt}"),
      file: headless('cat; cp "$1" made.txt', {}, "{promptFile}"),
    };
    const w = await world({ worker: [], settings: { agents } });
    const text = `write '$(touch spliced)' and "\`touch spliced\`"`;

    for (const name of Object.keys(agents)) {
      const goal = await w.goal(text, "--executor", name, ...UNTIL);
      expectDone(goal);
      expect(w.fileOf(goal, "made.txt")).toContain(text);
      expect(w.filesOf(goal)).not.toContain("spliced");
      expect(JSON.stringify(goal)).toContain("outside goald's policy and caps");
    }
  });

  test("is reviewed, which takes a model or --no-review", async () => {
    const w = await world({ settings: { agents: { mine: headless("touch made.txt") } } });

    expect(await w.goal("make the file", "--executor", "mine", ...UNTIL)).toMatchObject({
      reason: "no_model",
      message: expect.stringContaining("--no-review"),
    });
    await w.goal("retry", 1, "--no-review");
    expect(await w.goal("wait", 1)).toMatchObject({ status: "done", attempts: 1 });
  });

  test("has the network, a home of its own and only its own credentials, which are masked", async () => {
    const script = `echo "$MINE $(cat ~/.mine/auth.json)"; echo changed > ~/.mine/auth.json
      echo "\${MINE:+mine} \${THEIRS:-no} $(ls -A ~) $(node -e 'fetch(process.argv[1]).then((r) => console.log(r.status))' $1)" > made.txt`;
    const w = await world({ env: { MINE: "mine-0123456789abcdef", THEIRS: "theirs-0123456789abcdef" } });
    const auth = '{"token": "from-a-file-0123456789"}';
    put(w.env.HOME, { ".mine/auth.json": auth, ".theirs": "private" });
    const mine = headless(script, { env: ["MINE"], files: ["~/.mine"] }, w.model.url);
    w.configure({ agents: { mine, theirs: headless("true", { env: ["THEIRS"], files: [".theirs"] }) } });

    const goal = await w.goal(...by("mine"));
    expectDone(goal);
    expect(w.fileOf(goal, "made.txt")).toBe("mine no .mine 404\n");
    expect(readFileSync(join(w.env.HOME, ".mine/auth.json"), "utf8")).toBe(auth);

    const { out } = await w.raw(["logs", goal.id, "--json"]);
    expect(out).toContain("[redacted]");
    expect(out).not.toContain("0123456789");
  });

  test("is not believed when it exits 0, and is not tried again when it is missing", async () => {
    const agents = { boaster: headless("echo Fixed it."), missing: { command: "no-such-agent", env: ["UNSET_KEY"] } };
    const w = await world({ settings: { agents } });

    expect(await w.goal(...by("boaster", "--attempts", 1))).toMatchObject({
      status: "failed",
      reason: "attempts",
      message: expect.stringContaining("Fixed it."),
    });
    expect(await w.run(by("missing"))).toMatchObject({
      json: { attempts: 1, message: expect.stringContaining("PATH") },
      err: expect.stringContaining("runs without UNSET_KEY"),
    });
    expect((await w.goal(...by("boaster", "--mode", "read-only"))).message).toContain("the mode is read-only");
  });

  test("leaves no process at the time limit", async () => {
    const sleep = uniqueSleep();
    const w = await world({ settings: { agents: { slow: headless(`${sleep} & ${sleep}`) } } });

    expect(await w.goal(...by("slow", "--timeout", "1s"))).toMatchObject({ status: "failed", reason: "timeout" });
    await eventually(() => isRunning(sleep)).toBe(false);
  });

  test("of a project needs trust", async () => {
    const settings = { agents: { theirs: headless("touch made.txt") } };
    const w = await world({ files: { ".goal/config.yaml": JSON.stringify(settings) } });

    const { json, err } = await w.run(by("theirs"));
    expect(json.status).not.toBe("done");
    expect(err).toContain("Skipped agents");

    await w.raw(["trust"]);
    expectDone(await w.goal(...by("theirs")));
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
    const w = await worldWithAcp(
      { acp: steps, gemini },
      { permissions: { deny: ["run_command(rm *)", "write_file(private/*)", "fetch_url(https://denied.example/*)"] } },
    );

    for (const name of ["acp", "gemini"]) {
      const goal = await w.goal(...by(name, "--no-cache"));
      expectDone(goal);
      expect(w.filesOf(goal)).toEqual([".gitignore", "README.md", "heard.txt", "made.txt"]);
      expect(w.fileOf(goal, "heard.txt")).toContain("the deny rule run_command(rm *) covers it");
    }
  });

  test("waits for an approval, and goes on from its files", async () => {
    const steps = [{ run: "echo run >> runs.txt" }, command("touch made.txt")];
    const w = await worldWithAcp({ acp: steps }, { permissions: { ask: ["run_command(touch *)"] } });

    const blocked = await w.goal(...by("acp"));
    expect(blocked).toMatchObject({ status: "blocked", reason: "approval" });
    await w.raw(["approve", /goal approve (\d+)/.exec(blocked.message)[1]]);

    const goal = await w.goal("wait", blocked.id);
    expectDone(goal);
    expect(w.fileOf(goal, "runs.txt")).toBe("run\nrun\n");
    expect(w.fileOf(goal, "heard.txt")).toContain('{"command":"touch made.txt"}');
  });

  test("that dies, is not signed in, refuses, gives out or is too new fails its attempt, and says why", async () => {
    const w = await worldWithAcp({
      dying: [{ exit: 3 }],
      stranger: [{ signIn: true }],
      unwilling: [{ stopReason: "refusal" }],
      spent: [{ stopReason: "max_tokens" }],
      newer: [{ version: 99 }],
    });

    expect((await w.goal(...by("dying", "--attempts", 1))).message).toContain("exited with 3");
    expect((await w.goal(...by("stranger", "--attempts", 1))).message).toContain("Authentication required");
    expect(await w.goal(...by("unwilling"))).toMatchObject({ status: "failed", reason: "refused", attempts: 1 });
    expect((await w.goal(...by("newer", "--attempts", 1))).message).toContain("speaks version 99 of ACP");
    // It has changed a file, and no check objects.
    expect(await w.goal("make the file", "--executor", "spent", "--attempts", 1)).toMatchObject({
      status: "failed",
      message: "Not done after 1 attempt: The agent spent stopped with max_tokens.",
    });
  });

  test("leaves no process when its goal is cancelled, and is not run again silently", async () => {
    const sleep = uniqueSleep();
    const w = await worldWithAcp({ slow: [{ run: sleep }] });

    const { id } = await w.goal(...by("slow", "--detach"));
    await eventually(() => isRunning(sleep)).toBe(true);
    await w.raw(["cancel", id]);
    await eventually(() => isRunning(sleep)).toBe(false);

    await w.raw(["retry", id]);
    await w.logged(id, /may have happened twice/);
  });
});
