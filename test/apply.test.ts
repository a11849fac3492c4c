import { existsSync, lstatSync, readdirSync, renameSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { RIGHT, SUM, testedProject, testFile, typeScriptProject, WRONG, write } from "./support/projects.ts";
import { expectSaid } from "./support/said.ts";
import { scratch } from "./support/scratch.ts";
import { expectDone, say, world } from "./support/world.ts";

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
    const w = await world({ files });
    const change = `${replace("one", "1", "a.txt")}; rm -r gone to-folder to-file; mkdir to-folder; touch to-folder/inner to-file; chmod +x run.sh; ln -s a.txt link; touch test.pem; printf '\\0' > 'new ü.bin'`;
    const goal = await w.goal("change it all", "--run", change);
    const before = w.fingerprint();

    expect(await w.goal("apply", 1)).toMatchObject({ review: "applied", verified: true });
    expect(w.fingerprint()["/.git/index"]).toBe(before["/.git/index"]);
    expect(existsSync(join(w.folder, "gone"))).toBe(false);
    expect((await w.goal("apply", 1)).files).toEqual([]);
    w.git("add", "--all");
    expect(w.git("write-tree").trim()).toBe(goal.receipt.tree);
    w.git("reset", "--quiet");

    expect(await w.goal("undo", 1)).toMatchObject({ review: null });
    expect(w.git("status", "--porcelain", "--ignored")).toBe("");
    expect(lstatSync(join(w.folder, "run.sh")).mode & 0o111).toBe(0);
    expect((await w.raw(["undo", 1])).code).toBe(2);
  });

  test("merges with edits made since, leaves the snapshot's work out, and undo keeps later edits", async () => {
    const w = await world({ files: { "a.txt": LINES } });
    w.put({ "draft.txt": "then\n" });
    await w.goal("number the first", "--run", replace("one", "1", "a.txt"));
    w.put({ "draft.txt": "now\n", "a.txt": LINES.replace("six", "6") });

    await w.goal("apply", 1);
    expect([w.read("a.txt"), w.read("draft.txt")]).toEqual(["1\ntwo\nthree\nfour\nfive\n6\n", "now\n"]);

    w.put({ "a.txt": w.read("a.txt").replace("four", "4") });
    await w.goal("undo", 1);
    expect(w.read("a.txt")).toBe("one\ntwo\nthree\n4\nfive\n6\n");
  });

  test("takes the user's edits along with a file that moves, and leaves the folder that they stand in", async () => {
    const w = await world({ files: { "old/a.txt": LINES } });
    await w.goal("rename it", "--run", "mv old new");
    w.put({ "old/a.txt": `${LINES}seven\n` });

    await w.raw(["apply", 1], { cwd: join(w.folder, "old") });
    expect([w.read("new/a.txt"), readdirSync(join(w.folder, "old"))]).toEqual([`${LINES}seven\n`, []]);

    w.put({ "new/a.txt": `${LINES}seven\neight\n` });
    await w.goal("undo", 1);
    expect(w.read("old/a.txt")).toBe(`${LINES}seven\neight\n`);
  });

  test("changes nothing at all when something is in the way, and names it", async () => {
    const w = await world({ files: { "a.txt": LINES, "z.txt": LINES, "app.key": "old\n" } });
    await w.goal(
      "number them",
      "--run",
      `${replace("one", "1", "a.txt")}; ${replace("one", "1", "z.txt")}; mkdir out; touch out/new.txt; echo new > app.key`,
    );
    const obstacles = [
      ["a conflict", () => w.put({ "z.txt": LINES.replace("one", "uno") }), "z.txt"],
      [
        "an ignored file in the way",
        () => w.put({ ".git/info/exclude": "out/\n", "out/new.txt": "mine\n" }),
        "out/new.txt",
      ],
      ["a file where a folder should go", () => w.put({ out: "mine\n" }), "out"],
      ["an edited secret file, which no snapshot holds", () => w.put({ "app.key": "mine\n" }), "app.key"],
      [
        "an ignored link that leads elsewhere",
        () => {
          w.put({ ".git/info/exclude": "out\n" });
          symlinkSync(scratch(), join(w.folder, "out"));
        },
        "out/new.txt",
      ],
    ];

    for (const [obstacle, meddle, path] of obstacles) {
      meddle();
      const before = w.fingerprint();

      const { code, json } = await w.run(["apply", 1]);

      expect([code, json.error], obstacle).toEqual([1, expect.stringContaining(path)]);
      expect(w.fingerprint(), obstacle).toEqual(before);
      w.put({ ".git/info/exclude": "" });
      w.git("reset", "--hard");
      w.git("clean", "-fdx");
    }
    expect(await w.goal("apply", 1)).toMatchObject({ review: "applied" });
  });

  test("refuses results that pass apart and fail together, unless told not to verify", async () => {
    const w = await world(testedProject({ "lib.js": `${SUM}export const unit = 1;\n` }));
    expectDone(await w.goal("double the unit", "--run", replace("= 1", "= 2", "lib.js")));
    w.put({ "test/unit.test.js": testFile({ unit: "lib.unit === 1" }) });

    const { code, err } = await w.raw(["apply", 1]);
    expect([code, err]).toEqual([
      1,
      expect.stringMatching(/Together with your files.*1 new failure[\s\S]*--no-verify/),
    ]);
    expect(w.read("lib.js")).toContain("unit = 1");

    expect(await w.goal("apply", 1, "--no-verify")).toMatchObject({ files: ["lib.js"], verified: false });
  });

  test("keeps to the checks of goals that are applied already", async () => {
    const w = await world();
    await w.goal("add a", "--run", "touch a", "--check", "test ! -f b");
    await w.goal("add b", "--run", "touch b");
    await w.goal("apply", 1);

    expect(await w.run(["apply", 2])).toMatchObject({
      code: 1,
      json: { error: expect.stringContaining("test ! -f b") },
    });
  });

  test("names the order of a chain, and undoes nothing that gc has taken", async () => {
    const w = await world();
    await w.goal("write one", "--run", "echo 1 > a");
    await w.goal("make it two", "--run", "echo 2 > a", "--after", 1);

    await expectSaid(w, [
      [["apply", 2], 1, "in a. Apply goal 1 first."],
      [["apply", 1], 0, "Applied"],
      [["apply", 2], 0, "Applied"],
      [["undo", 1], 1, "undo them first"],
      [["gc", "--older-than", "1ms"], 0, "2 goals"],
      [["undo", 2], 1, "went to `goal gc`"],
    ]);
    expect(w.read("a")).toBe("2\n");
  });

  test("writes the line ends that the user's git would", async () => {
    const w = await world({ files: { "a.txt": "one\ntwo\n" } });
    w.git("config", "core.autocrlf", "true");
    w.put({ "a.txt": "one\r\ntwo\r\n" });
    await w.goal("number the first", "--run", replace("one", "1", "a.txt"));

    await w.goal("apply", 1);

    expect(w.read("a.txt")).toBe("1\r\ntwo\r\n");
  });

  test("works in a folder that is no repository", async () => {
    const w = await world({ git: false });
    await w.goal("add a note", "--run", "touch note.txt");

    await w.goal("apply", 1);

    expect(readdirSync(w.folder).sort()).toEqual([".gitignore", "README.md", "note.txt"]);
  });
});

test("a failed goal keeps its best work, which diff shows, apply --partial takes and retry goes on from", async () => {
  const worker = [write("src/a.ts", RIGHT), say("Done."), write("src/a.ts", WRONG + WRONG), say("Done.")];
  const w = await world({ ...typeScriptProject({ "src/a.ts": WRONG, "src/b.ts": WRONG }), worker });

  expect(await w.goal("fix type errors", "--attempts", 1)).toMatchObject({
    status: "failed",
    checks: [{ problemsBefore: 2, problemsAfter: 1 }],
  });
  expect((await w.raw(["diff", 1])).out).toContain(`+${RIGHT}`);
  expect(await w.run(["apply", 1])).toMatchObject({ code: 1, json: { error: expect.stringContaining("--partial") } });
  await w.goal("apply", 1, "--partial");
  expect([w.read("src/a.ts"), w.read("src/b.ts")]).toEqual([RIGHT, WRONG]);

  w.scripts.worker = [write("src/b.ts", RIGHT)];
  await w.goal("retry", 1, "Ports are numbers.");
  expect(await w.goal("wait", 1)).toMatchObject({ status: "done", attempts: 3 });
  expect(w.workerRequests().at(-1).text).toContain("Ports are numbers.");
});

test("discard deletes the branch, unless the user has worked on it", async () => {
  const w = await world();
  await w.goal("add a note", "--run", "touch a");
  const { branch } = await w.goal("add a note", "--run", "touch b");
  w.git("switch", "--quiet", branch);
  w.git("commit", "--quiet", "--allow-empty", "--message=Mine");

  expect(await w.goal("discard", 1, "Not needed")).toMatchObject({ review: "discarded", branch: null });
  expect((await w.raw(["discard", 2])).err).toContain("commits of yours");

  expect(w.git("branch", "--list", "--format=%(refname:short)", "goal/*")).toBe(`${branch}\n`);
  await expectSaid(w, [
    [["apply", 1], 1, /was discarded.*goal diff 1\nNothing was changed/],
    [["pr", 1], 1, /was discarded.*goal diff 1\nNothing was pushed/],
    [["build on it", "--after", 1], 2, "was discarded. Leave --after out"],
    [["diff", 1], 0, "new file"],
  ]);
});

test("a goal that is unfinished, changed nothing, is applied or has lost its project says so", async () => {
  const w = await world();
  await w.goal("needs a model");
  await w.goal("waits for it", "-d", "--after", 1);
  await w.goal("nothing to do", "--until", "true");
  await w.goal("add a", "--run", "touch a");
  await w.goal("add a again", "--run", "touch a");
  await w.goal("add b", "--run", "touch b");

  await expectSaid(w, [
    [["apply", 2], 1, "is still queued. Follow it with: goal wait 2"],
    [["discard", 2], 2, "Stop it first with: goal cancel 2"],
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
  expect(await w.goal("show", 5)).toMatchObject({ review: "merged" });

  renameSync(w.folder, join(w.root, "moved"));
  const gone = `no longer at ${w.folder}. Move it back`;
  await expectSaid(w.project("other", {}), [
    [["build on it", "--after", 6], 2, `belongs to ${w.folder}`],
    [["apply", 6], 1, gone],
    [["pr", 6], 1, gone],
    [["eval", "capture", 6], 2, gone],
    [["discard", 6], 0, /branch .* was kept, because the project is no longer.*\nDiscarded goal 6/],
  ]);
});
