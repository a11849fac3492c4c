import { UserError } from "./user-error.ts";

const FRONT_MATTER = /^\s*---[ \t]*\n((?:.*\n)*?)(?:---|\.\.\.)[ \t]*(?:\n|$)/;

/** Parts a Markdown file into the YAML of its front matter, which keeps the file's line numbers, and its body. */
export function splitFrontMatter(content: string, file: string): { matter: string; body: string; bodyLine: number } {
  const [whole = "", matter = ""] = FRONT_MATTER.exec(content) ?? [];
  if (!whole && /^\s*---[ \t]*\n/.test(content))
    throw new UserError(`${file}:1: the front matter has no closing \`---\` line.`);

  const above = (/^\s*---.*\n/.exec(whole)?.[0] ?? "").replace(/[^\n]/g, "");
  return { matter: above + matter, body: content.slice(whole.length).trim(), bodyLine: whole.split("\n").length };
}
