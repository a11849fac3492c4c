// Finds the files that the programs on PATH need in order to run, without including the user's own files near them.
import { closeSync, openSync, readSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { Environment } from "../../../base/config/environment.ts";
import { containsPath, resolveSymlinks, tryRead, tryReadDir, tryReadText, tryStat } from "../host-files.ts";
import { dataHome, linkedVersions, managerPaths } from "../package-managers.ts";

/** Every command sees these folders, if they exist. */
export const SYSTEM_FOLDERS = ["/usr", "/etc", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32"];

/** Folders that hold the files of many users or programs. */
const SHARED_FOLDER =
  /^\/((home|media|run\/(media|user)|var\/home)(\/[^/]+)?|var(\/(lib|tmp|www))?|mnt(\/\w)?|root|opt|srv|run|tmp|)$/;
const SHARED_IN_HOME = [".local/share", ".local/state", ".config", ".cache", "Desktop", "Documents", "Downloads"];

const PROGRAM_FOLDER = /^(s?bin|\.bin|shims|condabin|libexec)$/;
/**
 * The parts of an installation that its programs load. Other files next to `bin`, such as `~/.docker/config.json`, stay
 * hidden.
 */
const INSTALLATION_PARTS = ["bin", "lib", "lib64", "libexec", "include", "share", "pyvenv.cfg"];
const HOMEBREW_PARTS = ["Cellar", "opt", "Homebrew", "Library", "etc"];
/**
 * A folder with one of these entries holds only a toolchain: a version manager, conda, Go, a JDK, Maven or Composer's
 * packages.
 */
const WHOLE_INSTALLATION = ["shims", "conda-meta", "pkg/tool", "lib/jvm.cfg", "jre/lib", "bin/m2.conf", "autoload.php"];

const INSTALLATION_VARIABLES = ["VIRTUAL_ENV", "CONDA_PREFIX", "JAVA_HOME", "GOROOT"];
const PROGRAM_VARIABLES = ["CC", "CXX", "UV_PYTHON"];
const FLAG_VARIABLES = ["NODE_OPTIONS", "CFLAGS", "CXXFLAGS", "CPPFLAGS", "LDFLAGS", "RUSTFLAGS"];
const PATH_VARIABLES = [
  ...["NODE_PATH", "PYTHONPATH", "LD_LIBRARY_PATH", "LIBRARY_PATH", "PKG_CONFIG_PATH"],
  ...["SSL_CERT_FILE", "SSL_CERT_DIR", "NODE_EXTRA_CA_CERTS", "CURL_CA_BUNDLE", "REQUESTS_CA_BUNDLE", "PIP_CERT"],
];

interface ToolchainSearch {
  env: Environment;
  /** The real paths of the user's home and of the project. */
  home: string;
  project: string;
  /** More programs to show, which need not be on PATH. */
  programs: string[];
  /** The project's own virtual environments. Their interpreters are outside the project. */
  venvs: string[];
}

/** Returns the files and folders to show. They may be missing, be links, or lie inside each other. */
export function findToolchains({ env, home, project, programs, venvs }: ToolchainSearch): string[] {
  const finder = new ToolchainFinder(env, home, project);
  const valuesOf = (...names: string[]) => names.flatMap((name) => env[name]?.split(":") ?? []);
  const inFlags = valuesOf(...FLAG_VARIABLES).flatMap((flags) => flags.match(/(?<=[\s="',]|-[IL])\/[^\s"',]+/g) ?? []);

  for (const path of managerPaths(env, home, project)) finder.addUnlessShared(path);
  for (const path of [...valuesOf(...PATH_VARIABLES), ...inFlags, ...linkedVersions(env, home)])
    finder.addUnlessPersonal(path);
  for (const folder of valuesOf("PATH")) finder.addPathFolder(folder);
  for (const folder of valuesOf(...INSTALLATION_VARIABLES)) finder.addPathFolder(join(folder, "bin"));
  for (const program of [...programs, ...valuesOf(...PROGRAM_VARIABLES)]) finder.addProgram(program);
  for (const venv of venvs) finder.addInterpreterOf(venv);
  return [...finder.found];
}

class ToolchainFinder {
  readonly found = new Set<string>();
  private readonly installations = new Set<string>();
  private readonly programs = new Set<string>();
  private readonly home: string;
  private readonly project: string;
  private readonly data: string;
  /** A folder that contains one of these paths is never shown whole. */
  private readonly personal: string[];

  constructor(env: Environment, home: string, project: string) {
    this.home = home;
    this.project = project;
    this.data = dataHome(env, home);
    const folders = [...SHARED_IN_HOME.map((name) => join(home, name)), this.data, env.XDG_CONFIG_HOME ?? home];
    this.personal = [project, ...folders.map((folder) => resolveSymlinks(folder)?.real ?? folder)];
  }

  addUnlessShared(path: string): void {
    const real = this.resolve(path);
    if (real && !this.isShared(real)) this.found.add(path);
  }

  addUnlessPersonal(path: string): void {
    const real = this.resolve(path);
    if (real && !this.isPersonal(real)) this.found.add(path);
  }

  addPathFolder(folder: string): void {
    const real = this.resolve(folder);
    // A link in the project is not trusted, because it could point anywhere.
    if (!real || containsPath(this.project, folder)) return;

    // If the folder is the home or another project's root, only the programs in it are shown.
    const isShownWhole = !this.isPersonal(real) || isSystem(real);
    if (isShownWhole) {
      this.found.add(folder);
      this.addInstallationAround(real);
    }

    for (const entry of tryReadDir(real)) {
      if (isSystem(real) && !entry.isSymbolicLink()) continue;
      if (isShownWhole) this.addProgram(join(real, entry.name));
      else if (!entry.name.startsWith(".")) this.addProgram(join(folder, entry.name));
    }
  }

  addProgram(file: string): void {
    const stats = this.programs.has(file) ? undefined : tryStat(file);
    const real = stats?.isFile() && stats.mode & 0o111 ? this.resolve(file) : undefined;
    this.programs.add(file);
    if (!real) return;

    if (isSystem(real)) {
      if (!isSystem(file)) this.found.add(file);
      return;
    }
    const start = readFileStart(real);
    // On some file systems every file counts as executable.
    if (this.isPersonal(dirname(real)) && !/^(#!|.ELF)/.test(start)) return;

    this.found.add(file);
    this.addInstallationAround(dirname(real));
    const interpreter = /^#!\s*(\/\S+)/.exec(start)?.[1];
    if (!interpreter) return;

    this.addProgram(interpreter);
    // The interpreter of a virtual environment links to one outside it, but loads packages from the environment.
    const folder = this.resolve(dirname(interpreter));
    if (folder) this.addInstallationAround(folder);
  }

  addInterpreterOf(venv: string): void {
    const settings = tryReadText(join(venv, "pyvenv.cfg"));
    if (!settings) return;

    this.addProgram(join(venv, "bin/python"));
    // An environment made with `--copies` has no link to its interpreter, so the path is read from its settings.
    const base = /^home\s*=\s*(.+)/m.exec(settings)?.[1];
    if (base) this.addProgram(join(base.trim(), "python3"));
  }

  /** Adds the installation that a program belongs to. `folder` is the real path of the program's folder. */
  private addInstallationAround(folder: string): void {
    if (isSystem(folder) || this.installations.has(folder)) return;
    this.installations.add(folder);

    const packages = /^.*?\/node_modules(?=\/|$)/.exec(folder)?.[0];
    if (packages) this.found.add(packages);
    else if (PROGRAM_FOLDER.test(basename(folder))) this.addInstallation(dirname(folder), folder);
    // Applications unpacked into these folders keep their libraries next to the program.
    else if (["/opt", this.data].some((parent) => containsPath(parent, folder))) this.addUnlessPersonal(folder);
  }

  private addInstallation(prefix: string, programFolder: string): void {
    const has = (name: string) => tryStat(join(prefix, name)) !== undefined;
    this.found.add(programFolder);
    this.addInterpreterOf(prefix);

    if (!this.isShared(prefix) && WHOLE_INSTALLATION.some(has)) this.found.add(prefix);
    else if (prefix !== this.home && !SHARED_FOLDER.test(prefix)) {
      const parts = [...INSTALLATION_PARTS, ...(has("Cellar") ? HOMEBREW_PARTS : [])];
      for (const part of parts) this.addUnlessShared(join(prefix, part));
    }
  }

  /** The real path. Undefined if it is missing or inside the project, where the workspace is mounted instead. */
  private resolve(path: string): string | undefined {
    const real = resolveSymlinks(path)?.real;
    return real && !containsPath(this.project, real) ? real : undefined;
  }

  private isShared(path: string): boolean {
    return SHARED_FOLDER.test(path) || this.personal.some((personal) => containsPath(path, personal));
  }

  private isPersonal(folder: string): boolean {
    return this.isShared(folder) || tryStat(join(folder, ".git")) !== undefined;
  }
}

const isSystem = (path: string) => SYSTEM_FOLDERS.some((folder) => containsPath(folder, path));

function readFileStart(file: string): string {
  const buffer = Buffer.alloc(256);
  tryRead(() => {
    const descriptor = openSync(file, "r");
    try {
      readSync(descriptor, buffer);
    } finally {
      closeSync(descriptor);
    }
  });
  return buffer.toString();
}
