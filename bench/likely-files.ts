// How often the brief's five likely files include one that a real commit changed, and how long the ranking takes.
// BENCH_REPOSITORIES lists local git repositories, separated by colons. Without it, this repository is used.
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join, resolve } from "node:path";
import { rankFiles } from "../src/attempt/executors/brief/likely-files.ts";
import { isSourceFile, isTestFile } from "../src/checks/file-kinds.ts";
import { userGit } from "../src/workspace/git/git.ts";
import { median, report } from "./support/report.ts";

const COMMITS = 100;
const MAX_CHANGED_FILES = 10;

for (const source of (process.env.BENCH_REPOSITORIES || ".").split(":")) {
  const root = mkdtempSync(join(tmpdir(), "goal-bench-"));
  execFileSync("git", ["clone", "--quiet", "--shared", "--no-checkout", resolve(source), root]);
  const git = userGit(root, { PATH: process.env.PATH });

  // A commit counts if it edits source code that is not a test. Its subject is the goal, and only such a file is a hit.
  const log = await git(["log", "-3000", "--no-merges", "--diff-filter=M", "--name-only", "--format=%x00%H%n%s"]);
  const commits = log.split("\0").flatMap((entry) => {
    const [hash, subject = "", ...files] = entry.split("\n").filter(Boolean);
    const wanted = files.filter((path) => isSourceFile(path) && !isTestFile(path));
    return wanted.length && files.length <= MAX_CHANGED_FILES ? { head: `${hash}^`, subject, wanted } : [];
  });

  const times: number[] = [];
  let [hits, size] = [0, 0];
  for (const { head, subject, wanted } of commits.slice(0, COMMITS)) {
    await git(["checkout", "--quiet", "--force", head]);
    const paths = await git.list(["ls-files", "-z"]);
    const repository = { git, project: { root, git: null } };

    const started = performance.now();
    const { files } = await rankFiles(subject, { root, paths, repository, head });
    times.push(performance.now() - started);
    hits += Number(files.slice(0, 5).some((path) => wanted.includes(path)));
    size = Math.max(size, paths.length);
  }
  report({
    name: basename(resolve(source)),
    ours: (100 * hits) / times.length,
    beside: 85,
    against: "the aim",
    unit: "%",
    better: "higher",
    target: 1,
    detail: {
      commits: times.length,
      files: size,
      medianMs: Math.round(median(times)),
      maxMs: Math.round(Math.max(...times)),
    },
  });
  rmSync(root, { recursive: true, force: true });
}
