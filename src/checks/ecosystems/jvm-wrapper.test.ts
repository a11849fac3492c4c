import { expect, test } from "vitest";
import { scratch } from "../../../test/support/scratch.ts";
import { fakeProjectFiles } from "../../../test/support/toolchains.ts";
import { listInstalls } from "../install.ts";
import { listProjectChecks } from "../select-checks.ts";

const TESTS = { "src/test/java/ATest.java": "" };
const PROJECTS = {
  maven: {
    "pom.xml": "",
    mvnw: "",
    ".mvn/wrapper/maven-wrapper.properties": "distributionUrl=https://a.example/3.9.6/apache-maven-3.9.6-bin.zip\n",
  },
  gradle: {
    "build.gradle": "",
    gradlew: "",
    "gradle/wrapper/gradle-wrapper.properties": "distributionUrl=https\\://a.example/gradle-8.5-all.zip\r\n",
  },
  "Gradle without the wrapper's settings": { "build.gradle": "", gradlew: "" },
};
const installed = (library) => ({ "tool/bin/mvn": "", "tool/bin/gradle": "", [`tool/lib/${library}.jar`]: "" });
const DOWNLOADED = { ".gradle/wrapper/dists/gradle-8.5-all/hash/gradle-8.5/bin/gradle": "" };

test.for([
  ["maven", {}, "./mvnw", true],
  ["maven", installed("maven-core-3.9.9"), "mvn", false],
  ["maven", installed("maven-core-3.x"), "mvn", false],
  ["maven", installed("maven-core-3.8.7"), "./mvnw", true],
  ["maven", { ".m2/wrapper/dists/apache-maven-3.9.6/hash/bin/mvn": "" }, "./mvnw", false],
  ["gradle", installed("gradle-core-8.14"), "gradle", false],
  ["gradle", installed("gradle-core-9.3.1"), "./gradlew", true],
  ["gradle", { ...installed("gradle-core-8.14"), ...DOWNLOADED }, "./gradlew", false],
  ["gradle", { ".gradle/wrapper/dists/gradle-8.5-all/hash/gradle-8.5-all.zip.part": "" }, "./gradlew", true],
  ["Gradle without the wrapper's settings", installed("gradle-core-9.3.1"), "gradle", false],
])("%s, on a machine with %j, is checked and installed with %s", async ([name, home, program, needsDownload]) => {
  const HOME = scratch(home);
  const programs = ["java", ...("tool/bin/mvn" in home ? ["mvn", "gradle"] : [])];
  const project = {
    ...fakeProjectFiles({ ...PROJECTS[name], ...TESTS }, { programs }),
    env: { HOME, PATH: `${HOME}/tool/bin` },
  };
  const [install] = await listInstalls(project);
  const commands = [install, ...(await listProjectChecks(project, {}))].map(({ command }) => command);

  expect(commands.map((command) => command.split(" ")[0])).toEqual([program, program, program]);
  expect(install.isPresent === false).toBe(needsDownload);
});
