import { posix } from "node:path";

/** The runners of these languages have fixed conventions, so a name such as `runTests.ts` is ordinary code. */
const HAS_CONVENTIONS = /\.([cm]?[jt]sx?|vue|svelte|pyi?|go|rs)$/;

const CONVENTIONAL_NAMES = [
  /[._-](test|test-d|spec|cy)\.[cm]?[jt]sx?$/,
  /(^|\/)(tests?|test-[^/]*|setupTests)\.[cm]?[jt]sx?$/,
  /(^|\/)specs?\/.*\.([cm]?[jt]sx?|py)$/,
  /(^|\/)(test_[^/]*|tests?|conftest)\.py$/,
  /_test\.(py|go)$/,
  /(^|[/_])tests?\.rs$/,
];

const TEST_EXTENSION = /\.(t|bats|phpt|feature|snap|snapshot|golden|ambr)$/;
const DOCUMENT_OR_DATA =
  /(^[^.]*|\.(mdx?|rst|adoc|txt|html?|s?css|json[c5l]?|ya?ml|toml|xml|ini|cfg|conf|env|lock|csv|tsv|snap|snapshot|golden|ambr|out|expected|std(out|err)|proto|graphql|svg|png|jpe?g|gif|pdf))$/i;

/** These are tried on a name's words, in lower case with spaces between them. */
const TEST_FOLDER =
  /(^| )(unit)?tests$|^((unit|integration|functional|system|acceptance|smoke|e2e) ?)?test$|^test ?(d|data|suite|cases|utils?|helpers?|support|fixtures)$|^(e2e|fixtures|goldens?|snapshots)$/;
const TEST_NAME = /^(tests?|tst)( |$)| ((unit)?tests?|test case)$/;
const SPEC_NAME = / specs?$/;

/** As in `App.Test`, `androidTest` and `__mocks__`. With a hyphen, as in `speed-test`, it is more often a product. */
const MARKED_FOLDER = /\.Test$|^[a-z]+Test$|^__(tests?|mocks)__$/;
const MAIN_CODE = /(^|\/)(src\/main|lib|app)\//;

/** `AddTest`, `add_test` and `add.test` all give "add test", and `contest` stays one word. */
export const nameToWords = (name: string) =>
  name
    .replace(/(?<=[\p{Ll}\d])(?=\p{Lu}\p{Ll})|(?<=\p{Lu})(?=\p{Lu}\p{Ll})/gu, " ")
    .replace(/[^\p{L}\d]+/gu, " ")
    .trim()
    .toLowerCase();

/** Whether a file is a program in any language, and no document or data. */
export const isCodeFile = (path: string) => !DOCUMENT_OR_DATA.test(posix.basename(path));

/** Tests, and their fixtures, snapshots and helpers, as far as the path says. */
export function isTestFile(path: string): boolean {
  const folders = path.split("/").slice(0, -1);
  if (folders.some((folder) => TEST_FOLDER.test(nameToWords(folder)) || MARKED_FOLDER.test(folder))) return true;
  if (TEST_EXTENSION.test(path) || folders[0] === "t") return true;
  if (HAS_CONVENTIONS.test(path)) return CONVENTIONAL_NAMES.some((name) => name.test(path));
  if (!isCodeFile(path) || /(^|\/)src\/main\//.test(path)) return false;

  const name = nameToWords(posix.parse(path).name);
  // "Spec" also means a specification, so it counts only for code outside the product's own folders.
  const isSpec = SPEC_NAME.test(name) || folders.some((folder) => /(^| )specs?$/.test(nameToWords(folder)));
  return TEST_NAME.test(name) || (isSpec && !MAIN_CODE.test(path));
}
