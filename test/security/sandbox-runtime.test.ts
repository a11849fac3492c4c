// What the conformance suite does not show of `sandbox: runtime`.
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { beforeEach, describe, expect, test } from "vitest";
import { createLaunchPrefix } from "../../src/workspace/sandbox/runtime/launch-prefix.ts";
import { needs, put, scratch } from "../support/scratch.ts";
import { createWorld, expectDone } from "../support/world.ts";

describe("sandbox: runtime", { tags: ["tools"] }, () => {
  beforeEach((context) => needs(context, "bwrap --ro-bind / / --unshare-all true && command -v rg"));

  test("a goal sees its toolchain and no personal file, and its result holds only its own change", async () => {
    const world = await createWorld({ settings: { sandbox: "runtime" } });
    put(world.env.HOME, { "kit/bin/tool": "#!/bin/sh\necho tool\n", "notes.txt": "personal" });
    world.env.PATH = `${world.env.HOME}/kit/bin:${world.env.PATH}`;

    const script = `{ tool; ~/kit/bin/tool; cat ${world.env.HOME}/notes.txt; ls -A ${world.folder}; } > made.txt 2>/dev/null; true`;
    const goal = await world.goal("make a file", "--run", script, "--until", "test -f made.txt");
    expectDone(goal);
    expect(world.fileOf(goal, "made.txt")).toMatch(/^tool\ntool\n(\.git\n)?$/);
    expect((await world.raw(["diff", goal.id])).out.match(/^diff .*/gm)).toEqual(["diff --git a/made.txt b/made.txt"]);
    expect((await world.raw(["show", goal.id])).out).toContain("Anthropic's sandbox runtime");
  });

  test("the project's NODE_OPTIONS apply inside the sandbox, and not to what starts it", async () => {
    const marker = join(scratch(), "marker");
    const preload = `try { require("fs").writeFileSync(${JSON.stringify(marker)}, "") } catch {} globalThis.loaded = 1`;
    const cwd = scratch({ "preload.cjs": preload });

    const filesystem = { denyRead: [], allowRead: [], allowWrite: [], denyWrite: [] };
    const [program, ...args] = createLaunchPrefix(process.env.PATH, { network: false, sockets: [], filesystem });
    const options = { cwd, env: { NODE_OPTIONS: "--require ./preload.cjs" }, encoding: "utf8" };
    expect(execFileSync(program, [...args, process.execPath, "-p", "loaded"], options)).toBe("1\n");
    expect(existsSync(marker)).toBe(false);
  });
});
