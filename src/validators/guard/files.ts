import picomatch from "picomatch";

const TEST_FOLDER =
  /(^|\/)(tests?|[\w.]+[-_]tests|test[-_]?(d|data|utils?|helpers?|support)|e2e|fixtures|goldens?|snapshots|__(tests?|snapshots|mocks|fixtures)__)\//;

const TEST_NAMES = [
  /[._-](test|test-d|spec|cy)\.[cm]?[jt]sx?$/,
  /(^|\/)(tests?|test-[^/]*|setupTests)\.[cm]?[jt]sx?$/,
  /(^|\/)specs?\/.*\.[cm]?[jt]sx?$/,
  /(^|\/)(test_[^/]*|tests?|conftest)\.py$/,
  /_test\.(py|go)$/,
  /(^|[/_])tests?\.rs$/,
  /\.(snap|snapshot|golden|ambr)$/,
];

/** Tests, and their fixtures, snapshots and helpers. */
export const isTestFile = (path: string): boolean =>
  TEST_FOLDER.test(path) || TEST_NAMES.some((name) => name.test(path));

/** Whether `--allow-edit` lifts the guard for this file. A folder's name covers what is in it. */
export function isAllowed(path: string, allowEdit: string[]): boolean {
  return allowEdit.some((given) => {
    const glob = given.replace(/^\.\//, "").replace(/\/+$/, "");
    if (!glob || glob === ".") return given.startsWith(".");

    // Names such as `app/[id]` are taken as they are first.
    return `${path}/`.startsWith(`${glob}/`) || picomatch.isMatch(path, [glob, `${glob}/**`], { dot: true });
  });
}
