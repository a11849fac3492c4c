import { z } from "zod";
import { parseJsonAs, toPlainJson } from "../../parsing/json.ts";
import { flagValue, joinPath } from "../../parsing/shell.ts";

const list = z.array(z.unknown()).optional();
const schema = z.object({ files: list, include: list, references: list });

export function describeTsconfig(text: string | undefined) {
  const { files, include, references } = parseJsonAs(schema, toPlainJson(text)) ?? {};
  const hasReferences = Boolean(references?.length);

  // A solution config only references other configs. The compiler follows those references only in build mode.
  const isSolution = hasReferences && Boolean(files ?? include) && !files?.length && !include?.length;
  return { hasReferences, isSolution };
}

export const isBuildMode = (words: string[]) => words.includes("-b") || words.includes("--build");

/** The config that the compiler reads, given these words in this folder. Undefined in build mode or for named files. */
export function findTsconfig({ words, folder }: { words: string[]; folder: string }): string | undefined {
  if (isBuildMode(words) || words.some((word) => /\.[cm]?tsx?$/.test(word))) return undefined;

  const project = joinPath(folder, flagValue(words, "-p", "--project") ?? ".");
  return project.endsWith(".json") ? project : joinPath(project, "tsconfig.json");
}
