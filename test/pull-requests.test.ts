import { execSync } from "node:child_process";
import { readdirSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { crash, editStore, eventually, making } from "./support/daemon.ts";
import { TOKEN, worldWithGitHub } from "./support/github.ts";
import { expectSaid } from "./support/said.ts";
import { needs, put, scratch } from "./support/scratch.ts";
import { expectDone } from "./support/world.ts";

const LINES = "one\n2\n3\n4\n5\nsix\n";
const commit = (w, files) => {
  w.put(files);
  w.git("add", ...Object.keys(files));
  w.git("commit", "--message=More");
};

test("a pull request holds the goal's own change and nothing else, and is opened once", async () => {
  const w = await worldWithGitHub({ files: { lines: LINES } });
  commit(w, { unpushed: "" });
  w.put({ lines: LINES.replace("one", "PRIVATE"), draft: "PRIVATE" });
  const text = "--web spell six\n```\n@team Fixes #1 <b>\n";
  const args = ["add", "--json", "--run", "sed -i s/six/SIX/ lines", "--until", "grep -q SIX lines", "--", text];
  const goal = JSON.parse((await w.raw(args)).out);
  expectDone(goal);

  // Somebody else moves main, to a commit that this repository has never seen.
  w.remote("update-ref", "refs/heads/main", w.remote("commit-tree", "main^{tree}", "-p", "main", "-m", "Theirs"));
  const before = w.fingerprint();
  const opened = await w.run(["pr", 1, "--draft"]);
  expect(opened.json).toMatchObject({
    created: true,
    leftOut: ["your uncommitted work", "1 commit that origin/main lacks"],
  });
  expect(opened.err).toContain("passes");

  const { branch, url } = opened.json.pullRequest;
  const [pull] = w.pulls();
  expect(pull).toMatchObject({
    url,
    title: "--web spell six",
    isDraft: true,
    baseRefName: "main",
    headRefName: branch,
  });
  expect(pull.body).toContain(`\`\`\`\`text\n${text}\`\`\`\``);
  expect(pull.body).toMatch(
    new RegExp(`\\*\\*proven[\\s\\S]*fail → pass[\\s\\S]*Tree: ${w.remote("rev-parse", `${branch}^{tree}`)}`),
  );
  expect(w.remote("rev-list", "--count", `main..${branch}`)).toBe("1");
  expect(w.remote("diff", "--name-only", "main", branch)).toBe("lines");
  expect(w.remote("cat-file", "--batch-all-objects", "--batch")).not.toContain("PRIVATE");

  const touched = Object.entries(w.fingerprint()).filter(([path, hash]) => before[path] !== hash);
  expect(touched.map(([path]) => path.replace("/logs", ""))).toEqual(
    Array(2).fill(`/.git/refs/remotes/origin/${branch}`),
  );
  w.git("fsck", "--connectivity-only");

  const theirs = w.remote("commit-tree", "main^{tree}", "-p", branch, "-m", "A reviewer's");
  w.remote("update-ref", `refs/heads/${branch}`, theirs);
  expect((await w.raw(["pr", 1])).out).toBe(`This change has a pull request already, which is open: ${url}\n`);
  expect((await w.raw(["show", 1])).out).toContain(`Pull request: ${url}`);
  expect(w.pulls()).toHaveLength(1);

  put(w.hub, { "pulls.json": [] });
  expect(await w.run(["pr", 1])).toMatchObject({
    code: 1,
    json: { error: expect.stringContaining("other work on it") },
  });
  expect(w.remote("rev-parse", branch)).toBe(theirs);
});

test("a change that depends on other work is refused until that work is on the base", async () => {
  const w = await worldWithGitHub();
  const refusal = async (id) => (await w.goal("pr", id)).error;
  w.put({ draft: "mine\n" });
  await w.goal("use the draft", ...making("a"), "--until", "test -f a -a -f draft");
  await w.goal("move the draft", "--run", "mv draft moved");
  expect(await refusal(1)).toMatch(/depends on your uncommitted work: on origin\/main alone, .*test -f a/);
  expect(await refusal(2)).toContain("moves or deletes draft");
  expect(w.remote("branch")).toBe("* main");

  commit(w, { draft: "mine\n" });
  w.git("push", "origin", "main");
  const { branch } = (await w.goal("pr", 1)).pullRequest;
  expect(w.remote("diff", "--name-only", "main", branch)).toBe("a");

  await w.goal("build on it", "--after", 1, "--run", "echo more >> a");
  expect(await refusal(3)).toContain(`goal pr 3 --base ${branch}`);
  const stacked = (await w.goal("pr", 3, "--base", branch)).pullRequest;
  expect(w.remote("rev-parse", `${stacked.branch}^`)).toBe(w.remote("rev-parse", branch));

  w.remote("update-ref", "refs/heads/main", branch);
  put(w.hub, { "pulls.json": [] });
  expect(await refusal(1)).toContain("adds nothing to origin/main");
});

test("without gh, a login, a remote or the base, it says what is missing and pushes nothing", async () => {
  const w = await worldWithGitHub();
  await w.goal("add a file", ...making("a"));
  const onlyGit = scratch();
  symlinkSync(execSync("command -v git", { encoding: "utf8" }).trim(), join(onlyGit, "git"));
  const refused = async (words, args, env) =>
    expect(await w.run(args, { env })).toMatchObject({ code: 2, json: { error: expect.stringContaining(words) } });

  await refused("is not installed", ["pr", 1], { PATH: onlyGit });
  await refused("gh auth login", ["pr", 1], { GH_TOKEN: "" });
  await refused("origin has no branch nope", ["pr", 1, "--base", "nope"]);
  await refused("as --remote: origin", ["pr", 1, "--remote", "nope"]);
  w.remote("branch", "unrelated", w.remote("commit-tree", "main^{tree}", "-m", "Another start"));
  await expectSaid(w, [[["pr", 1, "--base", "unrelated"], 1, /shares no history.*\nNothing was pushed/]]);
  w.remote("branch", "-D", "unrelated");
  w.git("remote", "remove", "origin");
  await refused("git remote add", ["pr", 1]);
  await refused("git remote add", ["add a file", "--pr"]);
  await refused("git remote add", ["cron", "add", "@daily", "add a file", "--pr"]);
  expect(w.remote("branch")).toBe("* main");
});

test("a schedule opens its pull request through an outage and a crash, and never the same one again", async () => {
  const w = await worldWithGitHub();
  put(w.hub, { outage: "" });
  await w.goal("daemon", "start");
  await w.goal("cron", "add", "* * * * * *", "add a file", ...making("a"), "--pr");
  await eventually(async () => (await w.raw(["status"])).out).toMatch(/no pull request: .*HTTP 502.* → goal pr 1/);
  expect(await w.run(["wait", 1])).toMatchObject({
    code: 1,
    json: { status: "done", pullRequest: { status: "pending" } },
  });

  await crash(w);
  rmSync(join(w.hub, "outage"));
  editStore(w, "UPDATE pull_requests SET next_at = 0");
  await w.goal("daemon", "start");
  await eventually(async () => (await w.goal("show", 1)).pullRequest).toMatchObject({ status: "open", error: null });
  await eventually(async () => (await w.raw(["status"])).out).toMatch(/goal 1 is unreviewed[\s\S]*pull\/1/);
  expect(await w.goal("list")).toMatchObject([{ id: 1, review: null }]);

  put(w.hub, { "pulls.json": [{ ...w.pulls()[0], state: "CLOSED" }] });
  await w.goal("discard", 1);
  await eventually(async () => (await w.goal("show", 2)).pullRequest).toMatchObject({ status: "closed" });
  expect(w.pulls()).toHaveLength(1);

  await w.goal("daemon", "stop");
  for (const file of ["goal.db", "daemon.log"])
    expect(readFileSync(join(w.state, file), "latin1")).not.toContain(TOKEN);
});

test("--pr uses the submitter's login, tells of a failure, and needs trust in a project's goal file", async () => {
  const w = await worldWithGitHub({ files: { "goals/b.md": "---\npr: true\nrun: env > b\n---\nAdd b\n" } });
  w.configure({ notify: { command: `cat >> ${w.root}/notices`, kinds: "needs_you" } });
  await w.run(["daemon", "start"], { env: { GH_TOKEN: "" } });
  const untrusted = await w.run(["-f", "b"]);
  expect(untrusted.err).toContain("goal trust");
  expect(untrusted.json.pullRequest).toBeNull();

  await w.goal("trust");
  const trusted = await w.goal("-f", "b");
  expect(trusted.pullRequest).toMatchObject({ status: "open", url: w.pulls()[0].url });
  expect(w.fileOf(trusted, "b")).not.toContain("GH_TOKEN");

  const failed = await w.raw(["add c", ...making("c"), "--pr"], { env: { GH_TOKEN: "" } });
  expect(failed).toMatchObject({
    code: 1,
    out: expect.stringMatching(/not opened. gh is not logged in[\s\S]*goal pr 3/),
  });
  await eventually(() => JSON.parse(readFileSync(`${w.root}/notices`, "utf8"))).toMatchObject({
    goalId: 3,
    reason: "pull_request",
  });

  put(w.hub, { "lost-answer": "" });
  expect((await w.goal("pr", 3)).pullRequest).toMatchObject({ status: "open", error: null });
});

test("the content of an LFS file is uploaded with its branch", async (context) => {
  needs(context, "git lfs version");
  const w = await worldWithGitHub({ files: { ".gitattributes": "*.dat filter=lfs -text\n" } });
  w.git("lfs", "install", "--local");
  w.git("config", "lfs.url", `file://${w.hub}/site.git`);
  const goal = await w.goal("add data", "--run", "echo content > a.dat");

  expect(await w.goal("pr", 1)).toMatchObject({ created: true });

  const [, oid] = /sha256:(\w+)/.exec(w.fileOf(goal, "a.dat"));
  expect(readdirSync(join(w.hub, "site.git/lfs/objects"), { recursive: true }).join()).toContain(oid);
});
