import { z } from "zod";
import { UserError } from "../errors.ts";
import { quoteDescription, refuseMisplacedOptions, splitFrontMatter } from "../front-matter.ts";
import { toNameList, toPathList } from "../lists.ts";
import { didYouMean, normalizeName } from "../suggest.ts";
import { readTextFile } from "../text-file.ts";
import {
  parseBoolean,
  parseChoice,
  parseCount,
  parseDollars,
  parseDuration,
  parseFraction,
  parsePrice,
  parseRetention,
} from "../units.ts";
import { parseYaml } from "../yaml.ts";
import { PERMISSION_MODES, parseRules, RISKS } from "./permission-rule.ts";

const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);

/** A mapping with fixed keys, in any letter case. A key with nothing after it counts as absent. */
function section<Shape extends z.ZodRawShape>(shape: Shape) {
  const keys = Object.keys(shape);
  const fold = (value: unknown, context: z.RefinementCtx) => {
    if (!isRecord(value)) return value;

    const folded: Record<string, unknown> = {};
    for (const [key, inner] of Object.entries(value)) {
      const name = keys.find((known) => normalizeName(known) === normalizeName(key));
      const message = name ? "is set twice." : `is not a setting. ${didYouMean(key, keys)}`;
      if (!name || name in folded) context.addIssue({ code: "custom", path: [key], message });
      else if (inner !== null) folded[name] = inner;
    }
    return folded;
  };
  return z.preprocess(fold, z.object(shape, "must hold `key: value` lines."));
}

function parsed<Value>(parse: (value: unknown) => Value) {
  return z.unknown().transform((value, context) => {
    try {
      return parse(value);
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      context.addIssue({ code: "custom", message: `${error.message}.` });
      return z.NEVER;
    }
  });
}

// YAML reads the command `true` as a switch, and the tag `2024` as a number.
const text = z.preprocess(
  (value) => (typeof value === "boolean" || typeof value === "number" ? String(value) : value),
  z.string("must be text.").trim().min(1, "must not be empty."),
);
const listOf = <Item extends z.ZodType>(item: Item) =>
  z.preprocess((value) => (Array.isArray(value) ? value : [value]), z.array(item));
const namesOf = <Item extends z.ZodType>(item: Item) => z.preprocess(toNameList, z.array(item));
const names = namesOf(text);
const paths = z.preprocess(toPathList, z.array(text));
const named = <Value extends z.ZodType>(value: Value) => z.record(z.string(), value, "must hold `name: value` lines.");
const count = parsed(parseCount);
const duration = parsed(parseDuration);
const longDuration = parsed(parseRetention);
const share = parsed(parseFraction).refine((value) => value <= 1, "must be a share from 0 to 1.");
const rate = parsed(parsePrice);
const variable = z.string().regex(/^[A-Za-z_]\w*$/, "must be the name of an environment variable, not its value.");

const checkCommand = text
  .transform((command) => (/^(off|no)$/i.test(command) ? "off" : command))
  .refine(
    (command) => !/^(on|yes)$/i.test(command),
    "must be a command or `off`. To run the detected check, write {}.",
  );
const check = z.preprocess(
  (value) => (isRecord(value) ? value : { command: value === false ? "off" : value }),
  section({
    command: checkCommand.optional(),
    timeout: duration.optional(),
    network: parsed(parseBoolean).optional(),
    env: namesOf(variable).optional(),
  }),
);
/** `Lint: off` has to meet the detected check, whose name is `lint`. */
const checks = named(check).transform((given, context) => {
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
    folded[name] = value;
  }
  return folded;
});

const wrapper = section({
  wrapper: z.array(z.coerce.string(), "must be a list: the program, then its arguments.").min(1),
});
const sandboxMode = parsed((value) => parseChoice(value === false ? "off" : value, ["auto", "require", "off"]));

const rules = listOf(parsed(parseRules)).transform((lists) => lists.flat());
const hook = z.preprocess(
  (value) => (isRecord(value) ? value : { command: value }),
  section({
    command: text,
    match: names.transform((tools) => tools.join("|")).optional(),
    timeout: duration.optional(),
  }),
);
const hooks = listOf(hook);

const address = text
  .pipe(z.url({ protocol: /^https?$/, abort: true, error: "must be an http or https address." }))
  .refine((url) => !new URL(url).username && !new URL(url).password, "must not hold a user name or password.");
const risk = parsed((value) => parseChoice(value, RISKS));

const mcpServer = section({
  command: text.optional(),
  args: z.array(z.coerce.string(), "must be a list.").optional(),
  env: z.array(variable, "must be a list of the names of variables.").optional(),
  url: address.optional(),
  tokenVariable: variable.optional(),
  timeout: duration.optional(),
  startTimeout: duration.optional(),
  risk: risk.optional(),
  tools: named(section({ risk })).optional(),
  only: names.optional(),
}).refine(
  ({ command, args, env, url, tokenVariable }) => (url ? !(command || args || env) : command && !tokenVariable),
  "needs either `command`, with any `args` and `env`, or `url`, with any `tokenVariable`.",
);
// Two underscores part a server's name from its tool's, so this keeps every tool's full name apart.
const serverName = z
  .string()
  .max(24)
  .regex(/^[a-z\d]+([_-][a-z\d]+)*$/i);
const mcpServers = z.record(serverName, mcpServer, {
  error: ({ code }) =>
    code === "invalid_key"
      ? "must be a name of at most 24 letters and digits, with single - or _ between them."
      : "must hold `name: value` lines.",
});

const inHome = text
  .transform((path) => path.replace(/^~\//, ""))
  .refine(
    (path) =>
      !/^[/~]/.test(path) && path.split("/").every((part, index) => part !== ".." && (index > 0 || part !== ".")),
    "must be a path inside your home folder, such as .codex/auth.json.",
  );
// YAML reads a bare {prompt} as a mapping.
const argument = z
  .union([z.string(), z.number(), z.boolean()], 'must be text. Put "{prompt}" and "{promptFile}" in quotes.')
  .transform(String);

const agent = section({
  command: text,
  args: z.array(argument, "must be a list.").default([]),
  protocol: parsed((value) => parseChoice(value, ["headless", "acp"])).default("headless"),
  env: z.array(variable, "must be a list of the names of variables.").default([]),
  files: z.array(inHome, "must be a list.").default([]),
});

const notifyTarget = section({
  webhook: address.optional(),
  webhookVariable: variable.optional(),
  command: text.optional(),
  env: namesOf(variable).optional(),
  kinds: namesOf(parsed((value) => parseChoice(value, ["needs_you", "ready", "failed"]))).optional(),
  timeout: duration.optional(),
}).refine(
  ({ webhook, webhookVariable, command, env }) =>
    [webhook, webhookVariable, command].filter(Boolean).length === 1 && (command || !env),
  "needs one of `webhook`, `webhookVariable`, or `command` with any `env`.",
);

export const settingsSchema = section({
  concurrency: count.optional(),
  model: text.optional(),
  strongerModel: text.optional(),
  reviewerModel: text.optional(),
  fallbackModels: names.optional(),
  keyCommands: named(text).optional(),
  fleet: text
    .pipe(z.string().regex(/^(postgres(ql)?|rediss?):\/\//, "must be a postgres:// or redis:// URL."))
    .optional(),
  retention: longDuration.optional(),
  models: named(
    section({
      contextWindow: count.optional(),
      maxOutputTokens: count.optional(),
      effort: text.optional(),
      stallTimeout: duration.optional(),
      price: section({ input: rate, output: rate, cacheRead: rate.optional(), cacheWrite: rate.optional() }).optional(),
    }),
  )
    .superRefine((models, context) => {
      const message = "must be named as provider/id, such as openai/gpt-5.6-terra.";
      for (const name of Object.keys(models).filter((each) => !each.includes("/")))
        context.addIssue({ code: "custom", path: [name], message });
    })
    .optional(),
  providers: named(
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
    privateHosts: names.optional(),
    approvalLifetime: duration.optional(),
  }).optional(),
  hooks: section({
    beforeTool: hooks.optional(),
    afterTool: hooks.optional(),
    goalStart: hooks.optional(),
    goalEnd: hooks.optional(),
  }).optional(),
  mcpServers: mcpServers.optional(),
  agents: named(agent).optional(),
  traces: section({
    endpoint: address,
    headersVariable: variable.optional(),
    content: parsed(parseBoolean).optional(),
  }).optional(),
  notify: listOf(notifyTarget).optional(),
  checks: checks.optional(),
  setup: text.optional(),
  modules: paths.optional(),
  copyFiles: paths.optional(),
  readable: paths.optional(),
  sandbox: z
    .union([sandboxMode, wrapper], "must be auto, require, off or { wrapper: [program, arguments…] }.")
    .optional(),
  memory: section({ holdout: share.optional(), tokens: count.optional(), limit: count.optional() }).optional(),
  cache: section({ lifetime: longDuration.optional(), megabytes: count.optional() }).optional(),
});

export type SettingsFile = z.output<typeof settingsSchema>;

export const parseSettings = (text: string, file: string): SettingsFile => readYaml(settingsSchema, text, file);

const pattern = parsed((value) => {
  try {
    return new RegExp(String(value)).source;
  } catch {
    throw new UserError(`${JSON.stringify(value)} is not a regular expression`);
  }
});

const teamOptions = {
  tags: namesOf(text.transform((tag) => tag.toLowerCase())).default([]),
  when: listOf(pattern).default([]),
  tools: names.default(["*"]),
  readOnly: parsed(parseBoolean).default(false),
  validators: namesOf(parsed((value) => parseChoice(value, ["reviewer"]))).default([]),
  model: text.optional(),
  executor: text.optional(),
};
const team = section({ description: text.default(""), ...teamOptions });

/** Markdown: the front matter describes the team, and the body is its role prompt. */
export function readTeamFile(file: string) {
  const content = readTextFile(file);
  // It would replace a shipped team of its name, even a read-only one, with a team that may do anything.
  if (!content.trim()) throw new UserError(`${file} is empty. Describe the team in it, or delete it.`);
  const { matter, body: role } = splitFrontMatter(content, file);
  refuseMisplacedOptions(content, file, Object.keys(teamOptions));
  const read = readYaml(team, quoteDescription(matter), file);
  if (read.readOnly && read.executor)
    throw new UserError(`${file}: an executor changes files, so a \`readOnly\` team cannot have one.`);
  return { ...read, role };
}

function readYaml<Value>(shape: z.ZodType<Value>, source: string, file: string): Value {
  const yaml = parseYaml(source, file);
  const result = shape.safeParse(yaml.value ?? {});
  if (result.success) return result.data;

  const { path = [], message = "" } = result.error.issues[0] ?? {};
  throw yaml.errorAt(path, `${path.join(".") || "The file"}${message.startsWith('"') ? ":" : ""} ${message}`);
}
