import { setImmediate } from "node:timers/promises";
import { groupBy } from "../../base/group-by.ts";
import { findLanguage } from "../../checks/file-kinds.ts";
import { createProjectFiles } from "../../checks/project-files.ts";
import type { ProjectSource } from "../../checks/syntax/language.ts";
import { onGitError } from "../../workspace/git/git.ts";
import type { Repository } from "../../workspace/git/repository.ts";
import { findRemovable } from "./probes/bisect.ts";
import { type ChangedFile, type Hunk, listHunks, textWithout, toPlace } from "./probes/hunks.ts";
import type { Validator } from "./validator.ts";

/** Comparing a megabyte takes a few seconds. Past this much text, the remaining hunks count as changing what runs. */
const MAX_COMPARED_LENGTH = 5_000_000;

/** Finds the hunks that change what runs, as opposed to types, comments and formatting. It never rejects. */
export const runningCodeValidator: Validator = {
  name: "running code",

  async judge(candidate) {
    const { spec, workspaceConfig, found } = candidate;
    const project = await openSource(workspaceConfig.repository, spec.start);
    const hunks = await listHunks(candidate);

    const allowance = { length: MAX_COMPARED_LENGTH };
    const inert = new Set<Hunk>();
    for (const [file, own] of groupBy(hunks, (hunk) => hunk.file)) {
      for (const hunk of await findInertHunks(file, own, project, allowance)) inert.add(hunk);
    }

    const running = hunks.filter((hunk) => !inert.has(hunk)).map(toPlace);
    const runtimeUnchanged = hunks.length > 0 && !running.length && !found.concerns.length;
    return { facts: { runtimeUnchanged, hunks: { total: hunks.length, running } } };
  },
};

async function openSource(repository: Repository, tree: string): Promise<ProjectSource> {
  const entries = await repository.entries(tree);
  return {
    ...createProjectFiles(repository, entries, [], {}),
    async search(words, extension) {
      const grep = ["grep", "-z", "-l", "-F", "-w", ...[...new Set(words)].flatMap((word) => ["-e", word]), tree];
      // Git exits with 1 if nothing matches.
      const found = new Set(await repository.git.list(grep).catch(onGitError<string[]>([])));
      const files = entries.filter(({ path }) => path.endsWith(extension) && found.has(`${tree}:${path}`));
      const texts = await repository.read(files);
      return files.map(({ path }, index) => ({ path, text: String(texts[index]) }));
    },
  };
}

async function findInertHunks(file: ChangedFile, hunks: Hunk[], project: ProjectSource, allowance: { length: number }) {
  const describe = findLanguage(file.path)?.describeRunningCode;
  if (!describe || !file.texts) return [];

  async function fingerprint(text: string): Promise<string | undefined> {
    allowance.length -= text.length;
    // Yields to the event loop, so that a large change does not stall the daemon's other goals.
    await setImmediate();
    if (allowance.length < 0) return undefined;
    // Deeply nested code overflows the compiler's stack.
    const parts = await describe?.(file.path, text, project).catch((error: unknown) =>
      error instanceof RangeError ? undefined : Promise.reject(error),
    );
    return parts && JSON.stringify(parts);
  }

  const result = await fingerprint(file.texts.after);
  if (!result) return [];
  if (!file.changes[0]?.before) return result === "[]" && !hidesModule(file.path, project.paths) ? hunks : [];

  const { removable } = await findRemovable(hunks, async (without) => {
    const other = await fingerprint(textWithout(file, without));
    if (other) return other === result ? "same" : "different";
    return allowance.length < 0 ? "unknown" : "broken";
  });
  return removable;
}

/** A new `shop.ts` with no code still changes what runs, if imports find it before `shop.js` or `shop/index.ts`. */
function hidesModule(path: string, paths: string[]): boolean {
  const stem = path.replace(/\.\w+$/, "");
  const isDeclaration = /\.(d\.[cm]?ts|pyi)$/.test(path);
  return !isDeclaration && paths.some((other) => other.startsWith(`${stem}/`) || other.replace(/\.\w+$/, "") === stem);
}
