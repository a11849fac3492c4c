import type { Repository, TreeChange, TreeEntry } from "../../workspace/git/repository.ts";

/** Leading comments are kept, because a build tag or directive there can make a tool skip the file. */
const LEADING_COMMENTS = /^(?:[ \t]*(?:(?:\/\/|#[!\s]).*)?\r?\n)*/;
/** A coverage tool also parses files that no test loads, and complains about them without failing. */
const COVERAGE_COMPLAINTS = /Failed to collect coverage.*/s;

/**
 * Returns a tree in which these files have a syntax error in any language. Few tools list the files that they read, but
 * all of them report such an error. The error holds the index of its group.
 */
export async function plantErrors(repository: Repository, tree: string, groups: TreeEntry[][]): Promise<string> {
  const files = groups.flatMap((group, index) => group.map((file) => ({ file, index })));
  const contents = await repository.read(files.map(({ file }) => file));
  const hashes = new Map<string, string>();
  const changes: TreeChange[] = [];
  for (const [position, { file, index }] of files.entries()) {
    const text = addSyntaxError(String(contents[position]), `\n)]} this is no code ${index} {[(\n`);
    const hash = hashes.get(text) ?? (await repository.store(text));
    hashes.set(text, hash);
    changes.push({ path: file.path, before: file, after: { ...file, hash } });
  }
  return repository.applyChanges(tree, changes);
}

/** The indexes of the groups whose planted error a tool's output quotes. */
export function listQuotedGroups(output: string): Set<number> {
  const quotes = output.replace(COVERAGE_COMPLAINTS, "").matchAll(/this is no code (\d+) \{/g);
  return new Set([...quotes].map(([, index]) => Number(index)));
}

function addSyntaxError(text: string, error: string): string {
  // In a Vue or Svelte file, any text outside the script is valid, so the error also goes inside the script.
  if (/^<\/script>/m.test(text)) return text.replace(/^(?=<\/script>)|(?![\s\S])/gm, error);
  return (LEADING_COMMENTS.exec(text.slice(0, 10_000))?.[0] ?? "") + error;
}

/** At most `count` files, spread evenly over the list. */
export function sampleFiles(files: TreeEntry[], count = 25): TreeEntry[] {
  const stride = Math.ceil(files.length / count);
  return files.filter((_, index) => index % stride === 0);
}
