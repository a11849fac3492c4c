import { readFileSync, statSync } from "node:fs";
import { outlinePaths } from "../../agent/tools/list-files.ts";
import { findSkills } from "../../agent/tools/skills.ts";
import { renderPrompt } from "../../base/package-files.ts";
import { formatNumber } from "../../base/units.ts";
import { type Finding, isMet } from "../../checks/check.ts";
import { explainFailure } from "../../checks/explain.ts";
import { isSecretOrEncrypted } from "../../workspace/snapshot/secret-files.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import type { AttemptPorts } from "../ports.ts";
import { type AttemptSpec, getMustPassChecks, type MetricSpec } from "../spec.ts";
import { asksOnlyForTests } from "../validators/guard/goal-intent.ts";
import { readInstructions } from "./instructions.ts";

const MAX_LISTED_FILES = 40;
const MAX_ATTEMPTS_SHOWN = 20;

/** Builds the agent's first message: the project, the goal, the failing checks and the last rejection. */
export async function buildTaskPrompt(
  spec: AttemptSpec,
  ports: Pick<AttemptPorts, "check" | "record" | "redact">,
  workspace: Workspace,
): Promise<string> {
  const aimed: string[] = [];
  for (const check of getMustPassChecks(spec)) {
    const result = await ports.check(check, spec.from);
    const quote = (finding: Finding) => readSourceLine(workspace, finding);
    aimed.push(isMet(check, result) ? `\`${check.command}\` passes now.` : explainFailure(check, result, quote));
  }
  const watched = spec.checks.filter(({ role }) => role === "watched").map(({ command }) => `\`${command}\``);
  const isAimed = spec.checks.some(({ role }) => role === "until");
  const isAimedAtTests = spec.checks.some(
    ({ role, kind }) => role === "until" && kind !== "typecheck" && kind !== "lint",
  );
  const { subtask, metric } = spec;
  const { allowEdit } = spec.request;

  const files = (await workspace.files()).filter((path) => !path.startsWith("."));

  const warn = (message: string) => ports.record({ type: "warning", message });
  const checkout = workspace.config.repository.project.root;
  const instructions = readInstructions({ workspace: workspace.root, checkout }, warn);
  const skills = await findSkills(workspace, warn);

  const sections = [
    instructions && `# The project's instructions\n${instructions}`,
    skills.length > 0 && `# Skills\n${skills.map(({ name, description }) => `- ${name}: ${description}`).join("\n")}`,
    `# Files\n${outlinePaths(files, MAX_LISTED_FILES).join("\n")}`,
    spec.learnings.length > 0 && renderPrompt("learnings", { learnings: spec.learnings.map(formatBullet).join("\n") }),
    `# Goal\n${spec.text}`,
    subtask && renderPrompt("subtask", { title: subtask.title, instructions: subtask.instructions }),
    subtask?.reports.length && `# Done before it\n${subtask.reports.join("\n")}`,
    aimed.length > 0 && `# Must pass\n${aimed.join("\n\n")}`,
    metric && describeMetric(metric),
    watched.length > 0 && `# Must not get worse\n${watched.join(", ")}`,
    (isAimed || metric) &&
      renderPrompt(isAimedAtTests || metric ? "keep-tests" : "keep-settings") +
        (allowEdit.length ? ` You may change ${allowEdit.join(", ")}.` : ""),
    !isAimed &&
      !metric &&
      !subtask &&
      spec.checks.some(({ kind }) => kind === "test") &&
      renderPrompt(asksOnlyForTests(spec.text) ? "tests-must-fail" : "add-a-test"),
    spec.canInstall && renderPrompt("can-install"),
    // Feedback with its own heading is no rejection.
    spec.feedback &&
      (spec.feedback.startsWith("# ") ? spec.feedback : renderPrompt("rejected", { feedback: spec.feedback })),
  ];
  return ports.redact(sections.filter(Boolean).join("\n\n"));
}

function describeMetric({ direction, command, before, target, tried }: MetricSpec): string {
  const aim = target === undefined ? "" : ` The target is ${target}.`;
  const task = renderPrompt("metric", { direction, command, before: formatNumber(before), target: aim });
  return [task, ...tried.slice(-MAX_ATTEMPTS_SHOWN).map(formatBullet)].join("\n");
}

/** Puts a learning on one line, so that its text cannot imitate a section of the prompt. */
const formatBullet = (text: string) => `- ${text.replace(/\s+/g, " ")}`;

function readSourceLine(workspace: Workspace, { file, line }: Finding): string | undefined {
  const location = file && line && workspace.locate(file);
  if (!location || isSecretOrEncrypted(workspace.config, location.path)) return undefined;

  const stats = statSync(location.file, { throwIfNoEntry: false });
  if (!stats?.isFile() || stats.size > 2_000_000) return undefined;
  return readFileSync(location.file, "utf8").split("\n")[line - 1]?.trim().slice(0, 160);
}
