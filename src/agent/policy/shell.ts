import type { Node } from "@vscode/tree-sitter-wasm";
import { withSyntaxTree } from "../../checks/syntax/grammars.ts";
import type { ActionTarget } from "./authorise.ts";

interface ShellAnalysis {
  /** Every simple command in the script, including those in lists, pipes, substitutions, functions and `sh -c`. */
  targets: ActionTarget[];
  /** Every word and redirection target, without its quotes. */
  words: string[];
  /** The script may run commands that are not in `targets`. */
  isOpaque: boolean;
}

interface SimpleCommand {
  /** The source text, with its quotes and redirections. */
  written: string;
  assignments: string[];
  /** The program and its arguments, without quotes. */
  words: string[];
  /** For each word, whether the shell computes it from a variable, a substitution or a glob. */
  computed: boolean[];
}

/** Programs that run another command, which is given in their arguments. */
const LAUNCHERS =
  /^(env|sudo|doas|command|builtin|exec|time|timeout|nice|ionice|nohup|setsid|stdbuf|xargs|find|watch|flock|busybox|npx|coproc)$/;
const SHELLS = /^((ba|da|z|k)?sh|source|\.)$/;
/** Syntax nodes that are not commands but can change what the next command does, such as `PATH=.`. */
const SETTERS = ["declaration_command", "unset_command", "variable_assignment"];
const MAY_HIDE_COMMANDS = ["heredoc_redirect", "expansion", "command_substitution", "comment"];
const MAX_NESTING = 5;
const MAX_LAUNCHER_WORDS = 50;

/** Lists what a shell script would run, so that the permission rules can be applied to each command. */
export async function analyseShell(source: string, depth = 0): Promise<ShellAnalysis> {
  // The shell joins continued lines before it does anything else, even in the middle of a word.
  const joined = source.replace(/\\./gs, (pair) => (pair === "\\\n" ? "" : pair));
  // The grammar misreads a line that starts with a backslash as more arguments of the previous line, so indent it.
  const parsed = await withSyntaxTree("bash", joined.replaceAll("\n\\", "\n \\"), ({ rootNode }) => ({
    isOpaque:
      rootNode.hasError ||
      rootNode.descendantsOfType(MAY_HIDE_COMMANDS).some((node) => node && mayHideCommand(node, source)),
    commands: rootNode.descendantsOfType("command").flatMap((node) => (node ? readSimpleCommand(node) : [])),
    setters: rootNode.descendantsOfType(SETTERS).flatMap((node) => (node && isStandalone(node) ? node.text : [])),
    redirects: rootNode
      .descendantsOfType("file_redirect")
      .flatMap((node) => getFields(node, "destination").map(unquoteWord)),
  }));
  if (!parsed || depth > MAX_NESTING) return { targets: [], words: [], isOpaque: true };

  // A redirection to /dev/tcp or /dev/udp makes bash open a connection, whatever the command is.
  const connections = parsed.redirects.filter((target) => /^\/dev\/(tcp|udp)\//.test(target));
  const targets = [...parsed.setters, ...connections].map((text) => ({ text }));
  const analysis: ShellAnalysis = { targets, words: parsed.redirects, isOpaque: parsed.isOpaque };

  for (const command of parsed.commands) {
    const { target, isOpaque, scripts } = analyseCommand(command);
    analysis.targets.push(target);
    analysis.words.push(...command.words);
    analysis.isOpaque ||= isOpaque;

    for (const script of scripts) {
      const inner = script === null ? undefined : await analyseShell(script, depth + 1);
      analysis.targets.push(...(inner?.targets ?? []));
      analysis.words.push(...(inner?.words ?? []));
      analysis.isOpaque ||= inner?.isOpaque ?? true;
    }
  }
  return analysis;
}

export const startsBackgroundJob = (source: string) =>
  withSyntaxTree("bash", source, ({ rootNode }) =>
    rootNode.descendantsOfType("&").some((node) => node?.parent?.type !== "binary_expression"),
  );

function analyseCommand({ written, assignments, words, computed }: SimpleCommand) {
  // A launcher's options are not parsed, so the command that it runs could start at any word.
  const isLauncher = LAUNCHERS.test(getProgramName(words));
  const starts = isLauncher ? [...words.keys()].slice(0, MAX_LAUNCHER_WORDS) : [0];
  const tails = starts.map((start) => words.slice(start));

  const normalised = tails.map((tail) => [getProgramName(tail), ...tail.slice(1)].join(" "));
  // xargs appends arguments, so the rule `rm *` must also match `xargs rm`.
  const extended = isLauncher && words.includes("xargs") ? normalised.map((text) => `${text} `) : [];

  const launched = isLauncher ? words.findIndex((word, index) => index > 0 && !/^([-\d]|\w+=|\{\}$)/.test(word)) : 0;
  // The first argument of `find` is a folder and not a command, so it may be computed.
  const isProgramComputed = computed[0] === true || (computed[launched] === true && getProgramName(words) !== "find");

  return {
    target: { text: [...assignments, ...words].join(" "), spellings: [written, ...normalised, ...extended] },
    isOpaque: isProgramComputed || (isLauncher && words.length > MAX_LAUNCHER_WORDS),
    scripts: tails.flatMap(findInlineScripts),
  };
}

const getProgramName = ([name = ""]: string[]) => name.slice(name.lastIndexOf("/") + 1);

/** The shell source that this command runs, as in `sh -c` or `eval`. Null stands for source that is read from stdin. */
function findInlineScripts(words: string[]): (string | null)[] {
  const [program, rest] = [getProgramName(words), words.slice(1)];
  if (program === "eval") return [rest.join(" ")];
  if (program === "trap") return rest.slice(0, 1);
  if (!SHELLS.test(program) || (program === "." && !/^(\/dev\/|<\()/.test(rest[0] ?? ""))) return [];

  const flag = rest.findIndex((word) => /^-\w*c\w*$/.test(word));
  if (flag >= 0) return [rest.slice(flag + 1).find((word) => !word.startsWith("-")) ?? null];
  if (rest[0] === "--version") return [];
  return rest.some((word) => !/^(-|\/dev\/|<\()/.test(word)) ? [] : [null];
}

/** Whether the shell could find a command here that the grammar does not. */
function mayHideCommand({ type, text }: Node, source: string): boolean {
  // A backslash does not continue a comment, so the line that was joined to it still runs.
  if (type === "comment") return !source.includes(text);
  if (type === "command_substitution") return text.startsWith("`") && text.includes("\\`");
  if (type === "expansion") return text.includes("`");

  const isLiteral = /^\d*<<-?\s*['"\\]/.test(text);
  return !isLiteral && /`|\n\s+\$\(/.test(text.replace(/\\./gs, ""));
}

const isStandalone = ({ parent }: Node) => parent?.type !== "command" && parent?.type !== "declaration_command";

const getFields = (node: Node | null | undefined, name: string) =>
  (node?.childrenForFieldName(name) ?? []).flatMap((child) => child ?? []);

/**
 * Finds the redirection that applies to a command. In `a && b >log` the grammar attaches it to the whole list, although
 * it belongs to `b`.
 */
function findRedirection(node: Node): Node | undefined {
  const { parent } = node;
  if (parent?.type === "redirected_statement") return parent;
  const isLast = parent?.endIndex === node.endIndex && /^(list|pipeline|negated_command)$/.test(parent.type);
  return isLast ? findRedirection(parent) : undefined;
}

function readSimpleCommand(node: Node): SimpleCommand {
  const trailing = getFields(findRedirection(node), "redirect");
  // In `rm >log a.txt` the grammar misreads `a.txt` as a second target of the redirection. It is an argument.
  const redirects = [...getFields(node, "redirect"), ...trailing];
  const extraArguments = redirects.flatMap((redirect) => getFields(redirect, "destination").slice(1));
  const nodes = [...getFields(node, "name"), ...getFields(node, "argument"), ...extraArguments];

  return {
    written: [node, ...trailing].map(({ text }) => text).join(" "),
    assignments: node.children.flatMap((child) => (child?.type === "variable_assignment" ? child.text : [])),
    words: nodes.map(unquoteWord),
    computed: nodes.map(({ text }) => /[$`*?{]|\[./.test(text)),
  };
}

function unquoteWord({ text }: Node): string {
  return text.replace(
    /'([^']*)'|"((?:[^"\\]|\\.)*)"|\\(.)/gs,
    (_, single?: string, double?: string, escaped?: string) =>
      single ?? double?.replace(/\\(["\\$`])/g, "$1") ?? escaped ?? "",
  );
}
