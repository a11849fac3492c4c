// A "world" is everything that an end-to-end test needs: a temporary home and state folder, a git project, a scripted
// model server, and functions that run the built `goal` command in them.
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { startModelServer } from "./model-server/index.ts";
import { put, scratch } from "./scratch.ts";
import { createProject } from "./user-project.ts";

export * from "./model-server/index.ts";
export { GOAL } from "./user-project.ts";

const BASE_ENV = process.env;

export const KEY = "sk-scripted-0123456789";

/** A command that succeeds where bubblewrap works. Pass it to `needs`. */
export const SANDBOX = "bwrap --ro-bind / / --unshare-all --proc /proc true";

/**
 * Creates a world whose daemon runs inside the test's own process, through the library's `serve`. That saves starting
 * and warming up a daemon for every test. Commands still run as processes of the built `goal`.
 *
 * Options:
 * - `files`: the project's files. `install(folder)` adds ignored ones, such as node_modules. `git: false` omits git.
 * - `worker`, `reviewer`, `planner`, `reflector`: the model's replies in each role, as a list or as a function of the
 *   request. Without `worker`, no model is configured.
 * - `api`, `server`: the API that the model server speaks, and the server's options.
 * - `settings`, `env`: the user's config.yaml, and extra environment variables.
 */
export async function createWorld(options = {}) {
  const world = await createWorldFiles({ ...options, isDaemonInProcess: true });
  // The daemon gets the environment that it would have as a process, so a test still notices a leaked variable.
  process.env = world.env;
  onTestFinished(() => {
    process.env = BASE_ENV;
  });
  const { serve } = await import("../../dist/index.mjs");
  onTestFinished((await serve()).stop);
  return world;
}

/**
 * Creates a world in which commands start the daemon as a separate process, as they do for a user. Use it to test
 * starting, stopping or killing the daemon, and to read goal.db as a plain file, which would drop SQLite's locks in this
 * process. It takes the options of `createWorld`, and `user`: a `{ uid, gid }` that owns the files and runs the commands.
 */
export async function createDaemonWorld(options = {}) {
  const world = await createWorldFiles(options);
  onTestFinished(async () => void (await world.raw(["daemon", "stop"], { cwd: world.root })));
  return world;
}

async function createWorldFiles({ files = { "README.md": "# Sample\n" }, isDaemonInProcess, ...options }) {
  const root = scratch({ "home/.gitconfig": "[user]\nname = Dev\nemail = dev@example.com\n" });
  const { worker, reviewer, planner, reflector } = options;
  const scripts = { worker, reviewer, planner, reflector };
  const model = await startModelServer((request) => replyTo(request, scripts), options.server);
  onTestFinished(async () => {
    await model.close();
    expect(model.violations).toEqual([]);
  });

  const state = join(root, "state");
  const env = {
    ...BASE_ENV,
    HOME: join(root, "home"),
    GOAL_HOME: state,
    ...(worker && modelVariables(options.api ?? "chat", model.url)),
    ...options.env,
  };
  // Tests that are not about the sandbox also run on a machine without bubblewrap.
  const configure = (values) =>
    put(state, { "config.yaml": { ...(!hasSandbox() && { sandbox: "off" }), memory: { holdout: 0 }, ...values } });
  configure(options.settings);

  /** Adds another project to this world. */
  const project = (name, contents, flags) =>
    createProject(join(root, name), env, contents, { ...flags, isDaemonInProcess });
  const requestsOf = (role) => () => model.requests.filter((request) => roleOf(request) === role);

  return {
    ...project("project", files, { install: options.install, git: options.git, user: options.user }),
    ...{ root, state, env, model, scripts, project, configure },
    workerRequests: requestsOf("worker"),
    reflectorRequests: requestsOf("reflector"),
    plannerRequests: requestsOf("planner"),
    reviewerRequests: requestsOf("reviewer"),
  };
}

function modelVariables(api, url) {
  if (api === "anthropic") return { GOAL_MODEL: "anthropic/scripted", ANTHROPIC_BASE_URL: url, ANTHROPIC_API_KEY: KEY };
  return { GOAL_MODEL: `openai-${api}/scripted`, OPENAI_BASE_URL: `${url}/v1`, OPENAI_API_KEY: KEY };
}

/** A reflector's reply. */
export const learn = (...learnings) => ({ calls: [{ name: "submit_learnings", args: { learnings } }] });

/** What each role replies when its script has no reply. The model server answers "Done." for a worker. */
const DEFAULT_REPLIES = {
  reviewer: { calls: [{ name: "submit_review", args: { approved: true, feedback: "" } }] },
  reflector: learn(),
  planner: {
    calls: [{ name: "submit_plan", args: { subtasks: [{ id: "a", title: "All", instructions: "Go on." }] } }],
  },
};

async function replyTo(request, scripts) {
  const role = roleOf(request);
  const script = scripts[role];
  return (typeof script === "function" ? await script(request) : await script?.shift()) ?? DEFAULT_REPLIES[role];
}

function roleOf({ tools }) {
  if (tools.includes("submit_review")) return "reviewer";
  if (tools.includes("submit_learnings")) return "reflector";
  return tools.includes("submit_plan") ? "planner" : "worker";
}

let sandboxWorks;
function hasSandbox() {
  sandboxWorks ??= spawnSync("sh", ["-c", SANDBOX], { stdio: "ignore" }).status === 0;
  return sandboxWorks;
}

export const expectDone = (goal) => expect(goal.status, JSON.stringify(goal)).toBe("done");
