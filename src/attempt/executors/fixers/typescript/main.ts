// The entry point of dist/fix-types.cjs, which repairs type errors without a model. It runs in the sandbox, in the
// project's root.
import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { type FailedCheck, repairTypeErrors } from "./repair.ts";

const [fallbackCompiler, checkFile] = process.argv.slice(2);

if (fallbackCompiler && checkFile) {
  const check: FailedCheck = JSON.parse(readFileSync(checkFile, "utf8"));
  for (const line of repairTypeErrors(process.cwd(), check, resolve(fallbackCompiler))) console.log(line);
} else {
  console.error("Usage: node fix-types.cjs <typescript package folder> <JSON file with findings and command>");
  process.exitCode = 2;
}
