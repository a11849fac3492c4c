import { existsSync, lstatSync, readdirSync, readFileSync, realpathSync, statSync } from "node:fs";
import { basename, join, relative } from "node:path";
import { isWithin } from "../../../base/paths.ts";
import { decodeBytes, MAX_TEXT_FILE_BYTES } from "../../../base/text-file.ts";
import { formatCount } from "../../../base/units.ts";
import { tryLstat } from "../../../workspace/locate.ts";
import { isSecretFile } from "../../../workspace/snapshot/secret-files.ts";
import type { Workspace } from "../../../workspace/workspace.ts";

/** The first of these files that is not empty is used. Their names match in any letter case. */
export const INSTRUCTION_FILES = ["AGENTS.md", "CLAUDE.md"];

/** About 10,000 tokens. The instructions are repeated in every request. */
const MAX_INSTRUCTIONS_LENGTH = 40_000;

export const isInstructionFile = (path: string) =>
  INSTRUCTION_FILES.some((name) => name.toLowerCase() === basename(path).toLowerCase());

type Warn = (text: string) => void;
type IsReadable = (path: string) => boolean;

/**
 * Reads the instructions for the agent in the project's root or in one folder, and warns of anything that has to be left
 * out. A file that git ignores is not in the workspace, so it is read from the user's checkout.
 */
export function readInstructions(
  workspace: Workspace,
  warn: Warn,
  folder = "",
  isReadable: IsReadable = () => true,
): string {
  for (const wanted of INSTRUCTION_FILES) {
    const found =
      findFile(workspace.root, folder, wanted) ?? findFile(workspace.config.repository.project.root, folder, wanted);
    const text = found && isReadable(found.name) && readText(found, warn, isReadable);
    if (found && text) return truncateInstructions(text, found.name, found.root === workspace.root, warn);
  }
  return "";
}

/** Returns the instructions of the folders that hold these paths, outermost first, apart from those already shown. */
export function readFolderInstructions(
  workspace: Workspace,
  paths: string[],
  { isShown, isReadable, warn }: { isShown(heading: string): boolean; isReadable: IsReadable; warn: Warn },
): string {
  const folders = paths.flatMap((path) => {
    const location = workspace.locate(path);
    const parts = location && !location.isInstalled ? location.path.split("/").filter(Boolean) : [];
    return parts.map((_, index) => parts.slice(0, index + 1).join("/"));
  });
  return [...new Set(folders)]
    .filter((folder) => tryLstat(join(workspace.root, folder))?.isDirectory())
    .flatMap((folder) => {
      const heading = `# The project's instructions for ${folder}/\n`;
      const text = !isShown(heading) && readInstructions(workspace, warn, folder, isReadable);
      return text ? heading + text : [];
    })
    .join("\n\n");
}

function findFile(root: string, folder: string, wanted: string): { root: string; name: string } | undefined {
  try {
    const name = readdirSync(join(root, folder))
      .sort()
      .find((each) => each.toLowerCase() === wanted.toLowerCase());
    return name && !lstatSync(join(root, folder, name)).isDirectory() ? { root, name: join(folder, name) } : undefined;
  } catch {
    // The folder is new, or belongs to another user.
    return undefined;
  }
}

function readText(
  { root, name }: { root: string; name: string },
  warn: Warn,
  isReadable: IsReadable,
): string | undefined {
  const skip = (why: string) => void warn(`The agent does not get ${name}, since ${why}.`);

  // A cloned repository may contain a symlink to a private file, so check where the path leads.
  const file = existsSync(join(root, name)) && realpathSync(join(root, name));
  const realRoot = realpathSync(root);
  if (!file || !isWithin(file, realRoot)) return skip("it is a link to no file of the project. Copy the text into it");
  const target = relative(realRoot, file);
  if (isSecretFile(target) || !isReadable(target)) return skip("it is a link to a file that may hold secrets");

  const stats = statSync(file);
  if (!stats.isFile() || stats.size > MAX_TEXT_FILE_BYTES) return skip("it is not a file of at most 1 MiB");

  const text = decodeBytes(readFileSync(file));
  if (text.includes("\0")) return skip("it is not UTF-8 text. Save it as UTF-8");
  if (text.includes("\ufffd")) warn(`Some characters of ${name} are lost, since it is not UTF-8. Save it as UTF-8.`);
  return text.replace(/\r\n?/g, "\n").trimEnd();
}

function truncateInstructions(text: string, name: string, isInWorkspace: boolean, warn: Warn): string {
  if (text.length <= MAX_INSTRUCTIONS_LENGTH) return text;

  const kept = text.slice(0, MAX_INSTRUCTIONS_LENGTH);
  const line = kept.split("\n").length;
  const rest = isInWorkspace ? "is told to read the rest" : "does not get the rest";
  warn(
    `${name} is longer than ${formatCount(MAX_INSTRUCTIONS_LENGTH, "character")}. The agent gets it up to line ${line}, and ${rest}. Shorten it, or move parts into skills.`,
  );
  return isInWorkspace
    ? `${kept}\n[${name} goes on. Before you start, read it from line ${line} with read_file.]`
    : kept;
}
