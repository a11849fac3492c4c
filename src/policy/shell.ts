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
const DEEPEST = 5;
const MOST_LAUNCHER_WORDS = 50;

export async function readShell(source: string, depth = 0): Promise<ShellReading> {
  // The shell joins continued lines before it does anything else, even in the middle of a word.
  const read = await withTree("bash", source.replaceAll("\\\n", ""), ({ rootNode }) => ({
    hasError: rootNode.hasError,
    commands: rootNode.descendantsOfType("command").flatMap((node) => (node ? simpleCommand(node) : [])),
    targets: rootNode.descendantsOfType("file_redirect").flatMap((node) => fieldsOf(node, "destination").map(unquoted)),
  }));
  if (!read || depth > DEEPEST) return { parts: [], words: [], isOpaque: true };

  const reading: ShellReading = { parts: [], words: read.targets, isOpaque: read.hasError };
  for (const { assignments, words, computed } of read.commands) {
    const isLauncher = LAUNCHERS.test(programOf(words));
    const starts = isLauncher ? [...words.keys()].slice(0, MOST_LAUNCHER_WORDS) : [0];
    const tails = starts.map((start) => words.slice(start));

    reading.parts.push({
      text: [...assignments, ...words].join(" "),
      readings: tails.map((tail) => [programOf(tail), ...tail.slice(1)].join(" ")),
    });
    reading.words.push(...words);
    reading.isOpaque ||= computed[0] === true || (isLauncher && words.length > MOST_LAUNCHER_WORDS);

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
  return rest.some((word) => !/^(-|\/dev\/|<\()/.test(word)) ? [] : [null];
}

const fieldsOf = (node: Node | null | undefined, name: string) =>
  (node?.childrenForFieldName(name) ?? []).flatMap((child) => child ?? []);

function simpleCommand(node: Node) {
  // In `rm >log a.txt` the grammar takes the later words for more targets of the redirection.
  const redirects = [
    ...fieldsOf(node, "redirect"),
    ...(node.parent?.type === "redirected_statement" ? fieldsOf(node.parent, "redirect") : []),
  ];
  const strays = redirects.flatMap((redirect) => fieldsOf(redirect, "destination").slice(1));
  const nodes = [...fieldsOf(node, "name"), ...fieldsOf(node, "argument"), ...strays];

  return {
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
