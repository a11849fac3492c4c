// The conformance suites for tools, executors and validators. Each runs every entry of the list that the product uses,
// so a new implementation joins by being listed there. The suite for model APIs is src/models/conformance.test.ts.

import { once } from "node:events";
import { readdirSync } from "node:fs";
import { createServer } from "node:http";
import { afterAll, describe, expect, test } from "vitest";
import { callTool } from "../src/agent/tools/call.ts";
import { AGENT_TOOLS } from "../src/agent/tools/index.ts";
import { createRememberTool } from "../src/agent/tools/remember.ts";
import { submitLearningsTool } from "../src/agent/tools/submit-learnings.ts";
import { createSubmitPlanTool } from "../src/agent/tools/submit-plan.ts";
import { submitReviewTool } from "../src/agent/tools/submit-review.ts";
import { toToolDefinition } from "../src/agent/tools/tool.ts";
import { EXECUTORS } from "../src/attempt/run-attempt.ts";
import { DYNAMIC_VALIDATORS, STATIC_VALIDATORS } from "../src/attempt/validate.ts";
import { createCandidate } from "../src/attempt/validators/validator.ts";
import { loadUserSettings } from "../src/base/config/settings.ts";
import { withShippedTeams } from "../src/base/config/teams.ts";
import { BUILT_IN_TOOLS } from "../src/base/config/tool-names.ts";
import { createRequest } from "../src/operations/goals/request.ts";
import { createRedactor } from "../src/state/trace/redact.ts";
import { Workspace } from "../src/workspace/workspace.ts";
import { scratch } from "./support/scratch.ts";
import { prepareChecks } from "./support/toolchains.ts";

const { signal } = new AbortController();
const teams = await withShippedTeams([]);

const webServer = createServer((_, response) => response.end("secret-value")).listen(0, "127.0.0.1");
await once(webServer, "listening");
afterAll(() => void webServer.close());
const webHost = `127.0.0.1:${webServer.address().port}`;

const { permissions } = await loadUserSettings({ settings: "/nowhere" });
const gate = {
  permissions: { ...permissions, mode: "auto", privateHosts: [webHost] },
  hooks: async (event) => event,
  approval: () => ({ id: 1, status: "denied" }),
  countCall() {},
  useApprovals() {},
};
const project = () =>
  prepareChecks(
    scratch({ "a.txt": "secret-value\n", ".agents/skills/a/SKILL.md": "---\ndescription: A\n---\nsecret-value" }),
  );

/** Valid arguments for each tool, in the project above. */
const EXAMPLE_ARGS = {
  read_file: { path: "a.txt" },
  list_files: { path: "." },
  search: { pattern: "secret" },
  edit_file: { path: "a.txt", old_text: "value", new_text: "b" },
  write_file: { path: "a.txt", content: "b" },
  run_command: { command: "cat a.txt" },
  fetch_url: { url: `http://${webHost}/` },
  load_skill: { name: "a" },
  submit_review: { approved: true },
  submit_learnings: { learnings: [] },
  submit_plan: { subtasks: [{ id: "a", title: "A", instructions: "Do a." }] },
  remember: { text: "The tests need a database." },
};
const TOOLS = [
  ...AGENT_TOOLS,
  submitReviewTool,
  submitLearningsTool,
  createSubmitPlanTool([], gate.hooks),
  createRememberTool(() => {}),
];

describe.each(TOOLS)("the tool $name", (tool) => {
  async function use(args, change = {}) {
    const { workspaceConfig, tree } = await project();
    const events = [];
    return Workspace.with(workspaceConfig, tree, { purpose: "work", signal }, async (workspace) => {
      const context = {
        workspace,
        signal,
        gate,
        tools: [{ ...tool, ...change }],
        redact: createRedactor(["secret-value"]),
        record: (event) => events.push(event),
      };
      const result = await callTool({ id: "1", name: tool.name, args }, context);
      return { result, events, isChanged: (await workspace.capture()) !== tree };
    });
  }
  const valid = EXAMPLE_ARGS[tool.name];

  test("has example arguments here, and can be named in a permission rule", () => {
    expect(EXAMPLE_ARGS).toHaveProperty(tool.name);
    expect(BUILT_IN_TOOLS).toContain(tool.name);
  });

  test("has a definition that every API takes", () => {
    expect(toToolDefinition(tool)).toMatchObject({
      name: expect.stringMatching(/^[\w-]{1,64}$/),
      parameters: { type: "object" },
    });
  });

  test("is recorded and redacted, and changes files only if its risk class says so", async () => {
    const { result, events, isChanged } = await use(valid);

    expect(result.failed).toBe(false);
    expect(JSON.stringify([result, events[2]])).not.toContain("secret-value");
    expect(events).toMatchObject([
      { type: "tool.started", risk: tool.risk },
      { type: "tool.decided", verdict: "allow" },
      { type: "tool.finished" },
    ]);
    expect(isChanged && tool.risk === "read_only").toBe(false);
  });

  test("does not run on bad arguments, or when its risk class needs an approval that is denied", async () => {
    const bad = Object.fromEntries(Object.keys(valid).map((name) => [name, {}]));

    for (const outcome of [await use(bad), await use(valid, { risk: "financial_action" })]) {
      expect(outcome).toMatchObject({ result: { failed: true }, isChanged: false });
    }
  });
});

test("a tool that never returns is given up on", async () => {
  const stuck = { ...submitReviewTool, timeoutMs: 1, run: () => new Promise(() => {}) };
  const { workspaceConfig, tree } = await project();

  const result = await Workspace.with(workspaceConfig, tree, { purpose: "work", signal }, (workspace) =>
    callTool(
      { id: "1", name: stuck.name, args: { approved: true } },
      { workspace, signal, gate, tools: [stuck], redact: createRedactor([]), record() {} },
    ),
  );

  expect(result).toMatchObject({ failed: true, text: expect.stringContaining("was stopped") });
});

/** An attempt with no store behind it: everything outside comes through the ports. */
async function attempt(executor, deadline = signal) {
  const { workspaceConfig, tree } = await project();
  const failing = {
    passed: false,
    findings: [{ file: "a.txt", line: 1, code: "TS1", message: "wrong" }],
    tests: [],
    output: "",
  };
  const check = {
    name: "until",
    kind: "other",
    command: "x",
    expanded: "x",
    role: "until",
    scope: [],
    timeoutMs: 60_000,
  };
  const request = { ...createRequest({ run: "touch b.txt", review: true }), executor: "own" };
  const spec = {
    number: 1,
    round: 0,
    team: teams[0],
    executor,
    text: "work",
    request,
    checks: [check],
    start: tree,
    from: tree,
    feedback: "",
    learnings: [],
  };

  const ports = {
    deadline,
    install: async (installed) => ({ workspaceConfig, tree: installed }),
    check: async () => failing,
    notes: () => [],
    teams,
    extensions: { executors: [{ name: "own", run() {} }], validators: [{ name: "own", judge() {} }] },
    agents: {},
    gate,
    tools: async () => AGENT_TOOLS,
    checkpoints: () => ({ steps: [], add() {} }),
    record() {},
    redact: createRedactor([]),
    async ask({ role, keep, signal: asked }) {
      asked.throwIfAborted();
      const calls = role === "reviewer" ? [{ id: "1", name: "submit_review", args: { approved: true } }] : [];
      keep({ message: { role: "assistant", text: "Done.", calls }, stop: "finished" });
    },
  };
  return { workspaceConfig, spec, ports };
}

const throughJson = (value) => JSON.parse(JSON.stringify(value));

describe.each(Object.entries(EXECUTORS))("the %s executor", (name, execute) => {
  test("takes JSON, gives JSON that names a real tree, and leaves no workspace", async () => {
    const { workspaceConfig, spec, ports } = await attempt(name);

    const work = await execute(throughJson(spec), ports);

    expect(throughJson(work)).toEqual(work);
    expect(work).toMatchObject({ tree: work.tree, report: expect.any(String), ending: "finished" });
    expect((await workspaceConfig.repository.entries(work.tree)).map(({ path }) => path)).toContain("a.txt");
    expect(readdirSync(workspaceConfig.folder)).toEqual([]);
  });

  test("stops when it is aborted", async () => {
    const { workspaceConfig, spec, ports } = await attempt(name, AbortSignal.abort(new Error("Cancelled")));

    await expect(execute(spec, ports)).rejects.toThrow("Cancelled");
    expect(readdirSync(workspaceConfig.folder)).toEqual([]);
  });
});

test.each([...STATIC_VALIDATORS, ...DYNAMIC_VALIDATORS])(
  "the validator $name gives the same JSON twice, and changes nothing",
  async ({ judge }) => {
    const { spec, ports } = await attempt("command");
    const candidate = await createCandidate(spec, await EXECUTORS.command(spec, ports), ports);
    const before = throughJson(candidate);

    expect(throughJson(await judge(candidate, ports))).toEqual(await judge(candidate, ports));
    expect(throughJson(candidate)).toEqual(before);
  },
);
