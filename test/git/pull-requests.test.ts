import { execSync } from "node:child_process";
import { readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createsFile, eventually, killDaemon, runSql } from "../support/daemon.ts";
import { addRemote, createGitHubWorld, OUTAGE, PAGE, TOKEN } from "../support/github.ts";
import { expectOutputs } from "../support/output.ts";
import { write } from "../support/projects.ts";
import { needs, put, scratch } from "../support/scratch.ts";
import { createWorld, expectDone, say } from "../support/world.ts";

const LINES = "one\n2\n3\n4\n5\nsix\n";
const commit = (world, files) => {
  world.put(files);
  world.git("add", ...Object.keys(files));
  world.git("commit", "--message=More");
};

test("a pull request holds the goal's own change and nothing else, and is opened once", {
  tags: "tools",
}, async (context) => {
  const world = await createGitHubWorld(context, { files: { lines: LINES } });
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
  const [pull] = world.github.pulls;
  expect(pull).toMatchObject({
    html_url: url,
    title: "--web spell six",
    draft: true,
    base: "main",
    head: branch,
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
  expect(world.github.pulls).toHaveLength(1);

  world.github.pulls.length = 0;
  expect(await world.run(["pr", 1])).toMatchObject({
    code: 1,
    json: { error: expect.stringContaining("other work on it") },
  });
  expect(world.remote("rev-parse", branch)).toBe(theirs);
});

test("a change that depends on other work is refused until that work is on the base", {
  tags: "tools",
}, async (context) => {
  const world = await createGitHubWorld(context);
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
  world.github.pulls.length = 0;
  expect(await refusal(1)).toContain("is in origin/main already");
});

test("without a login, a remote or the base, it says what is missing and pushes nothing", {
  tags: "tools",
}, async (context) => {
  const world = await createGitHubWorld(context);
  await world.goal("add a file", ...createsFile("a"));
  const refused = async (words, args, env) =>
    expect(await world.run(args, { env })).toMatchObject({ code: 2, json: { error: expect.stringContaining(words) } });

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
  tags: "tools",
}, async (context) => {
  const world = await createGitHubWorld(context);
  world.github.override = OUTAGE;
  await world.goal("daemon", "start");
  await world.goal("cron", "add", "* * * * * *", "add a file", ...createsFile("a"), "--pr");
  await eventually(async () => (await world.raw(["status"])).out).toMatch(/not pushed: .*.* → goal pr 1/);
  expect(await world.run(["wait", 1])).toMatchObject({
    code: 1,
    json: { status: "done", pullRequest: { status: "pending" } },
  });

  await killDaemon(world);
  world.github.override = undefined;
  runSql(world, "UPDATE pull_requests SET next_at = 0");
  await world.goal("daemon", "start");
  await eventually(async () => (await world.goal("show", 1)).pullRequest).toMatchObject({
    status: "open",
    error: null,
  });
  await eventually(async () => (await world.raw(["status"])).out).toMatch(/goal 1 is unreviewed[\s\S]*pull\/1/);
  expect(await world.goal("list")).toMatchObject([{ id: 1, review: null }]);

  // The close frees the schedule. Its next result is the same change, which is not filed again.
  world.github.pulls[0].state = "closed";
  await world.poll();
  expect(await world.goal("show", 1)).toMatchObject({ review: "closed", pullRequest: { status: "closed" } });
  await eventually(async () => (await world.goal("show", 2)).pullRequest).toMatchObject({ status: "closed" });
  expect(world.github.pulls).toHaveLength(1);

  await world.goal("daemon", "stop");
  for (const file of ["goal.db", "daemon.log"])
    expect(readFileSync(join(world.state, file), "latin1")).not.toContain(TOKEN);
});

test("--pr uses the submitter's login, tells of a failure, and needs trust in a project's goal file", {
  tags: "tools",
}, async (context) => {
  const world = await createGitHubWorld(context, {
    files: { "goals/b.md": "---\npr: true\nrun: env > b\n---\nAdd b\n" },
  });
  world.configure({ notify: { command: `cat >> ${world.root}/notices`, kinds: "needs_you" } });
  await world.run(["daemon", "start"], { env: { GH_TOKEN: "" } });
  const untrusted = await world.run(["-f", "b"]);
  expect(untrusted.err).toContain("goal trust");
  expect(untrusted.json.pullRequest).toBeNull();

  await world.goal("trust");
  const trusted = await world.goal("-f", "b");
  expect(trusted.pullRequest).toMatchObject({ status: "open", url: world.github.pulls[0].html_url });
  expect(world.fileOf(trusted, "b")).not.toContain("GH_TOKEN");

  const failed = await world.raw(["add c", ...createsFile("c"), "--pr"], { env: { GH_TOKEN: "" } });
  expect(failed).toMatchObject({
    code: 1,
    out: expect.stringMatching(/not pushed. gh is not logged in[\s\S]*goal pr 3/),
  });
  await eventually(() => JSON.parse(readFileSync(`${world.root}/notices`, "utf8"))).toMatchObject({
    goalId: 3,
    reason: "pull_request",
  });

  world.github.losesResponseTo = /POST/;
  expect((await world.goal("pr", 3)).pullRequest).toMatchObject({ status: "open", error: null });
});

test("the content of an LFS file is uploaded with its branch", { tags: "tools" }, async (context) => {
  needs(context, "git lfs version");
  const world = await createGitHubWorld(context, { files: { ".gitattributes": "*.dat filter=lfs -text\n" } });
  world.git("lfs", "install", "--local");
  world.git("config", "lfs.url", `file://${world.bare}`);
  const goal = await world.goal("add data", "--run", "echo content > a.dat");

  expect(await world.goal("pr", 1)).toMatchObject({ created: true });

  const [, oid] = /sha256:(\w+)/.exec(world.fileOf(goal, "a.dat"));
  expect(readdirSync(join(world.bare, "lfs/objects"), { recursive: true }).join()).toContain(oid);
});

/** A PATH that has git and what it needs for a local remote, but no gh. */
function pathWithoutGh() {
  const folder = scratch();
  for (const name of ["git", "sh", "ssh-keygen"])
    symlinkSync(execSync(`command -v ${name}`, { encoding: "utf8" }).trim(), join(folder, name));
  return { env: { PATH: folder } };
}

test("without gh it pushes the branch, says where to open it, and adds a revision to that branch", async () => {
  const world = addRemote(await createWorld(), `${PAGE}.git`);
  await world.goal("add a file", ...createsFile("a"));

  const pushed = await world.raw(["pr", 1, "--title", "Add the file a"], pathWithoutGh());
  const [branch] = /goal\/\S+\w/.exec(pushed.out);
  expect(pushed).toMatchObject({ code: 0, out: expect.stringContaining(`${PAGE}/compare/main...${branch}`) });

  await world.goal("revise", 1, "add another", ...createsFile("b"));
  expect((await world.run(["pr", 2], pathWithoutGh())).json).toMatchObject({
    updated: true,
    pullRequest: { status: "pushed", branch },
  });
  expect(world.remote("log", "--format=%s", `main..${branch}`)).toBe("add another\nAdd the file a");
});

test("on another host it prints the address that the host offers, and signs as the user's git does", {
  tags: "slow",
}, async () => {
  const world = addRemote(await createWorld(), "https://git.example/group/team/site.git");
  put(world.bare, { "hooks/post-receive": "#!/bin/sh\necho '  https://git.example/merge_requests/new'\n" });
  const key = join(world.root, "key");
  for (const [name, value] of Object.entries({ "commit.gpgSign": "yes", "gpg.format": "ssh", "user.signingKey": key }))
    world.git("config", name, value);
  await world.goal("add a file", ...createsFile("a"));

  expect(await world.run(["pr", 1], pathWithoutGh())).toMatchObject({
    code: 1,
    json: { error: expect.stringContaining("could not sign") },
  });
  expect(world.remote("branch")).toBe("* main");

  execSync(`ssh-keygen -q -t ed25519 -N "" -f ${key} && echo "dev@example.com $(cat ${key}.pub)" > ${key}.allowed`);
  const { pullRequest } = (await world.run(["pr", 1], pathWithoutGh())).json;
  expect(pullRequest.url).toBe("https://git.example/merge_requests/new");
  const verify = [
    "-c",
    `gpg.ssh.allowedSignersFile=${key}.allowed`,
    "log",
    "-1",
    "--format=%G? %ce",
    pullRequest.branch,
  ];
  expect(world.remote(...verify)).toBe("G dev@example.com");
});

test("a conflict with the base is refused, and a refresh onto the base resolves it", {
  tags: "tools",
}, async (context) => {
  const worker = [write("lines", LINES.replace("six", "SIX and 6")), say("Keep both spellings")];
  const world = await createGitHubWorld(context, { files: { lines: LINES }, worker });
  world.put({ lines: LINES.replace("one", "PRIVATE") });
  await world.goal("spell six", "--run", "sed -i s/six/SIX/ lines");
  const theirs = world.pushAsTeammate("main", { lines: LINES.replace("six", "6") });

  await expectOutputs(world, [[["pr", 1], 1, /conflicts with it in lines[\s\S]*goal refresh 1 --base main/]]);
  expect(world.github.pulls).toEqual([]);

  expectDone(await world.goal("refresh", 1, "--base", "main"));
  expect(world.workerRequests()[0].text).not.toContain("PRIVATE");
  const { id, pullRequest } = await world.goal("pr", 1);
  expect([id, world.github.pulls[0].title]).toEqual([2, "spell six"]);
  expect(world.remote("rev-parse", `${pullRequest.branch}^`)).toBe(theirs);
  world.git("fsck", "--connectivity-only");
});

test("a pushed branch that is gone has ended, and a refresh after an apply is not filed in part", {
  tags: "slow",
}, async () => {
  const world = addRemote(await createWorld(), "https://git.example/acme/site.git");
  const push = async (id) => (await world.run(["pr", id], pathWithoutGh())).json;
  await world.goal("add a file", ...createsFile("a"), "--max-cost", 0.5);
  const { branch } = (await push(1)).pullRequest;
  await world.goal("revise", 1, "add b", ...createsFile("b"));
  world.remote("branch", "-D", branch);
  expect(world.remote("diff", "--name-only", "main", (await push(2)).pullRequest.branch)).toBe("a\nb");

  world.git("merge", "--quiet", (await world.goal("show", 2)).branch);
  expect(await world.goal("revise", 2, "add c", ...createsFile("c"))).toMatchObject({
    after: 2,
    limits: { maxCostUsd: 0.5 },
  });
  await world.goal("apply", 3);
  await world.goal("revise", 3, "add d", ...createsFile("d"));
  await world.goal("refresh", 4);
  expect((await push(5)).error).toContain("holds only what was added to goal 3");
});
