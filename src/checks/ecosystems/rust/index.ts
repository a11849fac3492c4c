import { join } from "node:path";
import type { Environment } from "../../../base/config/environment.ts";
import type { DetectedCheck, Ecosystem, ProjectFiles } from "../../ecosystem.ts";
import { findFoldersWith, findProjectFolders, folderContains, outermostFolders, qualifyCheckName } from "../folders.ts";
import { inFolder, joinPath } from "../shell.ts";
import { cargoTest } from "./cargo-test.ts";
import { cargoCheck, clippy } from "./compiler.ts";

const MANIFEST = /^Cargo\.toml$/;

export const rust: Ecosystem = {
  name: "rust",
  readers: [cargoCheck, clippy, cargoTest],
  manifests: /(^|\/)Cargo\.(toml|lock)$/,

  async detect(project) {
    const folders = outermostFolders(findProjectFolders(project.paths, MANIFEST));
    const checks: DetectedCheck[] = [];

    for (const folder of folders) {
      const targets = (await needsNightlyForBenches(project, folder)) ? "" : " --all-targets";
      const add = (kind: DetectedCheck["kind"], command: string) =>
        checks.push({ name: qualifyCheckName(kind, folder, folders), kind, command: inFolder(folder, command) });

      add("typecheck", `cargo check --workspace${targets} --keep-going`);
      if (hasClippy(project)) add("lint", `cargo clippy --workspace${targets} --keep-going -- -D warnings`);
      add("test", "cargo test --workspace --no-fail-fast");
    }
    return checks;
  },

  // Libraries often ignore their lockfile, and it names the versions that have been downloaded.
  installed: (paths) =>
    findProjectFolders(paths, MANIFEST)
      .map((folder) => joinPath(folder, "Cargo.lock"))
      .filter((lock) => !paths.includes(lock)),

  // Cargo goes by file times, so two workspaces must never build in one folder. Checks borrow a warm one in turn.
  env: ({ env }) => ({ CARGO_TARGET_DIR: env.CARGO_TARGET_DIR ?? join(env.TMPDIR ?? "/tmp", "cargo-target") }),
  timedCache: (paths) => (findFoldersWith(paths, MANIFEST).length ? "CARGO_TARGET_DIR" : undefined),

  commandEnv: (run): Environment => (run.network ? {} : { CARGO_NET_OFFLINE: "true", RUSTUP_AUTO_INSTALL: "0" }),
};

/** rustup puts a `cargo-clippy` on PATH whether or not the toolchain has it. */
const hasClippy = (project: ProjectFiles) =>
  project.hasProgram("cargo-clippy") && project.canRun?.("cargo-clippy") !== false;

async function needsNightlyForBenches(project: ProjectFiles, folder: string): Promise<boolean> {
  const benches = project.paths.filter((path) => folderContains(folder, path) && /(^|\/)benches\/.*\.rs$/.test(path));
  const texts = await Promise.all(benches.map((path) => project.read(path)));
  return texts.some((text) => text?.includes("#![feature("));
}
