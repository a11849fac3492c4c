import { findFoldersWith, findProjectFolders, folderContains, outermostFolders } from "../../folders.ts";
import type { Dependency, FolderInstall, Installer } from "../../install.ts";
import { joinPath } from "../../parsing/shell.ts";
import { POM } from "./readers.ts";

/** The variable that names the local repository which an install filled. */
export const MAVEN_STORE = "GOAL_MAVEN_REPOSITORY";

const NOT_DOWNLOADED = "Could not transfer (artifact|metadata)|in offline mode|Could not find artifact";

export const mavenInstaller: Installer = {
  runtime: "mvn",
  missingSign: new RegExp(`${NOT_DOWNLOADED}|could not be resolved|Could not resolve dependencies`),

  async plan(project) {
    const installs: FolderInstall[] = [];
    for (const folder of outermostFolders(findProjectFolders(project.paths, POM))) {
      const declared: Dependency[] = [];
      for (const module of findFoldersWith(project.paths, POM).filter((each) => folderContains(folder, each)))
        declared.push(...listDependencies((await project.read(joinPath(module, "pom.xml"))) ?? ""));

      // Maven downloads a plugin's own dependencies only when it runs that plugin, so `dependency:go-offline` is not
      // enough. A failing test or a compile error is no failure of the install, but a failed download is.
      const command = "mvn --batch-mode --fail-never test";
      const log = '"$TMPDIR/maven.log"';
      installs.push({
        folder,
        command,
        update: command,
        add: "mvn dependency:get",
        before: [`mvn() { command mvn "$@" > ${log} 2>&1 || { cat ${log}; return 1; }; }`],
        after: [
          `if grep -E '^.{0,12}ERROR.*(${NOT_DOWNLOADED})' ${log}; then exit 1; fi`,
          // These records name the mirror, and the checks cannot see the settings that define it.
          `find "$${MAVEN_STORE}" -name '_*.repositories' -delete`,
        ],
        declared,
        // Without `mvn` there is only the wrapper, which the checks would have to download Maven for.
        isPresent: !project.hasProgram("mvn") || {
          probe:
            "! mvn --batch-mode --offline -Dmaven.main.skip -Dmaven.test.skip test 2>&1 | grep -q 'in offline mode'",
        },
        store: { variable: MAVEN_STORE },
      });
    }
    return installs;
  },
};

function listDependencies(pom: string): Dependency[] {
  const text = pom.replace(/<!--[\s\S]*?-->|<exclusions>[\s\S]*?<\/exclusions>/g, "");
  const read = (xml: string, tag: string) => new RegExp(`<${tag}>\\s*([^<\\s]*)`).exec(xml)?.[1];
  return [...text.matchAll(/<dependency>([\s\S]*?)<\/dependency>/g)].map(([, xml = ""]) => {
    const name = `${read(xml, "groupId")}:${read(xml, "artifactId")}`;
    const version = read(xml, "version")?.replace(/\$\{([\w.-]+)\}/g, (all, property) => read(text, property) ?? all);
    return { name, spec: version ? `${name}@${version}` : name };
  });
}
