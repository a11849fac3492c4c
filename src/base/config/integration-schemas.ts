// The settings that connect goald to other programs: MCP servers, outside agents and notification targets.
import { z } from "zod";
import { parseChoice } from "../parse-units.ts";
import { RISKS } from "./permission-rule.ts";
import { address, duration, mapOf, names, namesOf, parsed, section, text, variable } from "./schema-fields.ts";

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
  tools: mapOf(section({ risk })).optional(),
  only: names.optional(),
}).refine(
  ({ command, args, env, url, tokenVariable }) => (url ? !(command || args || env) : command && !tokenVariable),
  "needs either `command`, with any `args` and `env`, or `url`, with any `tokenVariable`.",
);
// A tool's full name is mcp__<server>__<tool>. It is only unambiguous if the server's name has no double underscore.
const serverName = z
  .string()
  .max(24)
  .regex(/^[a-z\d]+([_-][a-z\d]+)*$/i);
export const mcpServersSchema = z.record(serverName, mcpServer, {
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

export const agentSchema = section({
  command: text,
  args: z.array(argument, "must be a list.").default([]),
  protocol: parsed((value) => parseChoice(value, ["headless", "acp"])).default("headless"),
  env: z.array(variable, "must be a list of the names of variables.").default([]),
  files: z.array(inHome, "must be a list.").default([]),
});

export const notifyTargetSchema = section({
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
