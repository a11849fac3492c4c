import { join } from "node:path";
import { findFoldersWith, findProjectFolders, folderContains, outermostFolders } from "../../folders.ts";
import type { Dependency, FolderInstall, Installer } from "../../install.ts";
import { readToml } from "../../parsing/settings.ts";
import { joinPath } from "../../parsing/shell.ts";

export const MANIFEST = /^Cargo\.toml$/;
const DEPENDENCY_KEY = /(?:^|\.)(?:dev-|build-)?dependencies\.([\w-]+)(?:\.(version|git|package))?$/;

const CARGO_HOME: FolderInstall["store"] = {
  variable: "CARGO_HOME",
  // These name the user's mirrors.
  links: (env) =>
    ["config.toml", "config"].map((name) => join(env.CARGO_HOME ?? join(env.HOME ?? "/", ".cargo"), name)),
};

export const cargoInstaller: Installer = {
  runtime: "cargo",
  missingSign: /--offline|offline mode/,

  async plan(project) {
    const installs: FolderInstall[] = [];
    for (const folder of outermostFolders(findProjectFolders(project.paths, MANIFEST))) {
      const declared: Dependency[] = [];
      for (const crate of findFoldersWith(project.paths, MANIFEST).filter((each) => folderContains(folder, each)))
        declared.push(...listDependencies((await project.read(joinPath(crate, "Cargo.toml"))) ?? ""));

      installs.push({
        folder,
        command: "cargo fetch",
        update: "cargo fetch",
        add: "cargo add",
        declared,
        // Unlike `cargo fetch`, `cargo tree` needs only the crates for this platform.
        isPresent: !declared.length || { probe: "! cargo tree --workspace 2>&1 >/dev/null | grep -q offline" },
        store: CARGO_HOME,
      });
    }
    return installs;
  },
};

/** The crates that have to be downloaded. Those given only by a path are left out. */
function listDependencies(manifest: string): Dependency[] {
  return [...(readToml(manifest) ?? [])].flatMap(([key, json]) => {
    const [, name, field] = DEPENDENCY_KEY.exec(key) ?? [];
    if (!name) return [];

    const value = String(JSON.parse(json));
    // `package` gives the real name of a crate that the manifest renames.
    return field === "package" ? { name: value, spec: value } : { name, spec: `${name}@${value}` };
  });
}
