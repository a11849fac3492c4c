import { realpathSync } from "node:fs";
import { relative, resolve } from "node:path";
import { assignFilesToProjects } from "./discovery.ts";
import { isEditable, overwriteSource } from "./disk.ts";
import type { TypeScriptProject } from "./project.ts";
import { type KeptFix, runFixRound } from "./round.ts";

export interface FailedCheck {
  findings: { file?: string }[];
  /** The check's command, with npm scripts expanded. */
  command: string;
}

/** One fix can uncover the next error, as when an import reveals a missing await. Real code needs 3 or 4 rounds. */
const MAX_ROUNDS = 8;

/** Repairs the files that the check complained about, in place. Yields a line for each fix that it kept. */
export function* repairTypeErrors(folder: string, check: FailedCheck, fallbackCompiler: string): Generator<string> {
  const root = realpathSync(folder);
  const named = new Set(check.findings.flatMap(({ file }) => (file ? [resolve(root, file)] : [])));
  const editable = [...named].filter((file) => isEditable(root, file));

  for (const { project, files } of assignFilesToProjects(editable, {
    root,
    command: check.command,
    fallbackCompiler,
  })) {
    for (const { file, line, description } of repairProject(project, files)) {
      yield `${relative(root, file)}:${line} ${description}`;
    }
  }
}

function repairProject(project: TypeScriptProject, files: string[]): KeptFix[] {
  // Skip files that do not parse, because most of their type errors follow from the syntax error.
  const errorsAtStart = new Map(files.filter(project.parses).map((file) => [file, project.errors(file).length]));
  const kept: KeptFix[] = [];
  const tried = new Set<string>();

  for (let round = 0; round < MAX_ROUNDS; round++) {
    const fixes = runFixRound(project, [...errorsAtStart.keys()], tried);
    if (fixes.length === 0) break;
    kept.push(...fixes);
  }

  // A kept fix may have relied on a follow-up fix that then failed. So write only the files with fewer errors.
  const improved = [...errorsAtStart].filter(([file, count]) => project.errors(file).length < count);

  return improved.flatMap(([file]) => {
    const fixes = kept.filter((fix) => fix.file === file);
    if (fixes.length > 0) overwriteSource(file, project.source(file).text);
    return fixes.sort((first, second) => first.line - second.line);
  });
}
