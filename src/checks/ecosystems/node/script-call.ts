import type { ShellStep } from "../../parsing/shell.ts";

/** A step that runs package scripts. */
export interface ScriptCall {
  /** Script names, or patterns for npm-run-all. */
  scripts: string[];
  /** What is passed on to the script. */
  args: string[];
  /** Relative to the step's folder. */
  folder: string;
  /** Names or folders of workspace packages. Empty means all of them, and undefined means the current package. */
  members?: string[];
  /** The runner continues after a script fails. */
  keepsGoing: boolean;
}

const LAUNCHER = /^(\w+=.*|npx|corepack|env|cross-env|exec)$/s;
const FOLDER_FLAG = /^(--prefix|-C|--dir|--cwd)$/;
const MEMBER_FLAG = /^(--workspace|--filter|-F|--scope)$/;
const OTHER_FLAG_WITH_VALUE = /^--(workspace-concurrency|concurrency|loglevel|reporter|jobs)$/;
const EVERY_MEMBER = /^(--workspaces|-ws|--ws|-r|--recursive|workspaces|foreach)$/;

export function parseScriptCall(step: ShellStep): ScriptCall | undefined {
  const [runner = "", ...words] = step.words.slice(step.words.findIndex((word) => !LAUNCHER.test(word)));

  if (/^(run-s|run-p|npm-run-all2?)$/.test(runner)) {
    const keepsGoing = words.includes("-c") || words.includes("--continue-on-error");
    return { scripts: words.filter(isName), args: [], folder: ".", keepsGoing };
  }
  if (runner === "concurrently" && words.filter(isName).every((word) => /^(npm|pnpm|yarn):/.test(word))) {
    const scripts = words.filter(isName).map((word) => word.replace(/^\w+:/, "").replace(/\*$/, "**"));
    return { scripts, args: [], folder: ".", keepsGoing: true };
  }
  if (runner === "node" && words[0] === "--run") return parseManagerCall("npm", ["run", ...words.slice(1)]);
  if (/^(pnpm|yarn)$/.test(runner) && words[0] === "turbo") return parseManagerCall("turbo", words.slice(1));
  return /^(npm|pnpm|yarn|bun|turbo|lerna)$/.test(runner) ? parseManagerCall(runner, words) : undefined;
}

const isName = (word: string) => !word.startsWith("-");

function parseManagerCall(runner: string, words: string[]): ScriptCall | undefined {
  const call: ScriptCall = { scripts: [], args: [], folder: ".", keepsGoing: runner === "npm" };
  if (runner === "turbo" || runner === "lerna") call.members = [];

  // npm takes flags for itself up to `--`; the others pass on all that follows the script's name.
  const takesLateFlags = ["npm", "turbo", "lerna"].includes(runner);
  const rest = [...words];
  let saysRun = false;

  while (rest.length && rest[0] !== "--" && (takesLateFlags || !call.scripts.length)) {
    const word = rest.shift() ?? "";
    const [flag = "", attached] = word.split(/=(.*)/s);
    const value = () => attached ?? rest.shift() ?? "";
    const namesMember = MEMBER_FLAG.test(flag) || word === (runner === "npm" ? "-w" : "workspace");

    if (FOLDER_FLAG.test(flag)) call.folder = value();
    else if (namesMember) call.members = [...(call.members ?? []), value()];
    else if (OTHER_FLAG_WITH_VALUE.test(flag)) value();
    else if (EVERY_MEMBER.test(word)) call.members ??= [];
    else if (flag === "--no-bail" || flag === "--continue") call.keepsGoing = true;
    else if (/^run(-script)?$/.test(word) && !saysRun) saysRun = true;
    else if (isName(word)) (call.scripts.length && runner !== "turbo" ? call.args : call.scripts).push(word);
  }
  call.args.push(...rest.slice(rest[0] === "--" ? 1 : 0));

  if (saysRun || !["npm", "bun"].includes(runner)) return call;
  return runner === "npm" && /^(t|test)$/.test(call.scripts[0] ?? "") ? { ...call, scripts: ["test"] } : undefined;
}
