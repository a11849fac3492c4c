// Recognises commands that install packages by name.
import { parseSteps } from "../../checks/parsing/shell.ts";

const MANAGER = /(^|\/)(npm|pnpm|yarn|bun|pip[\d.]*|uv|poetry|cargo|go)$/;
const VERB = /^(install|i|add|get)$/;
const OPTION_WITH_VALUE =
  /^(-[rceifwGpCF]|--(requirement|constraint|editable|(extra-)?index(-url)?|find-links|target|prefix|registry|workspace|filter|group|python|package|features|trusted-host))$/;

/** Python treats `-`, `_` and letter case as the same in a name. */
export const normalisePackage = (name: string) => name.toLowerCase().replaceAll("_", "-");

/** Whether a shell command installs or updates dependencies, with or without naming any. */
export const isInstallCommand = (command: string) =>
  parseSteps(command).some(
    ({ words }) =>
      words.some((word) => MANAGER.test(word)) &&
      words.some((word) => VERB.test(word) || /^(ci|update|upgrade|up|lock|sync|tidy|fix|dedupe)$/.test(word)),
  );

/** The names of the packages that a shell command installs. */
export function listInstalledPackages(command: string): string[] {
  return parseSteps(command).flatMap(({ words }) => {
    const manager = words.findIndex((word) => MANAGER.test(word));
    const verb = words.findIndex((word, index) => index > manager && VERB.test(word));
    if (manager < 0 || verb < 0) return [];

    const operands = words.filter(
      (word, index) => index > verb && !word.startsWith("-") && !OPTION_WITH_VALUE.test(words[index - 1] ?? ""),
    );
    return operands.flatMap((word) => {
      const archive = /([^/]+?)-\d[^/]*\.(tgz|whl|tar\.gz)$/.exec(word)?.[1];
      const name = archive ?? /^@?\w[\w./-]*(?=$|[@=<>~![])/.exec(word)?.[0];
      return name ? normalisePackage(name) : [];
    });
  });
}
