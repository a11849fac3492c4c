// A link records what a bullet said at the last export or import. Comparing with it tells whether a person edited the
// bullet, or whether the bullet is merely out of date.
import { digest } from "../../../base/digest.ts";
import type { Store } from "../../store/store.ts";
import { createLearningKey } from "../learn.ts";
import { findLearning, type Learning } from "../learning.ts";
import { listProjectLearnings } from "../search.ts";
import { listLearningVersions } from "../versions.ts";
import { BULLET_FIELDS, type Bullet, type BulletFields } from "./bullet.ts";

export interface MemoryFile {
  project: string;
  file: string;
}

export interface BulletLink {
  key: string;
  learningId: number;
  /** A digest of each field. The text itself is not stored, because a link can outlive a forgotten learning. */
  inFile: string;
}

export interface BulletMatch {
  bullet: Bullet;
  key: string;
  link: BulletLink | undefined;
  learning: Learning | undefined;
  /** The fields that a person has changed in the file. */
  edited: (keyof BulletFields)[];
}

const hashFields = (fields: BulletFields) => BULLET_FIELDS.map((name) => digest(JSON.stringify(fields[name]), 8));

export const createLink = (key: string, { id }: Learning, inFile: BulletFields): BulletLink => ({
  key,
  learningId: id,
  inFile: hashFields(inFile).join(" "),
});

export const findChangedFields = (a: BulletFields, b: BulletFields) =>
  BULLET_FIELDS.filter((name) => JSON.stringify(a[name]) !== JSON.stringify(b[name]));

export const hadText = (store: Store, { id }: Learning, text: string) =>
  listLearningVersions(store, id).some((version) => version.text === text);

export const listLinks = (store: Store, { project, file }: MemoryFile) =>
  store
    .sql<BulletLink>(
      "SELECT key, learning_id AS learningId, in_file AS inFile FROM learning_lines WHERE project = ? AND file = ?",
    )
    .all(project, file);

export function replaceLinks(store: Store, { project, file }: MemoryFile, links: BulletLink[]): void {
  store.sql("DELETE FROM learning_lines WHERE project = ? AND file = ?").run(project, file);
  for (const { key, learningId, inFile } of links)
    store
      .sql("INSERT OR REPLACE INTO learning_lines VALUES (?, ?, ?, ?, ?)")
      .run(project, file, key, learningId, inFile);
}

/** Gives an imported learning the key from its bullet, so that it has the same key on every machine. */
export function adoptKey(store: Store, { id }: Learning, key: string): void {
  store.sql("UPDATE OR IGNORE learnings SET key = ? WHERE id = ?").run(key, id);
}

export function matchBullets(store: Store, where: MemoryFile, bullets: Bullet[]): BulletMatch[] {
  const links = new Map(listLinks(store, where).map((link) => [link.key, link]));
  const byKey = new Map(listProjectLearnings(store, where.project).map((learning) => [learning.key, learning]));
  const taken = new Set(bullets.map(({ key }) => key));

  return bullets.map((bullet) => {
    let key = bullet.key ?? createLearningKey(bullet.text);
    while (!bullet.key && taken.has(key)) key = createLearningKey(key);
    taken.add(key);

    const link = links.get(key);
    const learning = (link && findLearning(store, link.learningId)) ?? byKey.get(key);
    return { bullet, key, link, learning, edited: findEdits(store, bullet, link, learning) };
  });
}

function findEdits(store: Store, bullet: Bullet, link?: BulletLink, learning?: Learning): BulletMatch["edited"] {
  if (!bullet.hasMetadata) return [];
  if (link) {
    const [now, before] = [hashFields(bullet), link.inFile.split(" ")];
    return BULLET_FIELDS.filter((_, index) => now[index] !== before[index]);
  }

  // There is no link, as in a copied file. A bullet that equals an earlier version is out of date, and not edited.
  const isStale =
    learning && listLearningVersions(store, learning.id).some((version) => !findChangedFields(version, bullet).length);
  return learning && !isStale ? findChangedFields(bullet, learning) : [];
}
