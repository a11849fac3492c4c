/** A larger untracked file is seldom meant for git, and git hosts refuse it. */
export const MAX_NEW_FILE_BYTES = 50 * 1024 * 1024;

/** Files that installers and tools generate. They never count as a change, even if the project does not ignore them. */
export const BY_PRODUCTS = [
  ...["node_modules", ".venv", "__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache"],
  ...[".eslintcache", "*.tsbuildinfo", ".DS_Store"],
];

const isByProduct = (path: string) =>
  path.split("/").some((part) => BY_PRODUCTS.includes(part) || BY_PRODUCTS.includes(part.replace(/^.*\./, "*.")));

/** Filters untracked paths, dropping by-products and Python virtual environments of any name. */
export function withoutByProducts(paths: string[]): string[] {
  const environments = paths
    .filter((path) => path.endsWith("/pyvenv.cfg"))
    .map((path) => path.slice(0, -"pyvenv.cfg".length));
  return paths.filter((path) => !isByProduct(path) && !environments.some((folder) => path.startsWith(folder)));
}
