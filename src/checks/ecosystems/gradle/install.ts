import { readFileSync } from "node:fs";
import { join } from "node:path";
import { packageFile } from "../../../base/package-files.ts";
import { folderContains } from "../../folders.ts";
import type { Dependency, FolderInstall, Installer } from "../../install.ts";
import { readToml } from "../../parsing/settings.ts";
import { shellQuote } from "../../parsing/shell.ts";
import { chooseLauncher, copyDistribution, WRAPPER_OFFLINE } from "../jvm-wrapper.ts";
import { findGradleBuilds, GRADLE_TOOL, MANIFEST } from "./tool.ts";

const STORE = "GRADLE_USER_HOME";
const NOT_DOWNLOADED = "offline mode|Plugin .* was not found";

export const gradleInstaller: Installer = {
  runtime: "gradle",
  missingSign: new RegExp(`${NOT_DOWNLOADED}|${WRAPPER_OFFLINE.source}`),

  async plan(project) {
    const installs: FolderInstall[] = [];
    for (const folder of findGradleBuilds(project.paths)) {
      const paths = project.paths.filter((path) => folderContains(folder, path));
      const declared: Dependency[] = [];
      for (const path of paths.filter((each) => MANIFEST.test(each))) {
        const text = (await project.read(path)) ?? "";
        declared.push(...(path.endsWith(".toml") ? listInCatalog(text) : listInScript(text)));
      }

      const launcher = await chooseLauncher(project, folder, GRADLE_TOOL);
      const { program } = launcher;
      const command = `${program} test`;
      const downloadOnly = [
        `mkdir -p "$${STORE}/init.d"`,
        `printf %s ${shellQuote(readProbe("gradle-download.gradle"))} > "$${STORE}/init.d/download.gradle"`,
      ];
      const offline = `! ${command} --offline 2>&1 | grep -qE '${NOT_DOWNLOADED}'`;
      const probe = ["{", readProbe("gradle-home.sh"), ...downloadOnly, offline, "}"].join("\n");

      installs.push({
        folder,
        command,
        update: paths.some((path) => path.endsWith(".lockfile")) ? `${command} --write-locks` : command,
        add: "gradle add",
        before: [...copyDistribution(launcher, STORE), ...downloadOnly],
        // The daemon's logs can hold the install's variables.
        after: [`rm -rf "$${STORE}/init.d" "$${STORE}/daemon"`],
        declared,
        isPresent:
          !project.hasProgram(program === "gradle" ? program : "java") || (!launcher.needsDownload && { probe }),
        store: { variable: STORE, links: (env) => [join(GRADLE_TOOL.home(env), "jdks")] },
      });
    }
    return installs;
  },
};

const readProbe = (name: string) => readFileSync(packageFile(`data/probes/${name}`), "utf8");

const toDependency = (name: string, version?: string) => ({ name, spec: version ? `${name}@${version}` : name });

/** A build script is a program. These are the usual ways in which it names a library or a plugin. */
const DECLARATIONS = [
  /["']([\w.-]+:[\w.-]+)(?::([^"'\s:@]+)[^"'\s]*)?["']/g,
  /\bgroup\s*[:=]\s*["']([\w.-]+["'],\s*name\s*[:=]\s*["'][\w.-]+)["'](?:,\s*version\s*[:=]\s*["']([^"']+))?/g,
  /\b(?:id|kotlin)[\s(]+["']([\w.-]+)["'][\s).]+version[\s(]+["']([^"']+)/g,
];

function listInScript(script: string): Dependency[] {
  const text = script.replace(/^\s*\/\/.*/gm, "");
  const readVariable = (name: string) => new RegExp(`\\b${name}\\s*=\\s*["']([^"']+)`).exec(text)?.[1];
  return DECLARATIONS.flatMap((pattern) => [...text.matchAll(pattern)]).map(([, name = "", version]) =>
    toDependency(
      name.replace(/["'].*["']/s, ":"),
      version?.replace(/\$\{?(\w+)\}?/g, (all, variable) => readVariable(variable) ?? all),
    ),
  );
}

function listInCatalog(text: string): Dependency[] {
  const settings = readToml(text) ?? new Map<string, string>();
  const read = (key: string) => settings.get(key)?.replaceAll('"', "");

  return [...settings.keys()].flatMap((key) => {
    const [, entry, field] = /^((?:libraries|plugins)\.[\w-]+)(?:\.(module|name|id))?$/.exec(key) ?? [];
    if (!entry) return [];

    const [, name = "", version] = /^(.*?)(?::(\d.*))?$/.exec(read(key) ?? "") ?? [];
    return toDependency(
      field === "name" ? `${read(`${entry}.group`)}:${name}` : name,
      version ?? read(`${entry}.version`) ?? read(`versions.${read(`${entry}.version.ref`)}`),
    );
  });
}
