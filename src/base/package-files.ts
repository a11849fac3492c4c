import { existsSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

// The command's bundle replaces `import.meta.url` with a plain path.
const thisFile = import.meta.url.startsWith("file:") ? fileURLToPath(import.meta.url) : import.meta.url;
const ownPackage = findPackage(dirname(thisFile));

function findPackage(folder: string): { root: string; version: string } {
  const file = join(folder, "package.json");
  // dist/ has a package.json with no version, which only marks the command as CommonJS. It is skipped.
  const { version } = existsSync(file) ? JSON.parse(readFileSync(file, "utf8")) : { version: undefined };
  if (version) return { root: folder, version };

  if (folder === dirname(folder)) throw new Error(`There is no package.json above ${thisFile}. Install goald again.`);
  return findPackage(dirname(folder));
}

export const packageFolder = (name: string) => dirname(createRequire(thisFile).resolve(`${name}/package.json`));

/** The path of a file that ships with goald. */
export const packageFile = (...parts: string[]) => join(ownPackage.root, ...parts);

export const packageVersion = (): string => ownPackage.version;

/** Fills in a prompt from data/prompts. A variable without a value is a bug, so it throws. */
export function renderPrompt(name: string, variables: Record<string, string | number> = {}): string {
  const template = readFileSync(packageFile("data/prompts", `${name}.md`), "utf8").trim();
  return template.replace(/\{\{(\w+)\}\}/g, (_, variable: string) => {
    if (variables[variable] === undefined) throw new Error(`The prompt "${name}" needs a value for "${variable}".`);
    return String(variables[variable]);
  });
}
