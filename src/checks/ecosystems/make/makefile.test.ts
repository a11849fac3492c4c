import { expect, test } from "vitest";
import { rewriteRecipes } from "./makefile.ts";

const withoutFlag = (text) => rewriteRecipes(text, (command) => command.replace(" -x", ""));

test("a recipe is rewritten through its variables and continued lines", () => {
  expect(withoutFlag("FLAGS = -x\ntest:\n\t@run \\\n\t  $(FLAGS) $@\n")).toBe("FLAGS = -x\ntest:\n\t@run $@\n");
});

test("a variable that is assigned twice is left to make", () => {
  const variables = "ifdef CI\nRUN = a\nelse\nRUN = b\nendif\n";
  expect(withoutFlag(`${variables}test:\n\t$(RUN) -x\n`)).toBe(`${variables}test:\n\t$(RUN)\n`);
});

test.each(["$(RUN) -q", "-run -x", "@-run -x", "run -x # why", "run -x $(wildcard *.c)"])(
  "%s stays as it is",
  (line) => {
    const text = `RUN = run\ntest:\n\t${line}\n`;
    expect(withoutFlag(text)).toBe(text);
  },
);
