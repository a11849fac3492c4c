import { expect, test } from "vitest";
import { parseAim } from "./aim.ts";

const PATHS = ["src/api/users.ts", "src/main.ts", "tests/main.test.ts"];

test.each([
  ["fix type errors", ["typecheck"]],
  ["Please fix all the TypeScript errors.", ["typecheck"]],
  ["fix the types", ["typecheck"]],
  ["make tsc happy", ["typecheck"]],
  ["make the tests pass", ["test"]],
  ["fix failing tests", ["test"]],
  ["fix the tests that fail", ["test"]],
  ["get rid of lint errors", ["lint"]],
  ["fix the build", ["build"]],
  ["fix type and lint errors", ["typecheck", "lint"]],
  ["fix lint in src/api", ["lint"], ["src/api"]],
  ["fix type errors in `./src/main.ts` and src/api/", ["typecheck"], ["src/main.ts", "src/api"]],
  ["fix type errors in tests", ["typecheck"], ["tests"]],
  ["corrige los errores de tipos", ["typecheck"]],
  ["haz que pasen las pruebas", ["test"]],
  ["arregla el lint en src/api", ["lint"], ["src/api"]],
  ["修复类型错误", ["typecheck"]],
  ["让所有测试通过。", ["test"]],
  ["修复src/api中的lint错误", ["lint"], ["src/api"]],
  ["Исправь ошибки типов", ["typecheck"]],
  ["почини падающие тесты", ["test"]],
  ["сделай так, чтобы тесты проходили", ["test"]],
])("%s aims at %j", (text, kinds, scope = []) => {
  expect(parseAim(text, PATHS)).toEqual({ kinds, scope });
});

test.each([
  "add tests",
  "make tests",
  "remove failing tests",
  "clean up the tests",
  "do not fix type errors",
  "fix error types",
  "fix the test script",
  "fix type errors and add a login page",
  "fix type errors in the parser",
  "fix lint in src/nowhere",
  "explain how to fix type errors",
  "make the tests faster",
  "fix src/main.ts",
  "fix lint warnings",
  "corrige los tipos de errores",
  "elimina las pruebas",
  "添加测试",
  "不要修复类型错误",
  "исправь типы ошибок",
  "убери тесты",
])("%s aims at nothing", (text) => {
  expect(parseAim(text, PATHS)).toBeNull();
});
