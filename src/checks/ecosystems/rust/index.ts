import { join } from "node:path";
import type { Environment } from "../../../base/config/environment.ts";
import type { DetectedCheck, Ecosystem, ProjectFiles } from "../../ecosystem.ts";
import {
  fileNamed,
  findFoldersWith,
  findProjectFolders,
  folderContains,
  outermostFolders,
  qualifyCheckName,
} from "../../folders.ts";
import { describeChangedSettings } from "../../parsing/settings.ts";
import { inFolder, joinPath } from "../../parsing/shell.ts";
import { cargoTest } from "./cargo-test.ts";
import { cargoCheck, clippy } from "./compiler.ts";
import { cargoInstaller, MANIFEST } from "./install.ts";
import { rustSyntax } from "./syntax.ts";

const CHECK_SETTINGS =
  /^(workspace\.)?(lints|profile|patch|replace|lib|test|bin|features\.default|members|default-members|exclude|package\.(auto\w+|build|edition|rust-version))\b/;

export const rust: Ecosystem = {
  name: "rust",
  installer: cargoInstaller,
  readers: [cargoCheck, clippy, cargoTest],
  findFormatter: async ({ hasProgram }) =>
    hasProgram("cargo-fmt") ? { command: "cargo fmt --all", accepts: /\.rs$/ } : undefined,

  files: {
    source: /\.rs$/,
    tests: /(^|[/_])tests?\.rs$/,
    manifests: fileNamed(/Cargo\.toml/),
    locks: fileNamed(/Cargo\.lock/),
    settings: fileNamed(/\.?(clippy|rustfmt)\.toml|rust-toolchain(\.toml)?|build\.rs|\.cargo\/.*/),
  },

  inlineTests: /^#\[cfg\(test\)\]\s*mod \w+ \{[\s\S]*/m,

  guard: {
    syntax: rustSyntax,
    changedSettings: (edit) => (MANIFEST.test(edit.name) ? describeChangedSettings(edit, CHECK_SETTINGS) : []),
  },

  async detect(project, ci) {
    const folders = outermostFolders(findProjectFolders(project.paths, MANIFEST));
    const checks: DetectedCheck[] = [];

    for (const folder of folders) {
      const targets = (await needsNightlyForBenches(project, folder)) ? "" : " --all-targets";
      const add = (kind: DetectedCheck["kind"], command: string, extra?: Partial<DetectedCheck>) => {
        const name = qualifyCheckName(kind, folder, folders);
        checks.push({ name, kind, command: inFolder(folder, command), ...extra });
      };

      add("typecheck", `cargo check --workspace${targets} --keep-going`);
      if (hasClippy(project)) {
        const isOnRequest = !ci?.mentions(/\bclippy\b/) && !(await configuresClippy(project, folder));
        add("lint", `cargo clippy --workspace${targets} --keep-going -- -D warnings`, { isOnRequest });
      }
      add("test", "cargo test --workspace --no-fail-fast");
    }
    return checks;
  },

  // Libraries often keep Cargo.lock out of git, but it names the versions that have been downloaded.
  dependencyPaths: (paths) =>
    findProjectFolders(paths, MANIFEST)
      .map((folder) => joinPath(folder, "Cargo.lock"))
      .filter((lock) => !paths.includes(lock)),

  // Cargo relies on file times, so two workspaces must never build in one folder at once. See build-cache.ts.
  env: ({ env }) => ({ CARGO_TARGET_DIR: env.CARGO_TARGET_DIR ?? join(env.TMPDIR ?? "/tmp", "cargo-target") }),
  buildCacheVariable: (paths) => (findFoldersWith(paths, MANIFEST).length ? "CARGO_TARGET_DIR" : undefined),

  commandEnv: (run): Environment => (run.network ? {} : { CARGO_NET_OFFLINE: "true", RUSTUP_AUTO_INSTALL: "0" }),
};

/** rustup puts a `cargo-clippy` on PATH whether or not the toolchain has it. */
const hasClippy = (project: ProjectFiles) =>
  project.hasProgram("cargo-clippy") && project.canRun?.("cargo-clippy") !== false;

async function configuresClippy(project: ProjectFiles, folder: string): Promise<boolean> {
  const manifest = (await project.read(joinPath(folder, "Cargo.toml"))) ?? "";
  return /\bclippy\b/.test(manifest) || findFoldersWith(project.paths, /^\.?clippy\.toml$/).length > 0;
}

async function needsNightlyForBenches(project: ProjectFiles, folder: string): Promise<boolean> {
  const benches = project.paths.filter((path) => folderContains(folder, path) && /(^|\/)benches\/.*\.rs$/.test(path));
  const texts = await Promise.all(benches.map((path) => project.read(path)));
  return texts.some((text) => text?.includes("#![feature("));
}
