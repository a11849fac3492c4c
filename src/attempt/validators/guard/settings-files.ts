const NAMES = [
  /[jt]sconfig[\w.-]*\.json/,
  /(eslint|oxlint|vitest|vite|jest|babel|prettier|stylelint|playwright|cypress|karma|ava|svelte)\.(config|conf|workspace|setup)[\w.-]*/,
  /\.(eslint|oxlint|prettier|stylelint|mocha|babel|swc|nyc|c8|tap|npm|yarn|nvm|pylint|coverage)rc(\.\w+)?/,
  /\.(eslint|prettier|stylelint|biome)ignore|\.ignore|eslint-suppressions\.json/,
  /\.?biome\.jsonc?|deno\.jsonc?|bunfig\.toml|turbo\.jsonc?|nx\.json|lerna\.json|node\.config\.json/,
  /pnpm-workspace\.yaml|\.pnpmfile\.cjs|\.pnp\.[\w.]+/,
  /\.?(mypy|pytest|tox)\.(ini|toml)|\.?(ruff|ty|uv)\.toml|pyrightconfig\.json|\.flake8|pylintrc/,
  /conftest\.py|noxfile\.py|(site|user)customize\.py|.*\.pth/,
  /\.golangci\.\w+|staticcheck\.conf|go\.work/,
  /\.?(clippy|rustfmt)\.toml|rust-toolchain(\.toml)?|build\.rs/,
  /\.(node|python|go)-version|\.tool-versions|\.?mise\.toml|\.env\.test[\w.]*/,
  /\.gitattributes|\.gitmodules|\.pre-commit-config\.yaml|\.gitlab-ci\.yml/,
];
const NAME = new RegExp(`(^|/)(${NAMES.map(({ source }) => source).join("|")})$`);
const FOLDER = /(^|\/)(\.goal|\.cargo|\.github\/workflows|__mocks__)\//;

/** Files that are wholly about how tools run, whichever checks the project has. */
export const isSettingsFile = (path: string) => NAME.test(path) || FOLDER.test(path);
