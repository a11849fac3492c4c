import { z } from "zod";
import { defineTool, type Tool } from "../../agent/tools/tool.ts";
import { MAX_TIMER_MS } from "../../base/units.ts";
import { type Check, type CheckResult, isMet, listProblems } from "../../checks/check.ts";
import { explainFailure } from "../../checks/explain.ts";
import type { AttemptPorts } from "../ports.ts";
import { type AttemptSpec, getMustPassChecks } from "../spec.ts";
import { validateWork } from "../validate.ts";
import { regressionsValidator } from "../validators/regressions.ts";
import type { Judgement, Rejection, Validator } from "../validators/validator.ts";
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
      "Run the goal's checks on your files, as they will be judged, and get what is left to fix. It can follow your edits in the same reply.",
    schema: z.object({}),
    // The checks would run on these files anyway, so the user need not be asked.
    risk: "read_only",
    timeoutMs: MAX_TIMER_MS,

    async run(_, { workspace }) {
      const own = await workspace.capture();
      const tree = await formatChange(spec, own, ports);
      const readSource = createSourceReader(spec, ports, workspace);
      const { repository } = workspace.config;
      // The findings in a file that was formatted have other line numbers than the agent's copy.
      const formatted = tree === own ? [] : (await repository.changes(own, tree)).map(({ path }) => path);
      const lines: string[] = [];

      // A rerun replaces the stored result, so the agent could otherwise repeat a flaky failure away.
      const withoutReruns: AttemptPorts = { ...ports, check: (check, checked) => ports.check(check, checked) };
      const checks: Validator = {
        name: "checks",
        async judge(candidate): Promise<Judgement> {
          lines.push(
            ...(await describeChecks(spec, candidate.work.tree, ports, (path) =>
              formatted.includes(path) ? undefined : readSource(path),
            )),
          );
          return spec.subtask ? {} : regressionsValidator.judge(candidate, withoutReruns);
        },
      };
      // The static validators come first, as always, because a check runs the agent's code.
      const outcome = await validateWork(
        spec,
        { tree, report: "", ending: "finished", notCarried: workspace.notCarried },
        ports,
        [checks],
      );
      if ("rejected" in outcome && outcome.by === "change")
        lines.push(...(await describeChecks(spec, tree, ports, readSource)), "Nothing has been changed yet.");
      else if ("rejected" in outcome) lines.push(describeRejection(outcome.rejected));
      else if (!spec.subtask)
        lines.push(
          `No check is worse than at the start: ${spec.checks.map(({ command }) => `\`${command}\``).join(", ")}.`,
        );
      if (formatted.length)
        lines.push(`The checks saw these files after the project's formatter: ${formatted.join(", ")}.`);
      return lines.join("\n\n");
    },
  });

const describeRejection = ({ why, feedback }: Rejection) =>
  `This would be rejected: ${why}${feedback ? `\n${feedback}` : ""}`;

async function describeChecks(
  spec: AttemptSpec,
  tree: string,
  ports: AttemptPorts,
  readSource: ReadSource,
): Promise<string[]> {
  const lines: string[] = [];
  // A subtask that fixes a cause has no check of its own, but needs to see its effect.
  for (const check of getMustPassChecks(spec.subtask?.isOptional ? { checks: spec.checks } : spec)) {
    const [before, after] = [
      await ports.check(check, spec.subtask?.base ?? spec.start),
      await ports.check(check, tree),
    ];
    lines.push(describeCheck(check, before, after, spec, readSource));
  }
  return lines;
}

function describeCheck(
  check: Check,
  before: CheckResult,
  after: CheckResult,
  spec: AttemptSpec,
  readSource: ReadSource,
): string {
  if (isMet(check, after))
    return `\`${check.command}\` ${after.passed ? "passes" : "finds nothing more in your part"}.`;
  const count = listProblems(check, before).length;
  const failure = explainFailure(check, after, (findings) =>
    formatWithSource(findings, readSource, limitLength(spec, MAX_FINDINGS_LENGTH)),
  );
  return count ? `${failure}\nAt the start it had ${count}.` : failure;
}
