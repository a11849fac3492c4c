import { UserError } from "./errors.ts";
import { normalizeName } from "./suggest.ts";

const FRONT_MATTER = /^\s*---[ \t]*\n((?:.*\n)*?)(?:---|\.\.\.)[ \t]*(?:\n|$)/;

/** Parts a Markdown file into the YAML of its front matter, which keeps the file's line numbers, and its body. */
export function splitFrontMatter(content: string, file: string): { matter: string; body: string; bodyLine: number } {
  const [whole = "", matter = ""] = FRONT_MATTER.exec(content) ?? [];
  if (!whole && /^\s*---[ \t]*\n/.test(content))
    throw new UserError(`${file}:1: the front matter has no closing \`---\` line.`);

  const above = (/^\s*---.*\n/.exec(whole)?.[0] ?? "").replace(/[^\n]/g, "");
  return { matter: above + matter, body: content.slice(whole.length).trim(), bodyLine: whole.split("\n").length };
}

/** `---`, and what people and their editors write for it. */
const DELIMITER = /^\s*([-+]{2,}|[-–—]*[–—][-–—]*)\s*(ya?ml)?\s*$/;
const CODE_FENCE = /^\s*(```|~~~)/;
const ENTRY = /^\s*["']?([\w-]+(?: \w+)?)["']?\s*[:=]/;

/**
 * Refuses options that stand outside the front matter, where they would be sent to the model as text and have no
 * effect: a block of them beside a `---` line, above all prose or at the very end. `names` are the file's options.
 */
export function refuseMisplacedOptions(content: string, file: string, names: readonly string[]): void {
  const matterLines = FRONT_MATTER.exec(content)?.[0].trimEnd().split("\n").length ?? 0;
  const lines = content.split("\n");
  const known = new Set(names.map(normalizeName));

  let isInCode = false;
  let hasSeenProse = false;
  let block: { line: number; key: string; isInCode: boolean }[] = [];
  let isDelimited = false;
  const endBlock = (isDelimitedBelow: boolean, isLast = false) => {
    const option = block.find(({ key }) => known.has(normalizeName(key)));
    // "Check: the links work" may well begin a goal, so a bare line counts only if it is spelt like an option.
    const isBare = !hasSeenProse && option && /^[a-z]|-/.test(option.key) && (!matterLines || block.length > 1);
    const isFenced = isDelimited && isDelimitedBelow;
    // No sentence begins with a name such as `max-cost`.
    const isUnmistakable =
      (isLast || !hasSeenProse) &&
      block.some(({ key, isInCode }) => !isInCode && key.includes("-") && known.has(normalizeName(key)));
    if (option && (isFenced || isBare || isUnmistakable)) {
      throw new UserError(
        `${file}:${option.line}: \`${option.key}\` is outside the front matter, so it would have no effect. Front matter has to come first in the file, between two \`---\` lines. If this is only an example, put it in a code block below the front matter, which may be empty.`,
      );
    }
    block = [];
  };

  for (const [index, line] of [...lines.entries()].slice(matterLines)) {
    if (CODE_FENCE.test(line)) isInCode = !isInCode;
    // Below real front matter, a code block is an example.
    const isInExample = isInCode && matterLines > 0;
    if (isInExample || /^\s*(#|<!--|```|~~~|$)/.test(line)) continue;

    const key = ENTRY.exec(line)?.[1];
    // A line such as "Add this:" introduces what follows.
    const isLeadIn = !block.length && !isDelimited && /:\s*$/.test(line) && !known.has(normalizeName(key ?? ""));
    if (DELIMITER.test(line)) {
      endBlock(true);
      isDelimited = true;
    } else if (key && !isLeadIn) block.push({ line: index + 1, key, isInCode });
    else if (!block.length || !/^(\s|- )/.test(line)) {
      endBlock(false);
      isDelimited = false;
      hasSeenProse = true;
    }
  }
  endBlock(false, true);
}

/** An entry at the top level, with the indented lines that continue it. */
const TOP_ENTRY = /^([\w-]+)([ \t]*:)(?=\s)(.*(?:\n+(?:[ \t]|- ).*)*)/gm;
const QUOTED_OR_BLOCK = /^("([^"\\]|\\.)*"|'([^']|'')*')\s*(#.*)?$|^[|>][-+\d]*\s*(#.*)?\n/s;

const keepLineBreaks = (text: string) => text.replace(/[^\n]/g, "");

/** A description is prose, in which `: `, ` #` and brackets mean nothing. This quotes it, and keeps the line numbers. */
export const quoteDescription = (matter: string): string =>
  matter.replace(TOP_ENTRY, (entry, key: string, colon: string, value: string) => {
    const prose = value.trim();
    if (normalizeName(key) !== "description" || !prose || QUOTED_OR_BLOCK.test(prose)) return entry;
    return `${key}${colon} ${JSON.stringify(prose.replace(/\s+/g, " "))}${keepLineBreaks(value)}`;
  });

/** Blanks every entry but these, for a format whose other keys belong to other programs and need not be valid YAML. */
export const keepOnlyKeys = (matter: string, names: readonly string[]): string =>
  matter.replace(TOP_ENTRY, (entry, key: string) =>
    names.some((name) => normalizeName(name) === normalizeName(key)) ? entry : keepLineBreaks(entry),
  );
