import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { randomText, slackWebhook, token, urlWith } from "../support/fake-secrets.ts";
import { createGitHubWorld } from "../support/github.ts";
import { shell, write } from "../support/projects.ts";
import { calls, createDaemonWorld, createWorld, expectDone, say } from "../support/world.ts";

const ESCAPES = "\x1b]0;a title\x07\x1b[31m\x9b2J\x08\u202e";

test("values from .env and tokens that the scanner knows reach neither the model nor the log", async () => {
  const secrets = ["correct horse battery staple", "tiger7", "https://chat.acme.io/hooks/team/in", token("shpat_", 32)];
  const [passphrase, password, webhook] = secrets;
  const ordinary = "development 3000 true";
  const world = await createWorld({
    files: { "notes.txt": `${[...secrets, ordinary].join("\n")}\n` },
    worker: [calls(shell("cat notes.txt"), write("a.txt", "a\n"))],
  });
  world.put({
    ".env": `PASSPHRASE="${passphrase}"\nDB_PASSWORD=${password}\nWEBHOOK_URL=${webhook}\nNODE_ENV=development\nPORT=3000\nAUTH=true\n`,
  });

  const goal = await world.goal(`log in with ${password} and tell ${slackWebhook()}`, "--plan", "never");

  expectDone(goal);
  expect(goal.branch).toBe("goal/1-log-in-with-redacted-and-tell-redacted");
  expect(world.workerRequests()[1].results[0]).toBe(`${"[redacted]\n".repeat(4)}${ordinary}\n[exit code 0]`);
  const seen = JSON.stringify([world.model.requests.map(({ text }) => text), await world.goal("logs", 1)]);
  expect(secrets.filter((secret) => seen.includes(secret))).toEqual([]);
});

test("a command that writes the mask over a secret is rejected, and the next attempt has the secret back", {
  tags: "slow",
}, async () => {
  const config = `key = "${token("ghp_", 36)}"\nport = 1\n`;
  const world = await createWorld({
    files: { "app.conf": config },
    worker: [
      shell(`printf 'key = "[redacted]"\\nport = 2\\n' > app.conf`),
      say("Done."),
      shell("sed -i '2s/1/2/' app.conf"),
    ],
  });

  const goal = await world.goal("use port 2", "--plan", "never");

  expectDone(goal);
  expect(goal.receipt.rejected[0].why).toContain("in place of a secret, in app.conf");
  expect(world.fileOf(goal, "app.conf")).toBe(config.replace("port = 1", "port = 2"));
});

test("passwords in a goal's commands and escapes in its text reach no commit, branch, model, log or output", {
  tags: "slow",
}, async () => {
  const world = await createDaemonWorld({ worker: [write("b.txt", "b\n")] });
  const until = `DATABASE_URL=${urlWith("postgres", "app:tiger1", "db/x")} sh -c 'echo $DATABASE_URL; test -f b.txt'`;
  const checks = ["--until", until, "--check", "PGPASSWORD='a tiger2' true --password tiger3"];

  const done = await world.raw([`write ${ESCAPES}b`, ...checks, "--plan", "always"]);
  const run = `touch c.txt; echo --token ${randomText(12)}tiger4`;
  const failed = await world.raw([`write ${ESCAPES}c as tiger1`, ...checks, "--run", run, "--attempts", 1]);

  expect([done.code, failed.code]).toEqual([0, 1]);
  const goal = await world.goal("show", 1);
  expect(goal.branch).toBe("goal/1-write-b");
  const message = world.git("log", "-1", "--format=%B", goal.branch);
  expect(message).toMatch(/^write b\n\nAll: Done.\n\nWhat shows that it works:\n.*app:\[redacted\]@db/s);

  const later = [
    ["logs", 1, "--json"],
    ["logs", 2, "--json"],
    ["list", "--json"],
    ["apply", 1],
    ["eval", "capture", 1],
  ];
  const printed = [done, failed];
  for (const args of later) printed.push(await world.raw(args));
  expect(printed.at(-1).err).toContain("holds a password");

  const repository = readdirSync(world.state, { recursive: true }).find((path) => path.endsWith("/git"));
  const stored = world.git("--git-dir", join(world.state, repository), "cat-file", "--batch-all-objects", "--batch");
  expect(stored).toContain("\nUnfinished: write c as [redacted]\n");
  const log = readFileSync(join(world.state, "daemon.log"), "utf8");
  expect(JSON.stringify([message, printed, stored, log, world.model.requests.map(({ text }) => text)])).not.toMatch(
    /tiger\d/,
  );
});

test("a pull request has no password and no escape, also when its commit is made anew for the remote", {
  tags: "tools",
}, async (context) => {
  const world = await createGitHubWorld(context);
  world.put({ draft: "" });
  await world.goal(`write ${ESCAPES}b`, "--run", "touch b.txt", "--until", "PGPASSWORD=tiger1 test -f b.txt");

  const { json } = await world.run(["pr", 1]);

  const [{ title, body }] = world.github.pulls;
  const message = world.remote("log", "-1", "--format=%B", json.pullRequest.branch);
  expect([title, json.pullRequest.branch]).toEqual(["write b", expect.stringMatching(/^goal\/write-b-/)]);
  for (const text of [body, message]) {
    expect(text).toContain("PGPASSWORD=[redacted] test");
    expect(text).not.toMatch(/tiger1|[^\P{Cc}\n]/u);
  }
});
