// The format of MEMORY.md: each bullet is a learning, and a comment at its end holds what is not text.
import { UserError } from "../../../base/errors.ts";
import { collapseWhitespace, type Learning, normalizeTags, normalizeTriggers } from "../learning.ts";
import { Context, inContext } from "./context.ts";

export const BULLET_FIELDS = ["text", "tags", "triggers", "team", "pinned"] as const;
export type BulletFields = Pick<Learning, (typeof BULLET_FIELDS)[number]>;

export interface Bullet extends BulletFields {
  key: string | null;
  /** Whether it has a comment of ours. */
  hasNote: boolean;
  /** Its first line and the one after its last, from 0. */
  start: number;
  end: number;
  /** Its indent and marker. */
  lead: string;
  /** The heading or lead-in that its text begins with. */
  context: string;
}

const BULLET = /^(\s*(?:[-*+•–]|\d{1,4}[.)])\s+)(\S.*)/s;
const RULE = /^\s*([-*_=])(\s*\1){2,}\s*$/;
const ENDS_A_BULLET = /^\s*($|#{1,6}(\s|$)|>|\||[-*+]\s*$)/;
const FENCE = /^\s*(`{3,}(?=[^`]*$)|~{3,})/;
const COMMENT = /(?<!\\)<!--((?:(?!<!--).)*?)-->/g;
const NOTE = /^(?:(?:id|tags|triggers|team)\s*:|pinned\s*(?:;|$))/i;

export function readBullets(lines: string[], file: string): Bullet[] {
  const refuse = (index: number, why: string) => new UserError(`${file}:${index + 1}: ${why}`);
  const conflict = lines.findIndex((line) => /^(<{7}|>{7}) /.test(line));
  if (conflict >= 0) throw refuse(conflict, "this is a merge conflict. Resolve it first.");

  const bullets: Bullet[] = [];
  const above = new Context();
  for (let start = 0; start < lines.length; ) {
    const line = lines[start] ?? "";
    const [, lead] = (RULE.test(line) ? null : BULLET.exec(line)) ?? [];
    const end = lead ? endOfBullet(lines, start) : endOfOther(lines, start);
    if (end === 0) throw refuse(start, "this code block or comment is never closed. Close it.");

    if (lead) {
      const bullet = parseBullet(lines.slice(start, end), (why) => refuse(start, why));
      const context = above.ofBullet();
      if (/[\p{L}\p{N}]/u.test(bullet.text))
        bullets.push({ ...bullet, text: inContext(context, bullet.text), start, end, lead, context });
    } else {
      above.pass(line);
    }
    start = end;
  }

  const firstWith = new Map<string | null, number>();
  for (const { key, start } of bullets) {
    const first = key === null ? undefined : firstWith.get(key);
    if (first !== undefined)
      throw refuse(start, `line ${first + 1} has the id ${key} too. Take the comment off the one that is new.`);
    firstWith.set(key, start);
  }
  return bullets;
}

/** Skips front matter, code and comments whole. 0 when one is left open. */
function endOfOther(lines: string[], start: number): number {
  const line = lines[start] ?? "";
  const after = (from: number, closes: (line: string) => boolean) => {
    for (let index = from; index < lines.length; index++) if (closes(lines[index] ?? "")) return index + 1;
    return 0;
  };

  const [, fence] = FENCE.exec(line) ?? [];
  if (fence) return after(start + 1, (each) => each.trim().startsWith(fence));
  if (line.trim().startsWith("<!--")) return after(start, (each) => each.includes("-->"));

  const isFrontMatter = start === 0 && line.trim() === "---" && /^[\w-]+:/.test(lines[1] ?? "");
  return (isFrontMatter && after(1, (each) => each.trim() === "---")) || start + 1;
}

const indentOf = (line: string) => line.replaceAll("\t", "    ").search(/\S/);

function endOfBullet(lines: string[], start: number): number {
  const first = lines[start] ?? "";
  // The items under "Never:" would say the opposite on their own.
  const leadsAList = /[:：]\**$/.test(first.trimEnd());
  const continues = (line: string) => {
    if (ENDS_A_BULLET.test(line) || RULE.test(line) || FENCE.test(line)) return false;
    if (line.trim().startsWith("<!--")) return NOTE.test(line.trim().slice(4).trim());
    return !BULLET.test(line) || (leadsAList && indentOf(line) > indentOf(first));
  };

  let end = start + 1;
  while (end < lines.length && continues(lines[end] ?? "")) end++;
  return end;
}

function parseBullet(
  lines: string[],
  refuse: (why: string) => Error,
): Omit<Bullet, "start" | "end" | "lead" | "context"> {
  const [first = "", ...rest] = lines;
  const parts = [
    first.replace(BULLET, "$2"),
    ...rest.map((line, index) => line.replace(BULLET, index ? "; $2" : " $2")),
  ];
  const joined = collapseWhitespace(parts.map((part) => (part.startsWith("; ") ? part : ` ${part}`)).join(""));
  const note = [...joined.matchAll(COMMENT)].map(([, inner = ""]) => inner.trim()).find((inner) => NOTE.test(inner));
  const text = collapseWhitespace(joined.replace(COMMENT, ""));
  if (/(?<![\\`])<!--/.test(text)) throw refuse("the comment on this bullet is not closed. End it with -->");

  const values = new Map<string, string[]>();
  for (const part of note?.split(";").filter((each) => each.trim()) ?? []) {
    const [, name, list = ""] = /^\s*(id|tags|triggers|team|pinned(?=\s*$))\s*(?::(.*))?$/i.exec(part) ?? [];
    if (!name) throw refuse(`"${part.trim()}" is none of id:, tags:, triggers:, team: and pinned. Mend or remove it.`);
    values.set(name.toLowerCase(), list.split(",").map(unescaped));
  }
  return {
    text: text.replaceAll("\\<!--", "<!--"),
    key: values.get("id")?.[0]?.toLowerCase() || null,
    tags: normalizeTags(values.get("tags")),
    triggers: normalizeTriggers(values.get("triggers")),
    team: values.get("team")?.[0] || null,
    pinned: values.has("pinned"),
    hasNote: note !== undefined,
  };
}

const escaped = (value: string) => value.replace(/[%,;<>]/g, encodeURIComponent);
const unescaped = (value: string) => value.trim().replace(/%(25|2C|3B|3C|3E)/g, decodeURIComponent);

export function formatMetadata(key: string, { tags, triggers, team, pinned }: BulletFields): string {
  const lists = Object.entries({ id: [key], tags, triggers, team: team ? [team] : [] })
    .filter(([, values]) => values.length)
    .map(([name, values]) => `${name}: ${values.map(escaped).join(", ")}`);
  return `<!-- ${[...lists, ...(pinned ? ["pinned"] : [])].join("; ")} -->`;
}

export const formatLearningBullet = (key: string, fields: BulletFields, lead = "- ") =>
  `${lead}${fields.text.replaceAll("<!--", "\\<!--")} ${formatMetadata(key, fields)}`;
