// The schema of config.yaml. settings.ts imports it lazily, because zod and yaml are slow to load.

import { z } from "zod";
import { isRecord } from "../json.ts";
import { parseBoolean, parseChoice, parseDollars, parseDuration } from "../parse-units.ts";
import { normalizeName } from "../suggest.ts";
import { agentSchema, mcpServersSchema, notifyTargetSchema } from "./integration-schemas.ts";
import { PERMISSION_MODES, parseRules } from "./permission-rule.ts";
import {
  address,
  count,
  duration,
  fraction,
  listOf,
  longDuration,
  mapOf,
  names,
  namesOf,
  parsed,
  paths,
  price,
  readYaml,
  section,
  text,
  variable,
} from "./schema-fields.ts";

const checkCommand = text
  .transform((command) => (/^(off|no)$/i.test(command) ? "off" : command))
  .refine(
    (command) => !/^(on|yes)$/i.test(command),
    "must be a command or `off`. To run the detected check, write {}.",
  );
const reportPath = text.refine(
  (path) => !/^[/~!]|(^|\/)\.\.(\/|$)/.test(path),
  "must be a path or a glob inside the project, such as reports/*.xml.",
);
const check = z.preprocess(
  (value) => (isRecord(value) ? value : { command: value === false ? "off" : value }),
  section({
    command: checkCommand.optional(),
    timeout: duration.optional(),
    network: parsed(parseBoolean).optional(),
    env: namesOf(variable).optional(),
    report: listOf(reportPath).optional(),
    dependsOn: names.optional(),
    related: parsed(parseBoolean).optional(),
  }),
);
/** The name that stands for every detected check without an entry of its own. */
export const OTHER_CHECKS = "*";

/** Matches the keys to the names of built-in checks in any spelling, so that `Lint: off` turns off the check called `lint`. */
export const checksSchema = mapOf(check).transform((given, context) => {
  const folded: typeof given = {};
  for (const [key, value] of Object.entries(given)) {
    const meant = ["typecheck", "lint", "build", "test"].find(
      (known) => normalizeName(key).replace(/s$/, "") === known,
    );
    const name = meant === key.toLowerCase() ? meant : key;
    const refuse = (message: string) => context.addIssue({ code: "custom", path: [key], message });
    if (Object.hasOwn(folded, name)) refuse("is set twice.");
    if (meant && name !== meant && (value.command ?? "off") === "off")
      refuse(`is not a detected check. Did you mean "${meant}"?`);
    if (name === OTHER_CHECKS && value.command !== "off") refuse("can only be `off`.");
    folded[name] = value;
  }
  return folded;
});

const wrapper = section({
  wrapper: z.array(z.coerce.string(), "must be a list: the program, then its arguments.").min(1),
});
const sandboxMode = parsed((value) =>
  parseChoice(value === false ? "off" : value, ["auto", "require", "runtime", "off"]),
);

const rules = listOf(parsed(parseRules)).transform((lists) => lists.flat());
const hosts = namesOf(
  text.refine(
    (host) => /^(\*|(\*\.)?[\w.-]+|\[[\da-f:]+\])(:\d+)?$/i.test(host),
    "must be a host such as example.com, *.example.com or localhost:4873, with no https:// and no path.",
  ),
);
const hook = z.preprocess(
  (value) => (isRecord(value) ? value : { command: value }),
  section({
    command: text,
    match: names.transform((tools) => tools.join("|")).optional(),
    timeout: duration.optional(),
  }),
);
const hooks = listOf(hook);

const effortByRole = section({
  default: text.optional(),
  worker: text.optional(),
  planner: text.optional(),
  reviewer: text.optional(),
  reflector: text.optional(),
  summariser: text.optional(),
});
const effort = z.union(
  [text, effortByRole],
  "must be a word such as high, or give one for any of default, worker, planner, reviewer, reflector and summariser.",
);

export const settingsSchema = section({
  concurrency: count.optional(),
  model: text.optional(),
  cheaperModel: text.optional(),
  strongerModel: text.optional(),
  reviewerModel: text.optional(),
  fallbackModels: names.optional(),
  keyCommands: mapOf(text).optional(),
  fleet: text
    .pipe(z.string().regex(/^(postgres(ql)?|rediss?):\/\//, "must be a postgres:// or redis:// URL."))
    .optional(),
  retention: longDuration.optional(),
  models: mapOf(
    section({
      contextWindow: count.optional(),
      maxOutputTokens: count.optional(),
      effort: effort.optional(),
      stallTimeout: duration.optional(),
      price: section({
        input: price,
        output: price,
        cacheRead: price.optional(),
        cacheWrite: price.optional(),
      }).optional(),
    }),
  )
    .superRefine((models, context) => {
      const message = "must be named as provider/id, such as openai/gpt-5.6-terra.";
      for (const name of Object.keys(models).filter((each) => !each.includes("/")))
        context.addIssue({ code: "custom", path: [name], message });
    })
    .optional(),
  providers: mapOf(
    section({
      api: parsed((value) => parseChoice(value, ["chat", "responses", "anthropic"])).default("chat"),
      baseUrl: text,
      keyVariable: variable.optional(),
    }),
  ).optional(),
  limits: section({
    attempts: count.optional(),
    maxSteps: count.optional(),
    maxToolCalls: count.optional(),
    maxTokens: count.optional(),
    maxCost: parsed(parseDollars).optional(),
    timeout: duration.optional(),
  }).optional(),
  dailyCost: parsed(parseDollars).optional(),
  permissions: section({
    mode: parsed((value) => parseChoice(value, PERMISSION_MODES)).optional(),
    allow: rules.optional(),
    ask: rules.optional(),
    deny: rules.optional(),
    hosts: hosts.optional(),
    privateHosts: names.optional(),
    approvalLifetime: duration.optional(),
  }).optional(),
  hooks: section({
    beforeTool: hooks.optional(),
    afterTool: hooks.optional(),
    goalStart: hooks.optional(),
    goalEnd: hooks.optional(),
  }).optional(),
  mcpServers: mcpServersSchema.optional(),
  agents: mapOf(agentSchema).optional(),
  traces: section({
    endpoint: address,
    protocol: parsed((value) => parseChoice(value, ["http/json", "http/protobuf"])).optional(),
    headersVariable: variable.optional(),
    content: parsed(parseBoolean).optional(),
  }).optional(),
  notify: listOf(notifyTargetSchema).optional(),
  checks: checksSchema.optional(),
  probeBudget: parsed((value) => (/^(off|false|0)$/i.test(String(value)) ? 0 : parseDuration(value))).optional(),
  formatter: z
    .preprocess(
      (value) => (/^(off|false)$/i.test(String(value)) ? false : value),
      z.union([z.literal(false), text], "must be a command, or off."),
    )
    .optional(),
  setup: text.optional(),
  modules: paths.optional(),
  copyFiles: paths.optional(),
  readable: paths.optional(),
  sandbox: z
    .union([sandboxMode, wrapper], "must be auto, require, runtime, off or { wrapper: [program, arguments…] }.")
    .optional(),
  memory: section({ holdout: fraction.optional(), tokens: count.optional(), limit: count.optional() }).optional(),
  cache: section({ lifetime: longDuration.optional(), megabytes: count.optional() }).optional(),
});

export type SettingsFile = z.output<typeof settingsSchema>;

export const parseSettings = (text: string, file: string): SettingsFile => readYaml(settingsSchema, text, file);
