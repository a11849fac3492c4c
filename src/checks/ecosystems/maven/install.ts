import { posix } from "node:path";
import { findFoldersWith, folderContains } from "../../folders.ts";
import type { Dependency, FolderInstall, Installer } from "../../install.ts";
import { joinPath, shellQuote } from "../../parsing/shell.ts";
import { chooseLauncher, copyDistribution, WRAPPER_OFFLINE } from "../jvm-wrapper.ts";
import { POM } from "./readers.ts";
import { findMavenBuilds, MAVEN_STORE, MAVEN_TOOL } from "./tool.ts";

const NOT_DOWNLOADED =
  "Could not transfer (artifact|metadata)|in offline mode|(Could not|Failure to) find (artifact )?[^ :]+:[^ :]+:";
const LOG = '"$TMPDIR/maven.log"';

export const mavenInstaller: Installer = {
  runtime: "mvn",
  missingSign: new RegExp(
    `${NOT_DOWNLOADED}|could not be resolved|Could not resolve dependencies|${WRAPPER_OFFLINE.source}`,
  ),

  async plan(project) {
    const installs: FolderInstall[] = [];
    for (const folder of findMavenBuilds(project.paths)) {
      const modules = findFoldersWith(project.paths, POM).filter((each) => folderContains(folder, each));
      const declared: Dependency[] = [];
      for (const module of modules)
        declared.push(...listDependencies((await project.read(joinPath(module, "pom.xml"))) ?? ""));

      const launcher = await chooseLauncher(project, folder, MAVEN_TOOL);
      const { program } = launcher;
      const withoutTests = startTestsOnly(modules.map((module) => posix.relative(folder, module) || "."));
      // Maven downloads a plugin's own dependencies only when it runs that plugin, so `dependency:go-offline` is not
      // enough. A compile error is no failure of the install, but a failed download is.
      const command = `${program} --batch-mode --fail-never test`;
      const offline = `${program} --batch-mode --offline --fail-never -Dmaven.main.skip test 2>&1`;
      const probe = `${withoutTests.join(" && ")} && ! ${offline} | grep -qE 'ERROR.*in offline mode|maven.wrapper'`;

      installs.push({
        folder,
        command,
        update: command,
        add: "mvn dependency:get",
        before: [
          ...copyDistribution(launcher, MAVEN_STORE),
          ...withoutTests,
          // Maven's output is long, so only the first failed download is shown, or else the end.
          `exec 3>&1 > ${LOG} 2>&1`,
          `failed_download() { grep -m 1 -E '^.{0,12}(ERROR|FATAL).*(${NOT_DOWNLOADED})' ${LOG} >&3; }`,
          `trap 'failed_download && exit 1 || tail -n 20 ${LOG} >&3' EXIT`,
        ],
        // These records name the mirror, and the checks cannot see the settings that define it.
        after: [`find "$${MAVEN_STORE}" -name '_*.repositories' -delete`],
        declared,
        isPresent: !project.hasProgram(program === "mvn" ? "mvn" : "java") || (!launcher.needsDownload && { probe }),
        store: { variable: MAVEN_STORE },
      });
    }
    return installs;
  },
};

/**
 * Shell lines after which `mvn test` starts the test framework and runs no test. Surefire downloads the framework's
 * runner only once it finds a test class, so an empty file stands in for tests that do not compile yet.
 */
const startTestsOnly = (modules: string[]) => [
  `for module in ${modules.map(shellQuote).join(" ")}; do if [ -d "$module/src/test" ]; then mkdir -p "$module/target/test-classes"; : > "$module/target/test-classes/GoalTest.class"; fi; done`,
  'export MAVEN_OPTS="$MAVEN_OPTS -Dmaven.compiler.failOnError=false -Dtest=*Test*#goalRunsNoTest"',
];

function listDependencies(pom: string): Dependency[] {
  const text = pom.replace(/<!--[\s\S]*?-->|<exclusions>[\s\S]*?<\/exclusions>/g, "");
  const read = (xml: string, tag: string) => new RegExp(`<${tag}>\\s*([^<\\s]*)`).exec(xml)?.[1];
  return [...text.matchAll(/<dependency>([\s\S]*?)<\/dependency>/g)].map(([, xml = ""]) => {
    const name = `${read(xml, "groupId")}:${read(xml, "artifactId")}`;
    const version = read(xml, "version")?.replace(/\$\{([\w.-]+)\}/g, (all, property) => read(text, property) ?? all);
    return { name, spec: version ? `${name}@${version}` : name };
  });
}
