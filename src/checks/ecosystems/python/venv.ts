import { basename, dirname, join } from "node:path";
import type { Environment } from "../../../base/config/environment.ts";
import { isWithin } from "../../../base/paths.ts";
import { tryReadDir, tryReadText } from "../../../workspace/sandbox/host-files.ts";
import type { ToolchainContext } from "../../ecosystem.ts";

export const VENV_NAMES = [".venv", "venv"];

export function venvVariables({ root, project, env, installed }: ToolchainContext): Environment {
  const venvs = installed
    .filter((path) => VENV_NAMES.includes(basename(path)))
    .sort((a, b) => a.split("/").length - b.split("/").length)
    .map((path) => join(root, path));
  const [main] = venvs;

  // An editable install points to the user's checkout. If the workspace is at another path, PYTHONPATH puts its folders
  // first.
  const active = env.VIRTUAL_ENV ? [env.VIRTUAL_ENV] : [];
  const sources = root === project ? [] : [...venvs, ...active].flatMap(findEditableFolders);
  const moved = sources
    .filter((folder) => isWithin(folder, project))
    .map((folder) => root + folder.slice(project.length));

  return {
    ...(main && { VIRTUAL_ENV: main, PATH: [join(main, "bin"), env.PATH].filter(Boolean).join(":") }),
    ...(moved.length > 0 && { PYTHONPATH: [...new Set(moved), env.PYTHONPATH].filter(Boolean).join(":") }),
  };
}

/** The folders that editable installs import from, according to `.pth` files and import hooks. */
function findEditableFolders(venv: string): string[] {
  const sites = listFolder(join(venv, "lib")).map((version) => join(version, "site-packages"));

  return sites.flatMap(listFolder).flatMap((file) => {
    if (file.endsWith(".pth")) return tryReadText(file).split(/\r?\n/);
    if (!/^_.*editable.*\.py$/.test(basename(file))) return [];

    const mappings = tryReadText(file).match(/^(MAPPING\b|F\.map_module).*/gm) ?? [];
    const targets = [...mappings.join().matchAll(/['"](\/[^'"]+?)(?:\/__init__\.py)?['"]/g)];
    return targets.map(([, target = ""]) => dirname(target));
  });
}

const listFolder = (folder: string) =>
  tryReadDir(folder).flatMap((entry) => (entry.isSymbolicLink() ? [] : join(folder, entry.name)));
