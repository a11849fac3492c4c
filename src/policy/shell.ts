import type { Node } from "@vscode/tree-sitter-wasm";
import { withTree } from "../syntax/grammars.ts";
import type { Part } from "./authorise.ts";

export interface ShellReading {
  /** Every simple command, wherever it stands: in a list, a pipe, a substitution, a function, or `sh -c`. */
  parts: Part[];
  /** Every word and redirection target, without its quotes. */
  words: string[];
  isOpaque: boolean;
}

/** Programs that run the command which their arguments spell. */
const LAUNCHERS =
  /^(env|sudo|doas|command|builtin|exec|time|timeout|nice|ionice|nohup|setsid|stdbuf|xargs|find|watch|flock|busybox|npx|coproc)$/;
const SHELLS = /^((ba|da|z|k)?sh|source|\.)$/;
/** These are no commands to the grammar, but they change what the next one does, as `PATH=.` would. */
const SETTERS = ["declaration_command", "unset_command", "variable_assignment"];
const HIDING_PLACES = ["heredoc_redirect", "expansion", "command_substitution", "comment"];
const DEEPEST = 5;
const MOST_LAUNCHER_WORDS = 50;

export async function readShell(source: string, depth = 0): Promise<ShellReading> {
  // The shell joins continued lines before it does anything else, even in the middle of a word.
  const joined = source.replace(/\\./gs, (pair) => (pair === "\\\n" ? "" : pair));
  // The grammar takes a line that starts with a backslash for more arguments of the line before.
  const read = await withTree("bash", joined.replaceAll("\n\\", "\n \\"), ({ rootNode }) => ({
    isOpaque:
      rootNode.hasError || rootNode.descendantsOfType(HIDING_PLACES).some((node) => node && hidesMore(node, source)),
    commands: rootNode.descendantsOfType("command").flatMap((node) => (node ? simpleCommand(node) : [])),
    setters: rootNode.descendantsOfType(SETTERS).flatMap((node) => (node && standsAlone(node) ? node.text : [])),
    targets: rootNode.descendantsOfType("file_redirect").flatMap((node) => fieldsOf(node, "destination").map(unquoted)),
  }));
  if (!read || depth > DEEPEST) return { parts: [], words: [], isOpaque: true };

  // Bash opens a connection for such a target, whatever the command is.
  const connections = read.targets.filter((target) => /^\/dev\/(tcp|udp)\//.test(target));
  const parts = [...read.setters, ...connections].map((text) => ({ text }));
  const reading: ShellReading = { parts, words: read.targets, isOpaque: read.isOpaque };

  for (const { written, assignments, words, computed } of read.commands) {
    const isLauncher = LAUNCHERS.test(programOf(words));
    const starts = isLauncher ? [...words.keys()].slice(0, MOST_LAUNCHER_WORDS) : [0];
    const tails = starts.map((start) => words.slice(start));
    const launched = isLauncher ? words.findIndex((word, index) => index > 0 && !/^([-\d]|\w+=|\{\}$)/.test(word)) : 0;

    const spelt = tails.map((tail) => [programOf(tail), ...tail.slice(1)].join(" "));
    // xargs adds arguments, so `xargs rm` is a case of `rm *`.
    const extended = isLauncher && words.includes("xargs") ? spelt.map((text) => `${text} `) : [];
    reading.parts.push({ text: [...assignments, ...words].join(" "), readings: [written, ...spelt, ...extended] });
    reading.words.push(...words);
    reading.isOpaque ||= computed[0] === true || (isLauncher && words.length > MOST_LAUNCHER_WORDS);
    // What follows `find` is a folder.
    reading.isOpaque ||= computed[launched] === true && programOf(words) !== "find";

    for (const script of tails.flatMap(scriptIn)) {
      const inner = script === null ? undefined : await readShell(script, depth + 1);
      reading.parts.push(...(inner?.parts ?? []));
      reading.words.push(...(inner?.words ?? []));
      reading.isOpaque ||= inner?.isOpaque ?? true;
    }
  }
  return reading;
}

const programOf = ([name = ""]: string[]) => name.slice(name.lastIndexOf("/") + 1);

/** Shell source that this command runs. Null for a shell that reads it from its input. */
function scriptIn(words: string[]): (string | null)[] {
  const [program, rest] = [programOf(words), words.slice(1)];
  if (program === "eval") return [rest.join(" ")];
  if (program === "trap") return rest.slice(0, 1);
  if (!SHELLS.test(program) || (program === "." && !/^(\/dev\/|<\()/.test(rest[0] ?? ""))) return [];

  const flag = rest.findIndex((word) => /^-\w*c\w*$/.test(word));
  if (flag >= 0) return [rest.slice(flag + 1).find((word) => !word.startsWith("-")) ?? null];
  if (rest[0] === "--version") return [];
  return rest.some((word) => !/^(-|\/dev\/|<\()/.test(word)) ? [] : [null];
}

/** Whether the shell could find a command here that the grammar does not. */
function hidesMore({ type, text }: Node, source: string): boolean {
  // A backslash does not continue a comment, so the line that was joined to it still runs.
  if (type === "comment") return !source.includes(text);
  if (type === "command_substitution") return text.startsWith("`") && text.includes("\\`");
  if (type === "expansion") return text.includes("`");

  const isLiteral = /^\d*<<-?\s*['"\\]/.test(text);
  return !isLiteral && /`|\n\s+\$\(/.test(text.replace(/\\./gs, ""));
}

const standsAlone = ({ parent }: Node) => parent?.type !== "command" && parent?.type !== "declaration_command";

const fieldsOf = (node: Node | null | undefined, name: string) =>
  (node?.childrenForFieldName(name) ?? []).flatMap((child) => child ?? []);

/** The grammar hangs the redirection in `a && b >log` on the whole list, though it belongs to `b`. */
function redirectionOf(node: Node): Node | undefined {
  const { parent } = node;
  if (parent?.type === "redirected_statement") return parent;
  const isLast = parent?.endIndex === node.endIndex && /^(list|pipeline|negated_command)$/.test(parent.type);
  return isLast ? redirectionOf(parent) : undefined;
}

function simpleCommand(node: Node) {
  const trailing = fieldsOf(redirectionOf(node), "redirect");
  // In `rm >log a.txt` the grammar takes the later words for more targets of the redirection.
  const redirects = [...fieldsOf(node, "redirect"), ...trailing];
  const strays = redirects.flatMap((redirect) => fieldsOf(redirect, "destination").slice(1));
  const nodes = [...fieldsOf(node, "name"), ...fieldsOf(node, "argument"), ...strays];

  return {
    written: [node, ...trailing].map(({ text }) => text).join(" "),
    assignments: node.children.flatMap((child) => (child?.type === "variable_assignment" ? child.text : [])),
    words: nodes.map(unquoted),
    computed: nodes.map(({ text }) => /[$`*?{]|\[./.test(text)),
  };
}

function unquoted({ text }: Node): string {
  return text.replace(
    /'([^']*)'|"((?:[^"\\]|\\.)*)"|\\(.)/gs,
    (_, single?: string, double?: string, escaped?: string) =>
      single ?? double?.replace(/\\(["\\$`])/g, "$1") ?? escaped ?? "",
  );
}
