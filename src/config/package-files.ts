import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";

const require = createRequire(import.meta.url);

export const packageFolder = (name: string) => dirname(require.resolve(`${name}/package.json`));

/** A file that ships with goald. */
export const packageFile = (...parts: string[]) => join(packageFolder("goald"), ...parts);

export const version = (): string => require("goald/package.json").version;

/** Fills in a prompt from data/prompts. A variable without a value is a bug, so it throws. */
export function prompt(name: string, variables: Record<string, string | number> = {}): string {
  const template = readFileSync(packageFile("data/prompts", `${name}.md`), "utf8").trim();
  return template.replace(/\{\{(\w+)\}\}/g, (_, variable: string) => {
    if (variables[variable] === undefined) throw new Error(`The prompt "${name}" needs a value for "${variable}".`);
    return String(variables[variable]);
  });
}
