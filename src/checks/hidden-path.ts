// Tells whether a command failed because the sandbox hides something.
import { basename, dirname, join } from "node:path";
import { tryReadDir, tryStat } from "../workspace/sandbox/host-files.ts";
import { expandPath, isAlwaysHidden } from "../workspace/sandbox/readable.ts";
import type { WorkspaceConfig } from "../workspace/workspace-config.ts";

const MAX_CANDIDATES = 500;
const WORD = /(?:\$\{HOME\})?[^\s'"`‘’“”:;,=()<>[\]{}|&\\]+/g;
/** A path with spaces in it ends at a quote or a colon. */
const PHRASE = /(?:~|\.\.)?\/[^'"`‘’“”:]+/g;

/**
 * Finds a path in these lines that exists on the machine but not in the sandbox. Returns the end of a sentence that
 * names it and says what to do. Relative paths start at this `folder` of the project.
 */
export function explainHiddenPath(workspaceConfig: WorkspaceConfig, lines: string[], folder = "."): string | undefined {
  const { root } = workspaceConfig.repository.project;
  // A package in node_modules can be a link to another project.
  const bases = [join(root, folder), join(root, "node_modules")];
  const words = lines
    .flatMap((line) => [...(line.match(PHRASE) ?? []), ...(line.match(WORD) ?? [])])
    .map((word) => word.replace(/[\s.]+$/, ""))
    // A single name, such as /home, is more often a web route than a file.
    .filter((word) => /^[^/]|^\/+[^/]+\/[^/]/.test(word));

  for (const word of [...new Set(words)].slice(0, MAX_CANDIDATES)) {
    const paths = bases.map((base) => expandPath(word, workspaceConfig.env, base));
    const hidden = [...new Set(paths)]
      .map((path) => workspaceConfig.sandbox.findHiddenPath(workspaceConfig, withExtension(path)))
      .find(Boolean);
    if (hidden) return `needs ${hidden}, which the sandbox hides. ${describeRemedy(workspaceConfig, hidden)}`;
  }
  return undefined;
}

/** An import names a file without its extension. */
function withExtension(path: string): string {
  if (tryStat(path)) return path;
  const file = tryReadDir(dirname(path)).find(({ name }) => name.replace(/\.[cm]?[jt]sx?$/, "") === basename(path));
  return file ? join(dirname(path), file.name) : path;
}

function describeRemedy(workspaceConfig: WorkspaceConfig, path: string): string {
  if (isAlwaysHidden(workspaceConfig, path)) return "It is private to goald, so `readable` cannot show it.";
  if (tryStat(path)?.isSocket())
    return "It is a socket, which `readable` cannot show. Reach the service over TCP, from a check with `network: true`.";
  return `To show it read-only, add it or its folder to \`readable\` in the settings: \`readable: [${JSON.stringify(path)}]\`.`;
}
