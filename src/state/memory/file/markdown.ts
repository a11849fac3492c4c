// Finds the bullets of MEMORY.md. Each is a learning; headings, prose, code and comments are not.
import MarkdownIt from "markdown-it";
import { UserError } from "../../../base/errors.ts";
import { BULLET, type Bullet, isMetadataLine, parseBullet } from "./bullet.ts";
import { addContext, ENDS_IN_COLON, findContext, type Heading } from "./context.ts";

const parser = new MarkdownIt({ html: true }).disable(["inline", "reference"]);

const FRONT_MATTER = /^---[ \t]*\n[\w-]+:.*?\n---[ \t]*(?=\n|$)/s;
/** Its lines all get the indent of its first, or CommonMark would end a block in a list item at an unindented line. */
const CODE_BLOCK = /^( *)(`{3,}|~{3,})[^`\n]*\n(?:.*\n)*? *\2[`~]* *$/gm;
const HORIZONTAL_RULE = /^\s*([-*])(\s*\1){2,}\s*$/;

type ListItem = Pick<Bullet, "start" | "end" | "context">;
type CreateError = (line: number, why: string) => UserError;

export function readBullets(lines: string[], file: string): Bullet[] {
  const errorAt: CreateError = (line, why) => new UserError(`${file}:${line + 1}: ${why}`);
  const conflict = lines.findIndex((line) => /^(<{7}|>{7}) /.test(line));
  if (conflict >= 0) throw errorAt(conflict, "this is a merge conflict. Resolve it first.");

  const bullets = joinSublists(findListItems(lines, errorAt), lines).flatMap((item) => {
    const bullet = parseBullet(lines.slice(item.start, item.end), (why) => errorAt(item.start, why));
    return /[\p{L}\p{N}]/u.test(bullet.text) ? { ...bullet, ...item, text: addContext(item.context, bullet.text) } : [];
  });

  const lineByKey = new Map<string, number>();
  for (const { key, start } of bullets) {
    if (key === null) continue;
    const first = lineByKey.get(key);
    if (first !== undefined)
      throw errorAt(start, `line ${first + 1} has the id ${key} too. Take the comment off the one that is new.`);
    lineByKey.set(key, start);
  }
  return bullets;
}

/** Every list item, with the lines of its first paragraph. */
function findListItems(lines: string[], errorAt: CreateError): ListItem[] {
  const source = lines
    .map(toCommonMark)
    .join("\n")
    .replace(CODE_BLOCK, (block, indent) => block.replace(/^ */gm, indent))
    .replace(FRONT_MATTER, (matter) => matter.replace(/[^\n]/g, ""));
  // An unclosed code block or comment runs to the end of the file, and so swallows the horizontal rule added here.
  const tokens = parser.parse(`${source}\n\n***`, {});
  const last = tokens.at(-1);
  if (last?.map && last.type !== "hr")
    throw errorAt(last.map[0], "this code block or comment is never closed. Close it.");

  const items: ListItem[] = [];
  let headings: Heading[] = [];
  let paragraph = "";
  let context: string | undefined;
  let listEnd = 0;
  for (const [index, { type, tag, map }] of tokens.entries()) {
    if (!map || type === "inline" || type === "html_block") continue;
    const [start, end] = map;
    const { content = "", map: contentLines } = tokens[index + 1] ?? {};

    if (type === "list_item_open" && BULLET.test(lines[start] ?? "")) {
      const textEnd = contentLines?.[1] ?? end;
      context ??= findContext(headings, paragraph);
      items.push({ start, end: isMetadataLine(lines[textEnd] ?? "") ? textEnd + 1 : textEnd, context });
    } else if (type === "heading_open") {
      const depth = Number(tag.slice(1));
      headings = [...headings.filter((heading) => heading.depth < depth), { depth, text: content }];
      paragraph = "";
      context = undefined;
      listEnd = 0;
    } else if (type.endsWith("list_open")) {
      listEnd = Math.max(listEnd, end);
    } else if (start >= listEnd) {
      paragraph = type === "paragraph_open" ? content : "";
      context = undefined;
    }
  }
  return items;
}

/**
 * People write lists more freely than CommonMark allows: with any indent, with `•`, or directly after an HTML tag.
 * This rewrites a line so that the parser still sees such a list. A backslash makes the rest of a line plain text.
 */
function toCommonMark(line: string): string {
  const indent = " ".repeat(Math.min(Math.max(measureIndent(line), 0), 3));
  const text = line.trimStart().replaceAll("\r", " ");
  // A table directly under a bullet is not part of it.
  if (text.startsWith("|")) return "";
  if (BULLET.test(text) && !HORIZONTAL_RULE.test(text)) return indent + text.replace(BULLET, "- \\$2");
  return indent + text.replace(/^<(?!!--)/, "\\<");
}

const measureIndent = (line: string) => line.replaceAll("\t", "    ").search(/\S/);

/** Joins an item that ends in a colon with the items below it. Those under "Never:" would say the opposite alone. */
function joinSublists(items: ListItem[], lines: string[]): ListItem[] {
  const joined: ListItem[] = [];
  for (const item of items) {
    const parent = joined.at(-1);
    const parentLine = parent?.end === item.start ? (lines[parent.start] ?? "") : "";
    const isNested = measureIndent(lines[item.start] ?? "") > measureIndent(parentLine);

    if (parent && isNested && ENDS_IN_COLON.test(parentLine.trimEnd())) parent.end = item.end;
    else joined.push(item);
  }
  return joined;
}
