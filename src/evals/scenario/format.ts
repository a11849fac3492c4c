import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { z } from "zod";
import { UserError } from "../../base/errors.ts";
import { packageFile } from "../../base/package-files.ts";
import { readTextFile } from "../../base/text-file.ts";
import { parseYaml } from "../../base/yaml.ts";
import { parseGoalOptions } from "../../operations/goals/options.ts";

const ROLES = ["worker", "planner", "reviewer", "reflector", "summariser"] as const;

const mapping = z.record(z.string(), z.unknown());
const texts = z.array(z.string()).default([]);
const innerPath = z.string().refine((path) => !/^\/|(^|\/)\.\.(\/|$)/.test(path), "must stay inside its folder");
/** File contents by path. Null means that the file must not exist. */
const contents = z.record(innerPath, z.string().nullable()).default({});

const reply = z.union(
  [
    z.enum(["outage", "too_long", "crash"]),
    z.strictObject({ say: z.string() }).transform(({ say }) => ({ text: say })),
    z.record(z.string(), mapping).transform((calls) => ({ calls: Object.entries(calls) })),
  ],
  "must be `say: text`, `tool_name: { arguments }`, outage, too_long or crash",
);

const requests = z.strictObject({ count: z.int().optional(), lastHas: texts, lastLacks: texts });

const expectations = z.strictObject({
  goal: mapping.refine((fields) => "status" in fields, "must name a `status`"),
  events: z.array(mapping).default([]),
  logLacks: texts,
  requests: z.partialRecord(z.enum(ROLES), requests).default({}),
  files: contents,
  home: contents,
});

const step = z.strictObject({
  do: z.enum(["submit", "approve", "deny", "retry", "restart"]),
  text: z.string().optional(),
  options: mapping.default({}),
  edit: z.record(innerPath, z.string()).default({}),
  replies: z.partialRecord(z.enum(ROLES), z.array(reply)).default({}),
  expect: expectations,
});

const scenarioSchema = z.strictObject({
  sandboxed: z.boolean().default(false),
  settings: mapping.default({}),
  home: z.record(innerPath, z.string()).default({}),
  steps: z.array(step).refine(([first]) => first?.do === "submit", "must begin with `do: submit`"),
});

export type ScriptedRole = (typeof ROLES)[number];
export type ScriptedReply = z.output<typeof reply>;
export type Expectations = z.output<typeof expectations>;
export type Scenario = NonNullable<ReturnType<typeof readScenario>>;
export type ScenarioStep = Scenario["steps"][number];

/** The scenario in a case's folder, if it has one. */
export function readScenario(folder: string) {
  const file = join(folder, "scenario.yaml");
  if (!existsSync(file)) return undefined;
  // A scenario writes its own settings and approves its own tool calls, so one from elsewhere could run anything.
  if (dirname(folder) !== packageFile("evals/harness"))
    throw new UserError(
      `${file}: only the harness suite that ships with this goal command may have scenarios. Remove it.`,
    );

  return parseScenario(readTextFile(file), file);
}

export function parseScenario(source: string, file: string) {
  const yaml = parseYaml(source, file);
  const errorAt = (path: PropertyKey[], problem: string) =>
    yaml.errorAt(path, `${path.join(".") || "The file"}: ${problem.replace(/\.?$/, ".")}`);

  const parsed = scenarioSchema.safeParse(yaml.value ?? {});
  if (!parsed.success) {
    const [issue] = parsed.error.issues;
    const cause = issue?.code === "invalid_key" ? issue.issues[0] : issue;
    throw errorAt(issue?.path ?? [], cause?.message ?? "");
  }

  const steps = parsed.data.steps.map((each, index) => ({
    ...each,
    options: parseGoalOptions(each.options, { errorAt: (key, why) => errorAt(["steps", index, "options", key], why) }),
  }));
  return { ...parsed.data, steps };
}
