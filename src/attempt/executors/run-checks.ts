import { z } from "zod";
import { defineTool, type Tool, ToolError } from "../../agent/tools/tool.ts";
import { formatCount, MAX_TIMER_MS } from "../../base/units.ts";
import { type Finding, isMet, listProblems } from "../../checks/check.ts";
import { compareRuns, NO_FILE_CHANGES } from "../../checks/compare.ts";
import { explainFailure } from "../../checks/explain.ts";
import { narrowToRelated } from "../../checks/related-tests.ts";
import type { AttemptPorts } from "../ports.ts";
import { type AttemptSpec, getMustPassChecks } from "../spec.ts";
import { validateWork } from "../validate.ts";
import { regressionsValidator } from "../validators/regressions.ts";
import type { Validator } from "../validators/validator.ts";
import { limitLength } from "./brief/index.ts";
import { createSourceReader, formatWithSource, type ReadSource } from "./brief/source.ts";
import { formatChange } from "./format.ts";

const MAX_FINDINGS_LENGTH = 12_000;

/**
 * The `run_checks` tool judges the agent's files as the first validators will. The checks run on a fresh copy, through
 * the same port, so the validators reuse their results if the agent changes nothing more.
 */
export const createRunChecksTool = (spec: AttemptSpec, ports: AttemptPorts): Tool =>
  defineTool({
    name: "run_checks",
    description:
      "Run the goal's checks on your files, as they will be judged. Call it after your last edits, in the same reply, with your final summary: if all is well, that ends your work.",
    schema: z.object({ summary: z.string().optional() }),
    // The checks would run on these files anyway, so the user need not be asked.
    risk: "read_only",
    timeoutMs: MAX_TIMER_MS,
    isRoutine: () => true,
    readLastMessage: ({ summary }) => (typeof summary === "string" ? summary.trim() : undefined),

    async run({ summary }, { workspace }) {
      const own = await workspace.capture();
      const tree = await formatChange(spec, own, ports);
      const formatted = (await workspace.config.repository.changes(own, tree)).map(({ path }) => path);
      const readOwn = createSourceReader(spec, ports, workspace);
      // The findings in a file that was formatted have other line numbers than the agent's copy.
      const readSource: ReadSource = (path) => (formatted.includes(path) ? undefined : readOwn(path));

      const { problems, passes } = await judgeTree(spec, { tree, notCarried: workspace.notCarried }, ports, readSource);
      const remarks = formatted.length
        ? [`The checks saw these files after the project's formatter: ${formatted.join(", ")}.`]
        : [];
      const text = [...passes, ...problems, ...remarks].join("\n\n");
      if (summary && problems.length) throw new ToolError(text);
      return text;
    },
  });

/** These results are always reported. Checks that are unfinished when the validators end would have to start again. */
const awaitAimedChecks: Validator = {
  name: "checks",
  async judge({ spec, work }, ports) {
    for (const check of getMustPassChecks(spec)) await ports.check(check, work.tree);
    return {};
  },
};

async function judgeTree(
  spec: AttemptSpec,
  files: { tree: string; notCarried: string[] },
  ports: AttemptPorts,
  readSource: ReadSource,
) {
  // A rerun replaces the stored result, so the agent could otherwise repeat a flaky failure away.
  const withoutReruns: AttemptPorts = { ...ports, check: (check, tree) => ports.check(check, tree) };
  // The static validators come first, as always, because a check runs the agent's code.
  const outcome = await validateWork(
    spec,
    { ...files, report: "", ending: "finished" },
    withoutReruns,
    spec.subtask ? [awaitAimedChecks] : [awaitAimedChecks, regressionsValidator],
  );
  const { by = "", rejected = undefined } = "rejected" in outcome ? outcome : {};
  const rejection =
    rejected && [`This would be rejected: ${rejected.why}`, rejected.feedback].filter(Boolean).join("\n");
  if (rejection && by !== "regressions" && by !== "change") return { problems: [rejection], passes: [] };

  const problems: string[] = [];
  const passes: string[] = [];
  const format = (findings: Finding[]) =>
    formatWithSource(findings, readSource, limitLength(spec, MAX_FINDINGS_LENGTH));
  // A subtask that fixes a cause has no check of its own, but needs to see its effect.
  const mustPass = getMustPassChecks(spec.subtask?.isOptional ? { checks: spec.checks } : spec);

  const { repository } = (await ports.install(spec.start)).workspaceConfig;
  const related = await narrowToRelated(spec.relatedChecks ?? [], repository, spec.start, outcome.work.tree);

  for (const check of rejection || spec.subtask ? mustPass : [...spec.checks, ...related]) {
    const before = await ports.check(check, spec.subtask?.base ?? spec.start);
    const after = await ports.check(check, outcome.work.tree);
    const { added } = compareRuns(before, after, NO_FILE_CHANGES);
    const [count, newTests] = [
      listProblems(check, before).length,
      added.length ? ` ${formatCount(added.length, "new test")} passed.` : "",
    ];

    if (isMet(check, after))
      passes.push(`\`${check.command}\` ${after.passed ? "passes" : "finds nothing more in your part"}.${newTests}`);
    else if (!mustPass.includes(check)) passes.push(`\`${check.command}\` is no worse than at the start.${newTests}`);
    else
      (spec.subtask?.isOptional ? passes : problems).push(
        explainFailure(check, after, format) + (count ? `\nAt the start it had ${count}.` : ""),
      );
  }
  if (rejection) problems.push(by === "change" ? "Nothing has been changed yet." : rejection);
  return { problems, passes };
}
