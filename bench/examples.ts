// How often the nearest earlier commit shares a changed file with a commit, beside a random earlier one.
// BENCH_REPOSITORIES lists local git repositories, separated by colons. Without it, this repository is used.
import { basename, resolve } from "node:path";
import { isSourceFile } from "../src/checks/file-kinds.ts";
import { findNearest } from "../src/state/memory/nearest.ts";
import { extractTerms } from "../src/state/store/terms.ts";
import { userGit } from "../src/workspace/git/git.ts";
import { readHistory } from "../src/workspace/git/history.ts";
import { report } from "./support/report.ts";

const COMMITS = 100;

for (const root of (process.env.BENCH_REPOSITORIES || ".").split(":").map((path) => resolve(path))) {
  const history = await readHistory(
    { git: userGit(root, { PATH: process.env.PATH }), project: { root, git: null } },
    "HEAD",
  );
  const commits = history.map(({ subject, files }) => ({
    terms: extractTerms(subject),
    files: files.filter(isSourceFile),
  }));
  const tried = commits.filter(({ files }) => files.length).slice(0, COMMITS);
  let [shown, nearest, random] = [0, 0, 0];

  for (const commit of tried) {
    const earlier = commits.slice(commits.indexOf(commit) + 1);
    const [best] = findNearest(commit.terms, earlier);
    if (!best) continue;
    const shares = ({ files }: typeof commit) => files.some((path) => commit.files.includes(path));
    shown++;
    nearest += Number(shares(best.item));
    // The mean over all earlier commits is what a random choice gives on average.
    random += earlier.filter(shares).length / earlier.length;
  }
  const percent = (count: number) => (100 * count) / shown;
  report({
    name: basename(root),
    ours: percent(nearest),
    beside: percent(random),
    against: "a random commit",
    unit: "%",
    better: "higher",
    detail: { commits: tried.length, shown },
  });
}
