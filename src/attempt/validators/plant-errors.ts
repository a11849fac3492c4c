import type { Repository, TreeChange, TreeEntry } from "../../workspace/git/repository.ts";

const SYNTAX_ERROR = "\n)]} this is no code {[(\n";
/** A build tag or a comment at the top can be what keeps a tool away from a file. */
const LEADING_COMMENTS = /^(?:[ \t]*(?:(?:\/\/|#[!\s]).*)?\r?\n)*/;

/** A tree in which these files are broken in any language. Few tools say which files they read, but they notice this. */
export async function plantErrors(repository: Repository, tree: string, files: TreeEntry[]): Promise<string> {
  const contents = await repository.read(files);
  const changes: TreeChange[] = [];
  for (const [index, file] of files.entries()) {
    const hash = await repository.store(addSyntaxError(String(contents[index])));
    changes.push({ path: file.path, before: file, after: { ...file, hash } });
  }
  return repository.patch(tree, changes);
}

function addSyntaxError(text: string): string {
  // In a component file, any text outside of the script is valid.
  if (/^<\/script>/m.test(text)) return text.replace(/^(?=<\/script>)|(?![\s\S])/gm, SYNTAX_ERROR);
  return (LEADING_COMMENTS.exec(text.slice(0, 10_000))?.[0] ?? "") + SYNTAX_ERROR;
}
