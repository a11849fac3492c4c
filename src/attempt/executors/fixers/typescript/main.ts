// The entry point of dist/fix-types.cjs, which repairs type errors without a model. It runs in the sandbox, in the
// project's root.
import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { repairTypeErrors } from "./repair.ts";

const [fallbackCompiler = "", checkFile = ""] = process.argv.slice(2);
repairTypeErrors(process.cwd(), JSON.parse(readFileSync(checkFile, "utf8")), resolve(fallbackCompiler));
