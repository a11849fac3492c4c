import { join } from "node:path";
import type { Environment } from "../../../base/config/environment.ts";
import type { Ecosystem } from "../../ecosystem.ts";
import { fileNamed, findProjectFolders, folderContains, outermostFolders } from "../../folders.ts";
import { createJvmChecks, JVM_SOURCE } from "../jvm.ts";
import { gradleGuard } from "./guard.ts";
import { BUILD_SCRIPT, gradleBuild, gradleTest } from "./readers.ts";

/** Android and Kotlin Multiplatform builds have other tasks, which depend on their variants and targets. */
const HAS_OTHER_TASKS = /(^|\/)src\/(main\/AndroidManifest\.xml$|commonMain\/)/;

export const gradle: Ecosystem = {
  name: "gradle",
  rival: "maven",
  ciPattern: /gradle/,
  readers: [gradleBuild, gradleTest],
  guard: gradleGuard,

  files: {
    source: JVM_SOURCE,
    manifests: fileNamed(/(build|settings)\.gradle(\.kts)?|[\w-]+\.versions\.toml/),
    locks: fileNamed(/[\w-]+\.lockfile/),
    settings: fileNamed(/gradlew|gradle\.properties|gradle-wrapper\.\w+/),
  },

  async detect({ paths }) {
    const folders = outermostFolders(findProjectFolders(paths, BUILD_SCRIPT)).filter(
      (folder) => !paths.some((path) => HAS_OTHER_TASKS.test(path) && folderContains(folder, path)),
    );
    const tool = { program: "gradle", wrapper: "gradlew", build: "testClasses --continue", test: "test --continue" };
    return createJvmChecks(paths, folders, tool);
  },

  env({ paths, env }): Environment {
    if (!paths.some((path) => BUILD_SCRIPT.test(path))) return {};
    return {
      // Java takes the home from the system's list of users, which may not be the home that the sandbox provides.
      GRADLE_USER_HOME: env.GRADLE_USER_HOME ?? join(env.HOME ?? "/", ".gradle"),
      // Without a sandbox, a daemon would outlive the workspace.
      GRADLE_OPTS: "-Dorg.gradle.daemon=false",
    };
  },
};
