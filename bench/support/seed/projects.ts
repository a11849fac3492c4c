// Real repositories for the made-up goals, each with one change on a branch.
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { loadGoalConfig } from "../../../src/operations/goals/goal-config.ts";
import { createRequest } from "../../../src/operations/goals/request.ts";
import { findProject } from "../../../src/workspace/git/project.ts";
import { writeFiles } from "../scratch-project.ts";

export const BRANCH = "goal/1-sample";

const BEFORE = `import type { Cart } from "./cart.ts";

export function total(cart: Cart): number {
  const sum = cart.lines.reduce((sum, line) => sum + line.price * line.count, 0);
  return sum * (1 - cart.discount);
}

export const isEmpty = (cart: Cart) => cart.lines.length === 0;
`;

const AFTER = `import type { Cart } from "./cart.ts";
import { toCents } from "./money.ts";

/** In cents, and rounded once, after the discount. */
export function total(cart: Cart): number {
  const sum = cart.lines.reduce((sum, line) => sum + toCents(line.price) * line.count, 0);
  return Math.round(sum * (1 - cart.discount));
}

export const isEmpty = (cart: Cart) => cart.lines.length === 0;
`;

/** Returns what a goal in it would be queued with, and the commit of its change. */
export async function makeProject(paths, caller, name) {
  const root = join(caller.folder, name);
  const author = ["-c", "user.name=Sample", "-c", "user.email=sample@localhost"];
  const git = (...args) => String(execFileSync("git", [...author, ...args], { cwd: root, env: caller.env })).trim();
  const commit = (files) => {
    writeFiles(root, files);
    git("add", "--all");
    git("commit", "-qm", "Sample");
    return git("rev-parse", "HEAD");
  };

  writeFiles(root, { "README.md": `# ${name}\n` });
  git("init", "-q", "-b", "main");
  const head = commit({ "src/total.ts": BEFORE });
  git("switch", "-qc", BRANCH);
  const change = commit({
    "src/total.ts": AFTER,
    "src/money.ts": "export const toCents = (dollars: number) => Math.round(dollars * 100);\n",
  });
  git("switch", "-q", "main");

  const request = createRequest({ model: "custom/sample" });
  const snapshot = { commit: head, head, branch: "main", hasUncommitted: false };
  const project = await findProject(root, caller.env);
  return {
    spec: { ...(await loadGoalConfig(paths, caller, root, request)), project, snapshot, request, round: 0 },
    change,
  };
}
