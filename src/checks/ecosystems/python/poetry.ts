// Poetry keeps a project's virtual environment in the user's cache folder, unless it is told to use `.venv`.
import { createHash } from "node:crypto";
import { join } from "node:path";
import type { Environment } from "../../../base/config/environment.ts";
import { realPath, tryReadDir, tryReadText, tryStat } from "../../../workspace/sandbox/host-files.ts";
import { readToml } from "../../parsing/settings.ts";
import { VENV_NAMES } from "./venv.ts";

/** The variables that `poetry env activate` would set in the user's checkout. */
export function activatePoetry(checkout: string, env: Environment): Environment {
  const hasOwnVenv = env.VIRTUAL_ENV || VENV_NAMES.some((name) => tryStat(join(checkout, name, "bin/python")));
  if (hasOwnVenv || !tryStat(join(checkout, "pyproject.toml"))) return {};

  // Poetry names an environment `<project>-<hash of its path>-py<version>`.
  const hash = createHash("sha256").update(realPath(checkout)).digest("base64url").slice(0, 8);
  const folder = findEnvironmentsFolder(env);
  const [venv] = tryReadDir(folder)
    .filter(({ name }) => name.includes(`-${hash}-py`))
    .map(({ name }) => join(folder, name))
    .sort((a, b) => lastInstall(b) - lastInstall(a));
  return venv ? { VIRTUAL_ENV: venv, PATH: [join(venv, "bin"), env.PATH].filter(Boolean).join(":") } : {};
}

const lastInstall = (venv: string) => tryStat(join(venv, "bin"))?.mtimeMs ?? 0;

function findEnvironmentsFolder({ HOME: home = "/", XDG_CONFIG_HOME }: Environment): string {
  const [config, cache] =
    process.platform === "darwin"
      ? [join(home, "Library/Application Support"), join(home, "Library/Caches")]
      : [XDG_CONFIG_HOME ?? join(home, ".config"), join(home, ".cache")];
  const settings = readToml(tryReadText(join(config, "pypoetry/config.toml")));
  const setting = (key: string) => settings?.get(key)?.replaceAll('"', "").replace(/^~/, home);

  const cacheDir = setting("cache-dir") ?? join(cache, "pypoetry");
  return (setting("virtualenvs.path") ?? "{cache-dir}/virtualenvs").replace("{cache-dir}", cacheDir);
}
