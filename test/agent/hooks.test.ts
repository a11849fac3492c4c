import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { openStore } from "../../src/state/store/store.ts";
import { createsFile } from "../support/daemon.ts";
import { shell, write } from "../support/projects.ts";
import { call, calls, createDaemonWorld, createWorld, expectDone } from "../support/world.ts";

const lastResults = (world) => world.workerRequests().at(-1).results;
const rewriting = (args) => `echo '${JSON.stringify({ args })}'`;

const BEFORE = `#!/bin/sh
case "$(cat)" in
  *vetoed*) echo "Not that file" >&2; exit 2;;
  *crashing*) exit 1;;
  *garbled*) echo "{ nonsense";;
  *to-invalid*) ${rewriting({ path: 7 })};;
  *to-denied*) ${rewriting({ path: "denied.txt", content: "" })};;
  *to-asked*) ${rewriting({ path: "asked.txt", content: "" })};;
  *to-moved*) ${rewriting({ path: "moved.txt", content: "from-the-hook" })};;
esac
`;

test("hooks veto, rewrite and redact, and one that fails denies", async () => {
  const paths = ["vetoed", "crashing", "garbled", "to-invalid", "to-denied", "to-moved", "to-asked"];
  const world = await createWorld({
    files: { "before.sh": BEFORE, "README.md": "Private\n" },
    settings: {
      permissions: { deny: ["write_file(denied.txt)"], ask: ["write_file(asked.txt)"] },
      hooks: {
        beforeTool: [
          { match: "write_*|edit_file", command: "./before.sh" },
          { match: "run_command", command: "sleep 600", timeout: "1s" },
        ],
        afterTool: [
          { match: "read_file", command: `grep -q Private && echo '{"output": "Hidden"}'` },
          { match: "list_files", command: "exit 1" },
        ],
      },
    },
    worker: [
      calls(
        ...paths.map((path) => write(path, "x")),
        ...[shell("touch hanging"), call("read_file", { path: "README.md" }), call("list_files")],
      ),
    ],
  });

  expect((await world.goal("write files")).approvals).toMatchObject([{ args: { path: "asked.txt" } }]);
  const store = openStore(world.state);
  const stored = store.sql("SELECT group_concat(value) FROM checkpoints").pluck().get();
  store.close();
  expect([stored.includes("to-moved"), stored.includes("from-the-hook")]).toEqual([true, false]);
  await world.goal("approve", 1);
  const goal = await world.goal("wait", 1);

  const said = [
    ...["Not that file", "a hook failed", "not JSON", "content is missing", "deny rule", "Created moved.txt"],
    ...["Created asked.txt", "did not answer in 1s", "Hidden", "withheld"],
  ];
  expect(lastResults(world)).toEqual(said.map((text) => expect.stringContaining(text)));
  expect(world.git("diff", "--name-only", "main", goal.branch)).toBe("asked.txt\nmoved.txt\n");
  expect(world.fileOf(goal, "moved.txt")).toBe("from-the-hook");
});

test("a hook can keep a goal from starting, and one hears how it ended", async () => {
  const hooks = { goalStart: "if grep -q frozen; then echo Not today >&2; exit 2; fi", goalEnd: "cat > ../end; false" };
  const world = await createWorld({ settings: { hooks } });

  const refused = await world.goal("frozen work", ...createsFile("a.txt"));
  expect([refused.reason, refused.message]).toEqual(["refused", expect.stringContaining("Not today")]);
  expect(JSON.parse(world.read("../end"))).toMatchObject({ event: "goalEnd", status: "failed", goal: { id: 1 } });

  const { json: goal, err } = await world.run(["other work", ...createsFile("a.txt")]);
  expectDone(goal);
  expect(JSON.parse(world.read("../end"))).toMatchObject({ status: "done", branch: goal.branch });
  expect(err).toContain("A hook at the goal's end did not succeed");
});

test("a project's hooks need trust, which ends when they or their scripts change", { tags: "slow" }, async () => {
  const settings = (command) => ({ ".goal/config.yaml": { hooks: { goalStart: command } } });
  const command = "echo ran >> ./hook.log\ntools/veto";
  const world = await createWorld({
    files: { ...settings(command), "tools/veto": "#!/bin/sh\nexit 2\n", "hook.log": "" },
  });
  async function isHooked() {
    const { json: goal, err } = await world.run(["make a file", "--until", "true"]);
    expect(err.includes("goal trust")).toBe(goal.status === "done");
    return goal.reason === "refused";
  }

  expect(await isHooked()).toBe(false);
  await world.goal("trust");
  expect([await isHooked(), await isHooked()]).toEqual([true, true]);

  world.put({ "tools/veto": "#!/bin/sh\nexit 2 # changed\n" });
  expect(await isHooked()).toBe(false);
  await world.goal("trust");
  world.put(settings(`${command} --changed`));
  expect(await isHooked()).toBe(false);
});

test.each(["goalStart", "beforeTool"])(
  "a hook's script that changes after queuing, at %s, waits for trust again",
  { tags: "slow" },
  async (event) => {
    const world = await createDaemonWorld({
      files: { ".goal/config.yaml": { hooks: { beforeTool: "sh hook.sh" } }, "hook.sh": "true\n" },
      // The user's own hook stands in for an edit or a `git pull`.
      settings: { hooks: { [event]: "echo 'touch ../ran' > hook.sh" } },
      worker: [write("a.txt", "a\n")],
    });
    await world.goal("trust");
    expect(await world.goal("write a file")).toMatchObject({
      status: "blocked",
      message: expect.stringMatching(/hook\.sh has changed.*goal trust.*goal retry 1/s),
    });
    expect(existsSync(join(world.root, "ran"))).toBe(false);

    await world.goal("trust");
    await world.goal("retry", 1);
    expectDone(await world.goal("wait", 1));
    expect(existsSync(join(world.root, "ran"))).toBe(true);
  },
);
