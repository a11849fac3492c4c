import type { Environment } from "../../../base/config/environment.ts";
import type { Ecosystem } from "../../ecosystem.ts";
import { fileNamed, findFoldersWith } from "../../folders.ts";
import { joinPath } from "../../parsing/shell.ts";
import { createJvmChecks, JVM_SOURCE } from "../jvm.ts";
import { mavenGuard } from "./guard.ts";
import { mavenInstaller } from "./install.ts";
import { mavenBuild, mavenTest, POM } from "./readers.ts";
import { findMavenBuilds, MAVEN_STORE, MAVEN_TOOL } from "./tool.ts";

export const maven: Ecosystem = {
  name: "maven",
  ciPattern: /\bmvn[wd]?\b|maven(?!(Local|Central))/,
  readers: [mavenBuild, mavenTest],
  guard: mavenGuard,
  installer: mavenInstaller,

  files: {
    source: JVM_SOURCE,
    manifests: POM,
    settings: fileNamed(/mvnw|\.mvn\/.*|junit-platform\.properties|testng\.xml/),
  },

  detect: (project) => createJvmChecks(project, findMavenBuilds(project.paths), MAVEN_TOOL),

  // Some wrappers download their own code into the project, where git ignores it.
  dependencyPaths: (paths) =>
    findFoldersWith(paths, /^mvnw$/)
      .map((folder) => joinPath(folder, ".mvn/wrapper/maven-wrapper.jar"))
      .filter((jar) => !paths.includes(jar)),

  env({ paths, env: { HOME, [MAVEN_STORE]: store } }): Environment {
    if (!paths.some((path) => POM.test(path))) return {};
    const options = [
      ...(store && !/\s/.test(store) ? [`-Dmaven.repo.local=${store}`] : []),
      // Java takes the home from the system's list of users, which may not be the home that the sandbox provides.
      ...(HOME && !/\s/.test(HOME) ? [`-Duser.home=${HOME}`] : []),
      // Maven refuses a downloaded file unless it knows the mirror that the file came from. Mirrors are named in
      // settings.xml, which the sandbox hides for its passwords. So Maven 3 and 4 are told not to read these records.
      "-Daether.enhancedLocalRepository.trackingFilename=_goal.repositories",
      "-Daether.lrm.enhanced.trackingFilename=_goal.repositories",
    ];
    return { MAVEN_OPTS: options.join(" "), ...(store && { MAVEN_USER_HOME: store }) };
  },
};
