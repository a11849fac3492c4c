import { spawnSync } from "node:child_process";
import { once } from "node:events";
import {
  existsSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  realpathSync,
  rmSync,
  statSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { basename, dirname, join } from "node:path";
import { expect, test } from "vitest";
import { makePrivateFolder, projectFolder } from "../../src/base/paths.ts";
import { takeLock } from "../../src/state/store/lock.ts";
import { createsFile, eventually, FAILING, killDaemon } from "../support/daemon.ts";
import { expectOutputs } from "../support/output.ts";
import { write } from "../support/projects.ts";
import { needs, put, scratch } from "../support/scratch.ts";
import { createDaemonWorld, expectDone, hang, KEY, say } from "../support/world.ts";

const notPrivate = (folder) =>
  [".", ...readdirSync(folder)].filter((name) => name !== "config.yaml" && statSync(join(folder, name)).mode & 0o077);

test("status has all that is open on one screen, each with its next command", async () => {
  const usage = { input: 10_000, output: 0 };
  const world = await createDaemonWorld({
    settings: { concurrency: 1, models: { "openai-chat/scripted": { price: { input: 10, output: 10 } } } },
    worker: [{ ...write("a", "a"), usage }, say("Done.", { usage }), hang()],
  });
  expect((await world.raw(["status"])).out).toMatch(/^Nothing is open.*not running/s);

  await world.goal("write a file", "--until", "test -f a");
  await world.goal("nothing to do", "--until", "true");
  await world.goal("bound to fail", ...FAILING);
  await world.goal("comes after it", "--after", 3);
  await world.goal("takes its time", "-d");
  await world.goal("next in line", "-d");

  const screen = [
    /Needs you \(1\)\n.* 4 .*comes after it\n.*which failed.* → goal show 3/,
    /Ready to review \(1\)\n.* 1 .*write a file\n.*The model says: Done.\n.*proven → goal diff 1, then goal apply 1.*/,
    /Failed \(1\)\n.* 3 .*bound to fail\n.*exited with 1.* → goal show 3.*/,
    /Running \(1\)\n.* 5 .*takes its time\n.* → goal wait 5/,
    /Waiting \(1\)\n.* 6 .*next in line\n.*a free slot.* → goal wait 6/,
    /Today: 3 model calls.*\$0\.21\nThe daemon is running/,
  ];
  expect((await world.raw(["status"])).out).toMatch(new RegExp(screen.map(({ source }) => source).join("\n\n")));
  expect(notPrivate(world.state)).toEqual([]);
});

test("install writes a unit that systemd accepts, with no key in it", { tags: "tools" }, async (context) => {
  if (process.platform !== "linux") context.skip();
  needs(context, "command -v systemd-analyze");
  const world = await createDaemonWorld({
    env: { OPENAI_API_KEY: KEY, PATH: `/opt/100% "odd" $dir:${process.env.PATH}` },
  });

  const { file } = await world.goal("daemon", "install");

  const env = { ...world.env, XDG_RUNTIME_DIR: scratch() };
  const verified = spawnSync("systemd-analyze", ["verify", "--user", "--man=no", file], { env, encoding: "utf8" });
  expect(verified.status, verified.stderr).toBe(0);
  expect(verified.stderr).not.toContain(basename(file));
  expect(readFileSync(file, "utf8")).not.toContain(KEY);
  expect(realpathSync(join(dirname(file), "default.target.wants", basename(file)))).toBe(file);
  expect((await world.run(["cron", "add", "@yearly", "tidy up"])).err).not.toContain("reboot");

  await world.goal("daemon", "uninstall");
  expect(readdirSync(dirname(file), { recursive: true })).toEqual(["default.target.wants"]);
});

test("the log rotates, and keeps one older file", async () => {
  const world = await createDaemonWorld();
  const log = join(world.state, "daemon.log");
  writeFileSync(log, "old\n".repeat(300_000), { mode: 0o600 });
  writeFileSync(`${log}.1`, "older\n", { mode: 0o600 });

  await world.goal("daemon", "start");
  await world.goal("daemon", "stop");

  expect(readFileSync(log, "utf8")).toMatch(/^\S+ goald .* started as process \d+\n\S+ stopped\n$/);
  expect(statSync(`${log}.1`).size).toBe(1_200_000);
});

test("a daemon that cannot start says why, and a goal is kept for the next one", { tags: "slow" }, async () => {
  const world = await createDaemonWorld();
  put(world.state, { "daemon.sock/in-the-way": "" });

  const { err, json } = await world.run(["make a file", "-d", ...createsFile("a")]);

  expect(err).toMatch(/did not start.*daemon.log ends with: .*daemon.sock\nThe work is kept.*\n.*goal daemon run/);
  rmSync(join(world.state, "daemon.sock"), { recursive: true });
  expectDone(await world.goal("wait", json.id));
});

test("gc frees what is old and dealt with, and keeps unreviewed changes and outcomes", { tags: "slow" }, async () => {
  const world = await createDaemonWorld();
  await world.goal("turned down", ...createsFile("a"));
  await world.goal("not looked at", ...createsFile("b"));
  await world.goal("discard", 1);
  await expectOutputs(world, [
    [["gc"], 0, "Removed the logs and changes of 0 goals.\n"],
    [["gc", "--older-than", "1ms", "--dry-run"], 0, /^Would remove .* of 1 goal.\nKept 1 old change.*: goal 2/],
    [["gc", "--older-than", 3], 2, '--older-than: "3" is not a duration'],
    [["gc", "--older-than", "6M"], 2, "Write 6min for minutes, or 180d for months"],
    [["cache"], 0, /^LAYER.*\nexact \(replies\) +0 +0 kB +- .*\npattern.*\nlearned.*\n$/],
    [["cache", "clear"], 0, "Removed 0 entries"],
  ]);

  const newest = (await world.goal("logs", 1)).at(-1).seq;

  // A day later, the end of a goal has the daemon free what is past retention, and what no goal holds.
  world.configure({ retention: "2s" });
  const [cache, objects] = ["cache", "git/objects"].map((name) => join(projectFolder(world, world.folder), name));
  put(cache, { built: "" });
  put(makePrivateFolder(join(world.state, "scratch")), { "killed/file": "" });
  const stray = world
    .git(`--git-dir=${dirname(objects)}`, "hash-object", "-w", join(world.state, "config.yaml"))
    .trim();
  const all = readdirSync(objects, { recursive: true }).map((name) => join(objects, name));
  for (const path of [...all, join(world.state, "swept"), join(world.state, "scratch/killed")]) utimesSync(path, 1, 1);
  await world.goal("bound to fail", ...FAILING);
  await eventually(() => readdirSync(join(world.state, "scratch"))).toEqual([]);
  await eventually(() => [cache, join(objects, stray.slice(0, 2), stray.slice(2))].filter(existsSync)).toEqual([]);
  // The goal that has just ended goes too, with no further command.
  await eventually(() => world.goal("logs", 3)).toEqual([]);
  expect(await world.goal("gc")).toMatchObject({ pruned: [], kept: [2] });

  expect(await world.goal("logs", 1)).toEqual([]);
  expect(await world.goal("show", 1)).toMatchObject({ status: "done", evidence: "unchecked", changed: false });
  expect((await world.run(["diff", 1])).err).toContain("removed by garbage collection");
  await expectOutputs(world, [
    [["retry", 3], 2, "removed by garbage collection"],
    [["apply", 1], 1, "removed by garbage collection"],
    [["pr", 1], 1, "removed by garbage collection"],
    [["build on it", "--after", 1], 2, "removed by garbage collection"],
  ]);
  await world.goal("apply", 2);
  expect(world.read("b")).toBe("b\n");
  expect((await world.goal("logs", 2)).at(-1).seq).toBeGreaterThan(newest);
});

test("a backup taken while a goal runs brings all back in an empty state folder", { tags: "slow" }, async () => {
  const world = await createDaemonWorld({ worker: [write("b", "b"), hang()] });
  await world.goal("make a file", ...createsFile("a"));
  await world.goal("cron", "add", "@yearly", "tidy up");
  world.put({ uncommitted: "mine" });
  await world.goal("write a file", "-d", "--until", "test -f b");
  await world.model.nextRequest(({ turn }) => turn === 1);

  const own = join(projectFolder(world, world.folder), "own");
  put(own, { "first/case.yaml": "goal: one\n", "second/case.yaml": "goal: two\n", ".draft-1/half/case.yaml": "" });
  symlinkSync("case.yaml", join(own, "first/link"));
  put(world.state, { "teams/mine.md": "You are mine.\n", env: "TOKEN=hidden\n" });
  const { folder } = await world.goal("backup", join(world.root, "copy"));
  expect(readdirSync(join(folder, "settings")).sort()).toEqual(["config.yaml", "teams"]);
  expect(notPrivate(folder)).toEqual([]);
  await expectOutputs(world, [
    [["backup", folder], 2, "is not an empty folder"],
    [["backup", "README.md"], 2, "is not an empty folder"],
    [["backup", "README.md/copy"], 2, "A backup cannot be kept in"],
    [["restore"], 2, "or give --empty"],
  ]);
  await world.goal("daemon", "stop");
  rmSync(world.state, { recursive: true });
  world.configure();

  expect((await world.run(["restore", world.folder])).code).toBe(2);
  put(makePrivateFolder(own), { "second/case.yml": "goal: newer\n" });
  const { out } = await world.raw(["restore", folder]);
  expect(out.match(/^Put back .*/gm)).toEqual([`Put back ${join(world.state, "teams/mine.md")}, which was missing.`]);
  const cases = readdirSync(own, { recursive: true }).sort();
  expect(cases).toEqual(["first", "first/case.yaml", "first/link", "second", "second/case.yml"]);
  expect(readlinkSync(join(own, "first/link"))).toBe("case.yaml");

  const resumed = await world.goal("wait", 2);
  expect(resumed).toMatchObject({ status: "done", attempts: 1, usage: { modelCalls: 3 } });
  expect(world.fileOf(resumed, "uncommitted")).toBe("mine");
  expect((await world.raw(["diff", 1])).out).toContain("+a");
  expect(await world.goal("cron", "list")).toHaveLength(1);
  expect(notPrivate(world.state)).toEqual([]);
});

test("a folder that cannot be made is refused with the reason", async () => {
  const world = await createDaemonWorld();
  const inTheWay = await world.raw(["list"], { env: { GOAL_HOME: join(world.folder, "README.md/state") } });
  expect(inTheWay).toMatchObject({ code: 2, err: expect.stringContaining("as a file is in its way") });
  expect(() => makePrivateFolder(join(world.folder, "README.md"))).toThrow("as a file is in its way");

  const child = world.start(["backup", "/proc/goal/copy"]);
  const timer = setTimeout(() => child.kill("SIGKILL"), 20_000);
  const [said, [code]] = await Promise.all([child.stderr.toArray(), once(child, "close")]);
  clearTimeout(timer);
  expect([code, said.join("")]).toEqual([2, expect.stringContaining("A backup cannot be kept in /proc/goal/copy")]);
});

test("a backup waits for gc to end", async () => {
  const world = await createDaemonWorld();
  await world.goal("list");
  const folder = join(world.root, "copy");
  const lock = takeLock(world.state, "gc");

  const child = world.start(["backup", folder]);
  const closed = once(child, "close");
  expect(String(await Promise.race([once(child.stderr, "data"), closed]))).toContain("Waiting");
  expect(existsSync(folder)).toBe(false);
  lock.release();

  expect((await closed)[0]).toBe(0);
  expect(readdirSync(folder)).toContain("goal.db");
});

test("a damaged, emptied or missing database gets one message and a way back, never an empty queue", {
  tags: "slow",
}, async () => {
  const world = await createDaemonWorld();
  await world.goal("make a file", ...createsFile("a"));
  const [, folder] = /goal restore (.*)/.exec((await world.raw(["backup"])).out);
  await world.goal("daemon", "stop");
  const file = join(world.state, "goal.db");
  const expectRefusal = async (...args) =>
    expect(await world.run(args)).toMatchObject({
      code: 1,
      json: { error: expect.stringMatching(/damaged.*goal restore/s) },
    });

  writeFileSync(file, readFileSync(file).fill("x", 4096));
  await expectRefusal("status");
  writeFileSync(file, "");
  await expectRefusal("daemon", "start");
  rmSync(file);
  await expectRefusal("list");
  put(world.state, { "goal.db": "not a database" });
  await expectRefusal("one more", ...createsFile("b"));

  const damaged = (await world.goal("restore", folder)).replaced;
  expect(existsSync(join(damaged, "goal.db"))).toBe(true);
  expect(await world.goal("list")).toHaveLength(1);

  // The replaced database keeps its trees, which the daemon would clear away in time.
  const replaced = (await world.goal("restore", "--empty")).replaced;
  const objectsIn = (state) => readdirSync(join(projectFolder({ state }, world.folder), "git/objects")).sort();
  expect(objectsIn(replaced)).toEqual(objectsIn(world.state));

  const again = await world.goal("make a file", ...createsFile("b"));
  expectDone(again);
  expect(again.branch).toBe("goal/2-make-a-file");

  // After a crash, the latest commits are only in the log beside the database.
  await killDaemon(world);
  await world.goal("restore", (await world.goal("restore", "--empty")).replaced);
  expect(await world.goal("list")).toMatchObject([{ branch: again.branch }]);
});
