import { realpathSync } from "node:fs";
import { resolve } from "node:path";
import { assignFilesToProjects } from "./discovery.ts";
import { isEditable, overwriteSource } from "./disk.ts";
import type { TypeScriptProject } from "./project.ts";
import { runFixRound } from "./round.ts";

interface FailedCheck {
  findings: { file?: string }[];
  /** The check's command, with npm scripts expanded. */
  command: string;
}

/** One fix can uncover the next error, as when an import reveals a missing await. Real code needs 3 or 4 rounds. */
const MAX_ROUNDS = 8;

/** Repairs the files that the check complained about, in place. */
export function repairTypeErrors(folder: string, check: FailedCheck, fallbackCompiler: string): void {
  const root = realpathSync(folder);
  const named = new Set(check.findings.flatMap(({ file }) => (file ? [resolve(root, file)] : [])));
  const editable = [...named].filter((file) => isEditable(root, file));

  const search = { root, command: check.command, fallbackCompiler };
  for (const { project, files } of assignFilesToProjects(editable, search)) repairProject(project, files);
}

function repairProject(project: TypeScriptProject, files: string[]): void {
  // Skip files that do not parse, because most of their type errors follow from the syntax error.
  const parsing = files.filter(project.parses);
  const starts = parsing.map((file) => ({ file, text: project.source(file).text, count: project.errors(file).length }));
  const tried = new Set<string>();

  for (let round = 0; round < MAX_ROUNDS; round++) {
    if (!runFixRound(project, parsing, tried)) break;
  }

  // A kept fix may have relied on a follow-up fix that then failed. So write only the files with fewer errors.
  for (const { file, text, count } of starts) {
    const fixed = project.source(file).text;
    if (fixed !== text && project.errors(file).length < count) overwriteSource(file, fixed);
  }
}
