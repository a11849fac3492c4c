// @module-tag tools
import { existsSync, mkdtempSync, readdirSync, rmSync, statfsSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { OLD_BUBBLEWRAP, pathWithBubblewrap } from "../support/processes.ts";
import { needs, put } from "../support/scratch.ts";
import { createDaemonWorld, expectDone, SANDBOX } from "../support/world.ts";

const files = Object.fromEntries(Array.from({ length: 300 }, (_, number) => [`${number % 10}/${number}.txt`, "old\n"]));

const IS_ON_TMPFS = statfsSync(tmpdir()).type === 0x01021994;
/** Checkouts are never reused on tmpfs. */
const testOffTmpfs = test.skipIf(IS_ON_TMPFS);
const PYTHON = "/usr/bin/python3";

const CHECKSUM_FILES = "(find . -path ./.git -prune -o -printf '%p %y %m\\n' | sort; cat */*.txt) | cksum";
const TAMPER = [
  "cp -p 1/1.txt /tmp/1 && echo new > 1/1.txt && touch -r /tmp/1 1/1.txt",
  "mv 2 /tmp/2 && mv 3 2 && ln -s /etc 3",
  "chmod 700 4 && chmod 600 5/5.txt && rm 6/6.txt && mkfifo 6/6.txt",
  "mkdir -p 7/.git 7/empty 7/node_modules && touch 7/.git/config 7/node_modules/planted .env",
].join(" && ");

testOffTmpfs("a reused checkout is the same as a new one", async (context) => {
  needs(context, SANDBOX);
  const world = await createDaemonWorld({ files });
  const spares = () => readdirSync(join(world.state, "spares"));
  const report = async (command) => {
    const goal = await world.goal("look around", "--run", `echo "$(${command})" > report`);
    expectDone(goal);
    return world.fileOf(goal, "report");
  };
  const identity = "stat -c '%i %z' 0/0.txt";

  const [clean, first] = (await report(`${CHECKSUM_FILES}; ${identity}`)).split("\n");
  await world.goal("make a mess", "--run", `${TAMPER} && false`, "--attempts", 1);
  expect(await report(`${CHECKSUM_FILES}; ${identity}`)).toBe(`${clean}\n${first}\n`);

  // A check gets no checkout that work has had, and does not find what its last run left.
  const check = `test ! -e left && touch left && test -f done && test "$(${identity})" != "${first}"`;
  expectDone(await world.goal("finish it", "--run", "touch done", "--until", check));

  // A folder that a command emptied is not found in a tree that lacks it.
  world.put({ "gone/inner/file": "old\n" });
  await world.goal("empty it", "--run", "rm -r gone/inner && false", "--attempts", 1);
  world.git("clean", "--quiet", "-fd");
  expect(await report(CHECKSUM_FILES)).toBe(`${clean}\n`);

  world.put({ ".gitattributes": "*.txt text eol=crlf\n" });
  expect(await report("wc -c < 0/0.txt")).toBe("5\n");

  expect(spares()).not.toEqual([]);
  await world.goal("daemon", "stop");
  expect(spares()).toEqual([]);
});

testOffTmpfs("without overlays, a reused copy of the dependencies is the same as a new one", async (context) => {
  needs(context, SANDBOX);
  const world = await createDaemonWorld({
    files: { ".gitignore": "node_modules/\n", "package.json": "{}\n" },
    install: (folder) => put(join(folder, "node_modules"), files),
    env: { PATH: pathWithBubblewrap(OLD_BUBBLEWRAP) },
  });
  const inDependencies = async (command) => {
    const goal = await world.goal("look around", "--run", `echo "$(cd node_modules && ${command})" > report`);
    expectDone(goal);
    return world.fileOf(goal, "report");
  };
  const look = `${CHECKSUM_FILES}; stat -c '%i %z' 0/0.txt`;

  const clean = await inDependencies(look);
  await inDependencies(TAMPER);
  expect(await inDependencies(look)).toBe(clean);

  // The user's own install reaches the next workspace.
  world.put({ "node_modules/0/0.txt": "new\n" });
  expect(await inDependencies("cat 0/0.txt")).toBe("new\n");

  // A link in its place is not followed.
  await world.goal(
    "make a mess",
    "--run",
    'rm -r node_modules && ln -s "$PWD/node_modules" . && false',
    "--attempts",
    1,
  );
  expect(world.read("node_modules/0/0.txt")).toBe("new\n");
  expect(await inDependencies("cat 0/0.txt")).toBe("new\n");
});

test("a project with a name that is not UTF-8 works without checkout reuse", async (context) => {
  needs(context, SANDBOX);
  const install = (folder) => writeFileSync(Buffer.from(`${folder}/caf\xe9.txt`, "latin1"), "old\n");
  const world = await createDaemonWorld({ install });
  expectDone(await world.goal("finish it", "--run", "touch done", "--until", "test -f done"));
});

testOffTmpfs(
  "a project with `setup` reuses no checkout, because its sources could be older than the build output",
  async (context) => {
    needs(context, SANDBOX);
    const world = await createDaemonWorld({ files, settings: { setup: "true" } });

    expectDone(await world.goal("finish it", "--run", "touch done", "--until", "test -f done"));

    expect(existsSync(join(world.state, "spares"))).toBe(false);
  },
);

testOffTmpfs("a default ACL that was left on a folder changes no mode in a later result", async (context) => {
  needs(context, `${SANDBOX} && test -x ${PYTHON}`);
  const world = await createDaemonWorld({ files: { ...files, "1/run.sh": "#!/bin/sh\n" } });
  const acl = "struct.pack('<I' + 'HHi' * 3, 2, 1, 6, -1, 4, 4, -1, 32, 4, -1)";
  const forbidRunning = `${PYTHON} -c "import os, struct; os.setxattr('1', 'system.posix_acl_default', ${acl})"`;

  expectDone(await world.goal("make a mess", "--run", `${forbidRunning} && echo >> 1/run.sh`));
  const goal = await world.goal("finish it", "--run", "touch done");

  expect(world.git("diff", "--name-only", "main", goal.branch)).toBe("done\n");
});

testOffTmpfs("folders nested past the longest path are removed, and hold up no later goal", async (context) => {
  needs(context, SANDBOX);
  const world = await createDaemonWorld({ files });
  const nest = "cd 1 && for _ in $(seq 30); do mkdir $(printf %0200d 1) && cd $_; done";

  expectDone(await world.goal("make a mess", "--run", `touch mess && ${nest}`));
  expectDone(await world.goal("finish it", "--run", "touch done"));

  expect(readdirSync(join(world.state, "work"))).toEqual([]);
});

test("on tmpfs, a write through a memory map reaches no later goal", async (context) => {
  needs(context, `${SANDBOX} && test -x ${PYTHON} -a -w /dev/shm`);
  const state = mkdtempSync("/dev/shm/goal-");
  onTestFinished(() => rmSync(state, { recursive: true }));
  const world = await createDaemonWorld({ files, env: { GOAL_HOME: state } });
  const scribble = "import mmap; f = open('0/0.txt', 'r+b'); m = mmap.mmap(f.fileno(), 0); m[:3] = m[:3].upper()";

  // By the second goal, the file is old enough for its time to be trusted.
  expectDone(await world.goal("warm up", "--run", "touch warm"));
  expectDone(await world.goal("make a mess", "--run", `touch mess && ${PYTHON} -c "${scribble}"`));

  expect(world.fileOf(await world.goal("look around", "--run", "cp 0/0.txt seen"), "seen")).toBe("old\n");
});
