import { existsSync, lstatSync, readdirSync, renameSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { expectOutputs } from "../support/output.ts";
import {
  SUM,
  TYPE_ERROR,
  TYPE_ERROR_FIXED,
  testedProject,
  testFile,
  typeScriptProject,
  write,
} from "../support/projects.ts";
import { scratch } from "../support/scratch.ts";
import { createWorld, expectDone, say } from "../support/world.ts";

const LINES = "one\ntwo\nthree\nfour\nfive\nsix\n";
const replace = (from, to, file) => `sed 's/${from}/${to}/' ${file} > edited && cat edited > ${file} && rm edited`;

describe("apply", () => {
  test("changes the working tree only, in every way that a tree can change, and undo takes it back", async () => {
    const files = {
      "a.txt": LINES,
      "gone/file": "x\n",
      "to-folder": "x\n",
      "to-file/inner": "x\n",
      "run.sh": "echo\n",
    };
    const world = await createWorld({ files });
    const change = `${replace("one", "1", "a.txt")}; rm -r gone to-folder to-file; mkdir to-folder; touch to-folder/inner to-file; chmod +x run.sh; ln -s a.txt link; touch test.pem; printf '\\0' > 'new ü.bin'`;
    const goal = await world.goal("change it all", "--run", change);
    const before = world.fingerprint();

    expect(await world.goal("apply", 1)).toMatchObject({ review: "applied", verified: true });
    expect(world.fingerprint()["/.git/index"]).toBe(before["/.git/index"]);
    expect(existsSync(join(world.folder, "gone"))).toBe(false);
    expect((await world.goal("apply", 1)).files).toEqual([]);
    world.git("add", "--all");
    expect(world.git("write-tree").trim()).toBe(goal.receipt.tree);
    world.git("reset", "--quiet");

    expect(await world.goal("undo", 1)).toMatchObject({ review: null });
    expect(world.git("status", "--porcelain", "--ignored")).toBe("");
    expect(lstatSync(join(world.folder, "run.sh")).mode & 0o111).toBe(0);
    expect((await world.raw(["undo", 1])).code).toBe(2);
  });

  test("merges with edits made since, leaves the snapshot's work out, and undo keeps later edits", {
    tags: "slow",
  }, async () => {
    const world = await createWorld({ files: { "a.txt": LINES } });
    world.put({ "draft.txt": "then\n" });
    await world.goal("number the first", "--run", replace("one", "1", "a.txt"));
    world.put({ "draft.txt": "now\n", "a.txt": LINES.replace("six", "6") });

    await world.goal("apply", 1);
    expect([world.read("a.txt"), world.read("draft.txt")]).toEqual(["1\ntwo\nthree\nfour\nfive\n6\n", "now\n"]);

    world.put({ "a.txt": world.read("a.txt").replace("four", "4") });
    await world.goal("undo", 1);
    expect(world.read("a.txt")).toBe("one\ntwo\nthree\n4\nfive\n6\n");
  });

  test("takes the user's edits along with a file that moves, and leaves the folder that they stand in", {
    tags: "slow",
  }, async () => {
    const world = await createWorld({ files: { "old/a.txt": LINES } });
    await world.goal("rename it", "--run", "mv old new");
    world.put({ "old/a.txt": `${LINES}seven\n` });

    await world.raw(["apply", 1], { cwd: join(world.folder, "old") });
    expect([world.read("new/a.txt"), readdirSync(join(world.folder, "old"))]).toEqual([`${LINES}seven\n`, []]);

    world.put({ "new/a.txt": `${LINES}seven\neight\n` });
    await world.goal("undo", 1);
    expect(world.read("old/a.txt")).toBe(`${LINES}seven\neight\n`);
  });

  test("changes nothing at all when something is in the way, and names it", { tags: "slow" }, async () => {
    const world = await createWorld({ files: { "a.txt": LINES, "z.txt": LINES, "app.key": "old\n" } });
    await world.goal(
      "number them",
      "--run",
      `${replace("one", "1", "a.txt")}; ${replace("one", "1", "z.txt")}; mkdir out; touch out/new.txt; echo new > app.key`,
    );
    const obstacles = [
      ["a conflict", () => world.put({ "z.txt": LINES.replace("one", "uno") }), "z.txt"],
      [
        "an ignored file in the way",
        () => world.put({ ".git/info/exclude": "out/\n", "out/new.txt": "mine\n" }),
        "out/new.txt",
      ],
      ["a file where a folder should go", () => world.put({ out: "mine\n" }), "out"],
      ["an edited secret file, which no snapshot holds", () => world.put({ "app.key": "mine\n" }), "app.key"],
      [
        "an ignored link that leads elsewhere",
        () => {
          world.put({ ".git/info/exclude": "out\n" });
          symlinkSync(scratch(), join(world.folder, "out"));
        },
        "out/new.txt",
      ],
    ];

    for (const [obstacle, meddle, path] of obstacles) {
      meddle();
      const before = world.fingerprint();

      const { code, json } = await world.run(["apply", 1]);

      expect([code, json.error], obstacle).toEqual([1, expect.stringContaining(path)]);
      expect(world.fingerprint(), obstacle).toEqual(before);
      world.put({ ".git/info/exclude": "" });
      world.git("reset", "--hard");
      world.git("clean", "-fdx");
    }
    expect(await world.goal("apply", 1)).toMatchObject({ review: "applied" });
  });

  test("refuses results that pass apart and fail together, unless told not to verify", { tags: "slow" }, async () => {
    const world = await createWorld(testedProject({ "lib.js": `${SUM}export const unit = 1;\n` }));
    expectDone(await world.goal("double the unit", "--run", replace("= 1", "= 2", "lib.js")));
    world.put({ "test/unit.test.js": testFile({ unit: "lib.unit === 1" }) });

    const { code, err } = await world.raw(["apply", 1]);
    expect([code, err]).toEqual([
      1,
      expect.stringMatching(/Together with your files.*1 new failure[\s\S]*--no-verify/),
    ]);
    expect(world.read("lib.js")).toContain("unit = 1");

    expect(await world.goal("apply", 1, "--no-verify")).toMatchObject({ files: ["lib.js"], verified: false });
  });

  test("keeps to the checks of goals that are applied already", { tags: "slow" }, async () => {
    const world = await createWorld();
    await world.goal("add a", "--run", "touch a", "--check", "test ! -f b");
    await world.goal("add b", "--run", "touch b");
    await world.goal("apply", 1);

    expect(await world.run(["apply", 2])).toMatchObject({
      code: 1,
      json: { error: expect.stringContaining("test ! -f b") },
    });
  });

  test("names the order of a chain, and undoes nothing that gc has taken", { tags: "slow" }, async () => {
    const world = await createWorld();
    await world.goal("write one", "--run", "echo 1 > a");
    await world.goal("make it two", "--run", "echo 2 > a", "--after", 1);

    await expectOutputs(world, [
      [["apply", 2], 1, "in a. Apply goal 1 first."],
      [["apply", 1], 0, "Applied"],
      [["apply", 2], 0, "Applied"],
      [["undo", 1], 1, "undo them first"],
      [["gc", "--older-than", "1ms"], 0, "2 goals"],
      [["undo", 2], 1, "removed by garbage collection"],
    ]);
    expect(world.read("a")).toBe("2\n");
  });

  test("writes the line ends that the user's git would", { tags: "slow" }, async () => {
    const world = await createWorld({ files: { "a.txt": "one\ntwo\n" } });
    world.git("config", "core.autocrlf", "true");
    world.put({ "a.txt": "one\r\ntwo\r\n" });
    await world.goal("number the first", "--run", replace("one", "1", "a.txt"));

    await world.goal("apply", 1);

    expect(world.read("a.txt")).toBe("1\r\ntwo\r\n");
  });

  test("works in a folder that is no repository", async () => {
    const world = await createWorld({ git: false });
    await world.goal("add a note", "--run", "touch note.txt");

    await world.goal("apply", 1);

    expect(readdirSync(world.folder).sort()).toEqual([".gitignore", "README.md", "note.txt"]);
  });
});

test("a failed goal keeps its best work, which diff shows, apply --partial takes and retry goes on from", {
  tags: "slow",
}, async () => {
  const worker = [
    write("src/a.ts", TYPE_ERROR_FIXED),
    say("Done."),
    write("src/a.ts", TYPE_ERROR + TYPE_ERROR),
    say("Done."),
  ];
  const world = await createWorld({ ...typeScriptProject({ "src/a.ts": TYPE_ERROR, "src/b.ts": TYPE_ERROR }), worker });

  expect(await world.goal("fix type errors", "--attempts", 1)).toMatchObject({
    status: "failed",
    checks: [{ problemsBefore: 2, problemsAfter: 1 }],
  });
  expect((await world.raw(["diff", 1])).out).toContain(`+${TYPE_ERROR_FIXED}`);
  expect(await world.run(["apply", 1])).toMatchObject({
    code: 1,
    json: { error: expect.stringContaining("--partial") },
  });
  await world.goal("apply", 1, "--partial");
  expect([world.read("src/a.ts"), world.read("src/b.ts")]).toEqual([TYPE_ERROR_FIXED, TYPE_ERROR]);

  world.scripts.worker = [write("src/b.ts", TYPE_ERROR_FIXED)];
  await world.goal("retry", 1, "Ports are numbers.");
  expect(await world.goal("wait", 1)).toMatchObject({ status: "done", attempts: 3 });
  expect(world.workerRequests().at(-1).text).toContain("Ports are numbers.");
});

test("discard deletes the branch, unless the user has worked on it", async () => {
  const world = await createWorld();
  await world.goal("add a note", "--run", "touch a");
  const { branch } = await world.goal("add a note", "--run", "touch b");
  world.git("switch", "--quiet", branch);
  world.git("commit", "--quiet", "--allow-empty", "--message=Mine");

  expect(await world.goal("discard", 1, "Not needed")).toMatchObject({ review: "discarded", branch: null });
  expect((await world.raw(["discard", 2])).err).toContain("commits of yours");

  expect(world.git("branch", "--list", "--format=%(refname:short)", "goal/*")).toBe(`${branch}\n`);
  await expectOutputs(world, [
    [["apply", 1], 1, /was discarded.*\nNothing was changed.*\n.*goal diff 1/],
    [["pr", 1], 1, /was discarded.*\nNothing was pushed.*\n.*goal diff 1/],
    [["build on it", "--after", 1], 2, "was discarded. Leave --after out"],
    [["diff", 1], 0, "new file"],
  ]);
});

test("a goal that is unfinished, changed nothing, is applied or has lost its project says so", {
  tags: "slow",
}, async () => {
  const world = await createWorld();
  await world.goal("needs a model");
  await world.goal("waits for it", "-d", "--after", 1);
  await world.goal("nothing to do", "--until", "true");
  await world.goal("add a", "--run", "touch a");
  await world.goal("add a again", "--run", "touch a");
  await world.goal("add b", "--run", "touch b");

  await expectOutputs(world, [
    [["apply", 2], 1, /is still queued.*goal wait 2/s],
    [["discard", 2], 2, "To stop it first: goal cancel 2"],
    [["pr", 2], 1, "is queued, not done"],
    [["eval", "capture", 2], 2, "Wait for its end"],
    [["eval", "capture", 3], 2, "changed nothing"],
    [["apply", 3], 1, "has no change"],
    [["pr", 3], 1, "has no change"],
    [["cancel", 3], 0, "had ended already"],
    [["apply", 4], 0, /to 1 file:\n {2}a\n.*goal undo 4/],
    [["apply", 5], 0, "that way already"],
    [["discard", 4], 0, "stays in your files"],
  ]);
  expect(await world.goal("show", 5)).toMatchObject({ review: "merged" });

  renameSync(world.folder, join(world.root, "moved"));
  const gone = `no longer at ${world.folder}. Move it back`;
  await expectOutputs(world.project("other", {}), [
    [["build on it", "--after", 6], 2, `belongs to ${world.folder}`],
    [["apply", 6], 1, gone],
    [["pr", 6], 1, gone],
    [["eval", "capture", 6], 2, gone],
    [["discard", 6], 0, /branch .* was kept, because the project is no longer.*\nDiscarded goal 6/],
  ]);
});
