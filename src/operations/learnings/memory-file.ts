import { existsSync, readFileSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { writeFileAtomically } from "../../base/atomic-file.ts";
import { errorMessage, UserError } from "../../base/errors.ts";
import { nextStep } from "../../base/next-step.ts";
import { MAX_TEXT_FILE_BYTES, readTextFile } from "../../base/text-file.ts";
import type { BulletFields } from "../../state/memory/file/bullet.ts";
import { exportLearningsToLines } from "../../state/memory/file/export.ts";
import { importBullets } from "../../state/memory/file/import.ts";
import { replaceLinks } from "../../state/memory/file/links.ts";
import { readBullets } from "../../state/memory/file/markdown.ts";
import { type Learning, parseLearningText } from "../../state/memory/learning.ts";
import type { Store } from "../../state/store/store.ts";
import { createEnvRedactor } from "../../state/trace/redact.ts";
import { findProject } from "../../workspace/git/project.ts";
import type { App } from "../app.ts";
import type { Caller } from "../caller.ts";
import { loadGoalConfig, readSecrets } from "../goals/goal-config.ts";
import { toLearningView, warnIfFull } from "./manage.ts";

export type ExportResult = Awaited<ReturnType<typeof exportLearnings>>;
export type ImportResult = Awaited<ReturnType<typeof importLearnings>>;

const MAX_BULLETS = 5000;

async function locateMemoryFile({ folder, env }: Caller, given?: string) {
  const { root: project } = await findProject(folder, env);
  const named = given ? resolve(folder, given) : join(project, "MEMORY.md");
  // The trailing slash makes this fail when the parent is a file and not a folder.
  if (!existsSync(join(dirname(named), "/")))
    throw new UserError(`There is no folder ${dirname(named)}. Make it, or name a file elsewhere.`);

  const file = existsSync(named) ? realpathSync(named) : join(realpathSync(dirname(named)), basename(named));
  // A cloned repository could link MEMORY.md to any of the user's files.
  if (!given && !file.startsWith(join(project, "/")))
    throw new UserError(`MEMORY.md is a link to ${file}, outside the project. If you mean that file, name it.`);
  return { project, file };
}

function readMemoryFile(file: string) {
  const text = existsSync(file) ? readTextFile(file).trimEnd() : "";
  const lines = text ? text.split("\n") : [];
  const bullets = readBullets(lines, file);
  if (bullets.length > MAX_BULLETS) throw new UserError(`${file} has more than the limit of 5,000 bullets. Split it.`);
  return { lines, bullets };
}

export async function exportLearnings(store: Store, caller: Caller, given?: string) {
  const where = await locateMemoryFile(caller, given);

  return store.write(() => {
    const before = readMemoryFile(where.file);
    const { lines, links, exported } = exportLearningsToLines(store, where, before);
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
  if (Buffer.byteLength(text) > MAX_TEXT_FILE_BYTES)
    throw new UserError(`${file} would pass the limit of 1 MiB. Forget some learnings first.`);

  try {
    writeFileAtomically(file, text);
  } catch (error) {
    throw new UserError(`${file} could not be written. ${errorMessage(error)}`);
  }
}

export async function importLearnings(app: App, caller: Caller, given?: string) {
  const { project, file } = await locateMemoryFile(caller, given);
  if (!existsSync(file))
    throw new UserError(`There is no ${file}.`, [nextStep("To start one", "exportLearnings", given)]);

  const { lines, bullets } = readMemoryFile(file);
  if (lines.length && !bullets.length) caller.warn(`${file} has no bullets. Start each learning's line with "- ".`);
  for (const { text, start } of bullets) {
    try {
      parseLearningText(text);
    } catch (error) {
      throw new UserError(`${file}:${start + 1}: ${errorMessage(error)} Nothing was imported.`);
    }
  }

  const config = await loadGoalConfig(app.paths, caller, project, { limits: {} });
  const mask: (fields: BulletFields) => BulletFields = createEnvRedactor(readSecrets(app.paths, caller, config));
  for (const bullet of bullets.filter((each) => JSON.stringify(mask(each)) !== JSON.stringify(each)))
    caller.warn(`${file}:${bullet.start + 1} holds a key. It is masked in memory; take it out of the file.`);

  const { limit } = config.settings.memory;
  const { added, edited, missing, ...rest } = importBullets(app.store, bullets, { project, file, limit, mask });
  warnIfFull(app.store, caller, project, limit);

  const views = (learnings: Learning[]) => learnings.map((learning) => toLearningView(app.store, learning));
  return { file, added: views(added), edited: views(edited), missing: views(missing), ...rest };
}
