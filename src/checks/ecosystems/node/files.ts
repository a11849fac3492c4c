import type { FilePatterns } from "../../ecosystem.ts";
import { fileNamed } from "../../folders.ts";

export const NODE_FILES: FilePatterns = {
  source: /\.([cm]?[jt]sx?|vue|svelte)$/,
  tests: /([._-](test|test-d|spec|cy)|(^|\/)(tests?|test-[^/]*|setupTests|specs?\/.*))\.[cm]?[jt]sx?$/,
  manifests: fileNamed(/package\.json|pnpm-workspace\.yaml/),
  locks: fileNamed(/package-lock\.json|npm-shrinkwrap\.json|pnpm-lock\.yaml|yarn\.lock|bun\.lockb?/),
  settings: fileNamed(
    /[jt]sconfig[\w.-]*\.json/,
    /(eslint|oxlint|vitest|vite|jest|babel|prettier|stylelint|playwright|cypress|karma|ava|svelte)\.(config|conf|workspace|setup)[\w.-]*/,
    /\.(eslint|oxlint|prettier|stylelint|mocha|babel|swc|nyc|c8|tap|npm|yarn|nvm)rc(\.\w+)?/,
    /\.(eslint|prettier|stylelint|biome)ignore|eslint-suppressions\.json/,
    /\.?biome\.jsonc?|deno\.jsonc?|bunfig\.toml|turbo\.jsonc?|nx\.json|lerna\.json|node\.config\.json/,
    /pnpm-workspace\.yaml|\.pnpmfile\.cjs|\.pnp\.[\w.]+|\.node-version/,
    /__mocks__\/.*/,
  ),
  installed: /(^|\/)node_modules\//,
};
