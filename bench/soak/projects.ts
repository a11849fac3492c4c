import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { fingerprint } from "../../test/support/fingerprint.ts";
import { writeFiles } from "../support/scratch-project.ts";

export const TESTS = {
  "test/made.sh": 'for name; do grep -qx "good $name" "out/$name.txt" || exit 1; done\n',
  "test/kept.sh": "grep -qx kept kept.txt\n",
};

const FILES = {
  ...TESTS,
  ".goal/config.yaml": "checks:\n  test: sh test/kept.sh\n",
  ".gitignore": "*.log\n",
  "README.md": "# Sample\n",
  "kept.txt": "kept\n",
  "out/README.md": "What goals make.\n",
};

/** Every other project has a stash, and staged, changed, untracked and ignored files. */
export function makeProject(root, number) {
  const folder = join(root, `project-${number}`);
  const git = (...args) => execFileSync("git", args, { cwd: folder, encoding: "utf8", stdio: "pipe" }).trim();
  writeFiles(folder, FILES);
  git("init", "--quiet", "--initial-branch=main");
  git("add", "--all");
  git("commit", "--quiet", "--message=Start");

  if (number % 2) {
    writeFiles(folder, { "README.md": "# Stashed\n" });
    git("stash", "--quiet");
    writeFiles(folder, { "README.md": "# Staged\n" });
    git("add", "README.md");
    writeFiles(folder, { "README.md": "# Changed\n", "untracked.txt": "Mine.\n", "ignored.log": "Mine.\n" });
  }
  return { folder, git, atStart: fingerprint(folder) };
}
