import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { isSecretFileAllowed } from "../../agent/policy/authorise.ts";
import { collectUserText } from "../../state/queue/goal.ts";
import { formatPaths } from "../../workspace/git/file-names.ts";
import { isPlainMode, type Repository, type TreeChange, type TreeEntry } from "../../workspace/git/repository.ts";
import { findSecretFiles } from "../../workspace/snapshot/secret-files.ts";
import { MAX_NEW_FILE_BYTES } from "../../workspace/staging/by-products.ts";
import type { AttemptPorts } from "../ports.ts";
import { isEditAllowed } from "./guard/allow-edit.ts";
import { listRequestedWords } from "./guard/goal-intent.ts";
import type { Validator } from "./validator.ts";

const ADVICE =
  "A result must not add secret files or very large ones. They have been removed. If a command makes them, delete them after it or have git ignore them.";

/**
 * Rejects a change that adds a secret file or a very large one, which a command may leave behind, unless the user
 * allowed that file.
 */
export const unwantedFilesValidator: Validator<AttemptPorts> = {
  name: "strays",

  async judge({ spec, workspaceConfig: { repository }, changes, work }, { gate }) {
    const added = await listNewFiles(repository, changes, [spec.start, work.tree]);
    const sizes = await repository.sizes(added);
    const large = added.filter((_, index) => (sizes[index] ?? 0) > MAX_NEW_FILE_BYTES).map(({ path }) => path);
    const readable = added.filter(({ path }, index) => sizes[index] && !large.includes(path));
    const secret = await findSecretEntries(repository, readable);

    const named = listRequestedWords(collectUserText(spec));
    const isWanted = (path: string) =>
      named.some((word) => [path, basename(path)].includes(word)) ||
      isEditAllowed(path, spec.request.allowEdit) ||
      isSecretFileAllowed(path, gate.permissions);
    const describe = (wanted: boolean) =>
      [
        { paths: secret, what: "may hold secrets" },
        { paths: large, what: "is larger than 50 MiB" },
      ].flatMap(({ paths, what }) => {
        const listed = formatPaths(paths.filter((path) => isWanted(path) === wanted));
        return listed ? `${listed}, which ${what}` : [];
      });

    const revert = [...secret, ...large].filter((path) => !isWanted(path));
    if (!revert.length) return { notes: describe(true).map((files) => `As you allowed, the change adds ${files}.`) };

    const why = `the change adds ${describe(false).join(", and ")}. If that is meant, name the file with --allow-edit`;
    return { rejected: { why, feedback: ADVICE, revert } };
  },
};

/** The added files, without those that were only moved. */
async function listNewFiles(
  repository: Repository,
  changes: TreeChange[],
  trees: [from: string, to: string],
): Promise<TreeEntry[]> {
  const added = changes.flatMap(({ before, after }) => (after && isPlainMode(after.mode) && !before ? after : []));
  const mayHaveMoved = added.length && changes.some(({ after }) => !after);
  const moved = new Set(mayHaveMoved ? (await repository.renames(...trees)).values() : []);
  return added.filter(({ path }) => !moved.has(path));
}

async function findSecretEntries(repository: Repository, entries: TreeEntry[]): Promise<string[]> {
  if (!entries.length) return [];

  const folder = mkdtempSync(join(repository.folder, "scan-"));
  try {
    const contents = await repository.read(entries);
    for (const [index, { path }] of entries.entries()) {
      mkdirSync(dirname(join(folder, path)), { recursive: true });
      writeFileSync(join(folder, path), contents[index] ?? "");
    }
    return await findSecretFiles(
      folder,
      entries.map(({ path }) => path),
    );
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
