import { existsSync, readFileSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { writeFileAtomically } from "../config/atomic-file.ts";
import { LARGEST_FILE, readTextFile } from "../config/text-file.ts";
import { messageOf, UserError } from "../config/user-error.ts";
import { mergeIntoLines } from "../memory/file/export.ts";
import { importBullets } from "../memory/file/import.ts";
import { replaceLinks } from "../memory/file/links.ts";
import { type Fields, readBullets } from "../memory/file/markdown.ts";
import { type Learning, learningText } from "../memory/learning.ts";
import { redactorFor } from "../trace/redact.ts";
import { findProject } from "../workspace/project.ts";
import type { Caller } from "./caller.ts";
import { circumstancesOf, secretsOf } from "./circumstances.ts";
import { viewOfLearning, warnIfFull } from "./learnings.ts";

export type ExportResult = Awaited<ReturnType<typeof exportLearnings>>;
export type ImportResult = Awaited<ReturnType<typeof importLearnings>>;

const MOST_BULLETS = 5000;

async function locate({ folder, env }: Caller, given?: string) {
  const { root: project } = await findProject(folder, env);
  const named = given ? resolve(folder, given) : join(project, "MEMORY.md");
  // With a slash at its end, the path of a file does not exist.
  if (!existsSync(join(dirname(named), "/")))
    throw new UserError(`There is no folder ${dirname(named)}. Make it, or name a file elsewhere.`);

  const file = existsSync(named) ? realpathSync(named) : join(realpathSync(dirname(named)), basename(named));
  // The link may have come with a clone.
  if (!given && !file.startsWith(join(project, "/")))
    throw new UserError(`MEMORY.md is a link to ${file}, outside the project. If you mean that file, name it.`);
  return { project, file };
}

function read(file: string) {
  const text = existsSync(file) ? readTextFile(file).trimEnd() : "";
  const lines = text ? text.split("\n") : [];
  const bullets = readBullets(lines, file);
  if (bullets.length > MOST_BULLETS) throw new UserError(`${file} has more than the limit of 5,000 bullets. Split it.`);
  return { lines, bullets };
}

export async function exportLearnings(caller: Caller, given?: string) {
  const { store } = caller;
  const where = await locate(caller, given);

  return store.write(() => {
    const before = read(where.file);
    const { lines, links, exported } = mergeIntoLines(store, where, before);
    replaceLinks(store, where, links);
    if (lines.join("\n") !== before.lines.join("\n")) replaceFile(where.file, lines);
    return { file: where.file, ...exported };
  });
}

/** Writes UTF-8 with the line ends that the file had. A failure leaves the file as it was. */
function replaceFile(file: string, lines: string[]): void {
  const old = statSync(file, { throwIfNoEntry: false });
  const lineEnd = old && /\r\0?\n/.test(readFileSync(file, "latin1")) ? "\r\n" : "\n";
  const text = lines.join(lineEnd) + lineEnd;
  if (Buffer.byteLength(text) > LARGEST_FILE)
    throw new UserError(`${file} would pass the limit of 1 MiB. Forget some learnings first.`);

  try {
    writeFileAtomically(file, text);
  } catch (error) {
    throw new UserError(`${file} could not be written. ${messageOf(error)}`);
  }
}

export async function importLearnings(caller: Caller, given?: string) {
  const { project, file } = await locate(caller, given);
  if (!existsSync(file))
    throw new UserError(`There is no ${file}. Start one with: goal learnings export${given ? ` ${given}` : ""}`);

  const { lines, bullets } = read(file);
  if (lines.length && !bullets.length) caller.warn(`${file} has no bullets. Start each learning's line with "- ".`);
  for (const { text, start } of bullets) {
    try {
      learningText(text);
    } catch (error) {
      throw new UserError(`${file}:${start + 1}: ${messageOf(error)} Nothing was imported.`);
    }
  }

  const circumstances = await circumstancesOf(caller, project, { limits: {} });
  const mask: (fields: Fields) => Fields = redactorFor(secretsOf(caller, circumstances));
  for (const bullet of bullets.filter((each) => JSON.stringify(mask(each)) !== JSON.stringify(each)))
    caller.warn(`${file}:${bullet.start + 1} holds a key. It is masked in memory; take it out of the file.`);

  const { limit } = circumstances.settings.memory;
  const { added, edited, missing, ...rest } = importBullets(caller.store, bullets, { project, file, limit, mask });
  warnIfFull(caller, project, limit);

  const views = (learnings: Learning[]) => learnings.map((learning) => viewOfLearning(caller, learning));
  return { file, added: views(added), edited: views(edited), missing: views(missing), ...rest };
}
