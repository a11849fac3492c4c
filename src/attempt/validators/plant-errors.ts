import type { Repository, TreeChange, TreeEntry } from "../../workspace/git/repository.ts";

const SYNTAX_ERROR = "\n)]} this is no code {[(\n";
/** Leading comments are kept, because a build tag or directive there can make a tool skip the file. */
const LEADING_COMMENTS = /^(?:[ \t]*(?:(?:\/\/|#[!\s]).*)?\r?\n)*/;

/**
 * Returns a tree in which these files have a syntax error in any language. Few tools list the files that they read, but
 * all of them report such an error.
 */
export async function plantErrors(repository: Repository, tree: string, files: TreeEntry[]): Promise<string> {
  const contents = await repository.read(files);
  const changes: TreeChange[] = [];
  for (const [index, file] of files.entries()) {
    const hash = await repository.store(addSyntaxError(String(contents[index])));
    changes.push({ path: file.path, before: file, after: { ...file, hash } });
  }
  return repository.applyChanges(tree, changes);
}

function addSyntaxError(text: string): string {
  // In a Vue or Svelte file, any text outside the script is valid, so the error also goes inside the script.
  if (/^<\/script>/m.test(text)) return text.replace(/^(?=<\/script>)|(?![\s\S])/gm, SYNTAX_ERROR);
  return (LEADING_COMMENTS.exec(text.slice(0, 10_000))?.[0] ?? "") + SYNTAX_ERROR;
}
