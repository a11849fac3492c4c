import { existsSync, statSync } from "node:fs";
import { cp, mkdir, readFile, rm, writeFile } from "node:fs/promises";
import { join, relative } from "node:path";
import type { Environment } from "../../../base/config/environment.ts";
import { findSecretsInFile } from "../../../base/secrets/key-values.ts";

const MAX_CREDENTIAL_FILE_BYTES = 100_000;
const MAX_CREDENTIAL_FILES = 200;
/**
 * Codex calls it `refresh_token`, Claude Code `refreshToken`, and opencode `refresh`. Google's (1//) and GitHub's
 * (gho_, ghu_) do not match, because using them changes nothing.
 */
const REFRESH_TOKEN = /("refresh(?:_?token)?"\s*:\s*)"(?!1\/\/|gh[ou]_)[^"\s]{16,}"/gi;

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
 *
 * The copies lack refresh tokens, and `logins` lists the files that had one. Such a token often works only once, so an
 * agent that renewed its copy of a login would sign the user out.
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

  const texts = await Promise.all(small.map((path) => readFile(path, "utf8")));
  const logins: string[] = [];
  for (const [index, text] of texts.entries()) {
    const path = relative(home ?? "", small[index] ?? "");
    const blanked = path.endsWith(".json") ? text.replace(REFRESH_TOKEN, '$1""') : text;
    if (blanked === text) continue;
    logins.push(path);
    // The copy may be read-only.
    await rm(join(scratch, path));
    await writeFile(join(scratch, path), blanked, { mode: 0o600 });
  }
  return { missing, logins, secrets: texts.slice(0, MAX_CREDENTIAL_FILES).flatMap(findSecretsInFile) };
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
