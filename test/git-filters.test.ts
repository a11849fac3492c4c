import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { shell, write } from "./support/projects.ts";
import { expectSaid } from "./support/said.ts";
import { needs } from "./support/scratch.ts";
import { call, calls, expectDone, world } from "./support/world.ts";

const ROT13 = "tr a-zA-Z n-za-mN-ZA-M";

function commit(w, files) {
  w.put(files);
  w.git("add", "--all");
  w.git("commit", "--quiet", "--message=More");
}

async function withFilter(filter, options) {
  const w = await world(options);
  for (const [part, command] of Object.entries(filter)) w.git("config", `filter.crypt.${part}`, command);
  commit(w, { ".gitattributes": "vault/** filter=crypt\n", "vault/db.conf": "customer: plain\n" });
  return w;
}

describe("git-crypt", () => {
  async function withGitCrypt(context, options) {
    needs(context, "git-crypt --version");
    const w = await world(options);
    w.git("crypt", "init");
    commit(w, { ".gitattributes": "private/** filter=git-crypt\n", "private/prod.yml": "customer: made-up-one\n" });
    return w;
  }

  test("checks see plain text, the model does not, and the branch holds what git would commit", async (context) => {
    const look = calls(
      call("read_file", { path: "private/prod.yml" }),
      call("search", { pattern: "customer" }),
      shell("grep -r customer . --exclude-dir=.git"),
    );
    const w = await withGitCrypt(context, { worker: [look, write("private/staging.yml", "customer: two\n")] });

    const goal = await w.goal(
      "add staging",
      "--until",
      "grep -q one private/prod.yml && grep -q two private/staging.yml",
    );

    expect(goal.evidence).toBe("proven");
    expect(w.model.requests.map(({ text }) => text).join()).not.toContain("made-up-one");
    expect(w.fileOf(goal, "private/staging.yml")).toContain("GITCRYPT");
    await w.goal("apply", 1);
    expect(w.read("private/staging.yml")).toBe("customer: two\n");
    w.git("add", "--all");
    expect(w.git("write-tree").trim()).toBe(goal.receipt.tree);
  });

  test("a locked repository takes other goals, and stops one that writes under the pattern", async (context) => {
    const w = await withGitCrypt(context);
    w.git("crypt", "lock");

    expectDone(await w.goal("add a note", "--run", "touch note.txt private/prod.yml"));
    expect(await w.goal("add staging", "--run", "echo plain > private/staging.yml")).toMatchObject({
      status: "blocked",
      attempts: 1,
      branch: null,
      message: expect.stringMatching(/private\/staging\.yml.*filter git-crypt is not set up.*git-crypt unlock/),
    });
  });
});

describe("Git LFS", () => {
  async function withLfs(context) {
    needs(context, "git lfs version");
    const w = await world();
    w.git("lfs", "install", "--local");
    commit(w, { ".gitattributes": "*.dat filter=lfs -text\n", "a.dat": "small\n", "b.dat": "other\n" });
    return w;
  }

  test("checks see the content, and a file that grows is stored whole", async (context) => {
    const w = await withLfs(context);

    const goal = await w.goal(
      "grow it",
      "--run",
      "seq 2000 >> a.dat",
      "--until",
      "grep -qx small a.dat && grep -qx 2000 a.dat",
    );

    expect(goal.evidence).toBe("proven");
    expect(w.fileOf(goal, "a.dat")).toMatch(/^version .*\noid .*\nsize 8899\n$/);
    await w.goal("apply", 1);
    expect(w.read("a.dat")).toHaveLength(8899);
    w.git("add", "--all");
    expect(w.git("write-tree").trim()).toBe(goal.receipt.tree);
  });

  test("apply does not put a pointer in place of a file whose new content is gone", async (context) => {
    const w = await withLfs(context);
    const goal = await w.goal("change it", "--run", "echo new > a.dat");
    rmSync(join(w.folder, ".git/lfs/objects", /sha256:(..)/.exec(w.fileOf(goal, "a.dat"))[1]), { recursive: true });

    await expectSaid(w, [[["apply", 1], 1, "Git cannot write the files"]]);
    expect(w.read("a.dat")).toBe("small\n");
  });

  test("a file that the user has not downloaded stays a pointer", async (context) => {
    const w = await withLfs(context);
    w.put({ "b.dat": w.git("show", "HEAD:b.dat") });
    const oid = /sha256:(..)/.exec(w.read("b.dat"))[1];
    rmSync(join(w.folder, ".git/lfs/objects", oid), { recursive: true });

    const goal = await w.goal("join them", "--run", "cat a.dat b.dat > all.txt");

    expect(w.fileOf(goal, "all.txt")).toMatch(/^small\nversion /);
  });
});

describe("any filter", () => {
  test("that fails stores nothing unfiltered, even if it is optional, and a retry goes on once it works", async () => {
    const w = await withFilter({ clean: ROT13, smudge: ROT13 });
    w.git("config", "filter.crypt.clean", "echo no key >&2; false");

    expect(await w.goal("rotate it", "--run", "echo rotated > vault/db.conf; touch b")).toMatchObject({
      reason: "setup",
      branch: null,
      message: expect.stringMatching(/cannot store vault\/db\.conf with the git filter crypt.*no key/),
    });
    w.put({ "vault/db.conf": "customer: plane\n" });
    w.git("config", "filter.crypt.required", "true");
    await expectSaid(w, [[["add b", "--run", "touch b"], 2, /cannot store vault\/db\.conf.*no key/]]);

    w.git("config", "filter.crypt.clean", ROT13);
    await w.goal("retry", 1);
    expect(w.fileOf(await w.goal("wait", 1), "vault/db.conf")).toBe("ebgngrq\n");
  });

  test("that cannot write the files blocks the goal before any work", async () => {
    const w = await withFilter({ clean: ROT13, smudge: "echo no key >&2; false", required: "true" }, { worker: [] });

    expect(await w.goal("add a note")).toMatchObject({ reason: "setup", message: expect.stringContaining("no key") });
    expect(w.model.requests).toEqual([]);
  });

  test("runs the user's copy of its script, with the goal's own attributes", async () => {
    const files = { "crypt.sh": `#!/bin/sh\n${ROT13}\n` };
    const w = await withFilter({ clean: "./crypt.sh", smudge: "./crypt.sh" }, { files });
    const change = `echo 'touch ${w.root}/ran' >> crypt.sh; echo 'more filter=crypt' >> .gitattributes; echo abc > more`;

    const goal = await w.goal("encrypt more", "--run", change);

    expect(w.fileOf(goal, "more")).toBe("nop\n");
    expect(existsSync(join(w.root, "ran"))).toBe(false);
  });

  test("cannot be taken off a file that it encrypts", async () => {
    const w = await withFilter({ clean: ROT13, smudge: ROT13 });

    for (const change of [
      "rm .gitattributes; echo more >> vault/db.conf",
      "mv vault settings",
      "git mv vault/db.conf b",
    ]) {
      const goal = await w.goal("drop it", "--run", change);
      expect(goal).toMatchObject({ branch: null, message: expect.stringContaining("in plain text") });
    }
  });

  test("follows its files to another folder, also in apply and undo", async () => {
    const w = await withFilter({ clean: ROT13, smudge: ROT13 });
    await w.goal("move it", "--run", "mv vault safe; echo 'safe/** filter=crypt' > .gitattributes");

    await w.goal("apply", 1);
    expect(w.read("safe/db.conf")).toBe("customer: plain\n");
    await w.goal("undo", 1);
    expect([w.read("vault/db.conf"), w.git("status", "--porcelain")]).toEqual(["customer: plain\n", ""]);
  });

  test("is not run twice over a file that the workspace's git has written", async () => {
    const w = await withFilter({ clean: ROT13, smudge: ROT13 });
    commit(w, { "vault/db.conf": "customer: plain, and more\n" });
    const restore = "echo x >> vault/db.conf; git checkout vault/db.conf; touch b";

    expect(w.git("diff", "--name-only", "main", (await w.goal("add b", "--run", restore)).branch)).toBe("b\n");
    const { message } = await w.goal("edit it", "--run", `${restore}; echo more >> vault/db.conf`);
    expect(message).toContain("A git command wrote vault/db.conf in its stored form");
  });

  test("that gives other bytes each time changes no file that was only touched", async () => {
    const w = await withFilter({ clean: "cat; echo salt $$", smudge: "grep -v ^salt" });
    w.put({ "vault/db.conf": "customer: plain\n" });

    const goal = await w.goal("add b", "--run", "touch vault/db.conf b");

    expect(w.git("diff", "--name-only", "main", goal.branch)).toBe("b\n");
  });

  test("that leaves part of a file out of git keeps apply from overwriting that part", async () => {
    const w = await withFilter({ clean: "grep -v ^output", smudge: "cat" });
    w.put({ "vault/db.conf": "customer: plain\noutput: 42\n" });
    await w.goal("rename it", "--run", "echo 'customer: other' > vault/db.conf");

    await expectSaid(w, [[["apply", 1], 1, "vault/db.conf has content that its git filter does not store"]]);
  });
});

describe("line ends and encodings", () => {
  test("an old CRLF file under eol=crlf is part of no snapshot and no result", async () => {
    const w = await world({ files: { "old.txt": "one\r\ntwo\r\n", "mixed.txt": "one\r\ntwo\n" } });
    w.put({ ".gitattributes": "*.txt text eol=crlf\n" });
    w.git("add", ".gitattributes");
    w.git("commit", "--quiet", "--message=Attributes");
    w.put({ "old.txt": "one\r\ntwo\r\n" });

    const goal = await w.goal("add b", "--run", "touch old.txt mixed.txt b");

    expect(w.git("diff", "--name-only", "main", goal.branch)).toBe("b\n");
  });

  test("working-tree-encoding holds in both directions, and a file that breaks it is named", async () => {
    const w = await world();
    const utf16 = (text) => Buffer.from(`\ufeff${text}`, "utf16le");
    commit(w, {
      ".gitattributes": "*.ps1 working-tree-encoding=UTF-16LE-BOM\n*.rc working-tree-encoding=UTF-16\n",
      "a.ps1": utf16("a\n"),
    });

    const goal = await w.goal("add a line", "--run", "printf 'b\\0\\n\\0' >> a.ps1");
    expect(w.fileOf(goal, "a.ps1")).toBe("a\nb\n");
    await w.goal("apply", 1);
    expect(readFileSync(join(w.folder, "a.ps1"))).toEqual(utf16("a\nb\n"));

    expect(await w.goal("add another", "--run", "echo plain > new.rc")).toMatchObject({
      reason: "setup",
      message: expect.stringContaining("cannot store new.rc with the encoding that .gitattributes names"),
    });
  });
});
