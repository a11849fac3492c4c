// A project's wrapper, `./mvnw` or `./gradlew`, downloads a pinned version of its build tool when it first runs.
import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Environment } from "../../base/config/environment.ts";
import { realPath, tryReadDir } from "../../workspace/sandbox/host-files.ts";
import type { ProjectFiles } from "../ecosystem.ts";
import { joinPath, shellQuote } from "../parsing/shell.ts";

export interface BuildTool {
  program: string;
  wrapper: string;
  /** The file in which the wrapper's version is pinned. */
  properties: string;
  /** The tool's folder in the user's home. */
  home(env: Environment): string;
  /** The arguments for each kind of check. */
  build: string;
  test: string;
}

interface Launcher {
  /** The wrapper or the installed tool, as the first word of a command. */
  program: string;
  /** The wrapper has yet to download the tool. */
  needsDownload: boolean;
  /** The user's own download of the pinned version, if the wrapper is used. */
  distribution?: string;
}

/** As in `distributionUrl=https\://host/gradle-8.5-bin.zip`. */
const PINNED = /^\s*distributionUrl\b.*\/([\w-]+-(\d+)\.(\d+)[\w.-]*?)(?:-bin)?\.(?:zip|tar\.gz)\s*$/m;

/** Chooses the wrapper, unless it would have to download the tool and the installed tool can take its place. */
export async function chooseLauncher(project: ProjectFiles, folder: string, tool: BuildTool): Promise<Launcher> {
  const installed = { program: tool.program, needsDownload: false };
  if (!project.paths.includes(joinPath(folder, tool.wrapper))) return installed;

  const { env = {} } = project;
  const program = `./${tool.wrapper}`;
  const properties = await project.read(joinPath(folder, tool.properties));
  // A wrapper cannot start without its settings, which some projects ignore in git.
  if (properties === undefined && project.hasProgram(tool.program)) return installed;

  const [, name, major, minor] = PINNED.exec(properties ?? "") ?? [];
  if (!name) return { program, needsDownload: false };

  const folders = [name, `${name}-bin`].map((each) => join(tool.home(env), "wrapper/dists", each));
  const distribution = folders.find(isUnpacked);
  if (distribution) return { program, needsDownload: false, distribution };

  const version = findInstalledVersion(tool.program, env);
  const isCompatible = version?.major === Number(major) && version.minor >= Number(minor);
  return isCompatible ? installed : { program, needsDownload: true };
}

/** A download that failed leaves its folder, with only a lock file and part of an archive. */
const isUnpacked = (folder: string) =>
  tryReadDir(folder).some(({ name }) => tryReadDir(join(folder, name)).some((entry) => entry.isDirectory()));

/** Reads the name of the tool's main library, because starting Java takes seconds. */
function findInstalledVersion(program: string, env: Environment) {
  const file = (env.PATH ?? "")
    .split(":")
    .map((folder) => join("/", folder, program))
    .find(existsSync);
  const libraries = file ? tryReadDir(join(realPath(file), "../../lib")) : [];
  const [, major, minor] =
    libraries.map(({ name }) => /^(?:maven|gradle)-core-(\d+)\.(\d+|x)/.exec(name)).find(Boolean) ?? [];
  // Debian names the library maven-core-3.x.jar.
  return major ? { major: Number(major), minor: minor === "x" ? Infinity : Number(minor) } : undefined;
}

/** Shell lines that copy the user's download into an install's store, so that the wrapper does not download it again. */
export function copyDistribution({ distribution }: Launcher, storeVariable: string): string[] {
  const folder = `"$${storeVariable}/wrapper/dists"`;
  return distribution ? [`mkdir -p ${folder}`, `cp -R ${shellQuote(distribution)} ${folder}`] : [];
}

/** What the wrappers print when they cannot download the tool. */
export const WRAPPER_OFFLINE =
  /Failed to fetch \S+(-bin\.|maven-wrapper)|\bat org\.(gradle|apache\.maven)\.wrapper\.|main class org\.apache\.maven\.wrapper\./;
