import { join } from "node:path";
import { fileNamed, findProjectFolders, folderContains, outermostFolders } from "../../folders.ts";
import type { BuildTool } from "../jvm-wrapper.ts";
import { BUILD_SCRIPT } from "./readers.ts";

export const MANIFEST = fileNamed(/(build|settings)\.gradle(\.kts)?|[\w-]+\.versions\.toml/);

export const GRADLE_TOOL: BuildTool = {
  program: "gradle",
  wrapper: "gradlew",
  properties: "gradle/wrapper/gradle-wrapper.properties",
  home: (env) => env.GRADLE_USER_HOME ?? join(env.HOME ?? "/", ".gradle"),
  build: "testClasses --continue",
  test: "test --continue",
};

/** Android and Kotlin Multiplatform builds have other tasks, which depend on their variants and targets. */
const HAS_OTHER_TASKS = /(^|\/)src\/(main\/AndroidManifest\.xml$|commonMain\/)/;

export const findGradleBuilds = (paths: string[]) =>
  outermostFolders(findProjectFolders(paths, BUILD_SCRIPT)).filter(
    (folder) => !paths.some((path) => HAS_OTHER_TASKS.test(path) && folderContains(folder, path)),
  );
