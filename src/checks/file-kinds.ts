// Classifies files by their paths. Each ecosystem has patterns for its own files, and the ones here cover the rest.
import { posix } from "node:path";
import type { FilePatterns } from "./ecosystem.ts";
import { ECOSYSTEMS } from "./ecosystems/index.ts";
import { fileNamed } from "./folders.ts";

const OTHER_SOURCE =
  /\.(java|kts?|scala|groovy|c|cc|cpp|cxx|h|hpp|cs|fs|swift|m|mm|rb|php|pl|lua|dart|exs?|erl|hs|ml|clj|zig|astro|ipynb|pyx)$/;
const OTHER_LOCK_FILE = /(\.lock|[.-]lock\.(json|yaml)|\.lockfile)$/;
const SHARED_SETTINGS_FILE = fileNamed(
  /\.ignore|\.tool-versions|\.?mise\.toml|\.env\.test[\w.]*/,
  /\.gitattributes|\.gitmodules|\.pre-commit-config\.yaml|\.gitlab-ci\.yml/,
);
const SHARED_SETTINGS_FOLDER = /(^|\/)(\.goal|\.github\/workflows)\//;

const TEST_EXTENSION = /\.(t|bats|phpt|feature|snap|snapshot|golden|ambr)$/;
const DOCUMENT_OR_DATA =
  /(^[^.]*|\.(mdx?|rst|adoc|txt|html?|s?css|json[c5l]?|ya?ml|toml|xml|ini|cfg|conf|env|lock|csv|tsv|snap|snapshot|golden|ambr|out|expected|std(out|err)|proto|graphql|svg|png|jpe?g|gif|pdf))$/i;

/** These three are tested on the result of `nameToWords`. */
const TEST_FOLDER =
  /(^| )(unit)?tests$|^((unit|integration|functional|system|acceptance|smoke|e2e) ?)?test$|^test ?(d|data|suite|cases|utils?|helpers?|support|fixtures)$|^(e2e|fixtures|goldens?|snapshots)$/;
const TEST_NAME = /^(tests?|tst)( |$)| ((unit)?tests?|test case)$/;
const SPEC_NAME = / specs?$/;

/**
 * Matches `App.Test`, `androidTest` and `__mocks__`. A hyphenated name such as `speed-test` is more often a product.
 */
const MARKED_FOLDER = /\.Test$|^[a-z]+Test$|^__(tests?|mocks)__$/;
const MAIN_CODE = /(^|\/)(src\/main|lib|app)\//;

const matchesEcosystem = (kind: keyof FilePatterns, path: string) =>
  ECOSYSTEMS.some(({ files }) => files?.[kind]?.test(path));

export const isSourceFile = (path: string) => matchesEcosystem("source", path) || OTHER_SOURCE.test(path);

export const isManifest = (path: string) => matchesEcosystem("manifests", path);

export const isLockFile = (path: string) => matchesEcosystem("locks", path) || OTHER_LOCK_FILE.test(path);

/** Whether a change to this file can change what an ecosystem's install command installs. */
export const isDependencyFile = (path: string) => isManifest(path) || matchesEcosystem("locks", path);

export const isInstalledFile = (path: string) => matchesEcosystem("installed", path);

/** Whether a file only configures tools, whichever checks the project has. */
export const isSettingsFile = (path: string) =>
  matchesEcosystem("settings", path) || SHARED_SETTINGS_FILE.test(path) || SHARED_SETTINGS_FOLDER.test(path);

/** The syntax of this file's language, if an ecosystem describes it. */
export const findLanguage = (path: string) =>
  ECOSYSTEMS.find(({ files, guard }) => guard?.syntax && files?.source?.test(path))?.guard?.syntax;

/** Languages that can be parsed, although no ecosystem describes their syntax. */
const OTHER_GRAMMARS: [RegExp, string][] = [
  [/\.java$/, "java"],
  [/\.(c|cc|cpp|cxx|h|hpp)$/, "cpp"],
  [/\.cs$/, "c-sharp"],
  [/\.rb$/, "ruby"],
  [/\.php$/, "php"],
];

/** The name of the tree-sitter grammar for this file, if there is one. */
export const findGrammar = (path: string) =>
  findLanguage(path)?.grammar(path) ?? OTHER_GRAMMARS.find(([pattern]) => pattern.test(path))?.[1];

/** The pattern for tests inside this source file, if its language keeps them there. */
export const findInlineTestPattern = (path: string) =>
  ECOSYSTEMS.find(({ files, inlineTests }) => inlineTests && files?.source?.test(path))?.inlineTests;

/** `AddTest`, `add_test` and `add.test` all give "add test", and `contest` stays one word. */
export const nameToWords = (name: string) =>
  name
    .replace(/(?<=[\p{Ll}\d])(?=\p{Lu}\p{Ll})|(?<=\p{Lu})(?=\p{Lu}\p{Ll})/gu, " ")
    .replace(/[^\p{L}\d]+/gu, " ")
    .trim()
    .toLowerCase();

/** Whether a file is code in any language, rather than a document or data. */
export const isCodeFile = (path: string) => !DOCUMENT_OR_DATA.test(posix.basename(path));

/** Whether a file is prose for people. */
export const isDocument = (path: string) =>
  /\.(mdx?|rst|adoc)$|(^|\/)(readme|change(s|log)|history|news)(\.txt)?$/i.test(path);

/** Whether a path belongs to the tests. Fixtures, snapshots and test helpers count. */
export function isTestFile(path: string): boolean {
  const folders = path.split("/").slice(0, -1);
  if (folders.some((folder) => TEST_FOLDER.test(nameToWords(folder)) || MARKED_FOLDER.test(folder))) return true;
  if (TEST_EXTENSION.test(path) || folders[0] === "t") return true;

  // Where an ecosystem has a convention, a name such as `runTests.ts` is ordinary code.
  const convention = ECOSYSTEMS.find(({ files }) => files?.tests && files.source?.test(path))?.files?.tests;
  if (convention) return convention.test(path);
  if (!isCodeFile(path) || /(^|\/)src\/main\//.test(path)) return false;

  const name = nameToWords(posix.parse(path).name);
  // "Spec" also means a specification, so it counts only for code outside the product's own folders.
  const isSpec = SPEC_NAME.test(name) || folders.some((folder) => /(^| )specs?$/.test(nameToWords(folder)));
  return TEST_NAME.test(name) || (isSpec && !MAIN_CODE.test(path));
}
