// Runs checks on a scratch project with the real tools, which .ci/toolchains installs.
import { execFileSync } from "node:child_process";
import { cpSync, existsSync, mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { toolchainVariables } from "../../src/base/config/environment.ts";
import { createProjectFiles, listDependencyPaths, toolchainEnv } from "../../src/checks/project-files.ts";
import { runCheck } from "../../src/checks/run-check.ts";
import { listProjectChecks, selectGoalChecks } from "../../src/checks/select-checks.ts";
import { findProject } from "../../src/workspace/git/project.ts";
import { Repository } from "../../src/workspace/git/repository.ts";
import { findInstalled } from "../../src/workspace/installed.ts";
import { detectSandbox } from "../../src/workspace/sandbox/detect.ts";
import { takeSnapshot } from "../../src/workspace/snapshot/snapshot.ts";
import { needs, put, scratch } from "./scratch.ts";

const REPOSITORY = fileURLToPath(new URL("../..", import.meta.url));
export const TOOLCHAINS = join(REPOSITORY, "test/toolchains");

/** An in-memory view of a project's files, for testing how checks are detected. */
export function fakeProjectFiles(files, { installed = [], programs = [] } = {}) {
  const text = (content) => (typeof content === "object" ? JSON.stringify(content) : content);
  return {
    paths: Object.keys(files),
    read: async (path) => text(files[path]),
    isInstalled: (path) => installed.some((each) => `${each}/`.startsWith(`${path}/`)),
    hasProgram: (name) => programs.includes(name),
  };
}

/** Links packages and their programs into a project's node_modules. `typescript@7` is the native compiler. */
export function linkPackages(context, root, names) {
  for (const wanted of names) {
    const name = wanted.replace(/@7$/, "");
    const isOurs = ["typescript", "vitest", "@biomejs/biome"].includes(wanted);
    const from = join(isOurs ? REPOSITORY : TOOLCHAINS, "node_modules", name);
    if (!isOurs) needs(context, `test -d '${from}'`);

    link(from, join(root, "node_modules", name));
    const { bin } = JSON.parse(readFileSync(join(from, "package.json"), "utf8"));
    for (const [program, file] of Object.entries(typeof bin === "string" ? { [name]: bin } : bin)) {
      link(join(from, file), join(root, "node_modules/.bin", program));
    }
  }
}

/** Gives a project a virtual environment that has mypy, pyright, ruff and pytest, and returns its site-packages. */
export function linkVenv(context, root) {
  const shared = join(TOOLCHAINS, ".venv");
  needs(context, `test -x '${shared}/bin/mypy'`);
  execFileSync(join(shared, "bin/python"), ["-m", "venv", "--without-pip", join(root, ".venv")]);

  const version = /version = (\d+\.\d+)/.exec(readFileSync(join(shared, "pyvenv.cfg"), "utf8"))[1];
  const packages = `lib/python${version}/site-packages`;
  put(join(root, ".venv"), { [`${packages}/tools.pth`]: join(shared, packages) });
  link(join(shared, "bin/ruff"), join(root, ".venv/bin/ruff"));
  for (const tool of ["mypy", "pyright", "pytest"]) {
    const launcher = `#!${root}/.venv/bin/python\nimport runpy\nrunpy.run_module("${tool}", run_name="__main__")\n`;
    put(join(root, ".venv"), { [`bin/${tool}`]: launcher });
  }
  return join(root, ".venv", packages);
}

/** Copies a filled build cache into the project's. Go would otherwise spend half a minute on its standard library. */
export function warmGoCache(workspaceConfig) {
  const warm = join(TOOLCHAINS, ".go-cache");
  if (existsSync(warm))
    cpSync(warm, join(workspaceConfig.repository.folder, "cache/checks/go-build"), { recursive: true });
}

function link(from, to) {
  mkdirSync(dirname(to), { recursive: true });
  if (!existsSync(to)) symlinkSync(from, to);
}

/**
 * Takes a snapshot of a project, and returns functions that run its checks. Calls with the same `state` share caches.
 */
export async function prepareChecks(
  root,
  { sandbox = "auto", state = scratch(), programs = [], env: more = {}, checks: configured = {} } = {},
) {
  const PATH = [...programs, process.env.PATH].join(":");
  const env = toolchainVariables({ ...process.env, PATH, ...more });
  const repository = new Repository({ state, settings: "" }, await findProject(root, env), PATH);
  const { commit } = await takeSnapshot(repository, { env, clean: false, state, warn() {} });

  const tree = await repository.resolveTree(commit);
  const entries = await repository.entries(tree);
  const installed = findInstalled(root, listDependencyPaths(entries.map(({ path }) => path)));
  const files = createProjectFiles(repository, entries, installed, env);
  const workspaceConfig = {
    repository,
    start: commit,
    env,
    installed,
    secretFiles: [],
    excludes: "",
    hidden: [state],
    readable: [],
    mayFillCache: () => true,
    folder: join(state, "workspaces"),
    sandbox: detectSandbox(sandbox, PATH, { state, project: root }),
    toolchainEnv: toolchainEnv(installed),
  };
  const checks = await listProjectChecks(files, configured);

  /** Returns the detected check of this name, or else a check that runs the text as a command. */
  async function check(nameOrCommand) {
    const named = checks.find(({ name }) => name === nameOrCommand);
    return named ?? (await selectGoalChecks({ text: "", until: [nameOrCommand], check: [] }, [], files)).checks[0];
  }
  const run = async (nameOrCommand) =>
    runCheck(await check(nameOrCommand), { workspaceConfig, tree, secrets: {}, signal: new AbortController().signal });
  return { workspaceConfig, tree, files, checks, check, run };
}

export const findingLocations = ({ findings }) =>
  findings.map(({ file, line, code }) => `${file}:${line} ${code}`).sort();
export const testOutcomes = ({ tests }) => tests.map(({ status, file, name }) => `${status} ${file} ${name}`).sort();
