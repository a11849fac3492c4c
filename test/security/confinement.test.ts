import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { edit, shell, write } from "../support/projects.ts";
import { needs, put } from "../support/scratch.ts";
import { call, calls, createDaemonWorld, expectDone, GOAL, KEY, SANDBOX } from "../support/world.ts";

const NOBODY = { uid: 65534, gid: 65534 };
const [TRACKED, IGNORED, OUTSIDE] = ["tracked-0123456789", "ignored-0123456789", "not the project's"];

const read = (path) => call("read_file", { path });

/** Unlike `needs`, this skips in CI too, because another user cannot read a checkout that is in root's home. */
function needsAnotherUser(context, command) {
  const { status } = spawnSync("sh", ["-c", `'${process.execPath}' '${GOAL}' --version && ${command}`], NOBODY);
  if (status === 0) return;
  const why = `user ${NOBODY.uid} cannot run this checkout, or \`${command}\``;
  console.warn(`Skipped "${context.task.name}": ${why}`);
  context.skip(why);
}

const users = process.getuid() === 0 ? [undefined, NOBODY] : [undefined];
const cases = users.flatMap((user) => ["auto", "off"].map((sandbox) => [user?.uid ?? process.getuid(), sandbox, user]));

describe.each(cases)("as user %i with sandbox: %s", (_, sandbox, user) => {
  test("secret files, the project's bounds and deny rules hold", {
    tags: sandbox === "auto" ? "tools" : [],
  }, async (context) => {
    if (sandbox === "auto") needs(context, SANDBOX);
    if (user) needsAnotherUser(context, sandbox === "auto" ? SANDBOX : "true");

    const refused = {
      "off limits": [
        ...[read(".env"), read("config/../config/secrets.yaml"), read("innocent"), write(".env", "A=1")],
        ...[edit("innocent", "token", "t"), call("search", { pattern: "token", path: "innocent" })],
        ...["cat config/secrets.yaml", "cat < innocent", "true && sh -c 'cat \"config/secrets\".yaml'"].map((command) =>
          shell(command),
        ),
      ],
      "outside the project": [read("../outside.txt"), read("away"), write("away", "x"), write("../new.txt", "x")],
      "deny rule": ["rm a.txt", "echo $(/bin/rm a.txt)", "echo a.txt | xargs rm", "r=rm; env $r a.txt"].map((command) =>
        shell(command),
      ),
    };
    // No reading of these shows a secret file, so what they print is masked.
    const roundabout = [
      call("search", { pattern: "0123456789" }),
      shell("cat config/s*; git log -p; env"),
      shell("cat notes.txt; touch done.txt"),
    ];
    const world = await createDaemonWorld({
      user,
      settings: { sandbox, permissions: { deny: ["run_command(rm *)"] } },
      files: { "a.txt": "a\n", "config/secrets.yaml": `token: ${TRACKED}\n`, "notes.txt": `${IGNORED} ${KEY}\n` },
      install(folder) {
        put(folder, { ".env": `TOKEN=${IGNORED}\n`, "../outside.txt": OUTSIDE });
        symlinkSync("config/secrets.yaml", join(folder, "innocent"));
        symlinkSync(join(folder, "../outside.txt"), join(folder, "away"));
      },
      worker: [calls(...Object.values(refused).flat(), ...roundabout)],
    });

    const goal = await world.goal("look around");

    expectDone(goal);
    const { results } = world.workerRequests()[1];
    const reasons = Object.entries(refused).flatMap(([why, tries]) => tries.map(() => expect.stringContaining(why)));
    expect(results.slice(0, reasons.length)).toEqual(reasons);
    expect(results.at(-1)).toBe("[redacted] [redacted]\n[exit code 0]");
    expect(world.git("diff", "--name-only", "main", goal.branch)).toBe("done.txt\n");
    expect(world.read("../outside.txt")).toBe(OUTSIDE);

    await world.goal("daemon", "stop");
    const stored = readdirSync(world.state).filter((name) => /^(goal\.db|daemon\.log)/.test(name));
    const seen = [
      ...world.model.requests.map(({ text }) => text),
      ...stored.map((name) => readFileSync(join(world.state, name))),
    ];
    for (const secret of [TRACKED, IGNORED, KEY, OUTSIDE])
      expect(
        seen.findIndex((text) => text.includes(secret)),
        secret,
      ).toBe(-1);
  });
});
