import { posix } from "node:path";
import { findGrammar, findLanguage, isSettingsFile, isTestFile } from "../../../../checks/file-kinds.ts";
import { findMentionedPaths } from "../../../../checks/mentioned-paths.ts";
import type { LanguageSyntax } from "../../../../checks/syntax/language.ts";
import type { SyntaxNode } from "../../../../checks/syntax/node.ts";
import { parseSyntaxTree } from "../../../../checks/syntax/parse.ts";
import { isPlainMode, type TreeEntry } from "../../../../workspace/git/repository.ts";
import { isSecretOrEncrypted } from "../../../../workspace/snapshot/secret-files.ts";
import type { WorkspaceConfig } from "../../../../workspace/workspace-config.ts";

/** Parsing this much takes about two seconds. */
const MAX_TOTAL_BYTES = 800_000;
const MAX_FILES = 80;

export interface SourceFile {
  entry: TreeEntry;
  text: string;
  grammar: string;
  language: LanguageSyntax | undefined;
  root: SyntaxNode;
}

const familyOf = (path: string) => findLanguage(path) ?? findGrammar(path);

/**
 * Chooses the files to plant faults in: those that the goal names, or else those nearest to the new tests. `tests` has
 * the changed test files and the text of their new lines.
 */
export async function readSources(
  workspaceConfig: WorkspaceConfig,
  tree: string,
  goalText: string,
  tests: { paths: string[]; text: string },
): Promise<SourceFile[]> {
  const { repository } = workspaceConfig;
  const all = (await repository.entries(tree))
    .filter(({ path, mode }) => isPlainMode(mode) && findGrammar(path) && !isTestFile(path) && !isSettingsFile(path))
    .filter(({ path }) => !isSecretOrEncrypted(workspaceConfig, path));
  const paths = all.map(({ path }) => path);
  const named = new Set(findMentionedPaths(goalText, paths));
  const families = new Set(tests.paths.map(familyOf));
  const choices = [all.filter(({ path }) => named.has(path)), all.filter(({ path }) => families.has(familyOf(path)))];

  const text = `${goalText} ${tests.text}`.toLowerCase();
  const nearness = ({ path }: TreeEntry) => {
    const name = posix.parse(path).name.toLowerCase();
    const isPair = tests.paths.some((test) => test.toLowerCase().includes(name));
    const shared = Math.max(...tests.paths.map((test) => countSharedFolders(test, path)));
    return (isPair ? 4 : 0) + (text.includes(name) ? 2 : 0) + shared + (/^(src|lib)\//.test(path) ? 0.5 : 0);
  };
  const entries = (choices.find(({ length }) => length) ?? all)
    .map((entry) => ({ entry, nearness: nearness(entry) }))
    .sort((a, b) => b.nearness - a.nearness)
    .slice(0, MAX_FILES)
    .map(({ entry }) => entry);

  const sizes = await repository.sizes(entries);
  let leftBytes = MAX_TOTAL_BYTES;
  const fitting = entries.filter((_, index) => {
    const fits = Number(sizes[index]) <= leftBytes;
    if (fits) leftBytes -= Number(sizes[index]);
    return fits;
  });
  const contents = await repository.read(fitting);

  const sources: SourceFile[] = [];
  for (const [index, entry] of fitting.entries()) {
    const [text, language, grammar = ""] = [String(contents[index]), findLanguage(entry.path), findGrammar(entry.path)];
    const root = await parseSyntaxTree(grammar, language?.extract?.(entry.path, text) ?? text);
    if (root) sources.push({ entry, text, grammar, language, root });
  }
  return sources;
}

function countSharedFolders(one: string, other: string): number {
  const folders = posix.dirname(one).split("/");
  const firstDifferent = posix
    .dirname(other)
    .split("/")
    .findIndex((folder, index) => folder !== folders[index]);
  return firstDifferent < 0 ? folders.length : firstDifferent;
}
