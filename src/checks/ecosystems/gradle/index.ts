import type { Environment } from "../../../base/config/environment.ts";
import type { Ecosystem } from "../../ecosystem.ts";
import { fileNamed } from "../../folders.ts";
import { createJvmChecks, JVM_SOURCE } from "../jvm.ts";
import { gradleGuard } from "./guard.ts";
import { gradleInstaller } from "./install.ts";
import { BUILD_SCRIPT, gradleBuild, gradleTest } from "./readers.ts";
import { findGradleBuilds, GRADLE_TOOL, MANIFEST } from "./tool.ts";

export const gradle: Ecosystem = {
  name: "gradle",
  rival: "maven",
  ciPattern: /gradle/,
  readers: [gradleBuild, gradleTest],
  guard: gradleGuard,
  installer: gradleInstaller,

  files: {
    source: JVM_SOURCE,
    manifests: MANIFEST,
    locks: fileNamed(/[\w-]+\.lockfile/),
    settings: fileNamed(/gradlew|gradle\.properties|gradle-wrapper\.\w+/),
  },

  detect: (project) => createJvmChecks(project, findGradleBuilds(project.paths), GRADLE_TOOL),

  env({ paths, env }): Environment {
    if (!paths.some((path) => BUILD_SCRIPT.test(path))) return {};
    return {
      // Java takes the home from the system's list of users, which may not be the home that the sandbox provides.
      GRADLE_USER_HOME: GRADLE_TOOL.home(env),
      // Without a sandbox, a daemon would outlive the workspace.
      GRADLE_OPTS: "-Dorg.gradle.daemon=false",
    };
  },
};
