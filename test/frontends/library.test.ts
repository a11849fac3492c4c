import { execFile, spawnSync } from "node:child_process";
import { mkdirSync, symlinkSync } from "node:fs";
import { join, resolve } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { put, scratch } from "../support/scratch.ts";
import { call, createDaemonWorld, expectDone } from "../support/world.ts";

/** Lets code in this folder import goald and zod, as if they were installed there. */
function install(folder) {
  mkdirSync(join(folder, "node_modules"), { recursive: true });
  symlinkSync(resolve("."), join(folder, "node_modules/goald"));
  symlinkSync(resolve("node_modules/zod"), join(folder, "node_modules/zod"));
}

test("the example sends its message only once it is approved", async () => {
  const run = (args, input) => {
    const running = promisify(execFile)(process.execPath, ["examples/outbox.mjs", ...args]);
    running.child.stdout.once("data", () => running.child.stdin.end(input));
    return running;
  };

  const [approved, denied] = await Promise.all([run(["--yes"]), run([], "n\n")]);

  expect(approved.stdout).toMatch(
    /send_message.*\nOutbox: empty\nThe goal is done\.\nOutbox: \{"to":"billing@example\.com","text":"Invoice 2041[^\n]*\n$/,
  );
  expect(denied.stdout).toMatch(/Outbox: empty\n$/);
});

test("the exports are few, and their declarations give a tool its argument types", { tags: "slow" }, async () => {
  expect(Object.keys(await import("../../dist/index.mjs")).sort()).toEqual([
    "connect",
    "defineExecutor",
    "defineModel",
    "defineTool",
    "defineValidator",
    "serve",
  ]);

  const tool = (body) =>
    `defineTool({ name: "a", description: "", risk: "read_only", input: z.object({ n: z.number() }), run: ({ n }) => ${body} });\n`;
  const folder = scratch({
    "use.mts": `import { defineTool } from "goald";\nimport { z } from "zod";\n${tool("n.toFixed()")}${tool("n.trim()")}`,
  });
  install(folder);

  const flags = ["--noEmit", "--strict", "--skipLibCheck", "--module", "nodenext", "use.mts"];
  const { stdout } = spawnSync(resolve("node_modules/.bin/tsc"), flags, { cwd: folder, encoding: "utf8" });
  expect(stdout).toMatch(/^use\.mts\(4,\d+\): error TS2339: Property 'trim'[^\n]*\n$/);
});

const MODULE = `
import { readFileSync, writeFileSync } from "node:fs";
import { z } from "zod";
export default {
  tools: [{ name: "shout", description: "Shouts.", risk: "read_only", input: z.object({ text: z.string() }), run: ({ text }) => text.toUpperCase() }],
  executors: [{ name: "greeter", run: ({ feedback }, { folder }) => writeFileSync(folder + "/a.txt", feedback ? "HELLO" : "hello") },
    { name: "quitter", run(_, { folder }) { writeFileSync(folder + "/a.txt", "HALF"); throw new Error("out of ink"); } }],
  validators: [{ name: "loud", judge: (_, { folder }) => (/[a-z]/.test(readFileSync(folder + "/a.txt", "utf8")) ? "Use capitals." : undefined) }],
  models: [{ name: "mute", complete: () => ({ text: "Done.", usage: { inputTokens: 1000, outputTokens: 0 } }) },
    { name: "broken", complete() { throw new Error("no weights"); } }],
};`;

test("a module in the settings adds tools, executors, validators and models to the daemon", {
  tags: "slow",
}, async () => {
  const worker = [
    call("shout", { text: 1 }),
    call("shout", { text: "hi" }),
    call("write_file", { path: "a.txt", content: "HI" }),
  ];
  const world = await createDaemonWorld({
    worker,
    settings: { modules: ["./mine.mjs"], models: { "custom/mute": { price: { input: 1, output: 1 } } } },
  });
  put(world.state, { "mine.mjs": MODULE });
  install(world.state);

  expectDone(await world.goal("write a greeting"));
  expect(world.workerRequests()[2].results).toEqual([expect.stringContaining("did not run"), "HI"]);

  const greeted = await world.goal("write a greeting", "--executor", "greeter");
  expect(greeted).toMatchObject({
    status: "done",
    attempts: 2,
    receipt: { rejected: [{ why: "loud objected: Use capitals." }] },
  });

  expect(await world.goal("say nothing", "--model", "custom/mute", "--attempts", 1, "--no-memory")).toMatchObject({
    reason: "attempts",
    usage: { costUsd: 0.001 },
  });
  expect(await world.goal("write a greeting", "--executor", "greter")).toMatchObject({
    reason: "setup",
    message: expect.stringContaining('Did you mean "greeter"'),
  });

  for (const more of [[], ["--until", "test -f b.txt"]]) {
    expect(await world.goal("write a greeting", "--executor", "quitter", "--attempts", 1, ...more)).toMatchObject({
      status: "failed",
      message: expect.stringContaining("The executor quitter failed: out of ink"),
    });
  }
  expect(await world.goal("say something", "--model", "custom/broken")).toMatchObject({
    reason: "error",
    message: expect.stringMatching(/no weights.*goal retry/s),
  });

  // The validator throws, since there is no a.txt to read.
  expect(await world.goal("write another", "--run", "touch b.txt")).toMatchObject({
    reason: "setup",
    message: expect.stringContaining("The validator loud failed"),
  });
});

test("a project's module is loaded only while it is trusted, and a bad one names its fault", {
  tags: "slow",
}, async () => {
  const world = await createDaemonWorld({
    files: {
      ".goal/config.yaml": "modules: [./tools/mine.mjs]\n",
      "tools/mine.mjs": "export default { tools: [{ name: 'a b' }] };\n",
    },
  });
  const attempt = () => world.run(["make a file", "--run", "touch a"]);

  expect(await attempt()).toMatchObject({ code: 0, err: expect.stringContaining("Skipped modules") });
  await world.goal("trust");
  expect((await attempt()).json).toMatchObject({ reason: "setup", message: expect.stringContaining("tools.0.name") });

  world.put({ "tools/mine.mjs": "throw new Error('changed');\n" });
  expect(await attempt()).toMatchObject({ code: 0, err: expect.stringContaining("Skipped") });
});
