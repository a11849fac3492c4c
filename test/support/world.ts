// A user's machine in miniature: a home, a project, a scripted model, and the built `goal` command.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { fingerprint } from "./fingerprint.ts";
import { startModelServer } from "./model-server/index.ts";
import { put, scratch } from "./scratch.ts";

export * from "./model-server/index.ts";

export const GOAL = join(import.meta.dirname, "../../dist/goal.js");
export const KEY = "sk-scripted-0123456789";

function modelVariables(api, url) {
  if (api === "anthropic") return { GOAL_MODEL: "anthropic/scripted", ANTHROPIC_BASE_URL: url, ANTHROPIC_API_KEY: KEY };
  return { GOAL_MODEL: `openai-${api}/scripted`, OPENAI_BASE_URL: `${url}/v1`, OPENAI_API_KEY: KEY };
}

const play = (script, request) => (typeof script === "function" ? script(request) : script?.shift());

/**
 * `worker` and `reviewer` are scripts: a list of replies, or a function of the request. With no `worker` there is no
 * model. `install` adds what git ignores to the project's folder. `user` is a `{ uid, gid }` to own and run it all.
 */
export async function createWorld({
  files = { "README.md": "# Sample\n" },
  install,
  settings,
  env: more,
  ...options
} = {}) {
  const root = scratch({ "home/.gitconfig": "[user]\nname = Dev\nemail = dev@example.com\n" });
  const scripts = {
    worker: options.worker,
    reviewer: options.reviewer,
    planner: options.planner,
    reflector: options.reflector,
  };
  const approval = { calls: [{ name: "submit_review", args: { approved: true, feedback: "" } }] };
  const model = await startModelServer(async (request) => {
    if (isReview(request)) return (await play(scripts.reviewer, request)) ?? approval;
    if (isReflection(request)) return (await play(scripts.reflector, request)) ?? learn();
    return isPlanning(request) ? ((await play(scripts.planner, request)) ?? ONE_STEP) : play(scripts.worker, request);
  }, options.server);

  const state = join(root, "state");
  const env = {
    ...process.env,
    HOME: join(root, "home"),
    GOAL_HOME: state,
    ...(options.worker && modelVariables(options.api ?? "chat", model.url)),
    ...more,
  };
  // Where bubblewrap does not work, most tests still mean something without it.
  const configure = (values) =>
    put(state, { "config.yaml": { ...(!hasSandbox() && { sandbox: "off" }), memory: { holdout: 0 }, ...values } });
  configure(settings);

  const project = (name, contents, flags) => openProject(join(root, name), env, contents, flags);
  const main = project("project", files, { install, git: options.git, user: options.user });
  onTestFinished(async () => {
    await main.raw(["daemon", "stop"], { cwd: root });
    await model.close();
    expect(model.violations).toEqual([]);
  });

  return {
    ...main,
    ...{ root, state, env, model, scripts, project, configure },
    workerRequests: () =>
      model.requests.filter((request) => !isReview(request) && !isPlanning(request) && !isReflection(request)),
    reflectorRequests: () => model.requests.filter(isReflection),
    plannerRequests: () => model.requests.filter(isPlanning),
    reviewerRequests: () => model.requests.filter(isReview),
  };
}

const isReview = (request) => request.tools.includes("submit_review");

const isReflection = (request) => request.tools.includes("submit_learnings");
/** A reflector's reply. */
export const learn = (...learnings) => ({ calls: [{ name: "submit_learnings", args: { learnings } }] });

const isPlanning = (request) => request.tools.includes("submit_plan");
const ONE_STEP = {
  calls: [{ name: "submit_plan", args: { subtasks: [{ id: "a", title: "All", instructions: "Go on." }] } }],
};

let sandboxWorks;
function hasSandbox() {
  try {
    sandboxWorks ??= execFileSync("sh", ["-c", SANDBOX], { stdio: "ignore" }) === null;
  } catch {
    sandboxWorks = false;
  }
  return sandboxWorks;
}

/** For `needs`. */
export const SANDBOX = "bwrap --ro-bind / / --unshare-all --proc /proc true";

function openProject(folder, env, files, { install, git: isRepository = true, user } = {}) {
  const git = (...args) => execFileSync("git", args, { cwd: folder, env, encoding: "utf8", stdio: "pipe", ...user });
  put(folder, { ".gitignore": "node_modules/\n.env\n", ...files });
  install?.(folder);
  if (user) execFileSync("chown", ["-R", `${user.uid}:${user.gid}`, dirname(folder)]);
  if (isRepository) {
    git("init", "--quiet", "--initial-branch=main");
    git("add", "--all");
    git("commit", "--quiet", "--message=Start");
  }

  const start = (args, more = {}) =>
    spawn(process.execPath, [GOAL, ...args.map(String)], {
      cwd: more.cwd ?? folder,
      env: { ...env, ...more.env },
      ...user,
    });
  async function raw(args, more = {}) {
    const child = start(args, more);
    child.stdin.on("error", () => {}).end(more.input);
    const [out, err, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "close")]);
    return { out, err, code };
  }
  async function run(args, more) {
    const result = await raw([...args, "--json"], more);
    return { ...result, json: JSON.parse(result.out) };
  }

  return {
    ...{ folder, git, start, raw, run },
    /** Runs the command and returns its JSON. */
    goal: async (...args) => (await run(args)).json,
    put: (more) => put(folder, more),
    read: (file) => readFileSync(join(folder, file), "utf8"),
    fileOf: (goal, file) => git("show", `${goal.branch}:${file}`),
    filesOf: (goal) => git("ls-tree", "-r", "--name-only", goal.branch).trim().split("\n"),
    /** All that a goal must leave alone: every byte of the checkout and of .git, but for objects and its own branch. */
    fingerprint: () => fingerprint(folder),
    /** Resolves once the goal's log has a line that matches. */
    async logged(id, pattern) {
      const child = start(["logs", id, "--follow"]);
      let seen = "";
      for await (const chunk of child.stdout) {
        seen += chunk;
        if (pattern.test(seen)) return void child.kill();
      }
      throw new Error(`The log never matched ${pattern}:\n${seen}`);
    },
  };
}

async function text(stream) {
  return (await stream.setEncoding("utf8").toArray()).join("");
}

export const expectDone = (goal) => expect(goal.status, JSON.stringify(goal)).toBe("done");
