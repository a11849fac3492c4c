import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fingerprint } from "./fingerprint.ts";
import { put } from "./scratch.ts";

/** The built command. */
export const GOAL = join(import.meta.dirname, "../../dist/goal.js");

/** Writes and commits a project. Returns functions that run `goal` and git in its folder. */
export function createProject(folder, env, files, { install, git: isRepository = true, user, isDaemonInProcess }) {
  const git = (...args) => execFileSync("git", args, { cwd: folder, env, encoding: "utf8", stdio: "pipe", ...user });
  put(folder, { ".gitignore": "node_modules/\n.env\n", ...files });
  install?.(folder);
  if (user) execFileSync("chown", ["-R", `${user.uid}:${user.gid}`, dirname(folder)]);
  if (isRepository) {
    git("init", "--quiet", "--initial-branch=main");
    git("add", "--all");
    git("commit", "--quiet", "--message=Start");
  }

  /** Starts the command and returns its process. */
  function start(args, options = {}) {
    // The daemon's pid would be that of the test itself.
    if (isDaemonInProcess && args[0] === "daemon") throw new Error("`goal daemon` needs createDaemonWorld.");
    return spawn(process.execPath, [GOAL, ...args.map(String)], {
      cwd: options.cwd ?? folder,
      env: { ...env, ...options.env },
      ...user,
    });
  }

  /** Runs the command to its end, and returns its output and exit code. */
  async function raw(args, options = {}) {
    const child = start(args, options);
    child.stdin.on("error", () => {}).end(options.input);
    const [out, err, [code]] = await Promise.all([readAll(child.stdout), readAll(child.stderr), once(child, "close")]);
    return { out, err, code };
  }

  /** Like `raw` with --json. The result also has the parsed output. */
  async function run(args, options) {
    const result = await raw([...args, "--json"], options);
    return { ...result, json: JSON.parse(result.out) };
  }

  return {
    ...{ folder, git, start, raw, run },
    /** Runs the command with --json, and returns only the parsed output. */
    goal: async (...args) => (await run(args)).json,
    put: (more) => put(folder, more),
    read: (file) => readFileSync(join(folder, file), "utf8"),
    /** The text of a file on a goal's branch. */
    fileOf: (goal, file) => git("show", `${goal.branch}:${file}`),
    /** The paths on a goal's branch. */
    filesOf: (goal) => git("ls-tree", "-r", "--name-only", goal.branch).trim().split("\n"),
    /** Hashes of every file that a goal must not change. */
    fingerprint: () => fingerprint(folder),
    /** Resolves once the goal's log matches the pattern. */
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

async function readAll(stream) {
  return (await stream.setEncoding("utf8").toArray()).join("");
}
