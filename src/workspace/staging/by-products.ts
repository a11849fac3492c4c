/** A larger untracked file is seldom meant for git, and git hosts refuse it. */
export const MAX_NEW_FILE_BYTES = 50 * 1024 * 1024;

/** Files that installers and tools generate. They never count as a change, even if the project does not ignore them. */
export const BY_PRODUCTS = [
  ...["node_modules", ".venv", "__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache"],
  ...[".eslintcache", "*.tsbuildinfo", ".DS_Store", ".gradle", ".tox"],
];

const isByProduct = (path: string) =>
  path.split("/").some((part) => BY_PRODUCTS.includes(part) || BY_PRODUCTS.includes(part.replace(/^.*\./, "*.")));

/** Each matches a file that a tool writes into its output folder, and captures that folder. */
const OUTPUT_FOLDERS = [
  /^(.+\/)pyvenv\.cfg$/,
  // CMake can also build among the sources, so the folder must be named for the purpose.
  /^((?:.+\/)?(?:[^/]*build[^/]*|out)\/(?:[^/]+\/)?)CMakeCache\.txt$/,
  /^((?:.+\/)?target\/)(?:maven-status\/|surefire-reports\/|(?:test-)?classes\/.+\.class$)/,
  /^((?:.+\/)?build\/)(?:classes\/.+\.class$|tmp\/compile\w+\/|reports\/problems\/)/,
];

/** Filters untracked paths, dropping by-products, Python virtual environments and the output folders of builds. */
export function withoutByProducts(paths: string[]): string[] {
  const folders = [...new Set(paths.flatMap((path) => OUTPUT_FOLDERS.flatMap((sign) => sign.exec(path)?.[1] ?? [])))];
  return paths.filter((path) => !isByProduct(path) && !folders.some((folder) => path.startsWith(folder)));
}
