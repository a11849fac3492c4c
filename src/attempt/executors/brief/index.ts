import { posix } from "node:path";
import { outlinePaths } from "../../../agent/tools/list-files.ts";
import { findSkills } from "../../../agent/tools/skills.ts";
import { renderPrompt } from "../../../base/package-files.ts";
import { truncateMiddle } from "../../../base/text.ts";
import { formatCount, formatNumber } from "../../../base/units.ts";
import { type Finding, isMet, listProblems } from "../../../checks/check.ts";
import { explainFailure, summariseFailure } from "../../../checks/explain.ts";
import { isSourceFile, isTestFile, nameToWords } from "../../../checks/file-kinds.ts";
import { describesWholeChange } from "../../../state/queue/goal.ts";
import type { TreePair } from "../../../workspace/git/merge.ts";
import type { Workspace } from "../../../workspace/workspace.ts";
import type { AttemptPorts } from "../../ports.ts";
import { type AttemptSpec, getMustPassChecks, type MetricSpec } from "../../spec.ts";
import { asksOnlyForTests } from "../../validators/guard/goal-intent.ts";
import { formatFileDiff, readDiff } from "../../validators/review/diff.ts";
import { readFolderInstructions, readInstructions } from "./instructions.ts";
import { rankFiles } from "./likely-files.ts";
import { createSourceReader, formatWithSource, mayRead, type ReadSource } from "./source.ts";

const MAX_LISTED_FILES = 40;
const MAX_ATTEMPTS_SHOWN = 20;
const MAX_LIKELY_FILES = 5;
/** For a longer file, the brief says where to start reading. */
const LONG_FILE_LINES = 200;
const MAX_FINDINGS_LENGTH = 30_000;
/** Longer instructions come with the first tool call in their folder, where they can be shortened later. */
const MAX_FOLDER_INSTRUCTIONS_LENGTH = 15_000;
const MAX_DIFF_LENGTH = 10_000;

/** The first message is never shortened, so no part of it may take more than about a fifth of a small window. */
export const limitLength = ({ contextWindow = Infinity }: AttemptSpec, length: number) =>
  Math.min(length, Math.floor(contextWindow * 0.7));

/** Builds the agent's first message: the project, the goal, the failing checks and what earlier attempts did. */
export async function buildTaskPrompt(
  spec: AttemptSpec,
  ports: Pick<AttemptPorts, "check" | "record" | "redact" | "gate" | "deadline">,
  workspace: Workspace,
): Promise<string> {
  const readSource = createSourceReader(spec, ports, workspace);
  const isReadable = (path: string) => mayRead(workspace, ports.gate.permissions, path);
  const mustPass = getMustPassChecks(spec);
  const aimed: string[] = [];
  const problems: Finding[] = [];
  for (const check of mustPass) {
    const result = await ports.check(check, spec.from);
    const format = (findings: Finding[]) =>
      formatWithSource(findings, readSource, limitLength(spec, MAX_FINDINGS_LENGTH) / mustPass.length);
    aimed.push(isMet(check, result) ? `\`${check.command}\` passes now.` : explainFailure(check, result, format));
    problems.push(...listProblems(check, result));
  }
  const watched: string[] = [];
  for (const check of spec.checks.filter(({ role }) => role === "watched")) {
    const isDeferred = check.isBaselineDeferred && spec.number === 1;
    const result = !isDeferred && (await ports.check(check, spec.start));
    watched.push(
      !result || result.passed
        ? `\`${check.command}\``
        : `${summariseFailure(check, result)} already, which you need not fix`,
    );
  }
  const { relatedChecks = [] } = spec;
  watched.push(
    ...relatedChecks.map(
      ({ command }) => `\`${command}\`, on the test files near your change. The whole suite is too slow to run.`,
    ),
  );
  const isAimed = spec.checks.some(({ role }) => role === "until");
  const isAimedAtTests = spec.checks.some(
    ({ role, kind }) => role === "until" && kind !== "typecheck" && kind !== "lint",
  );
  const { subtask, metric } = spec;
  const { allowEdit } = spec.request;

  const files = (await workspace.files()).filter((path) => !path.startsWith("."));

  const warn = (message: string) => ports.record({ type: "warning", message });
  const instructions = readInstructions(workspace, warn);
  const shown = [
    ...new Set(
      problems.flatMap(({ file, line }) =>
        file && line && aimed.some((text) => text.includes(`- ${file}:`)) ? file : [],
      ),
    ),
  ];
  // A compiler's or a linter's findings already name the files.
  const likely = shown.length
    ? []
    : await listLikelyFiles(spec, problems, { workspace, files, readSource, isReadable, signal: ports.deadline });
  const folderInstructions = readFolderInstructions(workspace, shown, { isShown: () => false, isReadable, warn });
  const skills = await findSkills(workspace, warn);

  const sections = [
    instructions && `# The project's instructions\n${instructions}`,
    folderInstructions.length <= limitLength(spec, MAX_FOLDER_INSTRUCTIONS_LENGTH) && folderInstructions,
    skills.length > 0 && `# Skills\n${skills.map(({ name, description }) => `- ${name}: ${description}`).join("\n")}`,
    `# Files\n${outlinePaths(files, MAX_LISTED_FILES).join("\n")}`,
    spec.learnings.length > 0 && renderPrompt("learnings", { learnings: spec.learnings.map(formatBullet).join("\n") }),
    spec.examples?.length && renderPrompt("examples", { examples: spec.examples.join("\n\n") }),
    spec.commitSubjects?.length &&
      renderPrompt("subjects", { subjects: spec.commitSubjects.map(formatBullet).join("\n") }),
    `# Goal\n${spec.text}`,
    spec.background,
    !subtask && (await describeRevision(spec, workspace, isReadable)),
    subtask && renderPrompt("subtask", { title: subtask.title, instructions: subtask.instructions }),
    likely.length > 0 && `# Files that may be relevant\n${likely.join("\n")}`,
    subtask?.reports.length && `# Done before it\n${subtask.reports.join("\n")}`,
    aimed.length > 0 && `# Must pass\n${aimed.join("\n\n")}`,
    metric && describeMetric(metric, spec.tried),
    watched.length > 0 && `# Must not get worse\n${watched.join("\n")}`,
    (isAimed || metric) &&
      renderPrompt(isAimedAtTests || metric ? "keep-tests" : "keep-settings") +
        (allowEdit.length ? ` You may change ${allowEdit.join(", ")}.` : ""),
    !isAimed &&
      !metric &&
      !subtask &&
      [...spec.checks, ...relatedChecks].some(({ kind }) => kind === "test") &&
      renderPrompt(asksOnlyForTests(spec.text) ? "tests-must-fail" : "add-a-test"),
    spec.canInstall && renderPrompt("can-install"),
    !metric && (await describeEarlierAttempts(spec, workspace, isReadable)),
    // Feedback with its own heading is no rejection.
    spec.feedback &&
      (spec.feedback.startsWith("# ") ? spec.feedback : renderPrompt("rejected", { feedback: spec.feedback })),
  ];
  return ports.redact(sections.filter(Boolean).join("\n\n"));
}

function describeMetric({ direction, command, before, target }: MetricSpec, tried: string[] = []): string {
  const aim = target === undefined ? "" : ` The target is ${target}.`;
  const task = renderPrompt("metric", { direction, command, before: formatNumber(before), target: aim });
  return [task, ...tried.slice(-MAX_ATTEMPTS_SHOWN).map(formatBullet)].join("\n");
}

/** Puts a learning on one line, so that its text cannot imitate a section of the prompt. */
const formatBullet = (text: string) => `- ${text.replace(/\s+/g, " ")}`;

interface LikelyFilesDeps {
  workspace: Workspace;
  files: string[];
  readSource: ReadSource;
  isReadable(path: string): boolean;
  signal: AbortSignal;
}

async function listLikelyFiles(
  { text, subtask }: AttemptSpec,
  problems: Finding[],
  { workspace, files: paths, readSource, isReadable, signal }: LikelyFilesDeps,
): Promise<string[]> {
  const failures = problems.slice(0, 3).map(({ file, message }) => `${file ?? ""} ${message.split("\n")[0]}`);
  const query = [subtask ? `${subtask.title} ${subtask.instructions}` : text, ...failures].join("\n");
  const { root, config } = workspace;
  const { files, weights } = await rankFiles(
    query,
    { root, paths, repository: config.repository, head: config.start },
    signal,
  );
  const scoreLine = (line: string) =>
    [...weights].reduce((sum, [term, weight]) => sum + (line.includes(term) ? weight : 0), 0);

  // A change usually needs a test too, and tests rank low.
  const tests = files.filter((path) => isTestFile(path) && isSourceFile(path));
  const isTestOf = (source: string) => (path: string) =>
    nameToWords(posix.parse(path).name).split(" ").includes(posix.parse(source).name.toLowerCase());
  const test = [...files.slice(0, 2).flatMap((source) => tests.find(isTestOf(source)) ?? []), ...tests.slice(0, 3)];
  return [...new Set([...files.slice(0, MAX_LIKELY_FILES), ...test])].flatMap((path) => {
    const lines = readSource(path)?.lines;
    if (!lines) return isReadable(path) ? `- ${path}` : [];
    const scored =
      lines.length > LONG_FILE_LINES
        ? lines.map((line, index) => ({ number: index + 1, score: scoreLine(line.toLowerCase()) }))
        : [];
    const best = scored
      .filter(({ score }) => score)
      .sort((a, b) => b.score - a.score)
      .slice(0, 3)
      .map(({ number }) => number);
    return `- ${path} (${formatCount(lines.length, "line")}${best.length ? `; see ${best.sort((a, b) => a - b).join(", ")}` : ""})`;
  });
}

async function describeEarlierAttempts(
  spec: AttemptSpec,
  { config }: Workspace,
  isReadable: (path: string) => boolean,
): Promise<string> {
  const { tried = [], subtask, revision, start, from } = spec;
  if (!tried.length) return "";

  const diff = await formatDiff(spec, config, { from: subtask?.base ?? revision?.tree ?? start, to: from }, isReadable);
  const attempts = ["# Earlier attempts", ...tried.slice(-MAX_ATTEMPTS_SHOWN).map(formatBullet)].join("\n");
  return diff ? `${attempts}\n\nThese changes of theirs are in the files:\n${diff}` : attempts;
}

async function describeRevision(spec: AttemptSpec, { config }: Workspace, isReadable: (path: string) => boolean) {
  if (!spec.revision || spec.team.readOnly) return "";
  const { kind, tree, conflicts, hasFeedback } = spec.revision;

  const request = hasFeedback ? "the feedback" : "the user's last addition";
  const summary = describesWholeChange(spec.revision)
    ? renderPrompt("revise-summary")
    : "Your summary describes only this revision.";
  const diff = await formatDiff(spec, config, { from: spec.start, to: tree }, isReadable);
  const sections = [
    `# The earlier change\n${diff}`,
    conflicts.length > 0 && renderPrompt("conflicts", { files: conflicts.map(formatBullet).join("\n") }),
    renderPrompt("revise", { task: kind === "refresh" ? "a conflict or a failing check" : request, summary }),
  ];
  return sections.filter(Boolean).join("\n\n");
}

async function formatDiff(
  spec: AttemptSpec,
  config: Workspace["config"],
  { from, to }: TreePair,
  isReadable: (path: string) => boolean,
): Promise<string> {
  const files = (await readDiff(config, from, to)).filter(({ path }) => isReadable(path));
  return truncateMiddle(files.map(formatFileDiff).join(""), limitLength(spec, MAX_DIFF_LENGTH)).trimEnd();
}
