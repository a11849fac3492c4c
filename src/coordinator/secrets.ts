import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { secretsIn } from "../trace/redact.ts";
import { statsOf } from "../workspace/locate.ts";
import { isSecretFile } from "../workspace/secret-files.ts";
import type { Site } from "../workspace/site.ts";

const LARGEST_FILE = 100_000;
const MOST_FILES = 200;

/** What the project's secret files hold, to be masked should it turn up by some other way, such as `git show`. */
export function secretsOfProject({ repository, secretFiles }: Site): string[] {
  const { root } = repository.project;
  const paths = new Set([...readdirSync(root).filter(isSecretFile), ...secretFiles]);

  return [...paths].slice(0, MOST_FILES).flatMap((path) => {
    const stats = statsOf(join(root, path));
    try {
      return stats?.isFile() && stats.size <= LARGEST_FILE ? secretsIn(readFileSync(join(root, path), "utf8")) : [];
    } catch {
      // What the daemon may not read, its commands cannot read either.
      return [];
    }
  });
}
