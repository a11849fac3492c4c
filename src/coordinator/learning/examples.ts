// Every done goal is kept as an example, with no model call. A similar goal is shown the nearest ones, or similar commits.

import { mayRead } from "../../attempt/executors/brief/source.ts";
import { type ExecutorResult, isModelExecutor } from "../../attempt/executors/executor.ts";
import type { AttemptSpec } from "../../attempt/spec.ts";
import { readDiff } from "../../attempt/validators/review/diff.ts";
import { quoteLines, truncateMiddle } from "../../base/text.ts";
import { isLockFile } from "../../checks/file-kinds.ts";
import { estimateTextTokens } from "../../models/tokens.ts";
import { type Example, findExample, listExamples, saveExample } from "../../state/memory/examples.ts";
import { findNearest } from "../../state/memory/nearest.ts";
import { getTaskText } from "../../state/queue/goal.ts";
import { extractTerms } from "../../state/store/terms.ts";
import { readEvents } from "../../state/trace/log.ts";
import { formatPaths } from "../../workspace/git/file-names.ts";
import { onGitError } from "../../workspace/git/git.ts";
import { readHistory } from "../../workspace/git/history.ts";
import type { GoalRun } from "../setup/goal-run.ts";
import { collectTriggers, isInControlGroup, mayLearn } from "./recall.ts";

const MAX_SHOWN = 2;
const MAX_FILES = 20;
const MAX_DIFF_FILES = 4;
const MAX_DIFF_LENGTH = 1200;
const MAX_TEXT_LENGTH = 400;
const MAX_COMMANDS = 3;
const MIN_EXAMPLE_LENGTH = 500;
const CHARACTERS_PER_TOKEN = 3;

/** Goals that aim at a check often have the same text, so their error codes count as terms too. */
async function listTerms({ goal, context }: GoalRun): Promise<string[]> {
  const { symptoms } = await collectTriggers(context, context.start);
  const codes = symptoms.filter((symptom) => !context.checks.some(({ command }) => command === symptom));
  return extractTerms([getTaskText(goal).slice(0, 1000), ...codes.slice(0, 5)].join(" "));
}

async function readDiffs({ context }: GoalRun, from: string, to: string): Promise<Pick<Example, "files" | "diffs">> {
  const files = (await readDiff(context.workspaceConfig, from, to).catch(onGitError([]))).filter(
    ({ path }) => !isLockFile(path),
  );
  const diffs = files.filter(({ hunks }) => hunks.length).slice(0, MAX_DIFF_FILES);
  return {
    files: files.slice(0, MAX_FILES).map(({ path }) => path),
    diffs: diffs.map(({ path, hunks }) => ({ path, text: hunks.join("") })),
  };
}

/** A line that has left the project may be a secret that was removed, so only lines that it still has are shown. */
async function readCommit(run: GoalRun, hash: string): Promise<Pick<Example, "files" | "diffs">> {
  const { files, diffs } = await readDiffs(run, `${hash}^`, hash);
  const { paths, read } = run.context.files;
  const current = [];
  for (const { path, text } of diffs) {
    const present = new Set((await read(path))?.split("\n"));
    const lines = text.split("\n").filter((line) => /^[ +]/.test(line) && present.has(line.slice(1)));
    if (lines.some((line) => line.startsWith("+"))) current.push({ path, text: lines.join("\n") });
  }
  return { files: files.filter((path) => paths.includes(path)), diffs: current };
}

/** Secrets are masked before anything is cut, because half of one would not be recognised. */
export async function keepExample(run: GoalRun, { tree, report }: ExecutorResult): Promise<void> {
  const { goal, store, writer, context } = run;
  if (tree === context.start) return;

  const events = readEvents(store, goal.id);
  const commands = events.flatMap((event, index) => {
    const end =
      event.type === "tool.started" &&
      event.tool === "run_command" &&
      events.slice(index).find((other) => other.type === "tool.finished" && other.callId === event.callId);
    const command = end && "output" in end && end.output.endsWith("[exit code 0]") ? String(event.args.command) : "";
    return /^.{1,150}$/.test(command) ? command : [];
  });
  const { files, diffs } = writer.redact(await readDiffs(run, context.start, tree));
  const example = {
    text: truncateMiddle(writer.redact(getTaskText(goal)), MAX_TEXT_LENGTH),
    summary: truncateMiddle(report, MAX_TEXT_LENGTH),
    commands: [...new Set(commands)].slice(-MAX_COMMANDS),
    files,
    diffs: diffs.map(({ path, text }) => ({ path, text: truncateMiddle(text, MAX_DIFF_LENGTH) })),
  };
  const terms = await listTerms(run);
  writer.write(() => saveExample(store, goal.project, { goalId: goal.id, startTree: context.start, terms }, example));
}

/** Chooses the examples for an attempt's brief. They get what its learnings leave of the memory budget. */
export async function recallExamples(run: GoalRun, spec: AttemptSpec): Promise<string[]> {
  const { goal, ports, writer, context } = run;
  const { settings } = goal.spec;
  if (!mayLearn(goal) || !isModelExecutor(spec, ports) || spec.subtask || spec.revision || spec.team.readOnly)
    return [];

  const room = (settings.memory.tokens - estimateTextTokens(spec.learnings.join(""))) * CHARACTERS_PER_TOKEN;
  const found = await findSimilarWork(run, Math.min(MAX_SHOWN, Math.floor(room / MIN_EXAMPLE_LENGTH)));
  if (!found.length) return [];
  writer.updateResult({ memory: isInControlGroup(goal) ? "control" : "on" });
  if (isInControlGroup(goal)) return [];

  writer.updateResult({ examples: found.map(({ source }) => source) });
  ports.record({ type: "memory.examples", attempt: spec.number, sources: found.map(({ source }) => source) });
  const isShown = (path: string) =>
    !spec.hasReadHooks && mayRead({ config: context.workspaceConfig }, ports.gate.permissions, path);
  return found.map(({ example }) =>
    truncateMiddle(ports.redact(formatExample(example, isShown)), Math.floor(room / found.length)),
  );
}

/** Results that the user kept come first, then other results, and then the project's own commits. */
async function findSimilarWork(run: GoalRun, count: number): Promise<{ source: string; example: Example }[]> {
  const { goal, store, context, ports } = run;
  if (count < 1) return [];
  const terms = await listTerms(run);
  // The same goal on the same files is left to the caches, whose keys an example would change.
  const isRepeat = (entry: { startTree: string; terms: string[] }) =>
    entry.startTree === context.start && String(entry.terms) === String(terms);
  const results = listExamples(store, goal.project).filter((entry) => !isRepeat(entry));
  const { head } = goal.spec.snapshot;
  const history = head ? await readHistory(context.workspaceConfig.repository, head, ports.deadline) : [];
  const commits = history.map((commit) => ({ ...commit, terms: extractTerms(commit.subject) }));

  const nearest = findNearest(terms, [...results, ...commits]).map(({ item }) => item);
  const rank = (item: (typeof nearest)[number]) => ("hash" in item ? 2 : 1 - item.isKept);
  const found = [];
  for (const item of nearest.sort((a, b) => rank(a) - rank(b)).slice(0, count)) {
    const example =
      "hash" in item
        ? { text: item.subject, summary: "", commands: [], ...(await readCommit(run, item.hash)) }
        : findExample(store, item.goalId);
    if (example?.files.length)
      found.push({ source: "hash" in item ? `commit ${item.hash.slice(0, 8)}` : `goal ${item.goalId}`, example });
  }
  return found;
}

/** Every line is quoted, so that an example cannot imitate a section of the brief. */
function formatExample({ text, summary, files, commands, diffs }: Example, isShown: (path: string) => boolean): string {
  const lines = [
    `Task: ${text}`,
    summary && `Summary: ${summary}`,
    `Files: ${formatPaths(files, MAX_FILES)}`,
    commands.length > 0 && `Commands that worked: ${commands.join("; ")}`,
    ...diffs.filter(({ path }) => isShown(path)).map(({ path, text }) => `--- ${path}\n${text.trimEnd()}`),
  ];
  return quoteLines(lines.filter(Boolean).join("\n"));
}
