// Reads tox's default environment. tox itself downloads packages in every fresh workspace, so where it can, goald runs
// that environment's commands in the project's own environment.
import { z } from "zod";
import { parseJsonAs } from "../../parsing/json.ts";
import { readToml } from "../../parsing/settings.ts";
import { shellQuote } from "../../parsing/shell.ts";

export const TOX_FILES = ["tox.ini", "tox.toml", "setup.cfg", "pyproject.toml"];

const TOML_LIST = z.array(z.unknown());
const TOML_COMMANDS = z.array(z.array(z.unknown()));
/** Substitutions, conditions such as `py39: …`, ignored failures such as `- cmd`, and installs. */
const NEEDS_TOX = /[{}]|^[\w,!.-]+: |^[-!]|\bpip install\b/;

export interface ToxSetup {
  /** As tox's configuration has them. */
  commands: string[];
  setsVariables: boolean;
  deps: ToxDeps;
}

interface ToxDeps {
  /** Requirements and `-r` lines. */
  always: string[];
  /** The requirements after a condition such as `py39:`. */
  conditional: string[];
  /** False if tox also installs something that is in neither list, such as an extra. */
  isComplete: boolean;
}

/** `texts` has the config files of one folder by name. Undefined if they give tox no default commands. */
export function readTox(texts: Map<string, string>): ToxSetup | undefined {
  const [project, own] = ["pyproject.toml", "tox.toml"].map((name) => readToml(texts.get(name) ?? ""));
  const embedded = parseJsonAs(z.string(), project?.get("tool.tox.legacy_tox_ini"));
  const found = [
    ...[texts.get("tox.ini"), texts.get("setup.cfg"), embedded].map((text) => readIniSetup(text ?? "")),
    readTomlSetup(project, "tool.tox.env_run_base"),
    readTomlSetup(own, "env_run_base"),
  ];
  return found.find(({ commands }) => commands.length);
}

function readIniSetup(text: string): ToxSetup {
  const lines = text.replaceAll("\r", "").replace(/^[ \t]*[#;].*\n/gm, "");
  const section = /^\s*\[testenv\][ \t]*\n([\s\S]*?)(?=^[ \t]*\[\w|$(?![\s\S]))/m.exec(lines)?.[1] ?? "";
  const list = (key: string) =>
    (new RegExp(`^([ \\t]*)${key}[ \\t]*=(.*(?:\\n(?:\\1[ \\t].*|(?=\\n)))*)`, "m").exec(section)?.[2] ?? "")
      .replace(/[ \t]*\\\n\s*/g, " ")
      .split("\n")
      .flatMap((line) => line.trim() || []);
  return {
    commands: list("commands"),
    deps: sortDeps(list("deps"), /^\s*(extras|dependency_groups|commands_pre)\s*=/m.test(section)),
    setsVariables: /^\s*(set_?env|change_?dir|commands_pre)\s*=/m.test(section),
  };
}

function readTomlSetup(settings: Map<string, string> | undefined, table: string): ToxSetup {
  const commands = parseJsonAs(TOML_COMMANDS, settings?.get(`${table}.commands`)) ?? [];
  const keys = [...(settings?.keys() ?? [])].filter((key) => key.startsWith(table));
  return {
    // A table among the words stands for the arguments that the user passes to tox.
    commands: commands.map((words) =>
      words
        .flatMap((word) => (typeof word === "string" ? word : (POSITIONAL.safeParse(word).data?.default ?? "{}")))
        .map((word) => (/^\{.*\}$/.test(word) ? word : shellQuote(word)))
        .join(" "),
    ),
    deps: sortDeps(
      parseJsonAs(TOML_LIST, settings?.get(`${table}.deps`)) ?? [],
      keys.some((key) => /\.(extras|dependency_groups|commands_pre)$/.test(key)),
    ),
    setsVariables: keys.some((key) => /\.(set_env|change_dir|commands_pre)\b/.test(key)),
  };
}

function sortDeps(entries: unknown[], hasOtherSources: boolean): ToxDeps {
  const lines = entries.map((entry) =>
    typeof entry === "string" ? entry.replace(/\{(toxinidir|tox_root)\}\/|\s+#.*/g, "") : "{}",
  );
  const always = lines.filter((line) => /^(-r|\w)[^{}:]*$/.test(line));
  const conditional = lines.flatMap((line) => /^[\w,!.{}-]+: +(\w.*)/.exec(line)?.[1] ?? []);
  const isComplete = !hasOtherSources && always.length > 0 && always.length + conditional.length === lines.length;
  return { always, conditional, isComplete };
}

const POSITIONAL = z.object({ replace: z.literal("posargs"), default: z.array(z.string()).default([]) });

/** The commands as one shell command. Undefined if they need tox. */
export function withoutTox({ commands, setsVariables }: ToxSetup, python: string): string | undefined {
  const plain = commands.map((command) =>
    command
      .replace(/\{(toxinidir|tox_root)\}/g, ".")
      .replace(/\{posargs(?::([^{}]*))?\}|\[\]/g, "$1")
      .replace(/^(\{env_?python\}|python3?)(?= )/, () => python)
      .trim(),
  );
  return setsVariables || plain.some((command) => NEEDS_TOX.test(command)) ? undefined : plain.join(" && ");
}
