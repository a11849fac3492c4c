import { z } from "zod";
import type { GuardRules } from "../../ecosystem.ts";
import { parseJsonAs } from "../../parsing/json.ts";
import { changedKeys, describeChangedVersions, type FlatSettings } from "../../parsing/settings.ts";
import { findPackageFolders, readPackages } from "./packages.ts";
import { typescriptSyntax } from "./syntax.ts";

const CHECK_TOOLS =
  /typescript|@typescript\/native-preview|vue-tsc|tsx|ts-node|ts-jest|eslint(?:-[\w-]+)?|typescript-eslint|@(?:typescript-eslint|biomejs|vitest|jest|tsconfig)\/[\w-]+|oxlint|prettier|vitest|jest|mocha|chai|ava/;
const CHECK_TOOL_NAME = new RegExp(`^(${CHECK_TOOLS.source})$`);
const CHECK_SETTINGS =
  /^(jest|eslintConfig|eslintIgnore|mocha|ava|tap|c8|nyc|babel|prettier|workspaces|packageManager|overrides|resolutions|pnpm|config|wireit)$/;
const INSTALL_SCRIPT = /^((pre|post)?install|prepare)$/;
const TEXT_LOCK_FILE = /^(package-lock\.json|pnpm-lock\.yaml|yarn\.lock)$/;

export const nodeGuard: GuardRules = {
  syntax: typescriptSyntax,

  changedSettings(edit) {
    const { name, before, after, checkWords } = edit;
    if (name === "package.json") return changedKeys(readSettings(before, checkWords), readSettings(after, checkWords));
    return TEXT_LOCK_FILE.test(name) ? describeChangedVersions(edit, CHECK_TOOLS) : [];
  },

  // The compiler reads a declaration file instead of the JavaScript file beside it.
  inspectNewFile(path, { hasErrors }) {
    const script = path.replace(/\.d\.([cm]?)ts$/, ".$1js");
    return script !== path && hasErrors(script)
      ? { severity: "soft", what: `is checked in the place of ${script}` }
      : undefined;
  },

  async listScripts(project) {
    return (await readPackages(project, findPackageFolders(project.paths))).flatMap(({ folder, scripts }) =>
      [...scripts].map(([name, body]) => ({ body, folder, isCalledBy: (words) => isScriptCalled(name, words) })),
    );
  },
};

/** A script is called by its name, by a pattern such as `test:*`, or as the `pre` or `post` hook of another. */
function isScriptCalled(name: string, words: Iterable<string>): boolean {
  const names = [name, name.replace(/^(pre|post)/, "")];
  return [...words].some((word) => {
    const called = word.replace(/^(npm|pnpm|yarn):/, "");
    const prefix = /^([\w:-]+)\*+$/.exec(called)?.[1];
    return names.some((each) => each === called || (prefix !== undefined && each.startsWith(prefix)));
  });
}

const record = z.record(z.string(), z.unknown());
const listEntries = (value: unknown) => Object.entries(record.safeParse(value).data ?? {});

/** The parts of a package.json that affect the checks. */
function readSettings(text: string, checkWords: Iterable<string>): FlatSettings {
  const settings: FlatSettings = new Map();

  for (const [key, value] of listEntries(parseJsonAs(record, text))) {
    if (CHECK_SETTINGS.test(key)) settings.set(`the setting \`${key}\``, JSON.stringify(value));

    for (const [name, inner] of listEntries(value)) {
      const isRun = key === "scripts" && (INSTALL_SCRIPT.test(name) || isScriptCalled(name, checkWords));
      const isTool = /^(dev|optional)?dependencies$/i.test(key) && CHECK_TOOL_NAME.test(name);
      if (isRun) settings.set(`the script \`${name}\``, String(inner));
      if (isTool) settings.set(`the version of \`${name}\``, String(inner));
    }
  }
  return settings;
}
