// Lists where version managers and package managers keep the files that PATH does not lead to.
import { lstatSync } from "node:fs";
import { join } from "node:path";
import type { Environment } from "../../base/config/environment.ts";
import { listAncestors, realPath, tryReadDir, tryReadText } from "./host-files.ts";

/** Version managers look for these files in every parent folder, and in the home. */
const VERSION_FILES = [
  ...[".tool-versions", ".nvmrc", ".node-version", ".python-version", ".ruby-version", ".java-version", ".go-version"],
  ...["rust-toolchain", "rust-toolchain.toml"],
];

const CARGO_LOGIN = /\b(token|secret-key)"?\s*=|["'/][^\s"'/:@]*:[^\s"'/@]+@/;

const joinEach = (folder: string, ...names: string[]) => names.map((name) => join(folder, name));

export const dataHome = (env: Environment, home: string) => env.XDG_DATA_HOME ?? join(home, ".local/share");

const configHome = (env: Environment, home: string) => env.XDG_CONFIG_HOME ?? join(home, ".config");

/** mise's shims need these files to choose a version. People also set secret variables in them. */
export function miseConfigFiles(env: Environment, home: string, project: string): string[] {
  const folder = env.MISE_CONFIG_DIR ?? join(configHome(env, home), "mise");
  return [
    ...[...listAncestors(project), home].flatMap((parent) => joinEach(parent, "mise.toml", ".mise.toml")),
    ...joinEach(folder, "config.toml", "config.local.toml", "mise.toml", "settings.toml"),
    ...tryReadDir(join(folder, "conf.d")).map(({ name }) => join(folder, "conf.d", name)),
    ...(env.MISE_GLOBAL_CONFIG_FILE ? [env.MISE_GLOBAL_CONFIG_FILE] : []),
  ];
}

/** npm's global settings lie inside each Node installation, and can hold a registry's login. */
export function globalNpmConfigFiles(env: Environment, home: string): string[] {
  const versions = join(env.NVM_DIR ?? join(home, ".nvm"), "versions/node");
  const prefixes = [
    ...tryReadDir(versions).map(({ name }) => join(versions, name)),
    ...(env.PATH ?? "").split(":").flatMap((folder) => (folder.startsWith("/") ? join(folder, "..") : [])),
  ];
  return prefixes.map((prefix) => join(prefix, "etc/npmrc"));
}

/** Maven's global settings lie inside its installation, and can hold a repository's login. */
export const globalMavenConfigFiles = (env: Environment): string[] =>
  (env.PATH ?? "").split(":").map((folder) => join(realPath(join("/", folder, "mvn")), "../../conf/settings.xml"));

/**
 * The paths of toolchains, their settings and downloaded packages. If a manager's folder also holds logins, only its
 * safe parts are listed.
 */
export function managerPaths(env: Environment, home: string, project: string): string[] {
  const data = dataHome(env, home);
  const config = configHome(env, home);
  const state = env.XDG_STATE_HOME ?? join(home, ".local/state");
  const cargo = env.CARGO_HOME ?? join(home, ".cargo");
  const folder = (variable: string, ...usual: string[]) => (env[variable] ? [env[variable]] : usual);

  return [
    ...[...listAncestors(project), home].flatMap((parent) => joinEach(parent, ...VERSION_FILES)),

    ...folder("ASDF_DIR"),
    ...folder("ASDF_DATA_DIR", join(home, ".asdf")),
    ...folder("ASDF_CONFIG_FILE", join(home, ".asdfrc")),
    ...folder("MISE_DATA_DIR", join(data, "mise")),
    ...miseConfigFiles(env, home, project),
    ...folder("MISE_STATE_DIR", join(state, "mise")).map((mise) => join(mise, "trusted-configs")),

    ...folder("NVM_DIR", join(home, ".nvm")),
    ...folder("FNM_DIR", join(data, "fnm")),
    ...folder("VOLTA_HOME", join(home, ".volta")),
    ...folder("PNPM_HOME", join(data, "pnpm")),
    ...folder("COREPACK_HOME", join(home, ".cache/node/corepack")),
    ...folder("PLAYWRIGHT_BROWSERS_PATH", join(home, ".cache/ms-playwright")),
    ...joinEach(home, ".pnpm-store", ".yarn/berry/cache"),

    ...folder("PYENV_ROOT", join(home, ".pyenv")),
    ...folder("UV_PYTHON_INSTALL_DIR", join(data, "uv/python")),
    ...folder("UV_TOOL_DIR", join(data, "uv/tools")),
    ...joinEach(config, "uv/.python-version"),
    ...joinEach(data, "virtualenvs"),
    ...joinEach(home, ".local/lib"),

    ...folder("RUSTUP_HOME", join(home, ".rustup")),
    ...joinEach(cargo, "registry", "git", "env"),
    // Cargo needs these to find packages from a mirror, but they can hold a registry's or a proxy's login as well.
    ...joinEach(cargo, "config.toml", "config").filter((file) => !CARGO_LOGIN.test(tryReadText(file))),

    ...folder("GOMODCACHE", join(env.GOPATH?.split(":")[0] ?? join(home, "go"), "pkg/mod")),
    ...joinEach(home, ".sdkman/candidates", ".m2/toolchains.xml", ".gem/ruby"),
    ...joinEach(data, "gem/ruby"),
    ...["/nix/store", "/gnu/store"],
  ];
}

/** Installed versions that are links to another place, as `rustup toolchain link` and `mise link` create. */
export function linkedVersions(env: Environment, home: string): string[] {
  const inside = (folder: string) => tryReadDir(folder).map(({ name }) => join(folder, name));
  const folders = [
    join(env.RUSTUP_HOME ?? join(home, ".rustup"), "toolchains"),
    join(env.PYENV_ROOT ?? join(home, ".pyenv"), "versions"),
    ...inside(join(env.ASDF_DATA_DIR ?? join(home, ".asdf"), "installs")),
    ...inside(join(env.MISE_DATA_DIR ?? join(dataHome(env, home), "mise"), "installs")),
  ];
  return folders.flatMap(inside).filter((version) => lstatSync(version, { throwIfNoEntry: false })?.isSymbolicLink());
}

/** Caches that their tools cannot use read-only, because they write at least a lock file. */
export const writableCaches = (env: Environment, home: string): string[] => [
  ...joinEach(home, ".m2/repository", ".m2/wrapper"),
  // Gradle's other caches hold compiled init scripts, with any passwords that those contain.
  ...joinEach(env.GRADLE_USER_HOME ?? join(home, ".gradle"), "caches/modules-2", "wrapper", "jdks"),
];

/** The files that installers read to reach their registries. These can hold passwords, so only installs see them. */
export function installerConfigFiles(env: Environment): string[] {
  const home = env.HOME ?? "/";
  const files = [
    ...joinEach(home, ".npmrc", ".yarnrc", ".yarnrc.yml", ".bunfig.toml", ".pip/pip.conf", ".condarc"),
    ...globalNpmConfigFiles(env, home),
    ...joinEach(home, ".gemrc", ".bundle/config"),
    ...joinEach(env.XDG_CONFIG_HOME ?? join(home, ".config"), "pip/pip.conf", "uv/uv.toml", "go/env"),
    ...joinEach(env.XDG_CONFIG_HOME ?? join(home, ".config"), "pnpm/rc", "pnpm/config.yaml", "pnpm/auth.ini"),
    ...joinEach(env.CARGO_HOME ?? join(home, ".cargo"), "config.toml", "config"),
    ...joinEach(home, ".m2/settings.xml", ".m2/settings-security.xml"),
    ...globalMavenConfigFiles(env),
    ...["/etc/pip.conf", "/etc/uv/uv.toml"],
    // These variables name a settings file, or folders of packages.
    ...Object.entries(env)
      .filter(([name]) => /^(npm_config_userconfig|(pip|uv)_(config_file|find_links|(extra_)?index_url))$/i.test(name))
      .flatMap(([, value]) => value.split(/[\s,]+/).map((path) => path.replace(/^file:\/\//, "")))
      .filter((path) => path.startsWith("/")),
  ];

  const certificateSetting = /^\s*(?:cafile|cainfo|cert|\w*caFilePath|ssl_verify)[\s=:]+["']?([~/][^"'\r\n]*)/gim;
  const certificates = files.flatMap((file) => [...tryReadText(file).matchAll(certificateSetting)]);
  return [...files, ...certificates.map(([, path = ""]) => path.trim().replace(/^~(?=\/)/, home))];
}
