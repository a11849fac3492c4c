import { type Diagnosis, runDoctor } from "../../../operations/project/doctor.ts";
import { initProject } from "../../../operations/project/init.ts";
import { listTeams } from "../../../operations/project/teams.ts";
import { trustProject } from "../../../operations/project/trust.ts";
import { formatMessage } from "../../next-steps.ts";
import type { CommandContext } from "../context.ts";
import { renderTable } from "../render/table.ts";
import { indent, sanitise } from "../terminal.ts";

export async function doctor({ app, caller, colours, isJson, print }: CommandContext): Promise<void> {
  const marks = { ok: colours.green("ok  "), warn: colours.yellow("warn"), fail: colours.red("fail") };
  const show = ({ name, status, message, nextSteps }: Diagnosis) =>
    isJson ||
    console.log(
      `${marks[status]}  ${sanitise(name).padEnd(10)} ${indent(sanitise(formatMessage(message, nextSteps)), " ".repeat(17))}`,
    );

  const report = await runDoctor(app, caller, show);
  await print(report, () => {
    if (!report.passed) return "\nFix what failed, then run `goal doctor` again.";
    return report.ready
      ? "\nReady for goals."
      : "\nGoals can run, but the checks may miss what a change breaks. See the warnings above.";
  });
  process.exitCode = report.passed ? 0 : 1;
}

export async function init({ app, caller, print }: CommandContext): Promise<void> {
  const result = await initProject(app, caller);
  const checks = Object.entries(result.checks).map(([name, command]) => `  ${name}: ${command}`);
  const lines = [
    result.created ? `Wrote ${result.file}.` : `${result.file} exists, and was left as it is.`,
    ...(checks.length ? ["Checks:", ...checks] : ["No checks were found. Name yours in that file."]),
    "Try them with: goal doctor",
  ];
  await print(result, () => sanitise(lines.join("\n")));
}

export async function trust({ app, caller, print }: CommandContext): Promise<void> {
  const result = await trustProject(app.paths, caller);
  const names = Object.keys(result.settings).join(", ");
  await print(result, () =>
    result.trusted
      ? sanitise(`Trusted ${result.project}${names && `, with its settings for ${names}`}.`)
      : "Nothing was changed.",
  );
}

export async function teams({ app, caller, colours, print }: CommandContext): Promise<void> {
  const all = await listTeams(app, caller);
  const rows = all.map(({ name, tags, accepted, attempts, description }) => [
    name,
    tags.join(", "),
    attempts ? `${accepted} of ${attempts}` : "",
    description,
  ]);
  await print(all, () => renderTable(["TEAM", "TAGS", "ACCEPTED", "ROLE"], rows, colours));
}
