import { execSync } from "node:child_process";
import { readdirSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createsFile, eventually, killDaemon, runSql } from "../support/daemon.ts";
import { createGitHubWorld, TOKEN } from "../support/github.ts";
import { expectOutputs } from "../support/output.ts";
import { needs, put, scratch } from "../support/scratch.ts";
import { expectDone } from "../support/world.ts";

const LINES = "one\n2\n3\n4\n5\nsix\n";
const commit = (world, files) => {
  world.put(files);
  world.git("add", ...Object.keys(files));
  world.git("commit", "--message=More");
};

test("a pull request holds the goal's own change and nothing else, and is opened once", async () => {
  const world = await createGitHubWorld({ files: { lines: LINES } });
  commit(world, { unpushed: "" });
  world.put({ lines: LINES.replace("one", "PRIVATE"), draft: "PRIVATE" });
  const text = "--web spell six\n```\n@team Fixes #1 <b>\n";
  const args = ["add", "--json", "--run", "sed -i s/six/SIX/ lines", "--until", "grep -q SIX lines", "--", text];
  const goal = JSON.parse((await world.raw(args)).out);
  expectDone(goal);

  // Somebody else moves main, to a commit that this repository has never seen.
  world.remote(
    "update-ref",
    "refs/heads/main",
    world.remote("commit-tree", "main^{tree}", "-p", "main", "-m", "Theirs"),
  );
  const before = world.fingerprint();
  const opened = await world.run(["pr", 1, "--draft"]);
  expect(opened.json).toMatchObject({
    created: true,
    leftOut: ["your uncommitted work", "1 commit that origin/main lacks"],
  });
  expect(opened.err).toContain("passes");

  const { branch, url } = opened.json.pullRequest;
  const [pull] = world.pulls();
  expect(pull).toMatchObject({
    url,
    title: "--web spell six",
    isDraft: true,
    baseRefName: "main",
    headRefName: branch,
  });
  expect(pull.body).toContain(`\`\`\`\`text\n${text}\`\`\`\``);
  expect(pull.body).toMatch(
    new RegExp(`\\*\\*proven[\\s\\S]*fail → pass[\\s\\S]*Tree: ${world.remote("rev-parse", `${branch}^{tree}`)}`),
  );
  expect(world.remote("rev-list", "--count", `main..${branch}`)).toBe("1");
  expect(world.remote("diff", "--name-only", "main", branch)).toBe("lines");
  expect(world.remote("cat-file", "--batch-all-objects", "--batch")).not.toContain("PRIVATE");

  const touched = Object.entries(world.fingerprint()).filter(([path, hash]) => before[path] !== hash);
  expect(touched.map(([path]) => path.replace("/logs", ""))).toEqual(
    Array(2).fill(`/.git/refs/remotes/origin/${branch}`),
  );
  world.git("fsck", "--connectivity-only");

  const theirs = world.remote("commit-tree", "main^{tree}", "-p", branch, "-m", "A reviewer's");
  world.remote("update-ref", `refs/heads/${branch}`, theirs);
  expect((await world.raw(["pr", 1])).out).toBe(`This change has a pull request already, which is open: ${url}\n`);
  expect((await world.raw(["show", 1])).out).toContain(`Pull request: ${url}`);
  expect(world.pulls()).toHaveLength(1);

  put(world.githubFolder, { "pulls.json": [] });
  expect(await world.run(["pr", 1])).toMatchObject({
    code: 1,
    json: { error: expect.stringContaining("other work on it") },
  });
  expect(world.remote("rev-parse", branch)).toBe(theirs);
});

test("a change that depends on other work is refused until that work is on the base", { tags: "slow" }, async () => {
  const world = await createGitHubWorld();
  const refusal = async (id) => (await world.goal("pr", id)).error;
  world.put({ draft: "mine\n" });
  await world.goal("use the draft", ...createsFile("a"), "--until", "test -f a -a -f draft");
  await world.goal("move the draft", "--run", "mv draft moved");
  expect(await refusal(1)).toMatch(/depends on your uncommitted work: on origin\/main alone, .*test -f a/);
  expect(await refusal(2)).toContain("moves or deletes draft");
  expect(world.remote("branch")).toBe("* main");

  commit(world, { draft: "mine\n" });
  world.git("push", "origin", "main");
  const { branch } = (await world.goal("pr", 1)).pullRequest;
  expect(world.remote("diff", "--name-only", "main", branch)).toBe("a");

  await world.goal("build on it", "--after", 1, "--run", "echo more >> a");
  expect(await refusal(3)).toContain(`goal pr 3 --base ${branch}`);
  const stacked = (await world.goal("pr", 3, "--base", branch)).pullRequest;
  expect(world.remote("rev-parse", `${stacked.branch}^`)).toBe(world.remote("rev-parse", branch));

  world.remote("update-ref", "refs/heads/main", branch);
  put(world.githubFolder, { "pulls.json": [] });
  expect(await refusal(1)).toContain("adds nothing to origin/main");
});

test("without gh, a login, a remote or the base, it says what is missing and pushes nothing", {
  tags: "slow",
}, async () => {
  const world = await createGitHubWorld();
  await world.goal("add a file", ...createsFile("a"));
  const onlyGit = scratch();
  symlinkSync(execSync("command -v git", { encoding: "utf8" }).trim(), join(onlyGit, "git"));
  const refused = async (words, args, env) =>
    expect(await world.run(args, { env })).toMatchObject({ code: 2, json: { error: expect.stringContaining(words) } });

  await refused("is not installed", ["pr", 1], { PATH: onlyGit });
  await refused("gh auth login", ["pr", 1], { GH_TOKEN: "" });
  await refused("origin has no branch nope", ["pr", 1, "--base", "nope"]);
  await refused("as --remote: origin", ["pr", 1, "--remote", "nope"]);
  world.remote("branch", "unrelated", world.remote("commit-tree", "main^{tree}", "-m", "Another start"));
  await expectOutputs(world, [[["pr", 1, "--base", "unrelated"], 1, /shares no history.*\nNothing was pushed/]]);
  world.remote("branch", "-D", "unrelated");
  world.git("remote", "remove", "origin");
  await refused("git remote add", ["pr", 1]);
  await refused("git remote add", ["add a file", "--pr"]);
  await refused("git remote add", ["cron", "add", "@daily", "add a file", "--pr"]);
  expect(world.remote("branch")).toBe("* main");
});

test("a schedule opens its pull request through an outage and a crash, and never the same one again", {
  tags: "slow",
}, async () => {
  const world = await createGitHubWorld();
  put(world.githubFolder, { outage: "" });
  await world.goal("daemon", "start");
  await world.goal("cron", "add", "* * * * * *", "add a file", ...createsFile("a"), "--pr");
  await eventually(async () => (await world.raw(["status"])).out).toMatch(/no pull request: .*HTTP 502.* → goal pr 1/);
  expect(await world.run(["wait", 1])).toMatchObject({
    code: 1,
    json: { status: "done", pullRequest: { status: "pending" } },
  });

  await killDaemon(world);
  rmSync(join(world.githubFolder, "outage"));
  runSql(world, "UPDATE pull_requests SET next_at = 0");
  await world.goal("daemon", "start");
  await eventually(async () => (await world.goal("show", 1)).pullRequest).toMatchObject({
    status: "open",
    error: null,
  });
  await eventually(async () => (await world.raw(["status"])).out).toMatch(/goal 1 is unreviewed[\s\S]*pull\/1/);
  expect(await world.goal("list")).toMatchObject([{ id: 1, review: null }]);

  put(world.githubFolder, { "pulls.json": [{ ...world.pulls()[0], state: "CLOSED" }] });
  await world.goal("discard", 1);
  await eventually(async () => (await world.goal("show", 2)).pullRequest).toMatchObject({ status: "closed" });
  expect(world.pulls()).toHaveLength(1);

  await world.goal("daemon", "stop");
  for (const file of ["goal.db", "daemon.log"])
    expect(readFileSync(join(world.state, file), "latin1")).not.toContain(TOKEN);
});

test("--pr uses the submitter's login, tells of a failure, and needs trust in a project's goal file", {
  tags: "slow",
}, async () => {
  const world = await createGitHubWorld({ files: { "goals/b.md": "---\npr: true\nrun: env > b\n---\nAdd b\n" } });
  world.configure({ notify: { command: `cat >> ${world.root}/notices`, kinds: "needs_you" } });
  await world.run(["daemon", "start"], { env: { GH_TOKEN: "" } });
  const untrusted = await world.run(["-f", "b"]);
  expect(untrusted.err).toContain("goal trust");
  expect(untrusted.json.pullRequest).toBeNull();

  await world.goal("trust");
  const trusted = await world.goal("-f", "b");
  expect(trusted.pullRequest).toMatchObject({ status: "open", url: world.pulls()[0].url });
  expect(world.fileOf(trusted, "b")).not.toContain("GH_TOKEN");

  const failed = await world.raw(["add c", ...createsFile("c"), "--pr"], { env: { GH_TOKEN: "" } });
  expect(failed).toMatchObject({
    code: 1,
    out: expect.stringMatching(/not opened. gh is not logged in[\s\S]*goal pr 3/),
  });
  await eventually(() => JSON.parse(readFileSync(`${world.root}/notices`, "utf8"))).toMatchObject({
    goalId: 3,
    reason: "pull_request",
  });

  put(world.githubFolder, { "lost-answer": "" });
  expect((await world.goal("pr", 3)).pullRequest).toMatchObject({ status: "open", error: null });
});

test("the content of an LFS file is uploaded with its branch", { tags: "tools" }, async (context) => {
  needs(context, "git lfs version");
  const world = await createGitHubWorld({ files: { ".gitattributes": "*.dat filter=lfs -text\n" } });
  world.git("lfs", "install", "--local");
  world.git("config", "lfs.url", `file://${world.githubFolder}/site.git`);
  const goal = await world.goal("add data", "--run", "echo content > a.dat");

  expect(await world.goal("pr", 1)).toMatchObject({ created: true });

  const [, oid] = /sha256:(\w+)/.exec(world.fileOf(goal, "a.dat"));
  expect(readdirSync(join(world.githubFolder, "site.git/lfs/objects"), { recursive: true }).join()).toContain(oid);
});
