import { posix } from "node:path";
import type { GuardRules } from "../../ecosystem.ts";
import { changedKeys, type FlatSettings } from "../../parsing/settings.ts";
import { goSyntax } from "./syntax.ts";

/** The directives of go.mod that change how code is compiled, or which code is. */
const BUILD_DIRECTIVE = /^(go|toolchain|replace|ignore|godebug)\s+(\([^)]*\)|.*)/gm;

export const goGuard: GuardRules = {
  syntax: goSyntax,

  changedSettings: ({ name, before, after }) =>
    name === "go.mod" ? changedKeys(readDirectives(before), readDirectives(after)) : [],

  // `./...` does not enter a folder that has its own go.mod.
  inspectNewFile(path, { paths }) {
    const folder = `${posix.dirname(path)}/`;
    const hidesCode = path.endsWith("/go.mod") && paths.some((each) => each.startsWith(folder) && each.endsWith(".go"));
    return hidesCode ? { severity: "soft", what: "takes its folder out of the module that is checked" } : undefined;
  },
};

function readDirectives(text: string): FlatSettings {
  const directives: FlatSettings = new Map();
  for (const [, name, value = ""] of text.replace(/\/\/.*/g, "").matchAll(BUILD_DIRECTIVE)) {
    const label = `the directive \`${name}\``;
    directives.set(label, (directives.get(label) ?? "") + value.replace(/\s+/g, " ").trim());
  }
  return directives;
}
