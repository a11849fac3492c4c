// Ranks a project's files by how likely a goal is to change them. It uses BM25 over their contents and paths, and over the
// messages of the commits that changed them. There is no index: one run of ripgrep counts the goal's words in every file.
import { execFile } from "node:child_process";
import { join, posix } from "node:path";
import { importModule } from "../../../base/import-module.ts";
import { isLockFile, isSourceFile, isTestFile } from "../../../checks/file-kinds.ts";
import { findMentionedPaths } from "../../../checks/mentioned-paths.ts";
import { extractTerms } from "../../../state/store/terms.ts";
import { readHistory } from "../../../workspace/git/history.ts";
import type { Repository } from "../../../workspace/git/repository.ts";
import { tryLstat } from "../../../workspace/locate.ts";

const MAX_TERMS = 40;
/** Only this many files have their size read. */
const MAX_CANDIDATES = 500;
/** More matches would hardly raise a file's score, and reading them takes time. */
const RIPGREP_FLAGS =
  "--no-config --only-matching --ignore-case --fixed-strings --heading --null --max-count=30 --max-filesize=500K";
const MAX_OUTPUT_BYTES = 50_000_000;

// These were chosen with `npm run bench -- likely-files`.
const WEIGHTS = {
  /** BM25's two parameters. */
  saturation: 1.2,
  length: 0.4,
  /** A term is the whole of the file's name, a part of it, or a part of its folder's path. */
  wholeName: 2.5,
  name: 1.5,
  folder: 1.5,
  /** A term is in the message of a commit that changed the file. */
  history: 0.5,
  /** The file changes often, or has changed lately. */
  changes: 0.25,
  recent: 0.3,
  test: 0.35,
  notSource: 0.25,
};

interface SearchedProject {
  /** A checkout that has these files. */
  root: string;
  paths: string[];
  repository: Pick<Repository, "git" | "project">;
  /** The commit whose history is read. */
  head: string;
}

/** Returns the files that match the text, best first, and how much each of its search terms counts. */
export async function rankFiles(text: string, project: SearchedProject, signal?: AbortSignal) {
  const terms = listTerms(text);
  if (!terms.length) return { files: [], weights: new Map<string, number>() };
  const { root, paths } = project;
  const [contents, log] = await Promise.all([
    countInFiles(root, terms, signal),
    readHistory(project.repository, project.head, signal),
  ]);
  const commits = log.map(({ subject, files }) => ({ subject: subject.toLowerCase(), files }));

  const rarity = (having: number, total: number) => Math.log(1 + (total - having + 0.5) / (having + 0.5));
  const counts = [...contents.values()];
  const weights = terms.map((_, term) =>
    rarity(counts.filter((own) => own[term]).length, Math.max(paths.length, counts.length)),
  );

  const history = new Map<string, { changes: number; age: number; counts: number[] }>();
  for (const [age, { subject, files }] of commits.entries()) {
    const matches = terms.map((term) => subject.includes(term));
    for (const file of files) {
      const own = history.get(file) ?? { changes: 0, age, counts: terms.map(() => 0) };
      const counts = own.counts.map((count, term) => count + (matches[term] ? 1 / Math.sqrt(files.length) : 0));
      history.set(file, { ...own, changes: own.changes + 1, counts });
    }
  }
  const inCommits = terms.map((term) =>
    rarity(commits.filter(({ subject }) => subject.includes(term)).length, commits.length),
  );

  function score(path: string, relativeLength: number): number {
    const [own, past] = [contents.get(path), history.get(path)];
    const cut = path.lastIndexOf("/");
    const [folder, name] = [path.slice(0, cut + 1).toLowerCase(), path.slice(cut + 1).toLowerCase()];
    const saturate = (count = 0, length = 1) =>
      (count * (WEIGHTS.saturation + 1)) / (count + WEIGHTS.saturation * length);

    let sum = 0;
    for (const [index, term] of terms.entries()) {
      const inText = saturate(own?.[index], 1 - WEIGHTS.length + WEIGHTS.length * relativeLength);
      const inName =
        name.startsWith(term) && /^\w{0,3}\./.test(name.slice(term.length)) ? WEIGHTS.wholeName : WEIGHTS.name;
      const inPath = name.includes(term) ? inName : folder.includes(term) ? WEIGHTS.folder : 0;
      sum +=
        (inText + inPath) * Number(weights[index]) +
        WEIGHTS.history * saturate(past?.counts[index]) * Number(inCommits[index]);
    }
    return past
      ? sum * (1 + WEIGHTS.changes * Math.log1p(past.changes) + WEIGHTS.recent / Math.sqrt(1 + past.age))
      : sum;
  }
  const best = (all: { path: string; score: number }[]) =>
    all
      .filter((each) => each.score > 0)
      .sort((a, b) => b.score - a.score)
      .slice(0, MAX_CANDIDATES)
      .map(({ path }) => path);

  const candidates = best(paths.map((path) => ({ path, score: score(path, 1) }))).filter((path) => !isLockFile(path));
  const sizes = candidates.map((path) => tryLstat(join(root, path))?.size ?? 0);
  const meanSize = sizes.reduce((sum, size) => sum + size, 1) / sizes.length;
  const weightOf = (path: string) => (!isSourceFile(path) ? WEIGHTS.notSource : isTestFile(path) ? WEIGHTS.test : 1);
  const ranked = best(
    candidates.map((path, index) => ({ path, score: weightOf(path) * score(path, Number(sizes[index]) / meanSize) })),
  );

  // A name such as `index.ts` may fit many files, and then says little.
  const named = findMentionedPaths(text, paths).filter((path) => posix.extname(path));
  const files = [...new Set([...(named.length <= 3 ? named : []), ...ranked])];
  return { files, weights: new Map(terms.map((term, index) => [term, Number(weights[index])])) };
}

/** Stems and whole identifiers, the longest first. They match inside words, so `round` finds `roundTotal`. */
function listTerms(text: string): string[] {
  const identifiers = text.match(/\b[A-Za-z]\w*([a-z][A-Z]|_)\w+/g) ?? [];
  // A stem such as `directori` is not a part of the word `directory`.
  const stems = extractTerms(text).map((stem) => stem.replace(/(?<=.{3})i$/, ""));
  const terms = [...identifiers.map((name) => name.toLowerCase()), ...stems].filter((term) =>
    /^[ -~]{3}|[^ -~]/.test(term),
  );
  return [...new Set(terms)].slice(0, MAX_TERMS).sort((a, b) => b.length - a.length);
}

/** For each file with a match, how often it has each term. */
async function countInFiles(root: string, terms: string[], signal?: AbortSignal): Promise<Map<string, number[]>> {
  const { rgPath } = await importModule<{ rgPath: string }>("@vscode/ripgrep");
  const args = [...RIPGREP_FLAGS.split(" "), ...terms.map((term) => `--regexp=${term}`), "."];
  // ripgrep fails if nothing matches or a file is unreadable. What it printed is still right.
  const output = await new Promise<string>((resolve) => {
    execFile(rgPath, args, { cwd: root, env: {}, maxBuffer: MAX_OUTPUT_BYTES, signal }, (_, stdout) => resolve(stdout));
  });

  // A match of `roundTotal` is also one of `round` and of `total`.
  const parts = new Map(
    terms.map((whole) => [whole, terms.flatMap((term, index) => (whole.includes(term) ? index : []))]),
  );
  const files = new Map<string, number[]>();
  for (const section of output.split("\n\n")) {
    const [path = "", matches = ""] = section.split("\0");
    const counts = terms.map(() => 0);
    for (const match of matches.toLowerCase().split("\n"))
      for (const index of parts.get(match) ?? []) counts[index] = Number(counts[index]) + 1;
    files.set(path.slice("./".length), counts);
  }
  return files;
}
