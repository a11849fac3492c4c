import { exec } from "node:child_process";
import { existsSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { promisify } from "node:util";
import { UserError } from "../errors.ts";
import type { Paths } from "../paths.ts";
import { readTextFile } from "../text-file.ts";
import { parseEnvFile } from "./env-file.ts";
import { type Environment, pickVariables } from "./environment.ts";
import { loadUserSettings } from "./settings.ts";

const KEY_COMMAND_TIMEOUT_MS = 20_000;

export const envFile = (paths: Paths) => join(dirname(paths.settings), "env");

/** Adds the variables of the user's private env file to `env`. Values in `env` win. */
export function withEnvFile(paths: Paths, env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const file = envFile(paths);
  const stats = statSync(file, { throwIfNoEntry: false });
  const misnamed = join(dirname(file), ".env");
  if (!stats && basename(dirname(file)) === "goal" && existsSync(misnamed))
    throw new UserError(`goald does not read ${misnamed}. Rename it to ${file}.`);
  if (!stats) return env;
  if (stats.mode & 0o077)
    throw new UserError(`${file} holds keys, but others can read it. Fix that with: chmod 600 ${file}`);

  return {
    ...parseEnvFile(readTextFile(file), file),
    ...Object.fromEntries(Object.entries(env).filter(([, value]) => value)),
  };
}

/** Adds to `known` each wanted variable that it lacks and that one of the user's `keyCommands` provides. */
export async function withKeyCommands(
  paths: Paths,
  known: Environment,
  wanted: string[],
  env: NodeJS.ProcessEnv,
): Promise<Environment> {
  const missing = wanted.filter((name) => !known[name]);
  const { keyCommands = {} } = missing.length ? await loadUserSettings(paths) : {};
  const keys = { ...known };

  for (const [name, command] of Object.entries(keyCommands).filter(([variable]) => missing.includes(variable))) {
    const running = promisify(exec)(command, { cwd: "/", env, timeout: KEY_COMMAND_TIMEOUT_MS, killSignal: "SIGKILL" });
    running.child.stdin?.end();
    // The command's output may hold the key, so the error below does not quote it.
    const key = await running.then(
      ({ stdout }) => stdout.trim().split("\n")[0],
      () => undefined,
    );
    if (!key)
      throw new UserError(
        `The command under \`keyCommands.${name}\` failed, took over 20 seconds or printed nothing. Try it by hand.`,
      );
    keys[name] = key;
  }
  return keys;
}

/** Looks each variable up in the environment, then in the env file, then through a key command. */
export function lookUpVariables(paths: Paths, names: string[], env: NodeJS.ProcessEnv): Promise<Environment> {
  const known = pickVariables(withEnvFile(paths, env), (name) => names.includes(name));
  return withKeyCommands(paths, known, names, env);
}
