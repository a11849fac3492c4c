import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { findSecretsInFile } from "../../base/secrets/key-values.ts";
import { tryLstat } from "../../workspace/locate.ts";
import { isSecretFile } from "../../workspace/snapshot/secret-files.ts";
import { listSecretFileVersions } from "../../workspace/snapshot/secret-history.ts";
import type { WorkspaceConfig } from "../../workspace/workspace-config.ts";

const MAX_FILE_BYTES = 100_000;
const MAX_FILES = 200;
const MAX_VERSIONS = 500;

/**
 * Reads the secret values in `secretFiles` and in the secret files at the project's root. They must be masked wherever
 * else they appear, for example in the output of `git show`.
 */
export function readProjectSecrets(root: string, secretFiles: string[] = []): string[] {
  const atRoot = existsSync(root) ? readdirSync(root).filter(isSecretFile) : [];
  const paths = new Set([...atRoot, ...secretFiles]);

  return [...paths].slice(0, MAX_FILES).flatMap((path) => {
    const stats = tryLstat(join(root, path));
    try {
      return stats?.isFile() && stats.size <= MAX_FILE_BYTES
        ? findSecretsInFile(readFileSync(join(root, path), "utf8"))
        : [];
    } catch {
      // If the daemon cannot read the file, neither can the commands that it runs.
      return [];
    }
  });
}

/** Reads the secret values in every committed version of a secret file, which a command such as `git log -p` prints. */
export async function readHistorySecrets(config: WorkspaceConfig, signal: AbortSignal): Promise<string[]> {
  const { repository, start } = config;
  const branchesAndTags = (await config.listRefs?.())?.match(/^\w+/gm) ?? [];
  const all = await listSecretFileVersions(repository, [start, ...branchesAndTags], signal);
  // Some projects have thousands of test keys. They come last, because a private key is also masked by its form.
  const isKey = ({ path }: { path: string }) => Number(/\.(pem|key)$/i.test(path));
  const versions = all.toSorted((a, b) => isKey(a) - isKey(b)).slice(0, MAX_VERSIONS);

  // A file that a partial clone has not fetched has no size, so it is left out too.
  const sizes = await repository.sizes(versions);
  const contents = await repository.read(versions.filter((_, index) => Number(sizes[index]) <= MAX_FILE_BYTES));
  return [...new Set(contents.flatMap((content) => (content.includes(0) ? [] : findSecretsInFile(String(content)))))];
}
