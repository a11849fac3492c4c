// Reads which commands a project's CI runs. They only show which detected check is the real one. They are never run,
// because they also deploy, publish and install.
import { parse as parseYaml } from "yaml";
import type { CiEvidence, ProjectFiles } from "../ecosystem.ts";
import { inFolder, joinPath, parseSteps, type ShellStep } from "../parsing/shell.ts";

const CI_FILE =
  /^(\.github\/(workflows\/[^/]+|actions\/.+\/action)|\.gitlab-ci|\.circleci\/config|\.travis|azure-pipelines)\.ya?ml$/;
const COMMAND_KEY = /^(run|script|commands?|bash|uses)$/;
/** These steps can name a tool without running it. */
const ONLY_MENTIONS = /^(#|(sudo )?(echo|printf|apt(-get)?|brew|choco|apk|dnf)\b)|\bpip[3x]? install\b/;

type Expand = (command: string) => Promise<string>;

export async function readCiEvidence(project: ProjectFiles, expand: Expand): Promise<CiEvidence> {
  const files = project.paths.filter((path) => CI_FILE.test(path));
  const texts = await Promise.all(files.map((path) => project.read(path)));
  const commands = new Set(texts.flatMap((text) => listCommands(parseWorkflow(text ?? ""), ".", false)));

  const listSteps = async (command: string) =>
    parseSteps(await expand(command.replace(/\\\r?\n|^\s*#.*|\$\{\{.*?\}\}/gm, " "))).filter(
      ({ text }) => !ONLY_MENTIONS.test(text),
    );
  const steps: ShellStep[] = [];
  for (const command of commands) steps.push(...(await listSteps(command)));

  const scripts = steps.flatMap(({ words, folder }) => words.slice(0, 2).map((word) => joinPath(folder, word)));
  for (const path of new Set(scripts.filter((each) => each.endsWith(".sh"))))
    steps.push(...(await listSteps((await project.read(path)) ?? "")));

  return {
    exists: steps.length > 0,
    mentions: (pattern) => steps.some(({ text }) => pattern.test(text)),
    // Only the last step counts, without its flags: CI often runs the same tool with other options.
    async runs(command) {
      const last = steps.length ? (await listSteps(command)).at(-1) : undefined;
      const words = last?.words.filter((word) => !/^(-|\w+=|npx$)/.test(word)) ?? [];
      return steps.some((step) => step.folder === last?.folder && words.every((word) => step.words.includes(word)));
    },
  };
}

/** Undefined for a broken file, which is no evidence. */
function parseWorkflow(text: string): unknown {
  try {
    // A copy through JSON fails on aliases that refer to themselves.
    return JSON.parse(JSON.stringify(parseYaml(text, { logLevel: "error" })));
  } catch {
    return undefined;
  }
}

interface WorkflowNode {
  "working-directory"?: unknown;
  defaults?: { run?: { "working-directory"?: unknown } };
}

function listCommands(node: unknown, folder: string, isCommand: boolean): string[] {
  if (typeof node === "string") return isCommand ? [inFolder(folder, node)] : [];
  if (Array.isArray(node)) return node.flatMap((item) => listCommands(item, folder, isCommand));
  if (!node || typeof node !== "object") return [];

  const { "working-directory": own, defaults } = node as WorkflowNode;
  const named = own ?? defaults?.run?.["working-directory"];
  return Object.entries(node).flatMap(([key, value]) =>
    listCommands(value, typeof named === "string" ? named : folder, COMMAND_KEY.test(key)),
  );
}
