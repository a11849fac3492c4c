import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

interface GitDirOptions {
  objectFormat: string;
  /** Object folders to read from. */
  alternates: string[];
  files?: Record<string, string>;
  config?: string;
}

/**
 * Writes a git directory directly. Unlike `git init`, this is quick, is safe to run concurrently, and ignores the
 * user's templates.
 */
export function writeGitDir(folder: string, { objectFormat, alternates, files, config = "" }: GitDirOptions): void {
  const format = objectFormat === "sha1" ? "0" : `1\n[extensions]\nobjectformat = ${objectFormat}`;
  const contents = {
    config: `[core]\nrepositoryformatversion = ${format}\n${config}`,
    "objects/info/alternates": alternates.map((path) => `${path}\n`).join(""),
    HEAD: "ref: refs/heads/main\n",
    ...files,
  };

  mkdirSync(join(folder, "refs/heads"), { recursive: true, mode: 0o700 });
  for (const [name, content] of Object.entries(contents)) {
    const file = join(folder, name);
    if (existsSync(file) && readFileSync(file, "utf8") === content) continue;

    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(`${file}.${process.pid}`, content);
    renameSync(`${file}.${process.pid}`, file);
  }
}
