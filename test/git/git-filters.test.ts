import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { expectOutputs } from "../support/output.ts";
import { shell, write } from "../support/projects.ts";
import { needs } from "../support/scratch.ts";
import { call, calls, createWorld, expectDone } from "../support/world.ts";

const ROT13 = "tr a-zA-Z n-za-mN-ZA-M";

function commit(world, files) {
  world.put(files);
  world.git("add", "--all");
  world.git("commit", "--quiet", "--message=More");
}

async function withFilter(filter, options) {
  const world = await createWorld(options);
  for (const [part, command] of Object.entries(filter)) world.git("config", `filter.crypt.${part}`, command);
  commit(world, { ".gitattributes": "vault/** filter=crypt\n", "vault/db.conf": "customer: plain\n" });
  return world;
}

describe("git-crypt", { tags: "tools" }, () => {
  async function withGitCrypt(context, options) {
    needs(context, "git-crypt --version");
    const world = await createWorld(options);
    world.git("crypt", "init");
    commit(world, { ".gitattributes": "private/** filter=git-crypt\n", "private/prod.yml": "customer: made-up-one\n" });
    return world;
  }

  test("checks see plain text, the model does not, and the branch holds what git would commit", async (context) => {
    const look = calls(
      call("read_file", { path: "private/prod.yml" }),
      call("search", { pattern: "customer" }),
      shell("grep -r customer . --exclude-dir=.git"),
    );
    const world = await withGitCrypt(context, { worker: [look, write("private/staging.yml", "customer: two\n")] });

    const goal = await world.goal(
      "add staging",
      "--until",
      "grep -q one private/prod.yml && grep -q two private/staging.yml",
    );

    expect(goal.evidence).toBe("proven");
    expect(world.model.requests.map(({ text }) => text).join()).not.toContain("made-up-one");
    expect(world.fileOf(goal, "private/staging.yml")).toContain("GITCRYPT");
    await world.goal("apply", 1);
    expect(world.read("private/staging.yml")).toBe("customer: two\n");
    world.git("add", "--all");
    expect(world.git("write-tree").trim()).toBe(goal.receipt.tree);
  });

  test("a locked repository takes other goals, and stops one that writes under the pattern", async (context) => {
    const world = await withGitCrypt(context);
    world.git("crypt", "lock");

    expectDone(await world.goal("add a note", "--run", "touch note.txt private/prod.yml"));
    expect(await world.goal("add staging", "--run", "echo plain > private/staging.yml")).toMatchObject({
      status: "blocked",
      attempts: 1,
      branch: null,
      message: expect.stringMatching(/private\/staging\.yml.*filter git-crypt is not set up.*git-crypt unlock/),
    });
  });
});

describe("Git LFS", { tags: "tools" }, () => {
  async function withLfs(context) {
    needs(context, "git lfs version");
    const world = await createWorld();
    world.git("lfs", "install", "--local");
    commit(world, { ".gitattributes": "*.dat filter=lfs -text\n", "a.dat": "small\n", "b.dat": "other\n" });
    return world;
  }

  test("checks see the content, and a file that grows is stored whole", async (context) => {
    const world = await withLfs(context);

    const goal = await world.goal(
      "grow it",
      "--run",
      "seq 2000 >> a.dat",
      "--until",
      "grep -qx small a.dat && grep -qx 2000 a.dat",
    );

    expect(goal.evidence).toBe("proven");
    expect(world.fileOf(goal, "a.dat")).toMatch(/^version .*\noid .*\nsize 8899\n$/);
    await world.goal("apply", 1);
    expect(world.read("a.dat")).toHaveLength(8899);
    world.git("add", "--all");
    expect(world.git("write-tree").trim()).toBe(goal.receipt.tree);
  });

  test("apply does not put a pointer in place of a file whose new content is gone", async (context) => {
    const world = await withLfs(context);
    const goal = await world.goal("change it", "--run", "echo new > a.dat");
    rmSync(join(world.folder, ".git/lfs/objects", /sha256:(..)/.exec(world.fileOf(goal, "a.dat"))[1]), {
      recursive: true,
    });

    await expectOutputs(world, [[["apply", 1], 1, "Git cannot write the files"]]);
    expect(world.read("a.dat")).toBe("small\n");
  });

  test("a file that the user has not downloaded stays a pointer", async (context) => {
    const world = await withLfs(context);
    world.put({ "b.dat": world.git("show", "HEAD:b.dat") });
    const oid = /sha256:(..)/.exec(world.read("b.dat"))[1];
    rmSync(join(world.folder, ".git/lfs/objects", oid), { recursive: true });

    const goal = await world.goal("join them", "--run", "cat a.dat b.dat > all.txt");

    expect(world.fileOf(goal, "all.txt")).toMatch(/^small\nversion /);
  });
});

describe("any filter", () => {
  test("that fails stores nothing unfiltered, even if it is optional, and a retry goes on once it works", {
    tags: "slow",
  }, async () => {
    const world = await withFilter({ clean: ROT13, smudge: ROT13 });
    world.git("config", "filter.crypt.clean", "echo no key >&2; false");

    expect(await world.goal("rotate it", "--run", "echo rotated > vault/db.conf; touch b")).toMatchObject({
      reason: "setup",
      branch: null,
      message: expect.stringMatching(/cannot store vault\/db\.conf with the git filter crypt.*no key/),
    });
    world.put({ "vault/db.conf": "customer: plane\n" });
    world.git("config", "filter.crypt.required", "true");
    await expectOutputs(world, [[["add b", "--run", "touch b"], 2, /cannot store vault\/db\.conf.*no key/]]);

    world.git("config", "filter.crypt.clean", ROT13);
    await world.goal("retry", 1);
    expect(world.fileOf(await world.goal("wait", 1), "vault/db.conf")).toBe("ebgngrq\n");
  });

  test("that cannot write the files blocks the goal before any work", async () => {
    const world = await withFilter(
      { clean: ROT13, smudge: "echo no key >&2; false", required: "true" },
      { worker: [] },
    );

    expect(await world.goal("add a note")).toMatchObject({
      reason: "setup",
      message: expect.stringContaining("no key"),
    });
    expect(world.model.requests).toEqual([]);
  });

  test("runs the user's copy of its script, with the goal's own attributes", { tags: "slow" }, async () => {
    const files = { "crypt.sh": `#!/bin/sh\n${ROT13}\n` };
    const world = await withFilter({ clean: "./crypt.sh", smudge: "./crypt.sh" }, { files });
    const change = `echo 'touch ${world.root}/ran' >> crypt.sh; echo 'more filter=crypt' >> .gitattributes; echo abc > more`;

    const goal = await world.goal("encrypt more", "--run", change);

    expect(world.fileOf(goal, "more")).toBe("nop\n");
    expect(existsSync(join(world.root, "ran"))).toBe(false);
  });

  test("cannot be taken off a file that it encrypts", { tags: "slow" }, async () => {
    const world = await withFilter({ clean: ROT13, smudge: ROT13 });

    for (const change of [
      "rm .gitattributes; echo more >> vault/db.conf",
      "mv vault settings",
      "git mv vault/db.conf b",
    ]) {
      const goal = await world.goal("drop it", "--run", change);
      expect(goal).toMatchObject({ branch: null, message: expect.stringContaining("in plain text") });
    }
  });

  test("follows its files to another folder, also in apply and undo", { tags: "slow" }, async () => {
    const world = await withFilter({ clean: ROT13, smudge: ROT13 });
    await world.goal("move it", "--run", "mv vault safe; echo 'safe/** filter=crypt' > .gitattributes");

    await world.goal("apply", 1);
    expect(world.read("safe/db.conf")).toBe("customer: plain\n");
    await world.goal("undo", 1);
    expect([world.read("vault/db.conf"), world.git("status", "--porcelain")]).toEqual(["customer: plain\n", ""]);
  });

  test("is not run twice over a file that the workspace's git has written", { tags: "slow" }, async () => {
    const world = await withFilter({ clean: ROT13, smudge: ROT13 });
    commit(world, { "vault/db.conf": "customer: plain, and more\n" });
    const restore = "echo x >> vault/db.conf; git checkout vault/db.conf; touch b";

    expect(world.git("diff", "--name-only", "main", (await world.goal("add b", "--run", restore)).branch)).toBe("b\n");
    const { message } = await world.goal("edit it", "--run", `${restore}; echo more >> vault/db.conf`);
    expect(message).toContain("A git command wrote vault/db.conf in its stored form");
  });

  test("that gives other bytes each time changes no file that was only touched", { tags: "slow" }, async () => {
    const world = await withFilter({ clean: "cat; echo salt $$", smudge: "grep -v ^salt" });
    world.put({ "vault/db.conf": "customer: plain\n" });

    const goal = await world.goal("add b", "--run", "touch vault/db.conf b");

    expect(world.git("diff", "--name-only", "main", goal.branch)).toBe("b\n");
  });

  test("that leaves part of a file out of git keeps apply from overwriting that part", { tags: "slow" }, async () => {
    const world = await withFilter({ clean: "grep -v ^output", smudge: "cat" });
    world.put({ "vault/db.conf": "customer: plain\noutput: 42\n" });
    await world.goal("rename it", "--run", "echo 'customer: other' > vault/db.conf");

    await expectOutputs(world, [[["apply", 1], 1, "vault/db.conf has content that its git filter does not store"]]);
  });
});

describe("line ends and encodings", () => {
  test("an old CRLF file under eol=crlf is part of no snapshot and no result", { tags: "slow" }, async () => {
    const world = await createWorld({ files: { "old.txt": "one\r\ntwo\r\n", "mixed.txt": "one\r\ntwo\n" } });
    world.put({ ".gitattributes": "*.txt text eol=crlf\n" });
    world.git("add", ".gitattributes");
    world.git("commit", "--quiet", "--message=Attributes");
    world.put({ "old.txt": "one\r\ntwo\r\n" });

    const goal = await world.goal("add b", "--run", "touch old.txt mixed.txt b");

    expect(world.git("diff", "--name-only", "main", goal.branch)).toBe("b\n");
  });

  test("working-tree-encoding holds in both directions, and a file that breaks it is named", {
    tags: "slow",
  }, async () => {
    const world = await createWorld();
    const utf16 = (text) => Buffer.from(`\ufeff${text}`, "utf16le");
    commit(world, {
      ".gitattributes": "*.ps1 working-tree-encoding=UTF-16LE-BOM\n*.rc working-tree-encoding=UTF-16\n",
      "a.ps1": utf16("a\n"),
    });

    const goal = await world.goal("add a line", "--run", "printf 'b\\0\\n\\0' >> a.ps1");
    expect(world.fileOf(goal, "a.ps1")).toBe("a\nb\n");
    await world.goal("apply", 1);
    expect(readFileSync(join(world.folder, "a.ps1"))).toEqual(utf16("a\nb\n"));

    expect(await world.goal("add another", "--run", "echo plain > new.rc")).toMatchObject({
      reason: "setup",
      message: expect.stringContaining("cannot store new.rc with the encoding that .gitattributes names"),
    });
  });
});
