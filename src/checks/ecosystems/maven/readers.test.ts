import { expect, test } from "vitest";
import { mavenTest } from "./readers.ts";

const tests = [{ name: "adds", file: null, status: "fail" }];

test.for([
  ["mvn -q test", ["pom.xml", "app/pom.xml"], true],
  ["mvn -q verify", ["pom.xml"], true],
  ["mvn -q test", ["pom.xml"], false],
])("after a failing test, `%s` with %j is run again to reach the rest: %s", ([expanded, paths, isContinued]) => {
  const run = { check: { expanded }, exitCode: 1, output: "", reports: {}, paths, read: () => undefined };

  expect(Boolean(mavenTest.keepGoing(run, { tests }))).toBe(isContinued);
});
