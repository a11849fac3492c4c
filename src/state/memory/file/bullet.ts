// The format of one bullet in MEMORY.md: the learning's text, then an HTML comment with its other fields.
//
//   - Totals are whole cents <!-- id: 9d0d3407; tags: billing; triggers: TS2322, src/billing/; pinned -->
import { collapseWhitespace, type Learning, normalizeTags, normalizeTriggers } from "../learning.ts";

export const BULLET_FIELDS = ["text", "tags", "triggers", "team", "pinned"] as const;
export type BulletFields = Pick<Learning, (typeof BULLET_FIELDS)[number]>;

export interface Bullet extends BulletFields {
  key: string | null;
  hasMetadata: boolean;
  /** The index of its first line, and the index after its last. */
  start: number;
  end: number;
  /** Its indent and list marker. */
  prefix: string;
  /** The heading or introduction that was put in front of its text. */
  context: string;
}

/** Captures a bullet's prefix and its text. */
export const BULLET = /^(\s*(?:[-*+•–]|\d{1,4}[.)])\s+)(\S.*)/s;
const COMMENT = /(?<!\\)<!--((?:(?!<!--).)*?)-->/g;
const METADATA = /^\s*(?:(?:id|tags|triggers|team)\s*:|pinned\s*(?:;|$))/i;

export const isMetadataLine = (line: string) => line.trim().startsWith("<!--") && METADATA.test(line.trim().slice(4));

/** Reads a bullet from its lines. Nested items become a list with semicolons, as in "Never: a; b". */
export function parseBullet([first = "", ...rest]: string[], createError: (why: string) => Error) {
  const [, prefix = "", firstText = ""] = BULLET.exec(first) ?? [];
  const restText = rest.map((line, index) => ` ${line.trim()}`.replace(BULLET, index ? "; $2" : " $2"));
  const whole = collapseWhitespace(firstText + restText.join(""));

  const text = collapseWhitespace(whole.replace(COMMENT, ""));
  if (/(?<![\\`])<!--/.test(text)) throw createError("the comment on this bullet is not closed. End it with -->");

  const metadata = [...whole.matchAll(COMMENT)].map(([, inner = ""]) => inner).find((inner) => METADATA.test(inner));
  const values = new Map<string, string[]>();
  for (const part of metadata?.split(";").filter((each) => each.trim()) ?? []) {
    const [, name, list = ""] = /^\s*(id|tags|triggers|team|pinned(?=\s*$))\s*(?::(.*))?$/i.exec(part) ?? [];
    if (!name)
      throw createError(`"${part.trim()}" is none of id:, tags:, triggers:, team: and pinned. Correct or remove it.`);
    values.set(name.toLowerCase(), list.split(",").map(unescapeValue));
  }

  return {
    prefix,
    text: text.replaceAll("\\<!--", "<!--"),
    key: values.get("id")?.[0]?.toLowerCase() || null,
    tags: normalizeTags(values.get("tags")),
    triggers: normalizeTriggers(values.get("triggers")),
    team: values.get("team")?.[0] || null,
    pinned: values.has("pinned"),
    hasMetadata: metadata !== undefined,
  };
}

const escapeValue = (value: string) => value.replace(/[%,;<>]/g, encodeURIComponent);
const unescapeValue = (value: string) => value.trim().replace(/%(25|2C|3B|3C|3E)/g, decodeURIComponent);

export function formatMetadata(key: string, { tags, triggers, team, pinned }: BulletFields): string {
  const lists = Object.entries({ id: [key], tags, triggers, team: team ? [team] : [] })
    .filter(([, values]) => values.length)
    .map(([name, values]) => `${name}: ${values.map(escapeValue).join(", ")}`);
  return `<!-- ${[...lists, ...(pinned ? ["pinned"] : [])].join("; ")} -->`;
}

export const formatLearningBullet = (key: string, fields: BulletFields, prefix = "- ") =>
  `${prefix}${fields.text.replaceAll("<!--", "\\<!--")} ${formatMetadata(key, fields)}`;
