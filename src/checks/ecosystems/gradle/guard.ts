import type { GuardRules } from "../../ecosystem.ts";

/** A build script is a program, so these are the words with which it skips tests, selects them or ignores failures. */
const CHECK_SETTING =
  /\b(ignoreFailures|(is)?[eE]nabled|onlyIf|(ex|in)clude(Tags|Engines|Categories|TestsMatching)|exclude(?![^\n]*\b(group|module)\b)|enableAssertions|(is)?[fF]ailOn\w+|dryRun|use(JUnit|TestNG)\w*|[sS]rcDirs?|startParameter|allWarningsAsErrors|Werror)\b.*/g;

export const gradleGuard: GuardRules = {
  changedSettings({ name, before, after }) {
    if (!/\.gradle(\.kts)?$/.test(name)) return [];

    const [old, fresh] = [listSettings(before), listSettings(after)];
    const changed = [...old, ...fresh].filter((setting) => old.includes(setting) !== fresh.includes(setting));
    return [...new Set(changed.map((setting) => `the setting \`${/\w+/.exec(setting)?.[0]}\``))];
  },
};

const listSettings = (script: string): string[] =>
  (script.replace(/^\s*\/\/.*/gm, "").match(CHECK_SETTING) ?? []).map((line) => line.replace(/\s+/g, " ").trim());
