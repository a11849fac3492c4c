import { type Diagnosis, doctor as examine } from "../../operations/doctor.ts";
import { init as writeSettings } from "../../operations/init.ts";
import { listTeams } from "../../operations/teams.ts";
import { trustProject } from "../../operations/trust.ts";
import type { Door } from "../door.ts";
import { table } from "../render/table.ts";
import { indented, plain } from "../terminal.ts";

export async function doctor({ caller, colours, isJson, answer }: Door): Promise<void> {
  const marks = { ok: colours.green("ok  "), warn: colours.yellow("warn"), fail: colours.red("fail") };
  const show = ({ name, status, message }: Diagnosis) =>
    isJson || console.log(`${marks[status]}  ${plain(name).padEnd(10)} ${indented(plain(message), " ".repeat(17))}`);

  const report = await examine(caller, show);
  await answer(report, () =>
    report.passed ? "\nReady for goals." : "\nMend what failed, then run `goal doctor` again.",
  );
  process.exitCode = report.passed ? 0 : 1;
}

export async function init({ caller, answer }: Door): Promise<void> {
  const result = await writeSettings(caller);
  const checks = Object.entries(result.checks).map(([name, command]) => `  ${name}: ${command}`);
  const lines = [
    result.created ? `Wrote ${result.file}.` : `${result.file} exists, and was left as it is.`,
    ...(checks.length ? ["Checks:", ...checks] : ["No checks were found. Name yours in that file."]),
    "Try them with: goal doctor",
  ];
  await answer(result, () => plain(lines.join("\n")));
}

export async function trust({ caller, answer }: Door): Promise<void> {
  const result = await trustProject(caller);
  const names = Object.keys(result.settings).join(", ");
  await answer(result, () =>
    result.trusted
      ? plain(`Trusted ${result.project}${names && `, with its settings for ${names}`}.`)
      : "Nothing was changed.",
  );
}

export async function teams({ caller, colours, answer }: Door): Promise<void> {
  const all = await listTeams(caller);
  const rows = all.map(({ name, tags, accepted, attempts, description }) => [
    name,
    tags.join(", "),
    attempts ? `${accepted} of ${attempts}` : "",
    description,
  ]);
  await answer(all, () => table(["TEAM", "TAGS", "ACCEPTED", "ROLE"], rows, colours));
}
