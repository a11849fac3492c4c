import type { Node } from "@vscode/tree-sitter-wasm";
import { withSyntaxTree } from "../../checks/syntax/grammars.ts";
import type { ActionTarget } from "./authorise.ts";

export interface ShellAnalysis {
  /** Every simple command in the script, including those in lists, pipes, substitutions, functions and `sh -c`. */
  parts: ActionTarget[];
  /** Every word and redirection target, without its quotes. */
  words: string[];
  isOpaque: boolean;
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
    targets: rootNode
      .descendantsOfType("file_redirect")
      .flatMap((node) => getFields(node, "destination").map(unquoteWord)),
  }));
  if (!parsed || depth > MAX_NESTING) return { parts: [], words: [], isOpaque: true };

  // A redirection to /dev/tcp or /dev/udp makes bash open a connection, whatever the command is.
  const connections = parsed.targets.filter((target) => /^\/dev\/(tcp|udp)\//.test(target));
  const parts = [...parsed.setters, ...connections].map((text) => ({ text }));
  const analysis: ShellAnalysis = { parts, words: parsed.targets, isOpaque: parsed.isOpaque };

  for (const { written, assignments, words, computed } of parsed.commands) {
    const isLauncher = LAUNCHERS.test(getProgramName(words));
    const starts = isLauncher ? [...words.keys()].slice(0, MAX_LAUNCHER_WORDS) : [0];
    const tails = starts.map((start) => words.slice(start));
    const launched = isLauncher ? words.findIndex((word, index) => index > 0 && !/^([-\d]|\w+=|\{\}$)/.test(word)) : 0;

    const normalised = tails.map((tail) => [getProgramName(tail), ...tail.slice(1)].join(" "));
    // xargs appends arguments, so the rule `rm *` must also match `xargs rm`.
    const extended = isLauncher && words.includes("xargs") ? normalised.map((text) => `${text} `) : [];
    analysis.parts.push({
      text: [...assignments, ...words].join(" "),
      readings: [written, ...normalised, ...extended],
    });
    analysis.words.push(...words);
    analysis.isOpaque ||= computed[0] === true || (isLauncher && words.length > MAX_LAUNCHER_WORDS);
    // The first argument of `find` is a folder and not a command, so it may be computed.
    analysis.isOpaque ||= computed[launched] === true && getProgramName(words) !== "find";

    for (const script of tails.flatMap(findInlineScripts)) {
      const inner = script === null ? undefined : await analyseShell(script, depth + 1);
      analysis.parts.push(...(inner?.parts ?? []));
      analysis.words.push(...(inner?.words ?? []));
      analysis.isOpaque ||= inner?.isOpaque ?? true;
    }
  }
  return analysis;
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

function readSimpleCommand(node: Node) {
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
