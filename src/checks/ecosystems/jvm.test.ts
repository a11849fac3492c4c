import { expect, test } from "vitest";
import { diagnoseSetupProblem } from "../diagnose.ts";
import { readCompilerErrors } from "./jvm.ts";

const check = { name: "build", kind: "build", command: "mvn compile", expanded: "mvn compile" };

function diagnose(output) {
  const report = readCompilerErrors({ check, output, paths: ["A.java"] }, /mvn/);
  const context = { whyAbsent() {}, explainHiddenPath() {}, isUninstalled() {} };
  return diagnoseSetupProblem(check, { ...report, output, passed: false, exitCode: 1 }, context);
}

test.for([
  `[ERROR] A.java:[18,15] cannot access java.io.IOException
  bad class file: /modules/java.base/java/io/IOException.class
    class file has wrong version 61.0, should be 53.0`,
  "[ERROR] Source option 5 is no longer supported. Use 7 or later.",
  "> BUG! exception in phase 'semantic analysis' Unsupported class file major version 65",
  "a/Mojo has been compiled by a more recent version of the Java Runtime (class file version 65.0)",
  "[ERROR] Fatal error compiling: module jdk.compiler does not export com.sun.tools.javac.processing",
  "> Cannot find a Java installation on your machine matching: {languageVersion=21}",
  "[ERROR] Detected Maven Version: 3.8.7 is not in the allowed range [3.9,).",
  "[ERROR] The plugin a:b:1 requires Maven version 3.9.0 -> [Help 1]",
])("the wrong version of Java or Maven is no error in the code: %s", (output) => {
  expect(diagnose(output)).toContain("another version of Java or Maven");
});

test("a compile error beside a warning about versions is an error in the code", () => {
  const warning = "[WARNING] Unsupported class file major version 65";
  expect(diagnose(`${warning}\n[ERROR] A.java:[2,9] cannot find symbol\n  symbol: c\n`)).toBeUndefined();
});
