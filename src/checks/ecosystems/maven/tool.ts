import { join } from "node:path";
import { findProjectFolders, outermostFolders } from "../../folders.ts";
import type { BuildTool } from "../jvm-wrapper.ts";
import { POM } from "./readers.ts";

/** The variable that names the local repository which an install filled. It also holds the wrapper's download. */
export const MAVEN_STORE = "GOAL_MAVEN_REPOSITORY";

export const findMavenBuilds = (paths: string[]) => outermostFolders(findProjectFolders(paths, POM));

export const MAVEN_TOOL: BuildTool = {
  program: "mvn",
  wrapper: "mvnw",
  properties: ".mvn/wrapper/maven-wrapper.properties",
  home: (env) => env[MAVEN_STORE] ?? join(env.HOME ?? "/", ".m2"),
  build: "--batch-mode --fail-at-end test-compile",
  test: "--batch-mode --fail-at-end test",
};
