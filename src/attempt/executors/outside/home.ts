import { existsSync, statSync } from "node:fs";
import { cp, mkdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import type { Environment } from "../../../base/config/environment.ts";
import { findSecretsInFile } from "../../../base/secrets/key-values.ts";

const MAX_CREDENTIAL_FILE_BYTES = 100_000;
const MAX_CREDENTIAL_FILES = 200;

/** Version managers look for toolchains in HOME by default. These variables point them back to the user's real home. */
const VERSION_MANAGER_HOMES = {
  RUSTUP_HOME: ".rustup",
  PYENV_ROOT: ".pyenv",
  VOLTA_HOME: ".volta",
  ASDF_DATA_DIR: ".asdf",
};

/**
 * Copies an agent's credential files into its scratch home. They are not mounted, because agents write to those folders
 * and the user's originals must not change.
 */
export async function copyAgentFiles(scratch: string, home: string | undefined, files: string[]) {
  await mkdir(scratch, { recursive: true, mode: 0o700 });
  const missing = files.filter((path) => !home || !existsSync(join(home, path)));

  const small: string[] = [];
  const filter = (path: string) => {
    const stats = statSync(path, { throwIfNoEntry: false });
    if (stats?.isFile() && stats.size <= MAX_CREDENTIAL_FILE_BYTES) small.push(path);
    return Boolean(stats?.isFile() || stats?.isDirectory());
  };
  for (const path of files.filter((file) => !missing.includes(file))) {
    await cp(join(home ?? "", path), join(scratch, path), { recursive: true, dereference: true, filter });
  }

  const texts = await Promise.all(small.slice(0, MAX_CREDENTIAL_FILES).map((path) => readFile(path, "utf8")));
  return { missing, secrets: texts.flatMap(findSecretsInFile) };
}

/** The environment variables that make a program use the scratch home instead of the user's. */
export function getHomeVariables(scratch: string, user: Environment): Environment {
  const managers = Object.entries(VERSION_MANAGER_HOMES)
    .map(([name, folder]) => [name, join(user.HOME ?? "/", folder)] as const)
    .filter(([name, folder]) => !user[name] && existsSync(folder));

  return {
    ...Object.fromEntries(managers),
    HOME: scratch,
    XDG_CONFIG_HOME: join(scratch, ".config"),
    XDG_DATA_HOME: join(scratch, ".local/share"),
  };
}
